package words

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// impliedFormats come from the Go type, and say nothing that the field's type does not.
var impliedFormats = []string{"int32", "int64", "float", "double", "byte", "date-time"}

// keywordSentences returns what the stock keywords of a version say, at each field.
func keywordSentences(v *schema.Version) Sentences {
	all := Sentences{}
	for n := range v.Nodes() {
		add := func(side, message string, verbatim ...string) {
			if field := fieldOf(n); message != "" {
				all.add(field, sentence(cmp.Or(entryWords(field, n), sideOf(n, side)), message, verbatim...))
			}
		}
		for _, part := range append([]*rule.Schema{n.Schema}, lists.Map(n.Schema.AllOf, ptr.To)...) {
			add("", Keyword(n, part, "enum"))
			for _, message := range append(boundMessages(n, part), Keyword(n, part, "multipleOf")) {
				add("An integer", message)
			}
			add("A string", sizeMessage(n, part))
			add("A string", Keyword(n, part, "pattern"), part.Pattern)
			add("", Keyword(n, part, "listType"))
			if !slices.Contains(impliedFormats, part.Format) {
				add("A string", Keyword(n, part, "format"))
			}
		}
	}
	return all
}

// sideOf returns the subject for a keyword that is about only one side of an int-or-string. For other nodes it is "".
func sideOf(n *rule.Node, side string) string {
	if n.Schema.XIntOrString {
		return side
	}
	return ""
}

// entryWords names a node for a reader at its field, such as "each item of each value".
func entryWords(field, n *rule.Node) string {
	var words []string
	for ; n != field && !n.IsField(); n = n.Parent {
		words = append(words, map[rule.Kind]string{rule.List: "each item", rule.Map: "each value"}[n.Parent.Kind])
	}
	if n != field {
		words = append(words, n.PathFrom(field))
	}
	return strings.Join(words, " of ")
}

// boundMessages returns what the minimum and maximum of a node say, in one message if both are inclusive.
func boundMessages(n *rule.Node, s *rule.Schema) []string {
	if s.Minimum != nil && s.Maximum != nil && !s.ExclusiveMinimum && !s.ExclusiveMaximum {
		return []string{"must be " + rule.RangeWords(number(*s.Minimum), number(*s.Maximum))}
	}
	return []string{Keyword(n, s, "minimum"), Keyword(n, s, "maximum")}
}

// sizeMessage returns what the bounds on a node's length say, or "".
func sizeMessage(n *rule.Node, s *rule.Schema) string {
	least, most := cmp.Or(s.MinLength, s.MinItems, s.MinProperties), cmp.Or(s.MaxLength, s.MaxItems, s.MaxProperties)
	if ptr.Deref(least, 0) == 0 {
		least = nil
	}
	if least == nil && most == nil {
		return ""
	}
	return rule.SizeWords(n, least, most)
}

// quantityPattern starts the pattern that controller-tools gives a quantity. Its type says that better.
const quantityPattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`

// Keyword returns what one keyword of a node says, as a message. It is "" if the keyword is absent, or constrains nothing.
func Keyword(n *rule.Node, s *rule.Schema, keyword string) string {
	switch {
	case keyword == "minimum" && s.Minimum != nil && s.ExclusiveMinimum:
		return "must be above " + number(*s.Minimum)
	case keyword == "minimum" && s.Minimum != nil:
		return "must be " + rule.RangeWords(number(*s.Minimum), "")
	case keyword == "maximum" && s.Maximum != nil && s.ExclusiveMaximum:
		return "must be below " + number(*s.Maximum)
	case keyword == "maximum" && s.Maximum != nil:
		return "must be " + rule.RangeWords("", number(*s.Maximum))
	case keyword == "multipleOf" && s.MultipleOf != nil:
		return "must be a multiple of " + number(*s.MultipleOf)
	case keyword == "pattern" && s.Pattern != "" && (!n.Schema.XIntOrString || !strings.HasPrefix(s.Pattern, quantityPattern)):
		return "must match " + s.Pattern
	case keyword == "format" && s.Format != "":
		return "must have the format " + s.Format
	case keyword == "enum" && s.Enum != nil:
		return "must be " + rule.Words(lists.AppendNew(nil, lists.Map(s.Enum, label)...), "or")
	case keyword == "listType" && len(s.XListMapKeys) > 0:
		return "must not have two items with the same " + rule.Words(s.XListMapKeys, "and")
	case keyword == "listType" && ptr.Deref(s.XListType, "") == "set":
		return "must not have the same item twice"
	case slices.Contains(sizeKeywords, keyword):
		return sizeMessage(n, new(schema.OnlyKeyword(s, keyword)))
	}
	return ""
}

var sizeKeywords = []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// label returns the member of an enum as a message shows it.
func label(member apiextensionsv1.JSON) string {
	if text, isString := schema.EnumString(member); isString {
		constant, _ := rule.Literal{Text: text, Quoted: true}.For(&rule.Node{Kind: rule.String, Schema: &rule.Schema{}}) // Any text is a string.
		return constant.Label
	}
	return cmp.Or(schema.PlainJSON(member.Raw), "null")
}
