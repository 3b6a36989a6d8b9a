package lint

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// servedVersion is a version, ready to be asked about the checks of another.
type servedVersion struct {
	*schema.Version
	plan.Plan
	// stated holds the meaning of each check.
	stated map[string]bool
}

func newServedVersion(v *schema.Version, p plan.Plan) servedVersion {
	served := servedVersion{Version: v, Plan: p, stated: map[string]bool{}}
	for _, e := range p.Entries {
		served.stated[meaning(e.Check)] = true
	}
	return served
}

// meaning is equal for checks that accept the same values at the same path, wherever their markers stand.
func meaning(c *lower.Check) string {
	text := c.Path.Unfiltered().String() + " " + c.Field().String()
	switch {
	case c.CEL != nil && !c.Path.Has(schema.Filter):
		return text + " rule " + c.CEL.Rule
	case c.Marker == nil:
		return text
	}
	use := c.Marker.Use
	text += " " + use.Marker.Name
	names := []string{"when", "is", "isNot", "if", "where"}
	for _, arg := range use.Marker.Args {
		names = append(names, arg.Name)
	}
	for _, name := range names {
		text += fmt.Sprint(slices.Sorted(slices.Values(use.Texts(name))))
	}
	return text
}

// enforces reports whether the version has an entry's check, or keywords that say as much.
func (v servedVersion) enforces(e plan.Entry) bool {
	if v.stated[meaning(e.Check)] {
		return true
	}
	if e.Keywords == nil {
		return false
	}
	has := *v.Keywords.Of(v.Counterpart(e.Host))
	return reflect.DeepEqual(schema.Merged(has, *e.Keywords), has)
}

// mayState reports whether the version has a hand-written rule that may say what a check of another version does: one
// that the other lacks, that reads the same fields, and that names the same values. A rule has too many spellings for
// more to be sure.
func (v servedVersion) mayState(c *lower.Check, home servedVersion) bool {
	fields, values := gist(c)
	return slices.ContainsFunc(v.Entries, func(e plan.Entry) bool {
		other := e.Check
		if other.Written == nil || other.Written.Mentions("oldSelf") != (c.Update != nil || c.Holds == nil) || home.stated[meaning(other)] {
			return false
		}
		inputs, named := celexpr.On(other.Subject).Inputs(other.Written), tellingLiterals(other.Written)
		return !slices.ContainsFunc(fields, func(field *rule.Node) bool { return !inputs.Reach(v.Counterpart(field), celexpr.Tested) }) &&
			!slices.ContainsFunc(values, func(value string) bool { return !slices.Contains(named, value) })
	})
}

// gist returns the fields that a check reads, and the values that it names.
func gist(c *lower.Check) (fields []*rule.Node, values []string) {
	fields = []*rule.Node{c.Field()}
	for _, e := range expressionsOf(c) {
		if e.Expr == c.Written && c.Holds == nil {
			continue // A transition rule has too many spellings.
		}
		for input, access := range e.scope.Inputs(e.Expr) {
			if access >= celexpr.Tested {
				fields = append(fields, input)
			}
		}
		values = append(values, tellingLiterals(e.Expr)...)
	}
	return fields, values
}

// tellingLiterals returns the strings and numbers in an expression. It leaves out "", 0 and 1, which spellings differ in.
func tellingLiterals(root *syntax.Expr) (texts []string) {
	for _, literal := range root.Literals(syntax.WithBodies) {
		if _, isBool := literal.Value.(bool); !isBool {
			texts = append(texts, fmt.Sprint(literal.Value))
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool {
		return text == "" || text == "0" || text == "1" || text == rule.DurationPattern
	})
}
