// Package compile asks the API server's own code whether a release takes a rule, and at what cost.
package compile

import (
	"cmp"
	"errors"
	"math"
	"math/bits"
	"sync"

	celtypes "github.com/google/cel-go/common/types"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// The server's limits on estimated cost.
const (
	RuleBudget   = validation.StaticEstimatedCostLimit
	SchemaBudget = validation.StaticEstimatedCRDCostLimit
	// RunBudget is for the actual cost of one evaluation.
	RunBudget = celconfig.PerCallLimit
	// ObjectBudget is for the actual cost of all evaluations on one object.
	ObjectBudget = celconfig.RuntimeCELCostBudget
)

// Target is the place and the server that a rule is compiled for.
type Target struct {
	Node    *rule.Node
	Release kube.Release
	Overlay schema.Overlay
}

// Result is the server's view of a rule.
type Result struct {
	// Error and MessageError are the compile errors of the rule and its messageExpression.
	Error, MessageError string
	UsesOldSelf         bool
	// Cost is the rule's estimate, times the number of values that it can run on.
	Cost        uint64
	MessageCost uint64
	// OnceCost is the estimate for one value.
	OnceCost uint64
}

// Compiles reports whether the rule and its messageExpression do.
func (r Result) Compiles() bool { return r.Error == "" && r.MessageError == "" }

// Fits reports whether both compile, and are within the budget for one rule.
func (r Result) Fits() bool { return r.Compiles() && max(r.Cost, r.MessageCost) <= RuleBudget }

// Total is what the rule takes from the schema's budget.
func (r Result) Total() uint64 { return Add(r.Cost, r.MessageCost) }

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
	release                            kube.Release
	optionalOldSelf, root              bool
}

// Prepare arranges for rules on one node to be compiled together when the first of them is asked for. Half of the
// work is setting up the node's type.
func (c *Compiler) Prepare(at Target, rules []apiextensionsv1.ValidationRule) { c.promise(at, rules) }

// promise returns for each rule a function that gives its result. Those that are not known yet share one compilation.
func (c *Compiler) promise(at Target, rules []apiextensionsv1.ValidationRule) []func() unscaled {
	var batch []apiextensionsv1.ValidationRule
	var complete sync.WaitGroup
	complete.Add(1)
	defer complete.Done()
	var structural structuralschema.Structural
	results := sync.OnceValue(func() []unscaled {
		complete.Wait()
		return compile(&structural, at, batch)
	})

	promises := make([]func() unscaled, len(rules))
	var texts string
	for i, r := range rules {
		s := &scope{Target: at, text: r.Rule + " " + r.MessageExpression}
		structural = s.structural(at.Node)
		key := compileKey{
			signature: s.signature.String(), rule: r.Rule, messageExpression: r.MessageExpression, release: at.Release,
			optionalOldSelf: r.OptionalOldSelf != nil && *r.OptionalOldSelf, root: at.Node.Parent == nil,
		}
		index := len(batch)
		promise, known := c.results.LoadOrStore(key, sync.OnceValue(func() unscaled { return results()[index] }))
		if promises[i] = promise.(func() unscaled); !known {
			batch, texts = append(batch, r), texts+" "+s.text
		}
	}
	if len(rules) > 1 && len(batch) > 0 {
		structural = (&scope{Target: at, text: texts}).structural(at.Node)
	}
	return promises
}

// Compile compiles a rule as the target's server does when it installs a new CRD.
func (c *Compiler) Compile(at Target, r apiextensionsv1.ValidationRule) Result {
	result := c.promise(at, []apiextensionsv1.ValidationRule{r})[0]()

	count := uint64(1)
	for n := at.Node.Parent; n != nil; n = n.Parent {
		if n.Elem == nil {
			continue
		}
		bound := at.Overlay.Bound(n)
		if bound == nil {
			count = result.fitInRequest
			break
		}
		count = multiply(count, uint64(max(*bound, 0)))
	}
	result.Cost = multiply(result.OnceCost, count)
	return result.Result
}

// unscaled is a result that lacks its Cost.
type unscaled struct {
	Result
	// fitInRequest is how many values the server assumes below a list or map with no bound.
	fitInRequest uint64
}

func compile(structural *structuralschema.Structural, at Target, rules []apiextensionsv1.ValidationRule) []unscaled {
	out := make([]unscaled, len(rules))
	results, err := serverCompile(structural, at, libraryOf(at.Release), rules)
	for i, r := range rules {
		if err != nil {
			out[i].Error = err.Error()
			continue
		}
		result := results[i]
		out[i] = unscaled{
			Result:       Result{UsesOldSelf: result.UsesOldSelf, OnceCost: result.MaxCost, MessageCost: result.MessageExpressionMaxCost},
			fitInRequest: result.MaxCardinality,
		}
		if result.Error != nil {
			out[i].Error = result.Error.Detail
		}
		if result.MessageExpressionError != nil {
			out[i].MessageError = result.MessageExpressionError.Detail
		}
		if !at.Release.Has(kube.QuotedFields) {
			out[i].Error = cmp.Or(quotedFieldError(r.Rule), out[i].Error)
			out[i].MessageError = cmp.Or(quotedFieldError(r.MessageExpression), out[i].MessageError)
		}
	}
	return out
}

func serverCompile(structural *structuralschema.Structural, at Target, library *environment.EnvSet, rules []apiextensionsv1.ValidationRule) ([]servercel.CompilationResult, error) {
	declared := model.SchemaDeclType(structural, at.Node.Parent == nil || structural.XEmbeddedResource)
	if declared == nil {
		return nil, errors.New("CEL cannot see a value that has no declared type")
	}
	structural.XValidations = rules
	return servercel.Compile(structural, declared, celconfig.PerCallLimit, library, servercel.NewExpressionsEnvLoader())
}

// Refuses reports whether a rule on a node does not hold for a value, given as JSON.
func Refuses(at Target, text string, value []byte) bool {
	structural := (&scope{Target: at, text: text}).structural(at.Node)
	results, err := serverCompile(&structural, at, baseLibrary(at.Release), []apiextensionsv1.ValidationRule{{Rule: text}})
	var decoded any
	if err != nil || results[0].Program == nil || json.Unmarshal(value, &decoded) != nil {
		return false
	}
	verdict, _, _ := results[0].Program.Eval(map[string]any{"self": servercel.UnstructuredToVal(decoded, &structural)})
	return verdict != celtypes.True
}
