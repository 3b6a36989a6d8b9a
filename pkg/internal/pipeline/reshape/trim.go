package reshape

import (
	"math"

	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-tools/pkg/crd"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

func (r *reshaper) trim(e edit) {
	length := e.marker.Use.Int("", 0)
	if length < 0 {
		r.refuse(e.marker, "a length cannot be negative")
		return
	}
	below, _ := r.version.Fields(e.Target)
	if e.Node.Elem != nil {
		below = []*rule.Node{e.Node.Elem}
	}
	for _, child := range below {
		for n := range schema.Subtree(child) {
			// The node's own schema shares its children with the parser's.
			alone := rule.Schema{Description: n.Schema.Description}
			crd.TruncateDescription(&alone, int(length))
			n.Schema.Description = alone.Description
			if origin := r.version.Origin(n); len(origin.Decls) > 0 {
				origin.MaxDescription = new(min(int(length), ptr.Deref(origin.MaxDescription, math.MaxInt)))
			}
		}
	}
}
