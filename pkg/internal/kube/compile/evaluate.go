package compile

import (
	celtypes "github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/json"
)

// Refuses reports whether a rule on a node does not hold for a value, given as JSON.
func Refuses(at Target, text string, value []byte) bool {
	s := scope{Target: at, names: namesIn(text)}
	structural := s.structural(at.Node)
	structural.XValidations = apiextensionsv1.ValidationRules{{Rule: text}}
	results, err := servercel.Compile(&structural, s.declType(), RunBudget, baseLibrary(at.Release), servercel.NewExpressionsEnvLoader())
	var decoded any
	if err != nil || results[0].Program == nil || json.Unmarshal(value, &decoded) != nil {
		return false
	}
	verdict, _, _ := results[0].Program.Eval(map[string]any{servercel.ScopedVarName: servercel.UnstructuredToVal(decoded, &structural)})
	return verdict != celtypes.True
}
