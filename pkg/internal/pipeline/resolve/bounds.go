package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// BoundFix is a marker that gives a node a bound, and the declaration to put it on.
type BoundFix struct {
	Node   *rule.Node
	Bound  int64
	decl   *schema.Decl
	marker string
	// replaces is the marker with a higher bound that the declaration has, or nil.
	replaces *schema.Keyword
}

func (f BoundFix) String() string {
	return fmt.Sprintf("%s (%s): %s", f.Node, report.Where(f.decl.Pos), f.marker)
}

// Edit returns the edit that writes the marker, unless the declaration is no Go source that it can be added to.
func (f BoundFix) Edit() (edit diag.TextEdit, exists bool) {
	switch {
	case f.decl.Package == nil:
		return edit, false
	case f.replaces != nil:
		return report.Replace(f.replaces.Span, f.marker), report.IsEditable(f.replaces.Span)
	}
	return report.Insert(f.decl, f.marker), true
}

// boundPlace is equal for the nodes that one marker bounds, because they are uses of one Go field.
type boundPlace struct {
	field diag.Position
	below string
}

func (r Result) placeOf(n *rule.Node) boundPlace {
	field := editableField(r.Version, n)
	return boundPlace{r.Version.Decl(field).Pos, n.PathFrom(field)}
}

// ForAllUses returns the bounds that come of writing some down. A Go field has one bound at all uses of its struct.
func (r Result) ForAllUses(bounds schema.Bounds) schema.Bounds {
	lowest, all := map[boundPlace]int64{}, schema.Bounds{}
	for n, bound := range bounds {
		if other, has := lowest[r.placeOf(n)]; !has || bound < other {
			lowest[r.placeOf(n)] = bound
		}
	}
	for n := range r.Version.Nodes() {
		if bound, has := lowest[r.placeOf(n)]; has {
			all[n] = bound
		}
	}
	return all
}

// BoundFixes returns the markers that write some bounds down, one for each place.
func (r Result) BoundFixes(bounds schema.Bounds) []BoundFix {
	var fixes []BoundFix
	seen := map[boundPlace]bool{}
	for n := range r.Version.Nodes() {
		if bound, needed := bounds[n]; needed && !seen[r.placeOf(n)] {
			fixes, seen[r.placeOf(n)] = append(fixes, r.boundFix(n, bound)), true
		}
	}
	return fixes
}

// BoundLines returns a line for each of BoundFixes.
func (r Result) BoundLines(bounds schema.Bounds) []string {
	return lists.Map(r.BoundFixes(bounds), BoundFix.String)
}

func (r Result) boundFix(n *rule.Node, bound int64) BoundFix {
	v := r.Version
	field, target := editableField(v, n), n
	var prefixes []markers.Prefix
	for ; target != field && !target.IsField(); target = target.Parent {
		prefixes = slices.Insert(prefixes, 0, schema.EntryPrefix(target.Parent))
	}
	keyword := cmp.Or(map[rule.Kind]string{rule.List: "maxItems", rule.Map: "maxProperties"}[n.Kind], "maxLength")
	fix := BoundFix{Node: n, Bound: bound, decl: v.Decl(field)}
	// A stock items: marker does not reach into a named list type.
	stockReachesItems := slices.Equal(prefixes, []markers.Prefix{markers.Items}) && len(v.Origin(field).Decls) == 1
	switch {
	case fix.decl.Package == nil:
		fix.marker, fix.decl = fmt.Sprintf("%s: %d", keyword, bound), v.Decl(n)
	case target == field && prefixes == nil:
		fix.marker, fix.replaces = fmt.Sprintf("%s=%d", schema.StockMarker(keyword, false), bound), fix.decl.Keyword(keyword)
	case target == field && stockReachesItems:
		fix.marker, fix.replaces = fmt.Sprintf("%s=%d", schema.StockMarker(keyword, true), bound), fix.decl.Items.Keyword(keyword)
	default:
		size := markers.New("size", prefixes...).With("max", fmt.Sprint(bound)).With("path", pathBetween(field, target))
		// A guarded size is a rule, and only the keyword counts as a bound. The items of a list or map may need a guard
		// against a Go client's rewriting.
		native := kube.RatchetingOf(v, n, kube.Keyword)
		mayBeRewritten := n.Kind != rule.String && (n.Elem == nil || n.Elem.Kind != rule.String) && !native.InList
		if r.perItemAbove(n) != nil || mayBeRewritten || native.BlocksStatusWrites(r.Floor.Release) {
			size = size.With("ratchet", "false")
		}
		fix.marker = size.String()
	}
	return fix
}
