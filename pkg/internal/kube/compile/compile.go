// Package compile says whether a release takes a rule, and at what cost. It uses the API server's own CEL library, types
// and estimator, but takes the steps one by one, so that a rule can be priced under other bounds without being parsed
// again. A test holds the result to the server's Compile.
package compile

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"k8s.io/utils/ptr"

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
	// CheckedOn may name an older release that takes the rule. Then only the estimate is Release's, which is far quicker.
	CheckedOn kube.Release
	Overlay   schema.Bounded
}

// Result is the server's view of a rule.
type Result struct {
	// Error and MessageError are the compile errors of the rule and its messageExpression.
	Error, MessageError string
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
	// earlier holds the results from before ForgetUnused.
	earlier *sync.Map
	// A compiler for trials shares the results of its parent, and keeps the steps to them too.
	parent *Compiler
	steps  *sync.Map
	// cancelled is closed once nobody waits for the trials.
	cancelled <-chan struct{}
}

// ForTrials returns a compiler for pricing the same rules under many bounds. It checks each rule once, and after that
// only estimates its cost. Checked rules are large, so drop it when the trials are over.
//
// Once the context is cancelled it takes every rule for free, so that any search for one that fits ends at once.
func (c *Compiler) ForTrials(ctx context.Context) *Compiler {
	return &Compiler{parent: cmp.Or(c.parent, c), steps: &sync.Map{}, cancelled: ctx.Done()}
}

// ForgetUnused drops the results that nobody has asked for since its last call. Nothing may be compiled meanwhile.
func (c *Compiler) ForgetUnused() {
	c.earlier = &sync.Map{}
	for key, result := range c.results.Range {
		c.earlier.Store(key, result)
	}
	c.results.Clear()
}

// Each key is equal for rules that are alike in one more way.
type (
	// envKey: they see the same functions and types.
	envKey struct {
		release               kube.Release
		types                 string
		optionalOldSelf, root bool
	}
	// checkKey: they compile alike.
	checkKey struct {
		envKey
		rule, messageExpression string
	}
	// resultKey: they cost the same.
	resultKey struct {
		checkKey
		estimator kube.Release
		sizes     string
	}
)

// Compile compiles a rule as the target's server does when it installs a new CRD.
func (c *Compiler) Compile(at Target, r apiextensionsv1.ValidationRule) Result {
	select {
	case <-c.cancelled:
		return Result{}
	default:
	}
	names := once(c.steps, [2]string{r.Rule, r.MessageExpression}, func() []string { return namesIn(r.Rule, r.MessageExpression) })
	s := scope{Target: at, names: names}
	types, sizes := s.signature()
	env := envKey{
		release: cmp.Or(at.CheckedOn, at.Release), types: types,
		optionalOldSelf: ptr.Deref(r.OptionalOldSelf, false), root: at.Node.Parent == nil,
	}
	key := checkKey{env, r.Rule, r.MessageExpression}
	compute := func() unscaled {
		self := s.declType()
		return once(c.steps, key, func() *checked {
			return once(c.steps, env, func() checkEnv { return newCheckEnv(env, self) }).check(r)
		}).estimate(at.Release, self)
	}
	owner, priced := cmp.Or(c.parent, c), resultKey{key, at.Release, sizes}
	result := once(&owner.results, priced, func() unscaled { return once(owner.earlier, priced, compute) })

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

// once returns the value that a cache has for a key. The first to ask computes it, and the others wait. A nil cache
// keeps nothing.
func once[K comparable, V any](cache *sync.Map, key K, compute func() V) V {
	if cache == nil {
		return compute()
	}
	value, known := cache.Load(key)
	if !known {
		value, _ = cache.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
