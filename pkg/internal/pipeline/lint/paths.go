package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// columnKinds are the kinds of value that a column of each type can show. One of the type string shows any.
var columnKinds = map[string][]rule.Kind{
	"integer": {rule.Integer, rule.Number, rule.IntOrString},
	"number":  {rule.Integer, rule.Number, rule.IntOrString},
	"boolean": {rule.Boolean},
	"date":    {rule.Time, rule.String},
}

func (v plannedVersion) kindMarkerPos(keyword string, index int) diag.Position {
	return cmp.Or(v.KindMarkerPos(keyword, index), v.Decl(v.Root).Pos)
}

// checkColumns warns about printer columns that show nothing. The server takes them without a word.
func (v plannedVersion) checkColumns() {
	for i, column := range v.AdditionalPrinterColumns {
		at := v.kindMarkerPos("printcolumn", i)
		n, err := followJSONPath(v.Root, column.JSONPath)
		switch kinds := columnKinds[column.Type]; {
		case !strings.HasPrefix(column.JSONPath, "."):
			// The server refuses the CRD, and that has been reported.
		case err != nil:
			v.problems.Warnf(at, diag.CodeMissingField, "the column %s is always empty: %v", column.Name, err)
		case n != nil && n.Kind != rule.Opaque && kinds != nil && !slices.Contains(kinds, n.Kind):
			v.problems.Warnf(at, diag.CodeWrongFieldType,
				"the column %s has the type %s, so it cannot show %s, which is of type %s", column.Name, column.Type, n, n.Kind).
				Fix = "give the column the type string, which shows any value"
		}
	}
}

// checkScale warns about the paths of a scale subresource that lead to no value of the type that it needs.
func (v plannedVersion) checkScale() {
	at := v.kindMarkerPos("scale", 0)
	// One marker has all three paths, and a marker gets one warning of each code.
	var missing, mistyped []string
	for _, s := range kube.ScaledValues(v.Subresources) {
		want := rule.Integer
		if s.IsSelector {
			want = rule.String
		}
		n, err := followFields(v.Root, s.Fields())
		if err != nil {
			missing = append(missing, fmt.Sprintf("%s is always empty: %v", s.Path, err))
		} else if n != nil && n.Kind != rule.Opaque && n.Kind != rule.IntOrString && n.Kind != want {
			mistyped = append(mistyped, fmt.Sprintf("%s must be of type %s, and is of type %s", s.Path, want, n.Kind))
		}
	}
	if missing != nil {
		v.problems.Warnf(at, diag.CodeMissingField, "the scale subresource's %s", strings.Join(missing, "; and "))
	}
	if mistyped != nil {
		v.problems.Warnf(at, diag.CodeWrongFieldType,
			"the scale subresource's %s, so the server refuses objects that set it", strings.Join(mistyped, "; and ")).
			Fix = "name an integer for the replicas, and for the selector a string such as metav1.FormatLabelSelector returns"
	}
}

// checkSelectableFields warns where a stated floor has no selectable fields. The server itself checks their paths.
func (v plannedVersion) checkSelectableFields() {
	if len(v.SelectableFields) == 0 || !v.Floor.Stated || v.Floor.Has(kube.SelectableFields) {
		return
	}
	d := v.problems.Warnf(v.kindMarkerPos("selectablefield", 0), diag.CodeIgnoredOnFloor,
		"selectable fields need Kubernetes %s or later; %s drops them, and then refuses a field selector that names one",
		kube.SelectableFields.Since, v.Floor.Release)
	d.Fix = fmt.Sprintf("raise the floor with %s on the package, or with --min-kube-version; or select by a label",
		kube.SelectableFields.Since.FloorMarker())
}
