package resolve

import (
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Trial resolves markers that are not in the sources. It is safe for concurrent use.
type Trial struct{ base resolver }

// NewTrial prepares a version.
func NewTrial(v *schema.Version, floor kube.Floor, compiler *compile.Compiler) *Trial {
	t := &Trial{*newResolver(v, floor, compiler)}
	t.base.enums = t.base.findEnums(t.base.locateAll())
	return t
}

// Checks returns what a marker would state in one of a node's declarations, or nil if it would get any diagnostic.
func (t *Trial) Checks(n *rule.Node, decl *schema.Decl, m *schema.Marker) []*Check {
	r := t.base
	r.problems, r.conditions = nil, map[conditionKey]compiledCondition{}
	var checks []*Check
	for _, s := range r.sitesOf(n, decl, m) {
		if r.follow(s) == nil && r.fitsNode(s) {
			checks = append(checks, r.checksOf(s)...)
		}
	}
	if len(r.problems) > 0 {
		return nil
	}
	return checks
}
