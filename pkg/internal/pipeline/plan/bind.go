package plan

import (
	"errors"
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// binding is a constraint with its modifiers resolved. Subject is always set.
type binding struct {
	rule.Constraint
	marker *schema.Marker
	// host is the lowest node from which a rule can see all that the constraint needs.
	host *rule.Node
	when *condition
	// some holds the lists on the way from host to Subject of which one item is enough.
	some []*rule.Node
	// lifted is the list on that way whose items are forgiven one by one.
	lifted  *rule.Node
	guarded bool
	// zeroIsInvalid says that a Go client writes a value that breaks the constraint where the field was absent.
	zeroIsInvalid bool
	// ownMessage says that the author wrote Message.
	ownMessage bool
	// kube is the release that the rule is compiled for.
	kube schema.Kube
	// verbatim says that CEL is emitted as it is, and inSchema that the schema has it already.
	verbatim, inSchema bool
	repair             bool
}

func (p *planner) bindAll() []*binding {
	sites := p.locateAll()
	var all []*binding
	for i, w := range p.Written {
		if i == 0 || p.Written[i-1].Node != w.Node {
			p.Compiler.Prepare(verify.Target{Node: w.Node, Kube: p.Floor.Kube}, w.Node.Schema.XValidations)
		}
		all = append(all, p.bindWritten(w))
	}
	for _, r := range p.Repairs {
		b := &binding{Constraint: r.Constraint, marker: r.Marker, host: r.Subject, kube: p.Floor.Kube, repair: true}
		b.guarded = p.ratchets(p.Version.Decl(r.Subject), r.Subject, true) && schema.AtomicListAbove(r.Subject) == nil
		all = append(all, b)
	}
	enums := p.findEnums(sites)
	for _, s := range sites {
		p.showEnums(enums, s)
		all = append(all, p.bindSite(s)...)
	}
	return all
}

// bindWritten binds a rule that a stock marker wrote. It stays as it is unless the author asked for ratcheting.
func (p *planner) bindWritten(w schema.Written) *binding {
	b := &binding{Constraint: rule.Constraint{Subject: w.Node, CEL: w.Rule}, marker: w.Marker, host: w.Node, inSchema: true}
	b.kube = p.Compiler.Written(p.Version, w, p.Floor, p.problems)
	p.placeWritten(b, p.ratchets(w.Decl, w.Node, p.liftedList(w.Node) != nil))
	b.verbatim = b.verbatim || !b.guarded
	return b
}

// placeWritten places a rule that a person wrote.
func (p *planner) placeWritten(b *binding, ratchets bool) {
	tree, err := celexpr.Parse(b.CEL.Rule)
	if b.kube == 0 || err != nil || tree.Mentions("oldSelf") {
		b.verbatim = true
		return
	}
	b.Holds = func(v rule.Value) rule.Expr { return tree.With(v.Expr) }
	b.Message, b.ownMessage = b.CEL.Message, true
	p.place(b, ratchets)
}

func (p *planner) bindSite(s *site) []*binding {
	use := s.marker.Use
	if s.marker.Is("ratchetItems") {
		p.checkLift(s)
	}
	if use.Marker.Build == nil {
		return nil
	}
	var when *condition
	var err error
	if use.Has("when") {
		if when, err = p.conditionOf(s); err != nil {
			p.refuse(s.marker, err, "")
			return nil
		}
	}
	var bound []*binding
	for _, target := range p.targets(s) {
		constraints, err := use.Marker.Build(p.view(target))
		if err != nil {
			p.refuse(s.marker, err, "")
			return nil
		}
		if len(s.some) > 0 {
			constraints = joined(constraints)
		}
		for _, c := range constraints {
			if b := p.bind(target, c, when); b != nil {
				bound = append(bound, b)
			}
		}
	}
	return bound
}

// joined makes one constraint of those on one subject, because under some: a single item must meet them all.
func joined(constraints []rule.Constraint) []rule.Constraint {
	if len(constraints) < 2 || slices.ContainsFunc(constraints, func(c rule.Constraint) bool { return c.Holds == nil || c.Subject != constraints[0].Subject }) {
		return constraints
	}
	return []rule.Constraint{{
		Subject: constraints[0].Subject,
		Message: strings.Join(each(constraints, func(c rule.Constraint) string { return c.Message }), ", and "),
		Holds: func(v rule.Value) rule.Expr {
			return rule.And(each(constraints, func(c rule.Constraint) rule.Expr { return c.Holds(v) })...)
		},
	}}
}

// targets returns the site, or for an update marker on an inlined struct one for each field that the struct brings.
func (p *planner) targets(s *site) []*site {
	if s.marker.Use.Marker.Role != markers.OnUpdate || len(s.fields) == len(s.node.Fields) {
		return []*site{s}
	}
	return each(s.fields, func(field *rule.Node) *site {
		return &site{marker: s.marker, decl: s.decl, actsAs: s.actsAs, stands: s.stands, reached: field, node: field, fields: field.Fields}
	})
}

func (p *planner) bind(s *site, c rule.Constraint, when *condition) *binding {
	use := s.marker.Use
	b := &binding{Constraint: c, marker: s.marker, when: when, some: s.some, kube: p.Floor.Kube}
	if b.Subject == nil {
		b.Subject = s.node
	}
	if b.Keywords != nil && admitsWrongInteger(b.Keywords) {
		b.Keywords, b.Clear = nil, false
	}
	b.host = b.Subject
	if isKey(b.Subject) {
		b.host = b.Subject.Parent
	}
	if len(s.some) > 0 {
		b.host = s.some[0]
	}
	if when != nil {
		b.host = higher(b.host, when.scope)
	}
	if use.Has("message") {
		b.Message, b.ownMessage, b.Clear, b.MaxLength = use.Text("message"), true, false, 0
	}
	ratchets := use.Bool("ratchet", p.ratchets(s.decl, s.node, true))

	switch {
	case c.Update != nil:
		return p.placeUpdate(b)
	case c.CEL != nil:
		c.CEL.Message = b.Message
		b.kube = p.Compiler.Written(p.Version, schema.Written{Node: b.Subject, Rule: c.CEL, Decl: s.decl, Marker: s.marker}, p.Floor, p.problems)
		if p.placeWritten(b, ratchets); b.verbatim && b.host != b.Subject {
			if b.kube != 0 {
				p.refuse(s.marker, errors.New("a rule that mentions oldSelf is left as written, so when=, keys: and some: cannot apply"), "")
			}
			return nil
		}
	default:
		p.place(b, ratchets)
	}
	return b
}

// admitsWrongInteger reports whether a bound is looser than it says. The server drops a bound's fraction before it
// compares an integer with it, so 0 passes minimum: 0.5.
func admitsWrongInteger(k *rule.Schema) bool {
	return k.Minimum != nil && math.Trunc(*k.Minimum) < *k.Minimum || k.Maximum != nil && math.Trunc(*k.Maximum) > *k.Maximum
}

func self(n *rule.Node) rule.Value    { return rule.Bind(n, rule.Term("self")) }
func oldSelf(n *rule.Node) rule.Value { return rule.Bind(n, rule.Term("oldSelf")) }

type celRule = apiextensionsv1.ValidationRule
