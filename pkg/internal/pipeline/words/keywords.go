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
		field := fieldOf(n)
		for _, part := range append([]rule.Schema{*n.Schema}, n.Schema.AllOf...) {
			for _, message := range messagesOf(n, &part) {
				var verbatim []string
				if part.Pattern != "" && strings.HasSuffix(message, part.Pattern) {
					verbatim = []string{part.Pattern}
				}
				all.add(field, sentence(entryWords(field, n), message, verbatim...))
			}
		}
	}
	return all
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

// messagesOf returns what some keywords of a node say. A lower and an upper bound are one message.
func messagesOf(n *rule.Node, s *rule.Schema) (messages []string) {
	keywords := []string{"enum", "minimum", "maximum", "multipleOf", "pattern", "listType"}
	if s.Minimum != nil && s.Maximum != nil && !s.ExclusiveMinimum && !s.ExclusiveMaximum {
		messages, keywords = []string{"must be " + rule.RangeWords(number(*s.Minimum), number(*s.Maximum))}, slices.Delete(keywords, 1, 3)
	}
	least, most := cmp.Or(s.MinLength, s.MinItems, s.MinProperties), cmp.Or(s.MaxLength, s.MaxItems, s.MaxProperties)
	if least != nil && *least == 0 {
		least = nil
	}
	if least != nil || most != nil {
		messages = append(messages, sizeMessage(n, least, most))
	}
	if !slices.Contains(impliedFormats, s.Format) {
		keywords = append(keywords, "format")
	}
	for _, keyword := range keywords {
		if message := Keyword(n, s, keyword); message != "" {
			messages = append(messages, message)
		}
	}
	return messages
}

func sizeMessage(n *rule.Node, least, most *int64) string {
	if n.Kind == rule.Struct {
		return strings.Replace(rule.SizeWords(n, least, most), "character", "field", 1)
	}
	return rule.SizeWords(n, least, most)
}

// quantityPattern starts the pattern that controller-tools gives a quantity. Its type says that better.
const quantityPattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`

// Keyword returns what one keyword of a node says, as a message. It is "" if the keyword is absent, or constrains nothing.
func Keyword(n *rule.Node, s *rule.Schema, keyword string) string {
	only := schema.OnlyKeyword(s, keyword)
	least, most := cmp.Or(only.MinLength, only.MinItems, only.MinProperties), cmp.Or(only.MaxLength, only.MaxItems, only.MaxProperties)
	switch {
	case only.Minimum != nil && only.ExclusiveMinimum:
		return "must be above " + number(*only.Minimum)
	case only.Minimum != nil:
		return "must be " + rule.RangeWords(number(*only.Minimum), "")
	case only.Maximum != nil && only.ExclusiveMaximum:
		return "must be below " + number(*only.Maximum)
	case only.Maximum != nil:
		return "must be " + rule.RangeWords("", number(*only.Maximum))
	case only.MultipleOf != nil:
		return "must be a multiple of " + number(*only.MultipleOf)
	case least != nil && *least > 0, most != nil:
		return sizeMessage(n, least, most)
	case n.Schema.XIntOrString && strings.HasPrefix(only.Pattern, quantityPattern):
		return ""
	case only.Pattern != "":
		return "must match " + only.Pattern
	case only.Format != "":
		return "must have the format " + only.Format
	case only.Enum != nil:
		return "must be " + rule.Words(lists.Map(only.Enum, label), "or")
	case len(only.XListMapKeys) > 0:
		return "must not have two items with the same " + rule.Words(only.XListMapKeys, "and")
	case ptr.Deref(only.XListType, "") == "set":
		return "must not have the same item twice"
	}
	return ""
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// label returns the member of an enum as a message shows it.
func label(member apiextensionsv1.JSON) string {
	if text, isString := schema.EnumString(member); isString {
		constant, _ := rule.Literal{Text: text, Quoted: true}.For(&rule.Node{Kind: rule.String, Schema: &rule.Schema{}}) // Any text is a string.
		return constant.Label
	}
	return schema.PlainJSON(member.Raw)
}
