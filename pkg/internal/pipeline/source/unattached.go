package source

import (
	"go/ast"
	"go/token"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const moveAbove = "put it on its own line, directly above a struct field or a type"

// allStock holds the markers of all of controller-gen's generators, whichever of them run.
var allStock = sync.OnceValue(func() *toolmarkers.Registry {
	registry := &toolmarkers.Registry{}
	all := []genall.Generator{crd.Generator{}, deepcopy.Generator{}, rbac.Generator{}, webhook.Generator{}, applyconfiguration.Generator{}}
	for _, g := range all {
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
		d := p.Problems.Warnf(m.Pos, diag.CodeMisplacedMarker,
			"%s has no effect on a %s; it belongs on %s", name, target, rule.Words(places, "or"))
		if target == toolmarkers.DescribesPackage {
			d.Fix = moveAbove
		} else if strings.HasSuffix(name, "OneOf") {
			keyword := keywordOf(name)
			d.Fix = "move it to the struct type, or write +cel:" + keyword + ", which also works on a field"
		}
	}
	return len(places) > 0
}

// checkKindMarkers warns about the markers that shape a CRD, on a type that gets none.
func (p *packageReader) checkKindMarkers(t *typeDecl) {
	goType := p.pkg.TypesInfo.TypeOf(t.spec.Name)
	if p.decl.Imported || len(t.Keywords) == 0 || goType == nil || isKind(goType) {
		return
	}
	for _, k := range t.Keywords {
		switch reflect.Zero(allStock().Lookup(k.Text, toolmarkers.DescribesType).Output).Interface().(type) {
		case crd.SpecMarker, crd.Marker:
			p.Problems.Warnf(k.Pos, diag.CodeMisplacedMarker, "the marker has no effect on %s, which is not a kind", t.Name).
				Fix = "move it to the struct that embeds metav1.TypeMeta and metav1.ObjectMeta"
		}
	}
}

var (
	celLike     = regexp.MustCompile(`(?i)^\+\s*cel\s*:`)
	plusOmitted = regexp.MustCompile(`^(\+\s+)?(kubebuilder|cel):[a-zA-Z:]+(=.*)?$`)
)

// reportUnattached reports the comments that were meant as markers, and that no declaration took.
func (p *packageReader) reportUnattached(found map[*ast.Comment]*schema.Span) {
	for _, file := range p.pkg.Syntax {
		inRoot := p.roots[position(p.pkg.Fset, file.Pos()).File]
		for _, group := range file.Comments {
			for _, c := range group.List {
				text, _ := commentText(c)
				m := found[c]
				if m != nil && inRoot {
					m.Trailing = p.followsCode(file, c)
				}
				switch {
				case m != nil && (p.placed[m] || p.commentedOut[m]):
				case m != nil && strings.HasPrefix(text, "+cel:"):
					p.Problems.Errorf(m.Pos, diag.CodeMisplacedMarker, "the marker is not above a field or type, so it cannot be honoured").Fix = moveAbove
				case m != nil && celLike.MatchString(text):
					correct(m, p.Problems.Errorf(m.Pos, diag.CodeUnknownMarker, "crdcel's markers start with exactly +cel:"), meantCEL(m.Text))
				case plusOmitted.MatchString(text):
					p.reportPlusOmitted(p.spanOf(file, c))
				case !inRoot:
				case strings.HasPrefix(c.Text, "/*"):
					p.checkBlockComment(file, c)
				case m == nil:
					p.checkProse(text, file, c)
				case !p.checkSharedLine(m):
					p.reportUnattachedStock(m)
				}
			}
		}
	}
}

// unattached returns the markers that controller-tools gives to no field or type.
func unattached(found map[*ast.Comment]*schema.Span, byNode map[ast.Node][]*schema.Span) []*schema.Span {
	attached := map[*schema.Span]bool{}
	for node, spans := range byNode {
		_, isFile := node.(*ast.File)
		for _, m := range spans {
			attached[m] = attached[m] || !isFile
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(found)), func(m *schema.Span) bool { return attached[m] })
}

// spanOf returns a comment of one line as a span.
func (p *packageReader) spanOf(file *ast.File, c *ast.Comment) *schema.Span {
	text, start := commentText(c)
	lines := []schema.Line{{Pos: position(p.pkg.Fset, start)}}
	return &schema.Span{Pos: position(p.pkg.Fset, c.Slash), Text: text, Lines: lines, Trailing: p.followsCode(file, c)}
}

// followsCode reports whether a comment is not the first thing on its line.
func (p *packageReader) followsCode(file *ast.File, c *ast.Comment) bool {
	lines := p.pkg.Fset.File(c.Slash)
	if lines.PositionFor(c.Slash, false).Column <= len("\t/") {
		return false // That is where nearly all stand, and the search is slow in a long file.
	}
	onLine := func(pos token.Pos) bool {
		return lines.LineStart(lines.PositionFor(c.Slash, false).Line) <= pos && pos < c.Slash
	}
	found := false
	ast.Inspect(file, func(n ast.Node) bool {
		found = found || n != nil && (onLine(n.Pos()) || onLine(n.End()-1))
		return n != nil && n.Pos() < c.Slash && c.Slash < n.End()
	})
	return found
}

func (p *packageReader) reportPlusOmitted(m *schema.Span) {
	meant := "+" + strings.TrimLeft(m.Text, "+ \t")
	if _, err := markers.Parse(meant); err == nil || len(targetsOf(&schema.Span{Text: meant})) > 0 && !harmless.MatchString(meant) {
		d := p.Problems.Warnf(m.Pos, diag.CodeUnknownMarker, "this is a plain comment: a marker starts with +, and no space follows that")
		report.Correct(d, m, meant)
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
	if meant := meantCEL(m.Text); meant != "" {
		d := p.Problems.Warnf(m.Pos, diag.CodeUnknownMarker,
			"unknown marker +%.80s has no effect; crdcel's markers start with exactly +cel:", name)
		report.Correct(d, m, meant)
	} else if meant, corrected := meantStock(m.Text); meant != "" {
		d := p.Problems.Warnf(m.Pos, diag.CodeUnknownMarker, "unknown marker +%.80s has no effect; did you mean +%s?", name, meant)
		correct(m, d, corrected)
	} else if strings.HasPrefix(name, "kubebuilder:validation:") {
		p.Problems.Warnf(m.Pos, diag.CodeUnknownMarker, "unknown marker +%.80s has no effect", name).Fix = "crdcel crd -w lists the markers"
	}
}
