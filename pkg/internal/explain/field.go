package explain

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// At returns the versions that have a field, each with the constraints at and below it, and those above that read it. The
// path has JSON names, and passes through lists and maps. It is an error if no version has the field.
func (r Report) At(fieldPath string) (Report, error) {
	names := strings.ReplaceAll(strings.TrimPrefix(fieldPath, "."), "[*]", "")
	narrowed, missing := Report{}, error(nil)
	for _, s := range r {
		field, err := s.root.Find(names)
		if err != nil {
			// The longest error has followed the path furthest, or names a field that is nearly right.
			if missing == nil || len(err.Error()) > len(missing.Error()) {
				missing = err
			}
			continue
		}
		s.Constraints = slices.DeleteFunc(slices.Clone(s.Constraints), func(c Constraint) bool { return !c.concerns(field) })
		s.Repairs = slices.DeleteFunc(slices.Clone(s.Repairs), func(repair Repair) bool { return !isAtOrBelow(repair.Path, field) })
		narrowed = append(narrowed, s)
	}
	if len(narrowed) == 0 {
		return nil, missing
	}
	return narrowed, nil
}

func isAtOrBelow(other string, field *rule.Node) bool {
	rest, found := strings.CutPrefix(other, path(field))
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (c Constraint) concerns(field *rule.Node) bool {
	return isAtOrBelow(c.Path, field) || schema.Contains(c.host, field) && slices.ContainsFunc(c.Rules, func(text string) bool {
		r := celexpr.RuleOn(c.host, text)
		return r.Tree != nil && r.Inputs().Reach(field, celexpr.Tested)
	})
}
