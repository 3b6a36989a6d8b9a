package policy

import (
	"slices"
	"sync"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// translation turns the rules for the root of a CRD into expressions of a policy. A policy reads plain JSON:
//
//	In a CRD                In a policy
//	self.a__dash__b         object['a-b']
//	has(self.nullable)      has(object.nullable) && object.nullable != null
//	self.time               timestamp(object.time)
//	self.float              double(object.float)
type translation struct {
	root *rule.Node
	// parsed are the times and durations whose text the expressions parse.
	parsed []*rule.Node
	// keepsText leaves times and durations as text.
	keepsText bool
	// unknown are the selections that may be of a field to translate, on a value that is computed.
	unknown []*syntax.Expr
}

func (t *translation) parses(n *rule.Node) { t.parsed = lists.AppendNew(t.parsed, n) }

// expression returns the text of a validation, given its rules for a new object and for an update.
//
// The CRD takes some times that CEL cannot parse. A new one fails the validation, as it would fail a rule of the CRD.
// A stored one is not compared with.
func (t *translation) expression(v *schema.Version, onCreate, onUpdate rule.Expr) string {
	onCreate, onUpdate = t.translated(onCreate), t.translated(onUpdate)
	canParse := (&translation{root: t.root, keepsText: true}).translated(t.canParse(v))
	if celexpr.TreeOf(onUpdate).Mentions("oldSelf") {
		onUpdate = rule.Or(rule.Not(celexpr.Written(celexpr.TreeOf(canParse), rule.Term("oldSelf"))), onUpdate)
	}
	return syntax.Policy(celexpr.TreeOf(rule.And(canParse, byOperation(onCreate, onUpdate))))
}

// byOperation returns one expression for a create and another for an update.
func byOperation(onCreate, onUpdate rule.Expr) rule.Expr {
	if onCreate.Is(onUpdate) {
		return onCreate
	}
	return rule.If(isNull(rule.Term("oldSelf")), onCreate, onUpdate)
}

// text returns the text of one expression.
func (t *translation) text(e rule.Expr) string { return syntax.Policy(celexpr.TreeOf(t.translated(e))) }

// outOfRange matches the times at either end of the calendar whose offset can lead out of it.
const outOfRange = `^(0000|0001-01-01T.*\+|9999-12-31T.*-)`

// canParse is true when CEL can parse all the texts that the expressions do.
func (t *translation) canParse(v *schema.Version) rule.Expr {
	return rule.And(lists.Map(t.parsed, func(n *rule.Node) rule.Expr {
		parses := func(v rule.Value) rule.Expr {
			switch n.Schema.Format {
			case "duration":
				return rule.IsDuration(v.Expr)
			case "date":
				return rule.Not(rule.Matches(v.Expr, outOfRange))
			}
			return rule.And(rule.Matches(v.Expr, rule.TimePattern(n)), rule.Not(rule.Matches(v.Expr, outOfRange)))
		}
		return lower.New(v, &resolve.Check{Constraint: rule.Constraint{Subject: n, Holds: parses}, Path: schema.PathTo(n)}).HoldsOn(t.root)
	})...)
}

var hasMetadata = sync.OnceValue(func() rule.Expr { return rule.Term("has(self.metadata) && has(oldSelf.metadata)") })

func (t *translation) translated(e rule.Expr) rule.Expr {
	plain := t.inScope(celexpr.TreeOf(e.Assuming(hasMetadata())), celexpr.On(t.root))
	return celexpr.ExprOf(withOptMapSpeltOut(celexpr.TreeOf(plain)))
}

func (t *translation) inScope(e *syntax.Expr, scope celexpr.Scope) rule.Expr {
	return celexpr.ExprOf(scope.Rewrite(e, func(e *syntax.Expr, scope celexpr.Scope) *syntax.Expr {
		replaced, isReplaced := t.replacement(e, scope)
		if !isReplaced {
			return nil
		}
		return celexpr.TreeOf(replaced)
	}))
}

func (t *translation) replacement(e *syntax.Expr, scope celexpr.Scope) (replaced rule.Expr, isReplaced bool) {
	each := func(operands []*syntax.Expr) []rule.Expr {
		return lists.Map(operands, func(operand *syntax.Expr) rule.Expr { return t.inScope(operand, scope) })
	}
	switch name := e.Function(); {
	case isAccess(e):
		return t.decoded(t.access(e, scope), e, scope), true
	case name == syntax.Has:
		return t.presence(e.Operands[0], scope), true
	case (name == "hasValue" || name == "size") && len(e.Operands) == 1 && isAccess(e.Operands[0]):
		return celexpr.ExprOf(e.WithOperands(celexpr.TreeOf(t.access(e.Operands[0], scope)))), true
	case slices.Contains(overloaded, name) && len(e.Operands) > 0:
		operands := each(e.Operands)
		operands[0] = untyped(operands[0])
		return celexpr.ExprOf(e.WithOperands(lists.Map(operands, celexpr.TreeOf)...)), true
	case name == "format" && len(e.Operands) == 2 && e.Operands[1].Kind == syntax.List:
		return t.inScope(e.Operands[0], scope).Method(name, rule.ListOf(each(e.Operands[1].Operands)...)), true
	case e.Kind == syntax.List && len(e.Operands) > 1 && slices.ContainsFunc(e.Operands, isComputed):
		// The items of a list must be of one type, and all that is read from the object is dyn.
		return celexpr.ExprOf(e.WithOperands(lists.Map(each(e.Operands), asDyn)...)), true
	}
	return replaced, false
}

func isComputed(e *syntax.Expr) bool { return e.Kind != syntax.Literal }

func asDyn(e rule.Expr) *syntax.Expr {
	if tree := celexpr.TreeOf(e); tree.Function() == "dyn" {
		return tree
	}
	return celexpr.TreeOf(rule.Call("dyn", e))
}

// isAccess reports whether an expression reads a field, an entry or an item.
func isAccess(e *syntax.Expr) bool {
	return e.Kind == syntax.Select || slices.Contains([]string{syntax.OptSelect, syntax.Index, syntax.OptIndex}, e.Function())
}

// isOptional reports whether an expression is a chain of accesses that gives an optional.
func isOptional(e *syntax.Expr) bool {
	return isAccess(e) && (e.Name == syntax.OptSelect || e.Name == syntax.OptIndex || isOptional(e.Operands[0]))
}

// jsonName returns the name in JSON of the field that an access selects, if CEL spells it otherwise.
func jsonName(e *syntax.Expr, scope celexpr.Scope) (name string, differs bool) {
	holder := scope.Node(e.Operands[0])
	if e.Kind != syntax.Select && e.Name != syntax.OptSelect || holder != nil && holder.Kind == rule.Map {
		return "", false
	}
	_, name, _ = e.Selection()
	escaped, _ := apiservercel.Escape(name)
	return name, escaped != name
}

// access returns the JSON that an access reads.
func (t *translation) access(e *syntax.Expr, scope celexpr.Scope) rule.Expr {
	operands := lists.Map(e.Operands, func(operand *syntax.Expr) *syntax.Expr { return celexpr.TreeOf(t.inScope(operand, scope)) })
	read := celexpr.ExprOf(e.WithOperands(operands...))
	if name, differs := jsonName(e, scope); differs && isOptional(e) {
		read = rule.Call(syntax.OptIndex, untyped(celexpr.ExprOf(operands[0])), rule.Quote(name))
	} else if differs {
		read = untyped(celexpr.ExprOf(operands[0])).Index(rule.Quote(name))
	}
	if n := scope.Node(e); n == nil || !n.IsField() || !n.Schema.Nullable || !isOptional(e) {
		return read
	}
	return read.Macro("optFlatMap", "v", func(v rule.Expr) rule.Expr {
		return rule.If(isNull(untyped(v)), rule.Term("optional.none()"), rule.Term("optional").Method("of", untyped(v)))
	})
}

func isNull(e rule.Expr) rule.Expr { return rule.Compare(e, "==", rule.Term("null")) }

// presence returns what has() says of a selection in a CRD.
func (t *translation) presence(selection *syntax.Expr, scope celexpr.Scope) rule.Expr {
	read := t.access(selection, scope)
	if isOptional(selection) {
		return read.Method("hasValue")
	}
	isPresent := rule.Call(syntax.Has, read)
	if name, differs := jsonName(selection, scope); differs {
		isPresent = rule.Compare(rule.Quote(name), "in", untyped(t.inScope(selection.Operands[0], scope)))
	}
	if n := scope.Node(selection); n != nil && n.Schema.Nullable {
		return rule.And(isPresent, rule.Not(isNull(read)))
	}
	return isPresent
}

// decoded returns the value that a CRD's rule gets from an access, given its JSON.
func (t *translation) decoded(json rule.Expr, access *syntax.Expr, scope celexpr.Scope) rule.Expr {
	n := scope.Node(access)
	if _, name, selects := access.Selection(); selects && scope.Node(access.Operands[0]) == nil && t.translatesAny(name) {
		t.unknown = append(t.unknown, access)
	}
	switch {
	case n == nil || t.keepsText || !needsDecoding(n) || n.Parent.Kind == rule.List:
		return json // The items of a list are decoded with the list.
	case isOptional(access):
		return json.Macro("optMap", "v", func(v rule.Expr) rule.Expr { return t.decode(v, n) })
	}
	return t.decode(json, n)
}

// translatesAny reports whether some field of a name is decoded, or may be null.
func (t *translation) translatesAny(name string) bool {
	return schema.Any(t.root, func(n *rule.Node) bool { return n.Name == name && (needsDecoding(n) || n.Schema.Nullable) })
}

func needsDecoding(n *rule.Node) bool {
	for n.Kind == rule.List {
		n = n.Elem
	}
	return n.Kind == rule.Time || n.Kind == rule.Number || n.Schema.Format == "duration"
}

func (t *translation) decode(json rule.Expr, n *rule.Node) rule.Expr {
	switch n.Kind {
	case rule.List:
		return json.Macro("map", "v", func(item rule.Expr) rule.Expr { return t.decode(item, n.Elem) })
	case rule.Number:
		return rule.Call("double", untyped(json))
	default:
	}
	switch t.parses(n); n.Schema.Format {
	case "duration":
		return rule.Call("duration", untyped(json))
	case "date":
		return rule.Call("timestamp", rule.Sum(json, rule.Quote("T00:00:00Z")))
	}
	return rule.Call("timestamp", untyped(json))
}
