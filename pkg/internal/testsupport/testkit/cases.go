package testkit

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/admission"
)

// Case is a small API, and what is expected of it. testdata/cases/README.md describes the format.
type Case struct {
	// Name is "topic-case", and also the API's folder and the first label of its group.
	Name string
	// Source is the whole Go file.
	Source string
	// Lines are the expectations, each split into its verb and the rest.
	Lines [][2]string
	// Follows is the name of the case whose advice this one has followed, or "".
	Follows string
}

// Cases reads testdata/cases.
func Cases(t testing.TB) []Case {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(Root(), "testdata", "cases", "*.txtar"))
	Must(t, err)
	var cases []Case
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		Must(t, err)
		for pair := range slices.Chunk(archive.Files, 2) {
			name := strings.TrimSuffix(pair[0].Name, ".go")
			if len(pair) != 2 || pair[1].Name != name+".want" {
				t.Fatalf("%s: %s is not followed by %s.want", path, pair[0].Name, name)
			}
			c := Case{Name: strings.TrimSuffix(filepath.Base(path), ".txtar") + "-" + name}
			for line := range strings.Lines(string(pair[1].Data)) {
				if verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb != "" && verb != "#" {
					c.Lines = append(c.Lines, [2]string{verb, rest})
				}
			}
			cases = append(cases, c.beforeAndAfter(string(pair[0].Data))...)
		}
	}
	return cases
}

var (
	removedLine = regexp.MustCompile(`(?m)^-(.*\n)`)
	addedLine   = regexp.MustCompile(`(?m)^\+(.*\n)`)
)

// beforeAndAfter returns a case with its source, and if it has "then" lines also the case after its advice is followed.
func (c Case) beforeAndAfter(declarations string) []Case {
	after := Case{Name: c.Name + "-then", Follows: c.Name}
	for _, line := range c.With("then") {
		verb, rest, _ := strings.Cut(line, " ")
		after.Lines = append(after.Lines, [2]string{verb, rest})
	}
	c.Source = c.source(addedLine.ReplaceAllString(removedLine.ReplaceAllString(declarations, "$1"), ""))
	if after.Lines == nil {
		return []Case{c}
	}
	for _, verb := range []string{"package", "kind", "enable"} {
		if after.With(verb) == nil {
			after.Lines = append(after.Lines, slices.DeleteFunc(slices.Clone(c.Lines), func(line [2]string) bool { return line[0] != verb })...)
		}
	}
	after.Source = after.source(addedLine.ReplaceAllString(removedLine.ReplaceAllString(declarations, ""), "$1"))
	return []Case{c, after}
}

// NewCase returns a case from the fields of Spec, or from whole declarations that include Spec. Single quotes around a
// JSON tag stand for backticks. Header is a comment for the package.
func NewCase(name, header, declarations string) Case {
	if !strings.Contains(declarations, "type Spec struct") {
		declarations = "type Spec struct {\n" + declarations + "\n}\n"
	}
	c := Case{Name: name, Lines: [][2]string{{"package", header}}}
	c.Source = c.source(jsonTag.ReplaceAllString(declarations, "`$1`"))
	return c
}

var jsonTag = regexp.MustCompile(`'(json:"[^"]*")'`)

// With returns the rest of the lines that start with a verb.
func (c Case) With(verb string) []string {
	var found []string
	for _, line := range c.Lines {
		if line[0] == verb {
			found = append(found, line[1])
		}
	}
	return found
}

// Group returns the API's group.
func (c Case) Group() string { return c.Name + ".example.com" }

// File returns the path of the source in its module.
func (c Case) File() string { return filepath.Join(c.Name, "v1", "types.go") }

var imports = map[string]string{
	"apiextensionsv1": "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1",
	"batchv1":         "k8s.io/api/batch/v1",
	"corev1":          "k8s.io/api/core/v1",
	"intstr":          "k8s.io/apimachinery/pkg/util/intstr",
	"json":            "encoding/json",
	"net":             "net",
	"time":            "time",
	"url":             "net/url",
	"unstructured":    "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured",
	"metav1":          "k8s.io/apimachinery/pkg/apis/meta/v1",
	"resource":        "k8s.io/apimachinery/pkg/api/resource",
	"runtime":         "k8s.io/apimachinery/pkg/runtime",
}

const kindSource = `// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
type Thing struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata,omitempty"'
	Spec   Spec   'json:"spec,omitempty"'
	Status Status 'json:"status,omitempty"'
}
`

// Source returns a Go file with the given declarations, the imports that they need, and the kind Thing with the
// declared Spec and Status. Header and kind are comment lines for the package and for Thing.
func Source(group, header, kind, declarations string) string {
	body := declarations + "\n" + kind + "\n" + strings.ReplaceAll(kindSource, "'", "`")
	if strings.Contains(kind, "resource:scope=") {
		body = strings.Replace(body, "// +kubebuilder:resource:scope=Cluster\n", "", 1)
	}
	var used string
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).MatchString(body) {
			used += fmt.Sprintf("\t%s %q\n", name, imports[name])
		}
	}
	return fmt.Sprintf("%s\n// +groupName=%s\npackage v1\n\nimport (\n%s)\n\n%s", header, group, used, body)
}

