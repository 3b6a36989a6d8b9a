package stock

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// numericKeywords and sizeKeywords take their value as JSON writes it.
var (
	numericKeywords = []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
	sizeKeywords    = []string{"minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"}
)

// spellKeyword returns the stock marker that gives a node a keyword, or "" if there is none.
func spellKeyword(n *rule.Node, f fact) string {
	value := f.value
	switch {
	case f.keyword == requiredKeyword:
		return "+required"
	case f.keyword == "pattern":
		value = markers.Quote(f.text())
	case f.keyword == "format":
		value = spellWord(f.text())
	case f.keyword == "enum":
		var members []apiextensionsv1.JSON
		_ = json.Unmarshal([]byte(f.value), &members) // factsOf has encoded them.
		value = strings.Join(lists.Map(members, spellMember), ";")
	case slices.Contains(numericKeywords, f.keyword):
		if n.Schema.XIntOrString || n.Kind == rule.Integer && strings.Contains(value, ".") {
			return ""
		}
	case !slices.Contains(sizeKeywords, f.keyword):
		return ""
	}
	return schema.StockMarker(f.keyword, false) + "=" + value
}

// spellType returns the marker that states a node's type.
func spellType(n *rule.Node) string {
	if n.Schema.XIntOrString {
		return schema.StockMarker("xIntOrString", false)
	}
	return schema.StockMarker("type", false) + "=" + n.Schema.Type
}

func spellMember(member apiextensionsv1.JSON) string {
	if text, isString := schema.EnumString(member); isString {
		return spellWord(text)
	}
	return string(member.Raw)
}

var plainWord = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

func spellWord(text string) string {
	if plainWord.MatchString(text) && !strings.HasPrefix(text, "true") && !strings.HasPrefix(text, "false") {
		return text
	}
	return markers.Quote(text)
}

func spellRule(r apiextensionsv1.ValidationRule) string {
	text := schema.StockMarker("xValidation", false) + ":rule=" + markers.Quote(r.Rule)
	if r.OptionalOldSelf != nil {
		text += fmt.Sprintf(",optionalOldSelf=%t", *r.OptionalOldSelf)
	}
	for _, arg := range [][2]string{
		{"message", r.Message}, {"messageExpression", r.MessageExpression},
		{"fieldPath", r.FieldPath}, {"reason", string(ptr.Deref(r.Reason, ""))},
	} {
		if arg[1] != "" {
			text += "," + arg[0] + "=" + markers.Quote(arg[1])
		}
	}
	return text
}

// respellRules changes the rules of a plan into those that stock markers will give. Doing so again changes nothing.
func respellRules(v *version) {
	for i, e := range v.plan.Entries {
		if e.InPlace {
			continue
		}
		v.plan.Entries[i].Rules = lists.Map(e.Rules, func(r apiextensionsv1.ValidationRule) apiextensionsv1.ValidationRule {
			r.Rule, r.MessageExpression = withDoubleQuotes(r.Rule), withDoubleQuotes(r.MessageExpression)
			if e.Host == v.Root && emit.PointsAtName(r) {
				if r.FieldPath = ".metadata"; !e.Check.OwnMessage {
					r.Message = e.Check.Field().Name + " " + r.Message
				}
			}
			return r
		})
	}
}

// withDoubleQuotes writes the empty strings of some CEL as "". In a comment, two single quotes need an escape that is
// hard to read, or gofmt would make them curly.
func withDoubleQuotes(cel string) string {
	if !strings.Contains(cel, "''") {
		return cel
	}
	changed := strings.ReplaceAll(cel, "''", `""`)
	before, err := syntax.Parse(cel)
	if after, changedErr := syntax.Parse(changed); err != nil || changedErr != nil || !after.Is(before) {
		return cel
	}
	return changed
}
