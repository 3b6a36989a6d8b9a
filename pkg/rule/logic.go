package rule

import "slices"

// Not returns the opposite of e.
func Not(e Expr) Expr {
	switch {
	case e.Is(True):
		return False
	case e.Is(False):
		return True
	case e.operator == not:
		return e.terms[0]
	case e.operator == and:
		return Or(each(e.terms, Not)...)
	case e.operator == or:
		return And(each(e.terms, Not)...)
	case e.negated != "":
		return Expr{text: e.negated, binds: relation, negated: e.text}
	}
	return Expr{text: "!" + e.within(primary), binds: unary, operator: not, terms: []Expr{e}}
}

// And is true when all terms are.
func And(terms ...Expr) Expr { return junction(and, terms) }

// Or is true when any term is.
func Or(terms ...Expr) Expr { return junction(or, terms) }

// Iff is true when a and b are both true or both false.
func Iff(a, b Expr) Expr {
	switch {
	case a.Is(True):
		return b
	case a.Is(False):
		return Not(b)
	case b.Is(True), b.Is(False):
		return Iff(b, a)
	}
	e := Compare(a, "==", b)
	e.operator, e.terms = iff, []Expr{a, b}
	return e
}

// If returns "test ? then : otherwise".
func If(test, then, otherwise Expr) Expr {
	then, otherwise = then.Assuming(test), otherwise.Assuming(Not(test))
	switch {
	case test.Is(True):
		return then
	case test.Is(False), then.Is(otherwise):
		return otherwise
	case then.Is(True):
		return Or(test, otherwise)
	case then.Is(False):
		return And(Not(test), otherwise)
	case otherwise.Is(True):
		return Or(Not(test), then)
	case otherwise.Is(False):
		return And(test, then)
	}
	text := test.within(disjunction) + " ? " + then.within(disjunction) + " : " + otherwise.text
	return Expr{text: text, binds: conditional, operator: choice, terms: []Expr{test, then, otherwise}}
}

// Assuming returns what is left of e where fact is known to be true.
func (e Expr) Assuming(fact Expr) Expr {
	known := facts{}
	known.learn(fact, true)
	return known.simplify(e)
}

func junction(op operator, terms []Expr) Expr {
	neutral, decisive, separator, binds := True, False, " && ", conjunction
	if op == or {
		neutral, decisive, separator, binds = False, True, " || ", disjunction
	}
	var kept []Expr
	known := facts{}
	for _, term := range terms {
		// A term matters only where those before it have not decided.
		switch term = known.simplify(term); {
		case term.Is(decisive):
			return decisive
		case !term.Is(neutral):
			kept = append(kept, term.split(op)...)
			known.learn(term, op == and)
		}
	}
	if op == or {
		kept = factored(kept)
	}
	switch len(kept) {
	case 0:
		return neutral
	case 1:
		return kept[0]
	}
	return Expr{text: joined(kept, separator, binds), binds: binds, operator: op, terms: kept}
}

// factored rewrites "a && b || a && c" as "a && (b || c)": a can be a regex that the budget pays for only once.
func factored(alternatives []Expr) []Expr {
	var out []Expr
	for _, next := range alternatives {
		if len(out) > 0 {
			if a, b := out[len(out)-1].split(and), next.split(and); a[0].Is(b[0]) {
				out[len(out)-1] = And(a[0], Or(And(a[1:]...), And(b[1:]...)))
				continue
			}
		}
		out = append(out, next)
	}
	return out
}

func (e Expr) split(op operator) []Expr {
	if e.operator == op {
		return e.terms
	}
	return []Expr{e}
}

// facts holds the truth of expressions, by their text.
type facts map[string]bool

func (f facts) learn(e Expr, truth bool) {
	f[e.text] = truth
	switch {
	case e.negated != "":
		f[e.negated] = !truth
	case e.operator == not:
		f.learn(e.terms[0], !truth)
	case e.operator == and && truth, e.operator == or && !truth:
		for _, term := range e.terms {
			f.learn(term, truth)
		}
	}
}

func (f facts) simplify(e Expr) Expr {
	if truth, known := f[e.text]; known && !e.Is(True) && !e.Is(False) {
		if truth {
			return True
		}
		return False
	}
	terms := each(e.terms, f.simplify)
	switch {
	case slices.EqualFunc(terms, e.terms, Expr.Is):
		return e
	case e.operator == not:
		return Not(terms[0])
	case e.operator == iff:
		return Iff(terms[0], terms[1])
	case e.operator == choice:
		return If(terms[0], terms[1], terms[2])
	}
	return junction(e.operator, terms)
}

func each[In, Out any](items []In, convert func(In) Out) []Out {
	out := make([]Out, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
