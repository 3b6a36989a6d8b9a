package markers

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "rule",
		Summary: "A CEL rule that ratchets: a stored object that breaks it stays editable until a field that the rule reads changes.",
		Example: `+cel:rule="self.low <= self.high",message="must not be above high",fieldPath=".low"`,
		Args: []Arg{
			{Type: Text, Required: true, Help: "The rule. One that mentions oldSelf is left as written."},
			{Name: "messageExpression", Type: Text, Help: "A CEL expression over self that gives the message."},
			{Name: "reason", Type: Text, Help: "FieldValueInvalid, FieldValueRequired, FieldValueForbidden or FieldValueDuplicate."},
			{Name: "fieldPath", Type: Text, Help: "The field that the error is reported at, such as .low."},
		},
		Build: func(s Site) ([]rule.Constraint, error) {
			written := &apiextensionsv1.ValidationRule{
				Rule:              s.Text(""),
				MessageExpression: s.Text("messageExpression"),
				FieldPath:         s.Text("fieldPath"),
			}
			if s.Has("reason") {
				written.Reason = new(apiextensionsv1.FieldValueErrorReason(s.Text("reason")))
			}
			return one(rule.Constraint{CEL: written})
		},
	})
}
