// Package verify asks the API server's own code whether it would take a rule or a CRD, and traces each refusal to
// the marker that causes it.
package verify

import (
	"math"
	"math/bits"
	"sync"

	"github.com/google/cel-go/cel"
	celtypes "github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crdcel/crdcel/pkg/internal/api"
	"github.com/crdcel/crdcel/pkg/rule"
)

// The server's limits on estimated cost.
const (
	RuleBudget   = validation.StaticEstimatedCostLimit
	SchemaBudget = validation.StaticEstimatedCRDCostLimit
)

// Target is the place and the server that a rule is compiled for.
type Target struct {
	Node   *rule.Node
	Kube   api.Kube
	Bounds Bounds
}

// Compiled is the server's view of a rule.
type Compiled struct {
	// Error and MessageError are the compiler's complaints about the rule and its messageExpression.
	Error, MessageError string
	UsesOldSelf         bool
	// Cost is the rule's estimate, times the number of values that it can run on.
	Cost        uint64
	MessageCost uint64
}

// Fits reports whether the rule compiles, and is within the budget for one rule.
func (c Compiled) Fits() bool {
	return c.Error == "" && c.MessageError == "" && c.Cost <= RuleBudget && c.MessageCost <= RuleBudget
}

// Total is what the rule takes from the schema's budget.
func (c Compiled) Total() uint64 { return Add(c.Cost, c.MessageCost) }

// Add adds costs, which stop at the largest number.
func Add(a, b uint64) uint64 { return a + min(b, math.MaxUint64-a) }

func multiply(a, b uint64) uint64 {
	if overflow, product := bits.Mul64(a, b); overflow == 0 {
		return product
	}
	return math.MaxUint64
}

// Compiler compiles each distinct rule once. It is safe for concurrent use, and its zero value is ready.
type Compiler struct {
	results sync.Map
}

type compileKey struct {
	signature, rule, messageExpression string
	kube                               api.Kube
	optionalOldSelf, root              bool
}

// Compile compiles a rule as the target's server does when it installs a new CRD.
func (c *Compiler) Compile(at Target, r apiextensionsv1.ValidationRule) Compiled {
	s := &scope{Target: at, text: r.Rule + " " + r.MessageExpression}
	structural := s.structural(at.Node)
	key := compileKey{
		signature: s.signature.String(), rule: r.Rule, messageExpression: r.MessageExpression, kube: at.Kube,
		optionalOldSelf: r.OptionalOldSelf != nil && *r.OptionalOldSelf, root: at.Node.Parent == nil,
	}
	once, _ := c.results.LoadOrStore(key, sync.OnceValue(func() unscaled {
		result, _ := compile(&structural, at, r)
		return result
	}))
	result := once.(func() unscaled)()

	count := uint64(1)
	for n := at.Node.Parent; n != nil; n = n.Parent {
		if n.Elem == nil {
			continue
		}
		bound := at.Bounds.Of(n)
		if bound == nil {
			count = result.fitInRequest
			break
		}
		count = multiply(count, uint64(max(*bound, 0)))
	}
	result.Cost = multiply(result.Cost, count)
	return result.Compiled
}

// unscaled has the cost of one evaluation.
type unscaled struct {
	Compiled
	// fitInRequest is how many values the server assumes below a list or map with no bound.
	fitInRequest uint64
}

func compile(structural *schema.Structural, at Target, r apiextensionsv1.ValidationRule) (unscaled, cel.Program) {
	declared := model.SchemaDeclType(structural, at.Node.Parent == nil || structural.XEmbeddedResource)
	if declared == nil {
		return unscaled{Compiled: Compiled{Error: "CEL cannot see a value that has no declared type"}}, nil
	}
	r.FieldPath = ""
	structural.XValidations = apiextensionsv1.ValidationRules{r}
	// A server takes in new rules only what the release before it can run.
	library := environment.MustBaseEnvSet(version.MajorMinor(1, uint(at.Kube-1)))
	results, err := servercel.Compile(structural, declared, celconfig.PerCallLimit, library, servercel.NewExpressionsEnvLoader())
	if err != nil {
		return unscaled{Compiled: Compiled{Error: err.Error()}}, nil
	}
	result := results[0]
	out := unscaled{
		Compiled:     Compiled{UsesOldSelf: result.UsesOldSelf, Cost: result.MaxCost, MessageCost: result.MessageExpressionMaxCost},
		fitInRequest: result.MaxCardinality,
	}
	if result.Error != nil {
		out.Error = result.Error.Detail
	}
	if result.MessageExpressionError != nil {
		out.MessageError = result.MessageExpressionError.Detail
	}
	return out, result.Program
}

// Refuses reports whether a rule on a scalar node does not hold for a value, given as JSON.
func Refuses(at Target, text string, value []byte) bool {
	structural := (&scope{Target: at, text: text}).structural(at.Node)
	_, program := compile(&structural, at, apiextensionsv1.ValidationRule{Rule: text})
	var decoded any
	if program == nil || json.Unmarshal(value, &decoded) != nil {
		return false
	}
	verdict, _, _ := program.Eval(map[string]any{"self": servercel.UnstructuredToVal(decoded, &structural)})
	return verdict != celtypes.True
}
