package source

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const moveAbove = "put it on its own line, directly above a struct field or a type"

// allStock holds the markers of all of controller-gen's generators, whichever of them run.
var allStock = sync.OnceValue(func() *toolmarkers.Registry {
	registry := &toolmarkers.Registry{}
	for _, g := range []genall.Generator{crd.Generator{}, deepcopy.Generator{}, rbac.Generator{}, webhook.Generator{}, applyconfiguration.Generator{}} {
		if err := g.RegisterMarkers(registry); err != nil {
			panic(err)
		}
	}
	return registry
})

var stockNames = sync.OnceValue(func() []string {
	var names []string
	for _, definition := range allStock().AllDefinitions() {
		names = append(names, definition.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
})

// targetsOf returns what a stock marker can stand on.
func targetsOf(m *schema.Span) []string {
	var found []string
	for _, target := range targets {
		if allStock().Lookup(m.Text, target) != nil {
			found = append(found, "a "+target.String())
		}
	}
	return found
}

// harmless are the markers that other tools read in more places, or that only restate a default there.
var harmless = regexp.MustCompile(`^\+(k8s:|optional|required|kubebuilder:validation:(Optional|Required)$|kubebuilder:object:)`)

// reportMisplaced warns about a stock marker on a declaration that does not take it, and reports whether it is one.
func (p *packageReader) reportMisplaced(m *schema.Span, target toolmarkers.TargetType) bool {
	places := targetsOf(m)
	if len(places) > 0 && !harmless.MatchString(m.Text) {
		name, _, _ := strings.Cut(m.Text, "=")
		d := p.Problems.Warnf(m.Pos, diag.CodeMisplacedMarker, "%s has no effect on a %s; it belongs on %s", name, target, rule.Words(places, "or"))
		if target == toolmarkers.DescribesPackage {
			d.Fix = moveAbove
		} else if strings.HasSuffix(name, "OneOf") {
			keyword := keywordOf(name)
			d.Fix = "move it to the struct type, or write +cel:" + keyword + ", which also works on a field"
		}
	}
	return len(places) > 0
}

var (
	celLike     = regexp.MustCompile(`(?i)^\+\s*cel\s*:`)
	plusOmitted = regexp.MustCompile(`^(\+\s+)?(kubebuilder|cel):[a-zA-Z:]+(=.*)?$`)
)

// reportUnattached reports the comments that were meant as markers, and that no declaration took.
func (p *packageReader) reportUnattached(found map[*ast.Comment]*schema.Span) {
	for _, file := range p.pkg.Syntax {
		for _, group := range file.Comments {
			for _, c := range group.List {
				text, _ := commentText(c)
				switch m := found[c]; {
				case m != nil && p.placed[m]:
				case m != nil && strings.HasPrefix(text, "+cel:"):
					p.Problems.Errorf(m.Pos, diag.CodeMisplacedMarker, "the marker is not above a field or type, so it cannot be honoured").Fix = moveAbove
				case m != nil && celLike.MatchString(text):
					p.Problems.Errorf(m.Pos, diag.CodeUnknownMarker, "crdcel's markers start with exactly +cel:")
				case plusOmitted.MatchString(text):
					p.reportPlusOmitted(text, position(p.pkg.Fset, c.Slash))
				case m != nil && p.roots[m.Pos.File]:
					p.reportUnattachedStock(m)
				}
			}
		}
	}
}

func (p *packageReader) reportPlusOmitted(text string, at diag.Position) {
	meant := "+" + strings.TrimLeft(text, "+ \t")
	if _, err := markers.Parse(meant); err == nil || len(targetsOf(&schema.Span{Text: meant})) > 0 && !harmless.MatchString(meant) {
		p.Problems.Warnf(at, diag.CodeUnknownMarker, "this is a plain comment: a marker starts with +, and no space follows that")
	}
}

func (p *packageReader) reportUnattachedStock(m *schema.Span) {
	if places := targetsOf(m); len(places) > 0 {
		if slices.Equal(places, []string{"a package"}) {
			p.Problems.Warnf(m.Pos, diag.CodeMisplacedMarker, "the marker has no effect in a doc comment or inside a declaration").
				Fix = "put it at the top level of the file, with an empty line below it"
		} else if !strings.HasPrefix(m.Text, "+k8s:") {
			p.Problems.Warnf(m.Pos, diag.CodeMisplacedMarker, "the marker is not above a field or type, so it has no effect").Fix = moveAbove
		}
		return
	}
	name, _, _ := strings.Cut(m.Text[1:], "=")
	if meant := nearestStock(name); meant != "" {
		p.Problems.Warnf(m.Pos, diag.CodeUnknownMarker, "unknown marker +%.80s has no effect; did you mean +%s?", name, meant)
	} else if strings.HasPrefix(name, "kubebuilder:validation:") {
		p.Problems.Warnf(m.Pos, diag.CodeUnknownMarker, "unknown marker +%.80s has no effect", name).Fix = "crdcel crd -w lists the markers"
	}
}

// nearestStock returns the stock marker that name is a slip for, or "". Comments hold many other tools' markers, so
// the match must be close.
func nearestStock(name string) string {
	const longest = 80
	name = strings.ToLower(strings.TrimSpace(name))
	if len(name) > longest {
		return ""
	}
	allowed := 1
	switch {
	case strings.HasPrefix(name, "k8s:"), len(name) < len("optional")-1:
		allowed = 0
	case strings.Contains(name, ":"):
		allowed = 2
	}
	// What follows the last colon may be the first argument, or a value that lacks its "=".
	spellings := []string{name, name[:max(strings.LastIndex(name, ":"), 0)], strings.Replace(name, ":validation:", ":", 1)}
	if rest, ok := strings.CutPrefix(name, "kubebuilder:"); ok {
		spellings = append(spellings, "kubebuilder:validation:"+rest, strings.TrimPrefix(rest, "validation:"))
	}
	for distance := range allowed + 1 {
		for _, spelling := range spellings {
			for _, known := range stockNames() {
				if max(len(known)-len(spelling), len(spelling)-len(known)) <= distance &&
					levenshtein.ComputeDistance(spelling, strings.ToLower(known)) == distance {
					return known
				}
			}
		}
	}
	return ""
}
