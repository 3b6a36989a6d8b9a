package source

import (
	"go/parser"
	"go/token"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// join reads lines as the doc comment of a type.
func join(lines string) (source string, found []*schema.Span, problems report.List) {
	source = "package p\n\n//" + strings.ReplaceAll(lines, "\n", "\n//") + "\ntype T int\n"
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "f.go", source, parser.ParseComments)
	if err != nil {
		return source, nil, nil
	}
	scanned, problems := Scan(fset, file)
	for _, c := range scanned {
		if !c.Malformed {
			found = append(found, c.Span)
		}
	}
	return source, found, problems
}

func TestCaretFollowsEscapesAndContinuations(t *testing.T) {
	_, found, _ := join(" +cel:rule=\"\\\"é\\\" != \\\n   self.name\"")
	const text = `"é" != self.name`
	if at := found[0].InString(text, len([]rune(`"é" != self`))); at.String() != "f.go:4:10" {
		t.Errorf("the dot is at %s", at)
	}
}

func TestMarkerOverTheLimit(t *testing.T) {
	for name, lines := range map[string]string{
		"one line":   " +cel:enum=" + strings.Repeat("a;", 40_000),
		"many lines": " +cel:enum=a; \\" + strings.Repeat("\n a; \\", 100_000) + "\n a",
	} {
		if _, found, problems := join(lines); len(found) != 0 || len(problems) != 1 || !strings.Contains(problems[0].Message, "64 KiB") {
			t.Errorf("%s: %d markers, and %v", name, len(found), problems)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{" +cel:enum=a; \\\n  b", "+cel:a \\\n\n\t- b \\", "\t+kubebuilder:x \\\n \\\n+k8s:y", " +", "+cel: \\\r\n é\r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, lines string) {
		source, found, _ := join(lines)
		for _, m := range found {
			at := m.At(0)
			// go/parser drops carriage returns from comments, which shifts what follows them.
			if line := strings.Split(source, "\n")[at.Line-1]; !strings.Contains(line, "\r") && line[at.Column-1] != '+' {
				t.Errorf("%q does not start at %s", m.Text, at)
			}
			m.InString(lines, len(lines)/2)
		}
	})
}
