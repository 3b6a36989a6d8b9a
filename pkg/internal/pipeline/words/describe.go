package words

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Describe returns the keywords of a plan, with the descriptions that +cel:describe asks for. A sentence that does not fit into
// maxDescLen, or into what +cel:trimDescriptions leaves, is left out whole.
func Describe(v *schema.Version, p plan.Plan, maxDescLen *int) schema.Overlay {
	if !schema.Any(v.Root, func(n *rule.Node) bool { return hasSetting(v, n) }) {
		return p.Keywords
	}
	described := maps.Clone(p.Keywords)
	for n, sentences := range ByField(v, p) {
		if !isDescribed(v, n) {
			continue
		}
		limit := ptr.Deref(v.Origin(n).MaxDescription, math.MaxInt)
		if maxDescLen != nil && *maxDescLen >= 0 {
			limit = min(limit, *maxDescLen)
		}
		keywords := new(*described.Of(n))
		for len(sentences) > 0 && len(Description(n, sentences)) > limit {
			sentences = sentences[:len(sentences)-1]
		}
		keywords.Description, described[n] = Description(n, sentences), keywords
	}
	return described
}

// Description returns the description of a node, and then those of some sentences that it does not have yet.
func Description(n *rule.Node, sentences []Sentence) string {
	own := n.Schema.Description
	added := Join(slices.DeleteFunc(slices.Clone(sentences), func(s Sentence) bool { return strings.Contains(own, s.Text) }))
	if own == "" || added == "" {
		return own + added
	}
	return own + "\n\n" + added
}

func hasSetting(v *schema.Version, n *rule.Node) bool {
	return slices.ContainsFunc(v.Origin(n).Decls, func(decl *schema.Decl) bool {
		return cmp.Or(decl.Setting(markers.Describes), decl.Package.Setting(markers.Describes)) != nil
	})
}

// isDescribed finds the nearest +cel:describe: on the field, on its type, further up, and then on the packages.
func isDescribed(v *schema.Version, field *rule.Node) bool {
	var setting *schema.Marker
	for n, below := field, (*rule.Node)(nil); n != nil && setting == nil; n, below = n.Parent, n {
		setting = v.Origin(n).Setting(markers.Describes, below)
		if decl := v.Decl(n); decl.Owner != nil && n.IsField() {
			setting = cmp.Or(decl.Setting(markers.Describes), setting)
		}
	}
	setting = cmp.Or(setting, v.Decl(field).Package.Setting(markers.Describes), v.Package.Setting(markers.Describes))
	return setting != nil && setting.Use.Bool("", true)
}
