package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checksOf returns the checks of one +cel: marker at one site.
func (r *resolver) checksOf(s *site) []*Check {
	declared := s.marker.Use.Marker
	if declared.Build == nil {
		return nil
	}
	when, err := r.whenFilter(s)
	if err != nil {
		r.refuse(s.marker, err, "")
		return nil
	}
	var checks []*Check
	for _, target := range r.perField(s) {
		constraints, err := declared.Build(r.view(target))
		if err != nil {
			r.refuse(s.marker, err, "")
			return nil
		}
		if len(s.some) > 0 {
			constraints = joined(constraints)
		}
		for _, constraint := range constraints {
			if c, err := r.newCheck(target, constraint, when); err != nil {
				r.refuse(s.marker, err, "")
			} else if r.canBeHonoured(c) {
				checks = append(checks, c)
			}
		}
	}
	return checks
}

// perField returns the site, or for an update marker on a kind or an inlined struct one for each of its fields. Neither
// has a presence of its own. A kind's metadata, and a status subresource, are left out.
func (r *resolver) perField(s *site) []*site {
	isKind := s.node == r.Version.Root
	if s.marker.Use.Marker.Role != markers.OnUpdate || !s.inlined && !isKind {
		return []*site{s}
	}
	var sites []*site
	for _, field := range s.fields {
		if !isKind || !schema.IsBuiltIn(field.Name) && !r.Version.UnderStatus(field) {
			one := *s
			one.target, one.node, one.fields = field, field, field.Fields
			sites = append(sites, &one)
		}
	}
	return sites
}

// joined makes one constraint of those on one subject, because under some: a single item must meet them all.
func joined(constraints []rule.Constraint) []rule.Constraint {
	if len(constraints) < 2 || slices.ContainsFunc(constraints, func(c rule.Constraint) bool { return c.Holds == nil || c.Subject != constraints[0].Subject }) {
		return constraints
	}
	var messages []string
	for _, c := range constraints {
		messages = append(messages, c.Message)
	}
	return []rule.Constraint{{
		Subject: constraints[0].Subject,
		Message: strings.Join(messages, ", and "),
		Holds: func(v rule.Value) rule.Expr {
			var terms []rule.Expr
			for _, c := range constraints {
				terms = append(terms, c.Holds(v))
			}
			return rule.And(terms...)
		},
	}}
}

// newCheck applies a site's prefixes, modifiers and settings to one of its marker's constraints.
func (r *resolver) newCheck(s *site, constraint rule.Constraint, when *schema.Step) (*Check, error) {
	c := &Check{Constraint: constraint, Source: s.marker.Span, Marker: s.marker, Release: r.Floor.Release}
	c.Subject = cmp.Or(c.Subject, s.node)
	if s.modifiers.Has("message") {
		c.Message, c.OwnMessage, c.Clear, c.MaxLength = s.modifiers.Text("message"), true, false, 0
	}
	if err := r.validate(c); err != nil {
		return nil, fmt.Errorf("the marker's Build function returned a constraint that %w", err)
	}
	c.Ratchet = s.modifiers.Bool("ratchet", r.ratchets(s.decl, s.node, true))

	c.Path = schema.PathTo(c.Subject)
	for _, list := range s.some {
		if !schema.Contains(list.Elem, c.Subject) {
			return nil, fmt.Errorf("is about %s and not about an item of %s, so some: cannot apply", c.Subject, list)
		}
		c.Path = c.Path.WithSome(list)
	}
	if when != nil {
		if !schema.Contains(when.Node, c.Subject) {
			return nil, fmt.Errorf("is about %s, which lies outside %s, so when= cannot apply", c.Subject, when.Node)
		}
		c.Path = c.Path.WithFilter(when.Node, when.Condition)
	}

	if c.CEL != nil {
		c.CEL = new(*c.CEL)
		c.CEL.Message = c.Message
		r.compileWritten(c, nil)
	}
	return c, nil
}

// validate finishes the sentence "a constraint that ..." for one that breaks the contract of rule.Constraint.
func (r *resolver) validate(c *Check) error {
	predicates := 0
	for _, set := range []bool{c.Holds != nil, c.Update != nil, c.CEL != nil} {
		if set {
			predicates++
		}
	}
	outside := func(n *rule.Node) bool { return !schema.Contains(c.Subject, n) }
	switch {
	case predicates != 1:
		return fmt.Errorf("has %d of Holds, Update and CEL, and needs exactly one", predicates)
	case !schema.Contains(r.Version.Root, c.Subject):
		return errors.New("has a Subject that is no node of this schema")
	case c.Blame != nil && outside(c.Blame), slices.ContainsFunc(c.OnlyNonZero, outside):
		return errors.New("names a field in Blame or OnlyNonZero that is not inside its Subject")
	case c.CEL == nil && strings.TrimSpace(c.Message) == "":
		return errors.New("has no Message")
	case strings.ContainsAny(strings.TrimSpace(c.Message), "\r\n"):
		return errors.New("has a line break in its Message")
	case c.Reason != "" && !slices.Contains(reasons, string(c.Reason)):
		return errors.New("has a Reason that is not " + rule.Words(reasons, "or"))
	case c.Holds != nil && c.Holds(rule.Bind(c.Subject, rule.Term("self"))).String() == "":
		return errors.New("has a Holds function that returns an empty expression")
	}
	return nil
}

// canBeHonoured reports a check that no encoding could enforce.
func (r *resolver) canBeHonoured(c *Check) bool {
	switch list := schema.AtomicListAbove(c.Subject); {
	case c.Update != nil && list != nil:
		r.reportUncorrelatable(c.Source, c.Marker.Name(), list)
	case c.FixedAtCreation && r.Version.UnderStatus(c.Subject):
		r.refuse(c.Marker, fmt.Errorf("%s cannot be fixed at creation, because the server drops status on create", c.Subject), "use +cel:writeOnce")
	case c.CEL == nil || c.Holds != nil:
		return true
	case !c.Path.Has(schema.Filter) && !c.Path.Has(schema.SomeItem) && !c.Path.Has(schema.Keys):
		return true
	case !c.IsBroken():
		r.refuse(c.Marker, errors.New("a rule that mentions oldSelf is left as written, so when=, keys: and some: cannot apply"), "")
	}
	return false
}

func (r *resolver) refuse(m *schema.Marker, err error, fix string) {
	r.problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%s: %v", m.Name(), err).Fix = fix
}

func (r *resolver) warnPointless(m *schema.Marker, message string) {
	r.problems.Warnf(m.Pos, diag.CodePointlessMarker, "%s: %s", m.Name(), message)
}

func (r *resolver) reportUncorrelatable(at *schema.Span, what string, list *rule.Node) {
	r.problems.Errorf(at.Pos, diag.CodeUncorrelatable, "%s cannot be used below %s: the server cannot match old and new items of an atomic or set list", what, list).
		Fix = fmt.Sprintf("mark %s (%s) with +listType=map and +listMapKey=FIELD, or put the rule on the list itself", list, report.Where(r.Version.Decl(list).Pos))
}