func (c Case) source(declarations string) string {
	for name, field := range map[string]string{"Spec": "Note string `json:\"note,omitempty\"`", "Status": "Seen int32 `json:\"seen,omitempty\"`"} {
		opening := "type " + name + " struct {\n"
		if !strings.Contains(declarations, opening) {
			declarations += "\n" + opening + "}\n"
		}
		declarations = strings.Replace(declarations, opening, opening+"\t"+field+"\n\n", 1)
	}
	source := Source(c.Group(), strings.Join(c.With("package"), "\n"), strings.Join(c.With("kind"), "\n"), declarations)
	if slices.Contains(c.With("saved"), "windows") {
		return "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")
	}
	return source
}

// Expectation is a trial and its right verdict.
type Expectation struct {
	Trial
	Label  string
	Accept bool
	// Warn says that an accepted write gets a warning. Otherwise it may get none.
	Warn bool
	// Field starts the path of a refusal's cause, and Message matches that cause.
	Field   string
	Message *regexp.Regexp
}

var trialLine = regexp.MustCompile(`^(.+?)(?: => (.+?))?(?: @ (\S+))?(?: ~ (.+))?$`)

// Expectations returns the trials of the accept, warn, refuse and stored lines.
func (c Case) Expectations(t testing.TB) []Expectation {
	var all []Expectation
	for _, line := range c.Lines {
		verb := line[0]
		if !slices.Contains([]string{"accept", "warn", "refuse", "stored"}, verb) {
			continue
		}
		parts := trialLine.FindStringSubmatch(line[1])
		e := Expectation{
			Label: verb + " " + line[1], Accept: verb == "accept" || verb == "warn", Warn: verb == "warn",
			Field: parts[3], Message: regexp.MustCompile(parts[4]),
		}
		e.New = object(t, parts[1])
		if parts[2] != "" {
			e.Old, e.New = e.New, object(t, parts[2])
			e.Status = fmt.Sprint(e.Old["status"]) != fmt.Sprint(e.New["status"])
		}
		if _, hasStatus := e.New["status"]; verb != "stored" || !hasStatus {
			all = append(all, e)
		}
		if verb == "stored" {
			all = append(all, harmlessEdits(t, e)...)
		}
	}
	return all
}

// harmlessEdits returns the updates that must pass on a stored object, however invalid it is.
func harmlessEdits(t testing.TB, e Expectation) []Expectation {
	with := func(content map[string]any, section, key string, value any) map[string]any {
		var edited map[string]any
		Must(t, Recode(content, &edited))
		if edited[section] == nil {
			edited[section] = map[string]any{}
		}
		edited[section].(map[string]any)[key] = value
		return edited
	}
	old := with(e.New, "metadata", "finalizers", []string{"example.com/hold"})
	edit := func(what string, edited map[string]any, status bool) Expectation {
		return Expectation{Label: e.Label + ": " + what, Accept: true, Trial: Trial{Old: old, New: edited, Status: status}}
	}
	return []Expectation{
		edit("a sibling edit", with(old, "spec", "note", "edited"), false),
		edit("a label edit", with(old, "metadata", "labels", map[string]string{"a": "b"}), false),
		edit("finalizer removal", e.New, false),
		edit("a status write", with(old, "status", "seen", 1), true),
	}
}

var repetition = regexp.MustCompile(`<(\d+): (.+?)>`)

// repeated expands <3: a#> to a0, a1, a2.
func repeated(text string) string {
	return repetition.ReplaceAllStringFunc(text, func(match string) string {
		parts := repetition.FindStringSubmatch(match)
		count, _ := strconv.Atoi(parts[1])
		items := make([]string, count)
		for i := range items {
			items[i] = strings.ReplaceAll(parts[2], "#", strconv.Itoa(i))
		}
		return strings.Join(items, ", ")
	})
}

// object reads a spec, or a whole object if it has only metadata, spec and status.
func object(t testing.TB, text string) map[string]any {
	content := map[string]any{}
	Must(t, yaml.UnmarshalStrict([]byte(repeated(text)), &content))
	for key := range content {
		if key != "metadata" && key != "spec" && key != "status" {
			return map[string]any{"spec": content}
		}
	}
	if len(content) == 0 {
		return map[string]any{"spec": content}
	}
	return content
}

// Met reports whether a verdict is the expected one. A rule that cannot be evaluated is never a good refusal.
func (e Expectation) Met(v Verdict) bool {
	if e.Warn {
		return v.Accepted && slices.ContainsFunc(v.Warnings, func(w admission.Cause) bool {
			return strings.HasPrefix(w.Field, e.Field) && e.Message.MatchString(w.Message)
		})
	}
	if e.Accept || v.Accepted {
		return e.Accept == v.Accepted && v.Warnings == nil
	}
	for _, cause := range v.Causes {
		if strings.HasPrefix(cause.Field, e.Field) && e.Message.MatchString(cause.Message) {
			return !v.Crashed()
		}
	}
	return false
}
