package compile

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// checked is a rule and its messageExpression after type checking, which no bound affects.
type checked struct {
	release       kube.Release
	rule, message checkedExpression
}

// checkedExpression has neither a tree nor an error if there is no expression.
type checkedExpression struct {
	tree    *cel.Ast
	refusal string
	// views holds a view by the release that estimates it.
	views sync.Map
}

// selfTypeName is random, as on the server, so that no rule can name the type.
var selfTypeName = fmt.Sprint("selfType", rand.Uint32()) //nolint:gosec // It is no secret.

// checkEnv is a release's library with self and oldSelf declared, or the reason why they cannot be.
type checkEnv struct {
	release kube.Release
	env     *cel.Env
	err     error
}

func newCheckEnv(key envKey, self *apiservercel.DeclType) checkEnv {
	if self == nil {
		return checkEnv{err: errors.New("CEL cannot see a value that has no declared type")}
	}
	self = self.MaybeAssignTypeName(selfTypeName)
	oldSelf := self.CelType()
	if key.optionalOldSelf {
		oldSelf = cel.OptionalType(oldSelf)
	}
	library, types := libraryOf(key.release), apiservercel.NewDeclTypeProvider(self)
	types.SetRecognizeKeywordAsFieldName(key.release.Has(kube.BareReservedWords))
	options, err := types.EnvOptions(library.CELTypeProvider())
	if err != nil {
		return checkEnv{err: err}
	}
	options = append(options, cel.Variable(servercel.ScopedVarName, self.CelType()), cel.Variable(servercel.OldScopedVarName, oldSelf))
	env, err := library.Extend(options...)
	return checkEnv{release: key.release, env: env, err: err}
}

func (e checkEnv) check(r apiextensionsv1.ValidationRule) *checked {
	result := &checked{release: e.release}
	if e.err != nil {
		result.rule.refusal = e.err.Error()
		return result
	}
	if strings.TrimSpace(r.Rule) != "" {
		result.rule.tree, result.rule.refusal = e.checkExpression(r.Rule, cel.BoolType)
	}
	if result.rule.tree != nil && r.MessageExpression != "" {
		result.message.tree, result.message.refusal = e.checkExpression(r.MessageExpression, cel.StringType)
	}
	if !e.release.Has(kube.QuotedFields) {
		result.rule.refusal = cmp.Or(quotedFieldError(r.Rule), result.rule.refusal)
		result.message.refusal = cmp.Or(quotedFieldError(r.MessageExpression), result.message.refusal)
	}
	return result
}

func (e checkEnv) checkExpression(text string, want *cel.Type) (tree *cel.Ast, refusal string) {
	tree, issues := e.env.Compile(text)
	switch {
	case issues != nil:
		return nil, issues.String()
	case tree.OutputType() != want:
		return nil, "it must evaluate to a " + want.String()
	}
	// Planning compiles regexes and folds conversions of constants, and either can fail. It needs no declaration of
	// self, and the library has its functions bound already.
	if _, err := libraryOf(e.release).Program(tree); err != nil {
		return nil, err.Error()
	}
	return tree, ""
}
