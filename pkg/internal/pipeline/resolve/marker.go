package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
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
	filters := r.filtersOf(s)
	if filters.neverHold {
		return nil
	}
	var checks []*Check
	for _, target := range r.perField(s) {
		view := r.view(target)
		if where := filters.counted; where != nil {
			view.Where = &markers.Filter{Holds: where.Holds, Words: where.Words}
		}
		constraints, err := declared.Build(view)
		if err != nil {
			r.refuse(s.marker, err, "")
			return nil
		}
		if len(s.some) > 0 {
			constraints = joined(constraints)
		}
		for _, constraint := range constraints {
			if c, err := r.newCheck(target, constraint, filters); err != nil {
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
	if len(constraints) < 2 || slices.ContainsFunc(constraints, func(c rule.Constraint) bool {
		return c.Holds == nil && c.Relates == nil || c.Subject != constraints[0].Subject
	}) {
		return constraints
	}
	all := rule.Constraint{Subject: constraints[0].Subject, Since: constraints[0].Since}
	var messages []string
	for _, c := range constraints {
		if messages = append(messages, c.Message); c.Outer != nil && (all.Outer == nil || schema.Contains(c.Outer, all.Outer)) {
			all.Outer = c.Outer
		}
	}
	all.Message = strings.Join(messages, ", and ")
	holds := func(outer, v rule.Value) rule.Expr {
		var terms []rule.Expr
		for _, c := range constraints {
			if c.Relates == nil {
				terms = append(terms, c.Holds(v))
			} else {
				terms = append(terms, c.Relates(outer.At(c.Outer), v))
			}
		}
		return rule.And(terms...)
	}
	if all.Outer == nil {
		all.Holds = func(v rule.Value) rule.Expr { return holds(rule.Value{}, v) }
	} else {
		all.Relates = holds
	}
	return []rule.Constraint{all}
}

// newCheck applies a site's prefixes, modifiers and settings to one of its marker's constraints.
func (r *resolver) newCheck(s *site, constraint rule.Constraint, filters *filters) (*Check, error) {
	c := &Check{Constraint: constraint, Source: s.marker.Span, Marker: s.marker, Decl: s.decl, Siblings: s.siblings, Release: r.Floor.Release}
	c.Subject = cmp.Or(c.Subject, s.node)
	if s.modifiers.Has("message") && !c.OwnMessage && !c.IgnoresModifiers {
		c.Message, c.OwnMessage, c.Clear = s.modifiers.Text("message"), true, false
	}
	if err := r.validate(c); err != nil {
		return nil, fmt.Errorf("the marker's Build function returned a constraint that %w", err)
	}
	r.needRelease(c)
	c.Warns = s.marker.Use.Warns()
	c.Ratchet = !c.Warns && s.modifiers.Bool("ratchet", r.ratchets(s.decl, lowerOf(s.node, c.Subject), true))

	c.Path = schema.PathTo(c.Subject)
	for _, list := range s.some {
		if !schema.Contains(list.Elem, c.Subject) {
			return nil, fmt.Errorf("is about %s and not about an item of %s, so some: cannot apply", c.Subject, list)
		}
		c.Path = c.Path.WithSome(list)
	}
	switch {
	case c.Relates != nil:
		c.Path = c.Path.WithFilter(&schema.Condition{Condition: rule.Condition{On: c.Outer, Holds: always}, Relates: c.Relates})
		c.Holds = func(v rule.Value) rule.Expr { return c.Relates(rule.Bind(c.Outer, rule.Term("outer")), v) }
	case c.Holds == nil && c.Update == nil && c.CEL == nil:
		c.Holds, c.OnlyKeywords = always, true
	case c.CEL != nil:
		c.CEL = new(*c.CEL)
		c.CEL.Message = c.Message
		r.compileWritten(c, s.place(), nil)
	}
	return c, r.addConditions(c, filters)
}

// addConditions puts a constraint's own conditions on the path of its check, and those of its marker after them.
func (r *resolver) addConditions(c *Check, ofMarker *filters) error {
	steps := lists.Map(c.When, func(own rule.Condition) filter { return filter{&schema.Condition{Condition: own}, "when"} })
	if !c.IgnoresModifiers {
		steps = append(steps, ofMarker.steps...)
	}
	if ofMarker.counted != nil {
		r.noteWritten(c, *ofMarker.counted)
	}
	for _, f := range slices.Backward(steps) {
		if !schema.Contains(f.On, c.Subject) {
			return fmt.Errorf("is about %s, which lies outside %s, so %s= cannot apply", c.Subject, f.On, f.modifier)
		}
		c.Path = c.Path.WithFilter(f.Condition)
		r.noteWritten(c, f.Condition.Condition)
	}
	return nil
}

// lowerOf returns the one of two nodes that lies inside the other.
func lowerOf(a, b *rule.Node) *rule.Node {
	if schema.Contains(a, b) {
		return b
	}
	return a
}

func always(rule.Value) rule.Expr { return rule.True }

// validate finishes the sentence "a constraint that ..." for one that breaks the contract of rule.Constraint.
func (r *resolver) validate(c *Check) error {
	predicates := 0
	for _, set := range []bool{c.Holds != nil, c.Relates != nil, c.Update != nil, c.CEL != nil} {
		if set {
			predicates++
		}
	}
	outside := func(n *rule.Node) bool { return !schema.Contains(c.Subject, n) }
	switch {
	case predicates > 1 || predicates == 0 && c.Keywords == nil:
		return fmt.Errorf("has %d of Holds, Relates, Update and CEL, and needs exactly one", predicates)
	case !schema.Contains(r.Version.Root, c.Subject):
		return errors.New("has a Subject that is no node of this schema")
	case c.Relates != nil && (c.Outer == nil || !schema.Contains(c.Outer, c.Subject) || c.Keywords != nil):
		return errors.New("has Relates, and so needs an Outer above its Subject, and no Keywords")
	case c.Blame != nil && outside(c.Blame), slices.ContainsFunc(c.OnlyNonZero, outside):
		return errors.New("names a field in Blame or OnlyNonZero that is not inside its Subject")
	case c.CEL == nil && strings.TrimSpace(c.Message) == "":
		return errors.New("has no Message")
	case strings.ContainsAny(strings.TrimSpace(c.Message)+c.Advice, "\r\n"):
		return errors.New("has a line break in its Message")
	case c.Reason != "" && !slices.Contains(Reasons, string(c.Reason)):
		return errors.New("has a Reason that is not " + rule.Words(Reasons, "or"))
	case c.Holds != nil && c.Holds(celexpr.Self(c.Subject)).String() == "":
		return errors.New("has a Holds function that returns an empty expression")
	}
	return nil
}

// canBeHonoured reports a check that no encoding could enforce.
func (r *resolver) canBeHonoured(c *Check) bool {
	switch list := schema.AtomicListAbove(c.Subject); {
	case c.Update != nil && list != nil:
		r.reportUncorrelatable(c.Source, c.Marker.Name(), list)
	case c.Written != nil && c.Holds == nil && list != nil:
		r.reportUncorrelatable(c.Source, "oldSelf", list)
	case c.FixedAtCreation && r.Version.UnderStatus(c.Subject):
		err := fmt.Errorf("%s cannot be fixed at creation, because the server drops status on create", c.Subject)
		r.refuse(c.Marker, err, "use +cel:writeOnce")
	case !c.Path.IsConditional() && !c.Path.Has(schema.Keys):
		return true
	case c.OnlyKeywords:
		r.refuse(c.Marker, fmt.Errorf("only a keyword can check %s, so conditions, key=, keys: and some: cannot apply", c.Subject), "")
	case c.CEL == nil || c.Holds != nil:
		return true
	case !c.IsBroken():
		r.refuse(c.Marker, errors.New("a rule that mentions oldSelf is left as written, so conditions, key=, keys: and some: cannot apply"), "")
	}
	return false
}

func (r *resolver) refuse(m *schema.Marker, err error, fix string) {
	r.problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%s: %v", m.Name(), err).Fix = fix
}

func (r *resolver) warnPointless(m *schema.Marker, message string) {
	r.problems.Warnf(m.Pos, diag.CodePointlessMarker, "%s: %s", m.Name(), message)
}

func (r *resolver) reportUncorrelatable(at *schema.Span, what string, list *rule.Node) *diag.Diagnostic {
	d := r.problems.Errorf(at.Pos, diag.CodeUncorrelatable,
		"%s cannot be used below %s: the server cannot match old and new items of an atomic or set list", what, list)
	d.Fix = fmt.Sprintf("mark %s (%s) with +listType=map and +listMapKey=FIELD, or put the rule on the list itself",
		list, report.Where(r.Version.Decl(list).Pos))
	return d
}
