package admission

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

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

// LockedByEquality returns why a server from the floor upward refuses every update of a stored object because of a flaw
// in its ==, or nil.
func (r *Resource) LockedByEquality(ctx context.Context, stored *Object, floor kube.Release) error {
	if floor >= kube.Libraries || len(r.comparisons()) == 0 {
		return nil
	}
	obj, err := r.Read(stored)
	if err != nil {
		return nil //nolint:nilerr // Audit reports it.
	}
	var errs field.ErrorList
	unequal := obj.DeepCopy()
	for _, c := range r.comparisons() {
		for _, value := range schema.PathTo(c.Node).ValuesIn(unequal.Object) {
			switch items, _ := value.([]any); {
			case (c.Kind == kube.SetOfStructs || c.Kind == kube.ParsedSet) && !floor.Has(kube.SetEquality) && slices.ContainsFunc(items, isNoFloat):
				errs = append(errs, field.Invalid(field.NewPath(c.Node.String()), field.OmitValueType{}, c.String()+", which a rule compares: "+c.rule))
			case c.Kind == kube.HoldsNull && !floor.Has(kube.NullEquality):
				// Without its nulls, the old struct differs for == alone.
				fields, _ := value.(map[string]any)
				maps.DeleteFunc(fields, func(_ string, inner any) bool { return inner == nil })
			}
		}
	}
	anyway, _ := r.rules().Validate(ctx, nil, r.structural, obj.Object, obj.Object, celconfig.RuntimeCELCostBudget)
	refusals, _ := r.rules().Validate(ctx, nil, r.structural, obj.Object, unequal.Object, celconfig.RuntimeCELCostBudget)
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
