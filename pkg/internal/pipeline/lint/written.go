package lint

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// written is a rule that compiles, as a person wrote it.
type written struct {
	celexpr.Rule
	source *schema.Span
	// isCondition says that it is no rule, but an if= or where=.
	isCondition bool
}

// caret returns where an expression of the rule stands in its source.
func (w written) caret(e *syntax.Expr) diag.Position { return w.source.InString(w.Text, e.Offset) }

// among returns the rule with its message, as it is among those of its node.
func (w written) among(rules []apiextensionsv1.ValidationRule) apiextensionsv1.ValidationRule {
	if i := slices.IndexFunc(rules, func(r apiextensionsv1.ValidationRule) bool { return r.Rule == w.Text }); i >= 0 {
		return rules[i]
	}
	return apiextensionsv1.ValidationRule{}
}

func (w written) walk(visit func(*syntax.Expr, celexpr.Scope)) {
	celexpr.On(w.Node).Walk(w.Tree, visit)
}

func isOptional(r apiextensionsv1.ValidationRule) bool {
	return r.OptionalOldSelf != nil && *r.OptionalOldSelf
}
