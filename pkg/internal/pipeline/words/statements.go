package words

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// statement is a check with its message.
type statement struct {
	*lower.Check
	message  string
	verbatim []string
}

// statementsOf returns the checks of a plan that have an effect: first those of values, and each in the order of the source.
func statementsOf(p plan.Plan) (all []statement) {
	for _, e := range p.Entries {
		if !e.Check.IsRepair() && (len(e.Rules) > 0 || e.Keywords != nil) {
			all = append(all, statementOf(e.Check))
		}
	}
	slices.SortStableFunc(all, func(a, b statement) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), report.ComparePositions(a.Source.Pos, b.Source.Pos))
	})
	return withMembersJoined(all)
}

func (s statement) rank() int {
	if s.Holds == nil {
		return 1
	}
	return 0
}

func statementOf(c *lower.Check) statement {
	s := statement{Check: atFieldPath(c), message: c.Statement()}
	switch {
	case c.CEL != nil && c.CEL.Message != "":
		s.message = c.CEL.Message // A rule that reads oldSelf has no other.
	case c.OwnMessage && c.Message != "":
	case c.CEL != nil && strings.Join(strings.Fields(c.CEL.Rule), "") == "self==oldSelf":
		s.message = "cannot be changed"
	case c.CEL != nil:
		s.verbatim = []string{c.RuleText()}
	case c.Keywords != nil:
		for _, k := range []*rule.Schema{c.Keywords, c.Keywords.Not} {
			if k != nil && k.Pattern != "" && strings.Contains(s.message, "match "+k.Pattern) {
				s.verbatim = []string{k.Pattern}
			}
		}
	}
	// Kubernetes' own words for this are no sentence about a field.
	if rest, isImmutable := strings.CutPrefix(s.message, "field is immutable"); isImmutable {
		s.message = "cannot be changed" + rest
	}
	for _, step := range c.Path {
		if step.Kind == schema.Filter && step.Condition.Written != "" && strings.Contains(step.Condition.Words, "self") {
			s.verbatim = append(s.verbatim, step.Condition.Words)
		}
	}
	return s
}

// atFieldPath returns a check that is about the field at which its hand-written rule reports errors.
func atFieldPath(c *lower.Check) *lower.Check {
	if c.CEL == nil || c.CEL.FieldPath == "" {
		return c
	}
	blaming := new(*c.Check)
	for blaming.Blame = range schema.Along(c.Subject, c.CEL.FieldPath) {
		break
	}
	return lower.New(c.Version, blaming)
}

// withMembersJoined makes one statement of the two that a union has for each member.
func withMembersJoined(all []statement) (joined []statement) {
	type opposite struct {
		field   *rule.Node
		message string
	}
	required := map[opposite]int{}
	for _, s := range all {
		if i, isPair := required[opposite{s.Field(), s.message}]; isPair {
			joined[i].message += ", and only then"
			continue
		}
		if condition, isRequired := strings.CutPrefix(s.message, "must be set when "); isRequired {
			required[opposite{s.Field(), "must not be set unless " + condition}] = len(joined)
		}
		joined = append(joined, s)
	}
	return joined
}

// nodes returns the node that the statement is about, and then the others whose values it reads.
func (s statement) nodes() []*rule.Node {
	nodes, inputs := []*rule.Node{s.Field()}, s.Inputs()
	isInner := map[*rule.Node]bool{}
	for n := range inputs {
		for n = n.Parent; n != nil; n = n.Parent {
			isInner[n] = true
		}
	}
	for n, access := range inputs {
		// What lies above or inside the field adds nothing, unless the statement is about several fields of it.
		if access > celexpr.Crossed && !isInner[n] && !schema.Contains(n, s.Field()) && n != s.Field().Elem {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// home returns the struct where the statement is written: the type that it stands on, or the one that has its field.
func (s statement) home() *rule.Node {
	n := s.Field()
	for n != nil && !slices.Contains(s.Version.Origin(n).Decls, s.Decl) {
		n = n.Parent
	}
	if n == nil {
		return cmp.Or(fieldOf(s.Field()).Parent, s.Version.Root) // It stands on a sibling.
	}
	if _, isInlined := s.Version.Origin(n).Inlined[s.Decl]; n.Kind == rule.Struct && (s.Decl.Owner == nil || isInlined) {
		return n
	}
	return cmp.Or(fieldOf(n).Parent, s.Version.Root)
}

// At returns a check as a sentence for a reader at some node.
func At(c *lower.Check, n *rule.Node) Sentence { return statementOf(c).at(n) }

// at returns the statement as a reader of some field needs it.
func (s statement) at(n *rule.Node) Sentence {
	field := s.Field()
	choices, isChoice := strings.CutPrefix(s.message, "must have ")
	switch {
	case n == field && n.Schema.XIntOrString && s.Keywords != nil && !s.OwnMessage && s.Keywords.Maximum != nil:
		return sentence("An integer", s.message, s.verbatim...)
	case n == field && !s.OwnMessage && s.CEL == nil:
		return sentence("", capitalized(s.message), s.verbatim...)
	case schema.Contains(n, field):
		return sentence(s.SubjectFrom(n), s.message, s.verbatim...)
	case !continuesSubject(s.message):
		return sentence("", s.message, s.verbatim...) // It names its fields itself.
	case !schema.Contains(field, n):
		return sentence(s.SubjectFrom(commonAncestor(n, field)), s.message, s.verbatim...)
	case isChoice && field.Kind == rule.Struct && s.CEL == nil:
		return sentence("", "Set "+choices, s.verbatim...)
	case field.Parent == nil:
		return sentence("The object", s.message, s.verbatim...)
	}
	return sentence(s.SubjectFrom(cmp.Or(fieldOf(field).Parent, s.Version.Root)), s.message, s.verbatim...)
}

func commonAncestor(a, b *rule.Node) *rule.Node {
	for !schema.Contains(a, b) {
		a = a.Parent
	}
	return a
}
