package markers

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "immutable",
		Summary: "Value and presence are fixed at creation.",
		Example: "+cel:immutable",
		Role:    OnUpdate,
		Args: []Arg{{
			Name: "only", Type: Text, Choices: "presence;value",
			Help: "With presence, the value may change. With value, it may be set and removed, but not changed from one value to another.",
		}},
		Build:   buildImmutable,
		Propose: func(h Hint) []Arguments { return orWith(bare(h), "only", "value", "presence") },
	})
	registerBuiltIn(Marker{
		Name:    "writeOnce",
		Summary: "May be set later; then it is never changed or removed.",
		Example: "+cel:writeOnce",
		Role:    OnUpdate,
		Propose: bare,
		Build: func(s Site) ([]rule.Constraint, error) {
			if s.Node.Schema.Default != nil {
				s.Pointless(fmt.Sprintf("%s has a default, so it cannot be set later; +cel:immutable says so", s.Node))
			}
			return one(forbidChange("field is immutable once set", func(c rule.Change) rule.Expr {
				return rule.Or(c.Blank(c.Old), c.Same(c.New, c.Old))
			}))
		},
	})
}

func buildImmutable(s Site) ([]rule.Constraint, error) {
	c := forbidChange("field is immutable", func(c rule.Change) rule.Expr { return c.Same(c.New, c.Old) })
	c.FixedAtCreation = true
	switch only := s.Text("only"); {
	case only == "":
	case only == "value":
		c = forbidChange("can be set or removed, but not changed", func(c rule.Change) rule.Expr {
			return rule.Or(c.Blank(c.Old), c.Blank(c.New), c.Same(c.New, c.Old))
		})
	case only != "presence":
		return nil, fmt.Errorf("only= takes presence or value, not %q", only)
	case !s.Node.IsField():
		return nil, fmt.Errorf("only=presence applies to a field, and %s is not one", s.Node)
	default:
		s.warnIfAlwaysSet(s.Node)
		c.Message = "cannot be added or removed after creation"
		c.Update = func(c rule.Change) rule.Expr {
			if s.zeroMayBeLeftOut(s.Node) {
				return c.SamePresence(c.New, c.Old)
			}
			// What Go or a default puts into an unset field does not add it.
			return rule.If(c.Present(c.Old), c.Present(c.New), rule.Or(rule.Not(c.Present(c.New)), c.Filled(c.New)))
		}
	}
	return one(c)
}

func forbidChange(message string, allowed func(rule.Change) rule.Expr) rule.Constraint {
	return rule.Constraint{Update: allowed, Message: message, Reason: apiextensionsv1.FieldValueForbidden}
}

// whileSet constrains the change of a value that is set before and after it.
func whileSet(message string, allowed func(rule.Change) rule.Expr) rule.Constraint {
	return forbidChange(message, func(c rule.Change) rule.Expr {
		set := c
		set.Old, set.New = c.Old.Known(), c.New.Known()
		return rule.Or(rule.Not(c.Present(c.Old)), rule.Not(c.Present(c.New)), allowed(set))
	})
}
