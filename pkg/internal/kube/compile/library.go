package compile

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// libraries holds a *cel.Env by release.
var libraries sync.Map

// libraryOf also undoes what has changed since a release without a version to ask for. It gives the release's verdict,
// but programs that must not be run.
func libraryOf(release kube.Release) *cel.Env {
	return once(&libraries, release, func() *cel.Env {
		library, err := environment.MustBaseEnvSet(release.Compatibility()).NewExpressionsEnv().Extend(languageOptions(release)...)
		if err != nil {
			panic(err) // The options are constant.
		}
		return library
	})
}

// languageOptions make cel-go take the rules that a release's own cel-go does.
func languageOptions(release kube.Release) []cel.EnvOption {
	var options []cel.EnvOption
	// The base has the newest version of the optional library, and a library cannot be loaded twice.
	var missing undeclared
	if !release.Has(kube.OptionalLists) {
		missing = append(missing, "first()", "last()", "optional.unwrap()", "unwrapOpt()")
	}
	if !release.Has(kube.OptionalTypeName) {
		missing = append(missing, "optional_type")
	}
	if missing != nil {
		options = append(options, cel.ASTValidators(missing))
	}
	if !release.Has(kube.FormatChecks) {
		options = append(options, cel.Macros(cel.ReceiverMacro("format", 1, hideFormatString)))
	} else if !release.Has(kube.ComputedFormats) {
		options = append(options, cel.Macros(cel.ReceiverMacro("format", 1, refuseComputedFormat)))
	}
	if !release.Has(kube.NoIntToDuration) {
		options = append(options, cel.Function("duration", cel.Overload("int64_to_duration", []*cel.Type{cel.IntType}, cel.DurationType)))
	}
	return options
}

// undeclared refuses some names. Those of functions end in ().
type undeclared []string

func (undeclared) Name() string { return "crdcel.undeclared" }

func (names undeclared) Validate(_ *cel.Env, _ cel.ValidatorConfig, checked *ast.AST, issues *cel.Issues) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if name := cmp.Or(e.AsIdent(), e.AsCall().FunctionName()+"()"); slices.Contains(names, name) {
			issues.ReportErrorAtID(e.ID(), "it does not know %s", name)
		}
	}))
}

// hideFormatString turns a literal format string into true ? it : it, which costs the same and is not checked.
func hideFormatString(f cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
	if target.Kind() == ast.LiteralKind {
		target = f.NewCall(operators.Conditional, f.NewLiteral(celtypes.True), target, f.Copy(target))
	}
	return f.NewMemberCall("format", target, args...), nil
}

func refuseComputedFormat(f cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
	if target.Kind() != ast.LiteralKind {
		return nil, f.NewError(target.ID(), "it fails on a format string that is no literal")
	}
	return f.NewMemberCall("format", target, args...), nil
}

// quotedFieldError returns the error of a parser that takes no field's name in backticks, or "". An environment has no
// option for that.
func quotedFieldError(text string) string {
	if !strings.Contains(text, "`") {
		return ""
	}
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(false))
	if err != nil {
		return err.Error()
	}
	if _, problems := p.Parse(common.NewTextSource(text)); len(problems.GetErrors()) > 0 {
		return problems.ToDisplayString()
	}
	return ""
}
