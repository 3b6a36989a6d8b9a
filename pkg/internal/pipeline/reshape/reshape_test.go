package reshape_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// printer writes a random API. With byHand it writes no gate, and leaves out what the gates that are on would.
type printer struct {
	*rand.Rand
	byHand bool
	on     []string
	types  []string
}

// gate returns some gates, or mostly none, and whether they hold.
func (p *printer) gate() (terms string, holds bool) {
	a, b := slices.Contains(p.on, "A"), slices.Contains(p.on, "B")
	all := []struct {
		terms string
		holds bool
	}{{"A", a}, {"B", b}, {"!A", !a}, {"A;!B", a && !b}, {"", true}, {"", true}, {"", true}, {"", true}}
	chosen := all[p.IntN(len(all))]
	return chosen.terms, chosen.holds
}

// marker returns a comment line that may be gated, and is left out by hand unless it is kept.
func (p *printer) marker(text string, kept bool) string {
	switch terms, holds := p.gate(); {
	case p.IntN(2) == 0, p.byHand && (!holds || !kept):
		return ""
	case p.byHand || terms == "":
		return "// " + text + "\n"
	default:
		return "// " + text + ",gate=" + terms + "\n"
	}
}

// presence returns the markers that gate or omit a field, and whether it is there.
func (p *printer) presence() (comments string, exists bool) {
	first, holds := p.gate()
	second, orHolds := p.gate()
	switch chance := p.IntN(10); {
	case first == "":
		return "", true
	case chance == 0:
		comments, exists = "// +cel:omit:gate="+first+"\n", !holds
	case chance < 3 && second != "":
		comments, exists = "// +cel:gate="+first+"\n// +cel:gate="+second+"\n", holds || orHolds
	default:
		comments, exists = "// +cel:gate="+first+"\n", holds
	}
	if p.byHand {
		return "", exists
	}
	return comments, exists
}

func (p *printer) structType(name string, depth int) {
	exists, gates := map[string]bool{}, map[string]string{}
	for _, field := range []string{"a", "b", "c", "must", "sub", "part"} {
		gates[field], exists[field] = p.presence()
	}
	var body string
	add := func(field, declaration string) {
		if exists[field] || !p.byHand {
			body += gates[field] + strings.ReplaceAll(declaration, "'", "`") + "\n"
		}
	}
	add("a", p.marker("+cel:atMost=b", exists["b"])+p.marker("+cel:required:when=c", exists["c"])+`A *int32 'json:"a,omitempty"'`)
	add("b", p.marker("+cel:range:max=9", true)+p.marker("+cel:notIn=3,when=a,is=1", exists["a"])+`B *int32 'json:"b,omitempty"'`)
	add("c", "// +k8s:immutable\n"+p.marker("+cel:size:max=must", exists["must"])+`C *string 'json:"c,omitempty"'`)
	add("must", `Must int32 'json:"must"'`)
	if depth > 0 {
		p.structType(name+"Sub", depth-1)
		add("sub", p.marker("+cel:required:when=a", exists["a"])+`Sub *`+name+`Sub 'json:"sub,omitempty"'`)
		p.types = append(p.types, fmt.Sprintf("// +kubebuilder:validation:XValidation:rule=\"self.d > 0\"\ntype %sPart struct {\nD int32 `json:\"d\"`\n}", name))
		add("part", name+`Part 'json:",inline"'`)
	}
	listed := []string{"a", "b", "c"}
	if p.byHand {
		listed = slices.DeleteFunc(listed, func(field string) bool { return !exists[field] })
	}
	list := strings.Join(listed, ";")
	comments := p.marker("+cel:exactlyOneOf="+list, len(listed) > 0) + p.marker("+cel:allOrNone="+list, len(listed) > 1)
	if p.IntN(2) == 0 && len(listed) > 0 {
		comments += "// +kubebuilder:validation:AtMostOneOf=" + list + "\n"
	}
	p.types = append(p.types, comments+"type "+name+" struct {\n"+body+"}")
}

func TestAVariantIsWhatDeletingByHandGives(t *testing.T) {
	const apis = 25
	for _, on := range [][]string{nil, {"A"}, {"B"}, {"A", "B"}} {
		sources := map[string]string{}
		for i := range apis {
			for side, byHand := range map[string]bool{"gated": false, "edited": true} {
				p := &printer{Rand: rand.New(rand.NewPCG(1, uint64(i))), byHand: byHand, on: on}
				p.structType("Spec", 2)
				name := fmt.Sprint(side, i)
				sources[name+"/v1/types.go"] = testkit.Source(name+".example.com", "// +cel:gates=A;B", "", strings.Join(p.types, "\n\n")+"\ntype Status struct{}\n")
			}
		}
		outcome := testkit.Generate(t, testkit.Module(t, sources), on...)
		if outcome.Problems.HasErrors() || len(outcome.Files) != 2*apis {
			t.Fatal(outcome.Problems)
		}
		files := map[string]string{}
		for i, result := range outcome.CRDs {
			group := result.Definition.Spec.Group
			files[group] = strings.ReplaceAll(string(outcome.Files[i].Content), group, "")
		}
		for i := range apis {
			if gated, edited := files[fmt.Sprintf("gated%d.example.com", i)], files[fmt.Sprintf("edited%d.example.com", i)]; gated != edited {
				t.Fatalf("with %v on:\n%s\n%s", on, sources[fmt.Sprintf("gated%d/v1/types.go", i)], udiff.Unified("by hand", "variant", edited, gated))
			}
		}
	}
}
