package words

import (
	"cmp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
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
		if !isAboutSyntax(e.Check) && !e.Check.IsRepair() && (len(e.Rules) > 0 || e.Keywords != nil) {
			all = append(append(all, hiddenByMessage(e.Check)...), statementOf(e.Check))
		}
	}
	for _, c := range p.ForPolicies {
		if !isAboutSyntax(c) {
			all = append(all, statementOf(c))
		}
	}
	slices.SortStableFunc(all, func(a, b statement) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), report.ComparePositions(a.Source.Pos, b.Source.Pos))
	})
	return withMembersJoined(all)
}

// isAboutSyntax reports whether a check only makes sure that a value can be read, which its type or another check says already.
func isAboutSyntax(c *lower.Check) bool {
	return c.Undecodable && c.Subject.Kind != rule.Integer || c.IgnoresModifiers && c.Update == nil && c.Blame != nil
}

// hiddenByMessage returns the values and bounds of a check whose author has given it other words.
func hiddenByMessage(c *lower.Check) (hidden []statement) {
	if !c.OwnMessage || c.Keywords == nil || c.Keywords.Pattern != "" || !c.IsUnconditional() || c.Blame != nil {
		return nil
	}
	n, k := c.Subject, c.Keywords
	for _, message := range append(boundMessages(n, k), Keyword(n, k, "enum"), sizeMessage(n, k)) {
		if message != "" {
			hidden = append(hidden, statement{Check: c, message: message})
		}
	}
	return hidden
}

func (s statement) rank() int {
	if s.Holds == nil {
		return 1
	}
	return 0
}

const onlyWarns = " (only a warning)"

func statementOf(c *lower.Check) statement {
	s := statement{Check: atOutermost(atFieldPath(c)), message: c.Statement()}
	switch {
	case c.CEL != nil && c.CEL.Message != "", c.OwnMessage && c.Message != "":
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
	if c.Warns {
		s.message = strings.TrimRight(s.message, ". ") + onlyWarns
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

// atOutermost returns the check of a +cel:maxDepth as one about the outermost value of its type, where a reader looks for it.
func atOutermost(c *lower.Check) *lower.Check {
	if c.Marker == nil || !c.Marker.Has(markers.Unrolls) {
		return c
	}
	moved := new(*c.Check)
	for n := c.Subject; n != nil; n = n.Parent {
		for _, decl := range c.Version.Origin(n).Decls {
			if slices.Contains(decl.Markers, c.Marker) {
				moved.Subject, moved.Path, moved.Decl = n, schema.PathTo(n), decl
			}
		}
	}
	return lower.New(c.Version, moved)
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
	nodes, inputs := []*rule.Node{s.Field()}, s.InputsWithEntries()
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
	s.message = s.withScope(n)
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

// withScope returns the message, and says whose field its condition names if a reader at n would take that for a sibling.
func (s statement) withScope(n *rule.Node) string {
	for _, step := range s.Path {
		if step.Kind != schema.Filter || step.Condition.Words == "" || !step.Node.IsField() && schema.Contains(n, step.Node) {
			continue
		}
		if step.Node == n.Parent || step.Node == n && n == s.Field() {
			continue
		}
		scope := step.Node.String()
		if schema.Contains(n, step.Node) {
			scope = step.Node.PathFrom(n.Parent)
		}
		for _, words := range []string{step.Condition.Words, step.Condition.Opposite} {
			if i := strings.LastIndex(s.message, " "+words); i >= 0 && !slices.Contains(s.verbatim, words) {
				s.message = s.message[:i+1+len(words)] + " in " + scope + s.message[i+1+len(words):]
				break
			}
		}
	}
	return s.message
}

func commonAncestor(a, b *rule.Node) *rule.Node {
	for !schema.Contains(a, b) {
		a = a.Parent
	}
	return a
}
