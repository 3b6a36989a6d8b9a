package compile

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// operandPaths holds, by the ID of an operand, the path at which an estimator looks its size up. Some have none.
type operandPaths map[int64][]string

// pathsOf returns the paths as a release finds them that has no kube.TrackedSizes, or has kube.LateSizes. There, the
// paths below one variable may share memory, and a later one overwrites an earlier one before that is looked up. This
// changes estimates, so the order of visits and each plain append matter.
func pathsOf(checked *ast.AST, release kube.Release) operandPaths {
	f := &pathFinder{AST: checked, isLate: release.Has(kube.LateSizes), shared: operandPaths{}, found: operandPaths{}}
	f.visit(checked.Expr(), variables{parser.HiddenAccumulatorName: fixed(nil)})
	return f.found
}

type pathFinder struct {
	*ast.AST
	isLate bool
	// shared holds the paths that can still be overwritten, and found copies of them from when they were looked up.
	shared, found operandPaths
}

// variables give the paths of the variables of macros.
type variables map[string]func() []string

func fixed(path []string) func() []string { return func() []string { return path } }

func (f *pathFinder) visit(e ast.Expr, scope variables) []string {
	var path []string
	switch e.Kind() {
	case ast.IdentKind:
		if path = []string{e.AsIdent()}; scope[e.AsIdent()] != nil {
			path = scope[e.AsIdent()]()
		}
	case ast.SelectKind:
		if above := f.visit(e.AsSelect().Operand(), scope); !e.AsSelect().IsTestOnly() && (len(above) > 0 || !f.isLate) {
			path = append(above, e.AsSelect().FieldName()) //nolint:gocritic // See pathsOf.
		}
	case ast.CallKind:
		path = f.visitCall(e, scope)
	case ast.ComprehensionKind:
		f.visitMacro(e.AsComprehension(), scope)
	default:
		for _, part := range partsOf(e) {
			f.visit(part, scope)
		}
	}
	f.shared[e.ID()] = path
	return path
}

// partsOf returns the items, keys and values of a literal list or map.
func partsOf(e ast.Expr) []ast.Expr {
	parts := slices.Clone(e.AsList().Elements())
	for _, entry := range e.AsMap().Entries() {
		parts = append(parts, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
	}
	return parts
}

// lookUp notes the path that an operand has now. Only the first time counts.
func (f *pathFinder) lookUp(e ast.Expr) {
	if _, known := f.found[e.ID()]; !known {
		f.found[e.ID()] = slices.Clone(f.shared[e.ID()])
	}
	for _, part := range partsOf(e) {
		f.lookUp(part)
	}
}

// operandsOf returns the arguments of a call, and then its target.
func operandsOf(call ast.CallExpr) []ast.Expr {
	if call.IsMemberFunction() {
		return append(slices.Clone(call.Args()), call.Target())
	}
	return slices.Clone(call.Args())
}

func (f *pathFinder) visitCall(e ast.Expr, scope variables) (path []string) {
	operands := operandsOf(e.AsCall())
	for _, operand := range operands {
		f.visit(operand, scope)
	}
	for _, operand := range operands {
		f.lookUp(operand)
	}
	for _, overload := range f.GetOverloadIDs(e.ID()) {
		if step, isIndex := map[string]string{overloads.IndexList: "@items", overloads.IndexMap: "@values"}[overload]; isIndex {
			path = append(f.shared[operands[0].ID()], step) //nolint:gocritic // See pathsOf.
			if f.shared[e.ID()] = path; f.isLate {
				f.lookUp(e)
			}
		}
	}
	return path
}

func (f *pathFinder) visitMacro(c ast.ComprehensionExpr, scope variables) {
	over, start := f.visit(c.IterRange(), scope), f.visit(c.AccuInit(), scope)
	kind := f.GetType(c.IterRange().ID()).Kind()
	key, value := "@keys", "@values"
	if kind == celtypes.ListKind {
		key, value = "@items", "@items"
	}
	result := maps.Clone(scope)
	if f.isLate {
		f.lookUp(c.AccuInit())
		f.lookUp(c.IterRange())
		result[c.AccuVar()] = fixed(start)
	}
	body := maps.Clone(result)
	switch {
	case c.HasIterVar2():
		body[c.IterVar()] = fixed(append(over, strings.Replace(key, "@items", "@indices", 1)))
		body[c.IterVar2()] = fixed(append(over, value))
	case f.isLate:
		body[c.IterVar()] = fixed(append(over, key))
	case kind == celtypes.ListKind || kind == celtypes.MapKind:
		body[c.IterVar()] = func() []string { return append(over, key) }
	default:
		body[c.IterVar()] = fixed(nil)
	}
	f.visit(c.LoopCondition(), body)
	f.visit(c.LoopStep(), body)
	f.visit(c.Result(), result)
	f.lookUp(c.Result())
	f.lookUp(c.IterRange())
}
