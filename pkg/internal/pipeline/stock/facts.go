package stock

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// fact is one thing that a schema says about a node: a keyword with its value as JSON, one rule, or one required field.
type fact struct{ keyword, value string }

const (
	rulesKeyword    = "x-kubernetes-validations"
	requiredKeyword = "required"
)

// noFormat stands for taking a format off.
var noFormat = fact{"format", `""`}

// text returns a value that is a string.
func (f fact) text() string {
	text, _ := schema.EnumString(apiextensionsv1.JSON{Raw: []byte(f.value)})
	return text
}

func ruleFact(r apiextensionsv1.ValidationRule) fact {
	encoded, _ := json.Marshal(r) // It holds only strings and a bool.
	return fact{rulesKeyword, string(encoded)}
}

// factsOf returns what a schema says about its own node, with the parts of allOf taken apart.
func factsOf(s *rule.Schema) (facts []fact) {
	own := *s
	own.AllOf, own.XValidations, own.Required, own.Description = nil, nil, nil, ""
	// With a type, these are the nodes below. Without one, they are conditions on them.
	if own.Type != "" || own.XPreserveUnknownFields != nil {
		own.Properties, own.Items, own.AdditionalProperties = nil, nil, nil
	}
	// Such an anyOf refuses nothing that the pattern does not. It only makes the server skip the rules.
	isPattern := func(s rule.Schema) bool { return reflect.DeepEqual(s, rule.Schema{Pattern: own.Pattern}) }
	if own.Pattern != "" && slices.ContainsFunc(own.AnyOf, isPattern) {
		own.AnyOf = nil
	}
	var keywords map[string]json.RawMessage
	encoded, _ := json.Marshal(own) // A schema was read from JSON, or is about to be written as that.
	_ = json.Unmarshal(encoded, &keywords)
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		facts = append(facts, fact{keyword, string(keywords[keyword])})
	}
	for _, name := range s.Required {
		encoded, _ = json.Marshal(name)
		facts = append(facts, fact{requiredKeyword, string(encoded)})
	}
	for i := range s.AllOf {
		facts = append(facts, factsOf(&s.AllOf[i])...)
	}
	return append(facts, lists.Map(s.XValidations, ruleFact)...)
}

// netFactsOf is factsOf without the bounds in allOf that a stricter one makes idle.
func netFactsOf(s *rule.Schema) []fact {
	net := *s
	net.AllOf = nil
	for _, part := range s.AllOf {
		net = schema.Merged(net, part)
	}
	return factsOf(&net)
}
