package compile

import (
	"context"
	"errors"
	"sync"

	"github.com/google/cel-go/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// policyVariables are those that crdcel's policies read.
var policyVariables = []cel.EnvOption{cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType)}

var policyLibraries sync.Map

// CheckPolicy returns why a release does not compile an expression of a policy, or nil.
func CheckPolicy(expression string, release kube.Release) error {
	library := once(&policyLibraries, release, func() *cel.Env { return withPolicyVariables(libraryOf(release)) })
	if _, issues := library.Compile(expression); issues.Err() != nil {
		return errors.New(issues.Errors()[0].Message)
	}
	return nil
}

func withPolicyVariables(library *cel.Env) *cel.Env {
	extended, err := library.Extend(policyVariables...)
	if err != nil {
		panic(err) // The options are constant.
	}
	return extended
}

// runningLibrary is that with which the server runs the expressions that it has stored.
var runningLibrary = sync.OnceValue(func() *cel.Env {
	return withPolicyVariables(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv())
})

// PolicyProgram evaluates an expression of a policy, under the server's limit on cost. old is nil for a create.
type PolicyProgram[T bool | string] func(ctx context.Context, object, old map[string]any) (T, error)

// NewPolicyProgram compiles an expression of a policy.
func NewPolicyProgram[T bool | string](expression string) (PolicyProgram[T], error) {
	tree, issues := runningLibrary().Compile(expression)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	program, err := runningLibrary().Program(tree, cel.InterruptCheckFrequency(celconfig.CheckFrequency))
	return func(ctx context.Context, object, old map[string]any) (result T, _ error) {
		variables := map[string]any{"object": object, "oldObject": nil}
		if old != nil {
			variables["oldObject"] = old
		}
		value, _, err := program.ContextEval(ctx, variables)
		if err == nil {
			result, _ = value.Value().(T)
		}
		return result, err
	}, err
}
