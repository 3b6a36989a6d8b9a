// Package lint warns about CRDs that install, but do not do what their author meant. Each check is silent where it is
// in doubt, because false alarms make people turn a linter off.
package lint

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// written is a rule that a person wrote, and that compiles.
type written struct {
	schema.Written
	tree *celexpr.Tree
}

// Linter checks versions. It is safe for concurrent use, and its zero value is ready.
type Linter struct {
	// searched holds the rules whose reads have been checked, at some other use of their type.
	searched sync.Map
}

// isNew reports whether a rule comes up for the first time beside these others.
func (l *Linter) isNew(w written, sameNode []written) bool {
	key := struct {
		marker *schema.Marker
		rules  string
	}{w.Marker, w.Rule.Rule}
	for _, other := range sameNode {
		key.rules += "\x00" + other.Rule.Rule
	}
	_, seen := l.searched.LoadOrStore(key, true)
	return !seen
}

// Version checks the rules that people wrote, and the stock markers, of a version whose plan has been emitted.
func (l *Linter) Version(v *schema.Version, rules []schema.Written, problems *report.List) {
	byNode := map[*rule.Node][]written{}
	for _, w := range rules {
		if tree, err := celexpr.Parse(w.Rule.Rule); err == nil {
			byNode[w.Node] = append(byNode[w.Node], written{w, tree})
		}
	}
	for n := range v.Nodes() {
		checkScalarMarkers(v, n, problems)
		for _, w := range byNode[n] {
			if l.isNew(w, byNode[n]) {
				checkReads(w, byNode[n], problems)
			}
			checkTransition(w, problems)
			checkQuantities(w, problems)
		}
	}
}

// checkScalarMarkers warns about a keyword that is meant for the items of a list, but stands on the list.
func checkScalarMarkers(v *schema.Version, n *rule.Node, problems *report.List) {
	if n.Elem == nil {
		return
	}
	for _, m := range v.Markers(n) {
		var effect string
		switch {
		case m.Keyword == "enum" && len(n.Schema.Enum) > 0 && !strings.ContainsAny(string(n.Schema.Enum[0].Raw[:1]), "[{"):
			effect = "so every value is refused"
		case m.Keyword == "format" && n.Schema.Format != "":
			effect = "so it checks nothing"
		default:
			continue
		}
		d := problems.Warnf(m.Pos, diag.CodeScalarMarker, "the %s is on the %s %s itself and not on what that holds, %s", m.Keyword, n.Kind, n, effect)
		switch {
		case v.Package == nil:
			d.Fix = "move it into the schema of the items or values"
		case n.Kind == rule.List:
			d.Fix = "write " + schema.ForItems(m)
		default:
			d.Fix = "move it to the type of the values, or write +cel:values:" + m.Keyword
		}
	}
}

// Size warns about a CRD that kubectl apply cannot keep a copy of in its last-applied annotation.
func Size(crd *schema.CRD, problems *report.List) {
	const limit = 256 << 10
	// The protobuf size is quick to get, and JSON is not four times as long.
	if crd.Definition.Size() < limit/4 {
		return
	}
	if text, err := json.Marshal(crd.Definition); err == nil && len(text) > limit {
		problems.Warnf(crd.Pos, diag.CodeCRDSize, "%s is %d KiB as JSON, and client-side kubectl apply refuses more than 256 KiB", crd.Definition.Name, (len(text)+1023)>>10).
			Fix = "install it with kubectl apply --server-side, or shorten the descriptions with crd:maxDescLen=N"
	}
}
