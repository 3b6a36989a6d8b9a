package syntax

import "slices"

// Function returns the name of the function or operator that an expression calls, or "".
func (e *Expr) Function() string {
	if e.Kind != Call && e.Kind != Method {
		return ""
	}
	return e.Name
}

// Variable returns the name of an Ident, or "".
func (e *Expr) Variable() string {
	if e.Kind != Ident {
		return ""
	}
	return e.Name
}

// Macro splits a call such as list.all(x, body) into its variables and bodies. Both are nil for any other expression.
func (e *Expr) Macro() (variables []string, bodies []*Expr) {
	if e.Kind != Method {
		return nil, nil
	}
	args, count := e.Operands[1:], 1
	switch e.Name {
	case "all", "exists", "exists_one", "existsOne":
		count = len(args) - 1
	case "transformList", "transformMap", "transformMapEntry":
		count = 2
	case "map", "filter", "sortBy", "optMap", "optFlatMap":
	default:
		return nil, nil
	}
	if count < 1 || len(args) <= count {
		return nil, nil
	}
	for _, arg := range args[:count] {
		variables = append(variables, arg.Variable())
	}
	return variables, args[count:]
}

// IsMacro reports whether Macro splits an expression.
func (e *Expr) IsMacro() bool {
	_, bodies := e.Macro()
	return bodies != nil
}

// Selection splits a.b, a.?b and a['b'] into the operand and the field's JSON name.
func (e *Expr) Selection() (operand *Expr, name string, ok bool) {
	switch {
	case e.Kind == Select:
		return e.Operands[0], unescaped(e.Name), true
	case e.Name == OptSelect, e.Name == Index, e.Name == OptIndex:
		name, ok = e.Operands[1].Value.(string)
		return e.Operands[0], unescaped(name), ok
	}
	return nil, "", false
}

// Anywhere reports whether a test holds for the expression, or for one inside it.
func (e *Expr) Anywhere(test func(*Expr) bool) bool {
	return test(e) || slices.ContainsFunc(e.Operands, func(operand *Expr) bool { return operand.Anywhere(test) })
}

// WithoutNot returns the expression without the ! before it, and whether that leaves its opposite.
func (e *Expr) WithoutNot() (inner *Expr, negated bool) {
	for e.Function() == Not {
		e, negated = e.Operands[0], !negated
	}
	return e, negated
}

// Opposite returns the opposite of a test.
func (e *Expr) Opposite() *Expr {
	switch e.Function() {
	case Not:
		return e.Operands[0]
	case Equals:
		return NewCall(NotEquals, e.Operands...)
	case NotEquals:
		return NewCall(Equals, e.Operands...)
	}
	return NewCall(Not, e)
}

// Chain returns the operands of a chain of && or ||, however that is nested. For another expression it returns just that.
func (e *Expr) Chain(operator string) []*Expr {
	if e.Function() != operator {
		return []*Expr{e}
	}
	var terms []*Expr
	for _, operand := range e.Operands {
		terms = append(terms, operand.Chain(operator)...)
	}
	return terms
}

// Disjuncts returns the operands of a chain of ||.
func (e *Expr) Disjuncts() []*Expr { return e.Chain(Or) }

// Conjuncts returns the operands of a chain of &&.
func (e *Expr) Conjuncts() []*Expr { return e.Chain(And) }

// IsJunction reports whether the expression is an && or an ||.
func (e *Expr) IsJunction() bool { return e.Kind == Call && (e.Name == And || e.Name == Or) }

// terms returns the operands, and for an && or || those of its whole chain.
func (e *Expr) terms() []*Expr {
	if e.IsJunction() {
		return e.Chain(e.Name)
	}
	return e.Operands
}

// AnyOf joins expressions with ||. It is nil for none.
func AnyOf(terms []*Expr) *Expr { return joined(Or, terms) }

// AllOf joins expressions with &&. It is nil for none.
func AllOf(terms []*Expr) *Expr { return joined(And, terms) }

func joined(operator string, terms []*Expr) *Expr {
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return terms[0]
	}
	return NewCall(operator, terms...)
}

// Depth says whether a search enters the bodies of macros.
type Depth bool

// The depths.
const (
	WithBodies    Depth = true
	WithoutBodies Depth = false
)

// Literals returns the strings, numbers and Booleans in an expression. The name in a.?b or a['b'] is none.
func (e *Expr) Literals(depth Depth) (found []*Expr) {
	switch e.Value.(type) {
	case string, int64, float64, bool:
		return []*Expr{e}
	}
	operands := e.Operands
	if _, _, selects := e.Selection(); selects || depth == WithoutBodies && e.IsMacro() {
		operands = operands[:1]
	}
	for _, operand := range operands {
		found = append(found, operand.Literals(depth)...)
	}
	return found
}
