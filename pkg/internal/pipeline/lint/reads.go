package lint

import (
	"context"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkReads warns about optional fields whose absence makes a rule fail with "no such key".
func (v plannedVersion) checkReads(w written) {
	var texts []string
	others := v.beside(w)
	reads := unguardedReads(v.ctx, w, others)
	for _, read := range reads {
		if text := read.String(); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(reads) == 0 {
		return
	}
	what, verb := "rule", "is"
	if w.isCondition {
		what, verb = "the condition", "can be"
	}
	message := fmt.Sprintf(`%s reads the optional %s with no guard, so an object without it %s refused with "no such key"`,
		what, rule.Words(texts, "and"), verb)
	// The search for guards is slow, and a type's rule comes up at each use of the type.
	if slices.ContainsFunc(*v.problems, func(d diag.Diagnostic) bool { return d.Position == w.source.Pos && d.Message == message }) {
		return
	}
	d := v.problems.Warnf(w.source.Pos, diag.CodeUnguardedRead, "%s", message)
	d.Caret = w.caret(reads[0])
	const alternatives = "make the field required, or give it a default"
	// Only a whole rule is safe to follow: a has() in the wrong place lets objects through.
	switch mended := guardReads(v.ctx, w, others, reads); {
	case mended == nil:
		d.Fix = alternatives
	case w.isCondition:
		d.Fix = fmt.Sprintf("write %s\nwith which the marker does not apply to such an object; or %s", mended.text(w), alternatives)
	default:
		d.Fix = fmt.Sprintf("write %s\nwhich refuses the same objects, with the rule's own message; or %s", mended.text(w), alternatives)
		d.SuggestedFix = mended.fix(w)
	}
}

// unguardedReads returns each read of the fields whose absence can make a rule fail, in the order of the text.
func unguardedReads(ctx context.Context, w written, others neighbours) []*syntax.Expr {
	readsOf, handled := map[prover.Field][]*syntax.Expr{}, map[prover.Field]bool{}
	tested := map[*syntax.Expr]bool{}
	w.walk(func(e *syntax.Expr, scope celexpr.Scope) {
		name := e.Function()
		if name == syntax.Has || name == "hasValue" {
			for _, child := range e.Operands {
				tested[child] = true
			}
		}
		f, isField := fieldOf(e, scope)
		switch {
		case !isField || schema.AlwaysPresent(f.Node) || tested[e]:
		case givesOptional(e):
			// What orValue() makes of an absent field may be what guards the other reads.
			handled[f] = true
		default:
			readsOf[f] = append(readsOf[f], e)
		}
	})
	var all []*syntax.Expr
	for f, reads := range readsOf {
		if !handled[f] && prover.FailsWithout(ctx, w.Rule, f, others(f.Node)) {
			all = append(all, reads...)
		}
	}
	slices.SortFunc(all, func(a, b *syntax.Expr) int { return a.Offset - b.Offset })
	return all
}

// fieldOf returns the field that an expression selects.
func fieldOf(e *syntax.Expr, scope celexpr.Scope) (prover.Field, bool) {
	operand, _, selects := e.Selection()
	n := scope.Node(e)
	if !selects || n == nil || !n.IsField() {
		return prover.Field{}, false
	}
	for len(operand.Operands) > 0 {
		operand = operand.Operands[0]
	}
	return prover.Field{Node: n, Old: operand.Variable() == "oldSelf"}, true
}

// givesOptional reports whether a selection gives an optional: once a chain has .?, all that follows does.
func givesOptional(e *syntax.Expr) bool {
	if name := e.Function(); name == syntax.OptSelect || name == syntax.OptIndex {
		return true
	}
	operand, _, selects := e.Selection()
	return selects && givesOptional(operand)
}
