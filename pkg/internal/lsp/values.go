package lsp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// completeValue is complete for the value of an argument of a +cel: marker.
func completeValue(c cursor, expected markers.Expected, found func() *findings) (offers []offer, typed string) {
	arg, use := expected.Arg, expected.Use
	typed = c.typed[expected.Start:]
	isCEL := arg.Name == "if" || arg.Name == "where" || use.Marker.Name == "rule" && (arg.Name == "" || arg.Name == "messageExpression")
	switch {
	case arg.Type == markers.Bool:
		return constants([]string{"true", "false"}), typed
	case arg.Choices != "":
		return constants(strings.Split(arg.Choices, ";")), typed
	case arg.Name == "reason":
		return constants(resolve.Reasons), typed
	case arg.Names == markers.DiagnosticCodes:
		return constants(report.CodeNames()), typed
	case arg.Names == markers.FeatureGates:
		return constants(found().gates()), strings.TrimPrefix(typed, "!")
	case arg.Names == markers.Nothing && !isCEL:
		return nil, ""
	}
	p, isUsed := found().placeOf(c)
	if !isUsed {
		return nil, ""
	}
	s := p.siteOf(use)
	switch {
	case arg.Name == "if":
		return fieldsInCEL(s.home, typed)
	case arg.Name == "where":
		return fieldsInCEL(innermost(s.node), typed)
	case isCEL:
		return fieldsInCEL(s.node, typed)
	case arg.Name == "path":
		return fieldsBelow(p.node, typed)
	case arg.Names == markers.Members:
		return fieldsBelow(s.node, typed)
	case arg.Names == markers.Siblings:
		offers, typed = fieldsBelow(s.holder, typed)
		return slices.DeleteFunc(offers, func(o offer) bool { return s.holder.Field(o.word) == s.target }), typed
	}
	return enumOf(s.valuesNamedBy(arg.Names, use)), typed
}

// site is the nodes that a marker's arguments start from.
type site struct {
	place
	// target is where path= leads, and node where the prefixes do. home is the self of if=, and holder has the siblings.
	target, node, home, holder *rule.Node
}

func (p place) siteOf(use *markers.Use) site {
	s := site{place: p, target: p.node, home: p.node}
	if targets, _ := p.Targets(p.node, p.decl, &schema.Marker{Use: use}); len(targets) > 0 {
		s.target = targets[0].Node
	}
	s.node, s.holder = s.target, s.target.Parent
	for range use.Prefixes {
		s.node = cmp.Or(s.node.Elem, s.node)
	}
	_, isInlined := p.Origin(p.node).Inlined[p.decl]
	isOnStruct := p.decl.Owner == nil || isInlined
	if !isOnStruct {
		s.home = p.node.Parent
	}
	if use.Marker.Role == markers.OnMembers || isOnStruct && s.target == p.node && use.Marker.Role != markers.OnField {
		s.holder = s.node
	}
	return s
}

// valuesNamedBy returns the node whose values an argument takes, or nil.
func (s site) valuesNamedBy(names markers.Named, use *markers.Use) *rule.Node {
	switch {
	case names == markers.OwnValues:
		return s.node
	case s.holder == nil:
		return nil
	case names == markers.ConditionValues:
		field, _ := s.holder.Member(use.Text("when"))
		return field
	}
	for _, field := range s.holder.Fields {
		if slices.ContainsFunc(s.Decl(field).Markers, func(m *schema.Marker) bool { return m.Use.Marker.Name == "discriminator" }) {
			return field
		}
	}
	return nil
}

func innermost(n *rule.Node) *rule.Node {
	for n != nil && n.Elem != nil {
		n = n.Elem
	}
	return n
}

func constants(words []string) []offer {
	return lists.Map(words, func(word string) offer { return offer{word: word, kind: protocol.CompletionItemKindEnumMember} })
}

func enumOf(n *rule.Node) []offer {
	if n == nil {
		return nil
	}
	return constants(lists.Map(schema.EnumWords(n.Enum), func(value string) string {
		return markers.Spell(rule.Literal{Text: value, Quoted: n.Kind == rule.String})
	}))
}

// gates returns the feature gates that the packages declare.
func (f *findings) gates() (names []string) {
	for _, outcome := range f.outcomes {
		for _, pkg := range outcome.Packages {
			for _, m := range pkg.Markers {
				if m.Has(markers.DeclaresGates) {
					names = lists.AppendNew(names, m.Use.Texts("")...)
				}
			}
		}
	}
	return names
}

// fieldsBelow completes the last step of a dotted path that starts at a node.
func fieldsBelow(n *rule.Node, path string) (offers []offer, typed string) {
	dot := strings.LastIndex(path, ".")
	if dot > 0 && n != nil {
		n, _ = n.Find(path[:dot])
	}
	if n = innermost(n); n == nil {
		return nil, ""
	}
	return lists.Map(slices.Concat(n.Fields, n.OnlyInPolicies), func(field *rule.Node) offer {
		return offer{field.Name, field.Schema.Description, protocol.CompletionItemKindField}
	}), path[dot+1:]
}

// celPath matches the end of CEL in which a field is being selected.
var celPath = regexp.MustCompile(`\b(self|oldSelf)(\.\??\w*)+$`)

// fieldsInCEL is fieldsBelow for the end of an expression whose self is a node.
func fieldsInCEL(self *rule.Node, cel string) (offers []offer, typed string) {
	steps := celPath.FindString(cel)
	if steps == "" || self == nil {
		return nil, ""
	}
	dot := strings.LastIndexAny(steps, ".?")
	parent, err := syntax.Parse(strings.TrimRight(steps[:dot], "."))
	if err != nil || celexpr.On(self).Node(parent) == nil {
		return nil, ""
	}
	for _, field := range celexpr.On(self).Node(parent).Fields {
		if name, isReadable := apiservercel.Escape(field.Name); isReadable {
			offers = append(offers, offer{name, field.Schema.Description, protocol.CompletionItemKindField})
		}
	}
	return offers, steps[dot+1:]
}
