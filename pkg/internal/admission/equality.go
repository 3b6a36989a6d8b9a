package admission

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// comparison is a rule's use of == on a value where some supported server gets that wrong, although this engine does not.
type comparison struct {
	kube.Flaw
	rule string
}

func flawedComparisons(v *schema.Version) []comparison {
	var found []comparison
	for n := range v.Nodes() {
		for _, r := range celexpr.RulesOf(n) {
			if r.Tree == nil || r.OnlyOnCreate() {
				continue
			}
			for _, compared := range celexpr.On(n).Compared(r.Tree) {
				for _, flaw := range kube.FlawsOf(compared, nil, kube.Oldest) {
					found = append(found, comparison{flaw, r.Text})
				}
			}
		}
	}
	return found
}

// withFlawedEquality returns why a server from the floor upward refuses every update of a stored object because of a flaw
// in its ==, or nil. The libraries no longer have these flaws, so it makes the old object differ where they would show.
func (r *Resource) withFlawedEquality(ctx context.Context, obj *Object, floor kube.Release) error {
	if floor >= kube.Libraries || len(r.comparisons()) == 0 {
		return nil
	}
	var errs field.ErrorList
	unequal := obj.DeepCopy()
	for _, c := range r.comparisons() {
		for _, value := range schema.PathTo(c.Node).ValuesIn(unequal.Object) {
			isFlawedSet := (c.Kind == kube.SetOfStructs || c.Kind == kube.ParsedSet) && !floor.Has(kube.SetEquality)
			switch items, _ := value.([]any); {
			case isFlawedSet && slices.ContainsFunc(items, isNoFloat):
				detail := c.String() + ", which a rule compares: " + c.rule
				errs = append(errs, field.Invalid(field.NewPath(c.Node.String()), field.OmitValueType{}, detail))
			case c.Kind == kube.HoldsNull && !floor.Has(kube.NullEquality):
				// Without its nulls, the old struct differs for == alone.
				fields, _ := value.(map[string]any)
				maps.DeleteFunc(fields, func(_ string, inner any) bool { return inner == nil })
			}
		}
	}
	anyway := r.object.runRules(ctx, nil, obj.Object, obj.Object)
	refusals := r.object.runRules(ctx, nil, obj.Object, unequal.Object)
	for _, refusal := range refusals {
		if !slices.ContainsFunc(anyway, func(other *field.Error) bool { return other.Error() == refusal.Error() }) {
			errs = append(errs, refusal)
		}
	}
	return r.invalid(obj, errs)
}

// isNoFloat reports whether an item of a flawed set shows the flaw. A number with a fraction does not.
func isNoFloat(item any) bool {
	_, isFloat := item.(float64)
	return !isFloat
}
