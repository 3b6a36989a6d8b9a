package prover

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/rule"
)

// totalFunctions raise no error on operands of the right type, overflow aside. They are listed by their result.
var totalFunctions = map[rule.Kind][]string{
	rule.Boolean: strings.Fields(`contains startsWith endsWith isIP isCIDR isURL isQuantity isSemver isSorted isInteger
		equivalent intersects isLoopback isUnspecified isGlobalUnicast isLinkLocalUnicast isLinkLocalMulticast`),
	rule.Integer: strings.Fields(`size sign family prefixLength major minor patch getSeconds getMinutes getHours`),
	rule.String:  strings.Fields(`lowerAscii upperAscii trim replace join getScheme getHost getHostname getPort getEscapedPath`),
	rule.List:    strings.Fields(`split distinct`),
	"": strings.Fields(`_+_ _-_ _*_ -_ sum add sub asApproximateFloat masked getQuery validate dns1123Label dns1123Subdomain
		dns1035Label qualifiedName labelValue dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix uri uuid`),
}

// parserTests name the function that says whether a text parses.
var parserTests = map[string]string{"quantity": "isQuantity", "url": "isURL", "ip": "isIP", "cidr": "isCIDR", "semver": "isSemver"}

var arithmetic = []string{syntax.Add, syntax.Subtract, syntax.Multiply, syntax.Divide, syntax.Modulo, syntax.Negate}

func (ev *evaluator) call(e *syntax.Expr, args []value) value {
	function := e.Function()
	key := callKey(function, args...)
	switch function {
	case syntax.Not:
		return boolean(key, args[0].defined, ev.not(ev.truthOf(args[0])))
	case syntax.Or:
		someTrue, defined := ev.decide(args, ev.isTrue)
		return boolean(key, defined, someTrue)
	case syntax.And:
		someFalse, defined := ev.decide(args, ev.isFalse)
		return boolean(key, defined, ev.not(someFalse))
	case syntax.Conditional:
		return ev.either(key, args[0].defined, choice{test: ev.truthOf(args[0]), then: args[1], otherwise: args[2]})
	case syntax.Equals, syntax.NotEquals, syntax.In, syntax.Less, syntax.LessEquals, syntax.Greater, syntax.GreaterEquals:
		return ev.relation(e, args[0], args[1])
	}
	if len(args) == 0 {
		return ev.unknown(key, rule.Opaque, ev.needs(e, ev.atom("ok "+key)))
	}
	held := args[0]
	held.optional = false
	switch {
	case function == "dyn":
		return args[0]
	case function == "format" && held.isText() && held.constant == "%s" && len(args) == 2 && isOneIntOrString(args[1]):
		text := ev.computed("string", rule.String, args[1].items)
		text.defined = ev.and(text.defined, args[1].defined)
		return text
	case function == "hasValue" && args[0].optional:
		return boolean(key, held.defined, held.present)
	case function == "hasValue":
		return ev.computed(function, rule.Boolean, args)
	case function == "value" && args[0].optional:
		held.defined = ev.and(held.defined, ev.needs(e, held.present))
		return held
	case function == "orValue" && args[0].optional && len(args) == 2:
		return ev.either(key, held.defined, choice{test: held.present, then: held, otherwise: args[1]})
	case function == "size" && held.items != nil && held.defined == always:
		return integer(int64(len(held.items)))
	case function == "size" && (held.size != nil || held.key == emptyMap):
		size := sizeOf(held)
		size.defined = held.defined
		return size
	case function == "size" && held.isText():
		return integer(int64(utf8.RuneCountInString(held.constant)))
	case function == "size" && held.choice != nil:
		c := *held.choice
		c.then, c.otherwise = ev.call(e, []value{c.then}), ev.call(e, []value{c.otherwise})
		return ev.either(key, held.defined, c)
	case function == "size" && held.kind == rule.List && held.terms != nil:
		return value{key: key, kind: rule.Integer, defined: held.defined, terms: held.terms}
	case function == syntax.Add && termsOf(args[0]) != nil && termsOf(args[1]) != nil:
		sum := ev.computed(function, rule.Integer, args)
		sum.terms = slices.Concat(termsOf(args[0]), termsOf(args[1]))
		return sum
	case function == "sum" && len(held.items) > 0 && !slices.ContainsFunc(held.items, func(item value) bool { return termsOf(item) == nil }):
		sum := ev.computed(function, rule.Integer, args)
		for _, item := range held.items {
			sum.terms = append(sum.terms, termsOf(item)...)
		}
		return sum
	case function == "contains" && held.key == "sets" && len(args) == 3 && args[1].items != nil && ev.canCount(args[2]):
		outside := ev.someItem(args[2], func(item value) formula { return ev.not(ev.contains(e, args[1], item)) })
		return boolean(key, ev.and(args[1].defined, args[2].defined), ev.not(outside))
	case function == "size" && held.kind == rule.Map && held.node != nil && held.node != ev.edit.Entries && ev.edit.Kept[held.node] >= celexpr.Counted:
		held.edited = false // Its values may change, but not its keys.
		return ev.library(e, []value{held})
	case function == "type":
		v := ev.computed(function, "", args)
		if v.irreflexive = false; held.kind == rule.IntOrString {
			v.choice = &choice{test: ev.isInt(held), then: typeName("int"), otherwise: typeName("string")}
		}
		return v
	}
	return ev.library(e, args)
}

// decide evaluates || or &&, and the macros exists and all. One operand that decides does so even if another is an error.
func (ev *evaluator) decide(operands []value, decides func(value) formula) (decided, defined formula) {
	decided, allDefined := never, always
	for _, operand := range operands {
		decided, allDefined = ev.or(decided, decides(operand)), ev.and(allDefined, operand.defined)
	}
	return decided, ev.or(decided, allDefined)
}

func isOneIntOrString(list value) bool {
	return len(list.items) == 1 && list.items[0].kind == rule.IntOrString
}

func typeName(name string) value { return value{key: name, defined: always, literal: true} }

func (ev *evaluator) isInt(intOrString value) formula { return ev.atom("int " + intOrString.id()) }

func (ev *evaluator) either(key string, defined formula, c choice) value {
	defined = ev.and(defined, ev.choose(c.test, c.then.defined, c.otherwise.defined))
	v := value{key: key, kind: c.then.kind, choice: &c, irreflexive: c.then.irreflexive || c.otherwise.irreflexive}
	switch {
	case c.test == always:
		v = c.then
	case c.test == never:
		v = c.otherwise
	case c.then.kind == rule.Boolean || c.otherwise.kind == rule.Boolean:
		v = boolean(key, defined, ev.choose(c.test, ev.truthOf(c.then), ev.truthOf(c.otherwise)))
	case len(termsOf(c.then)) == 1 && len(termsOf(c.otherwise)) == 1:
		v.terms = []formula{ev.choose(c.test, termsOf(c.then)[0], termsOf(c.otherwise)[0])}
	case c.otherwise.kind == rule.Opaque || c.otherwise.kind == rule.IntOrString:
		v.kind = c.otherwise.kind
	case c.otherwise.key == emptyList || c.otherwise.key == emptyMap:
		// All entries are those of the other alternative.
		if c.then.node != nil && c.then.node.Elem != nil {
			v.node, v.old = c.then.node, c.then.old
		}
	}
	v.defined = defined
	return v
}

// library evaluates a function of CEL's or Kubernetes' libraries.
func (ev *evaluator) library(e *syntax.Expr, args []value) value {
	function, first, last := e.Function(), args[0], args[len(args)-1]
	kind, safe := ev.signature(function, args)
	v := ev.computed(function, kind, args)
	if len(args) == 1 && first.isText() {
		v.amount = amountOf(function, first.constant)
	}
	if len(args) == 2 {
		switch function {
		case "compareTo":
			above := ev.either("above "+v.key, always, choice{test: ev.less(last, first), then: integer(1), otherwise: integer(0)})
			v = ev.either(v.key, v.defined, choice{test: ev.less(first, last), then: integer(-1), otherwise: above})
		case "isLessThan":
			v.truth = ev.less(first, last)
		case "isGreaterThan":
			v.truth = ev.less(last, first)
		case "matches", "startsWith", "endsWith", "contains":
			if last.isText() {
				v.truth = ev.matches(first, patternFor(function, last.constant))
			}
		}
	}
	for _, arg := range args {
		switch {
		case arg.kind == rule.Opaque:
			safe = never
		case arg.kind != rule.IntOrString, function == "string":
		case slices.Contains(arithmetic, function), function == "int", function == "double":
			safe = ev.and(safe, ev.isInt(arg))
		default:
			safe = ev.and(safe, ev.not(ev.isInt(arg)))
		}
	}
	if safe != always {
		safe = ev.or(safe, ev.atom("ok "+v.key))
	}
	v.defined = ev.and(v.defined, ev.needs(e, safe))
	return v
}

// signature returns the kind of a function's result, and a condition under which it is sure to have one.
func (ev *evaluator) signature(function string, args []value) (rule.Kind, formula) {
	first, last := args[0], args[len(args)-1]
	isNumber := first.kind == rule.Integer || first.kind == rule.IntOrString
	switch function {
	case "matches":
		return rule.Boolean, truth(last.literal)
	case "find":
		return rule.String, truth(last.literal)
	case "findAll":
		return rule.List, truth(last.literal)
	case "indexOf", "lastIndexOf", "compareTo":
		return rule.Integer, truth(len(args) == 2)
	case "isLessThan", "isGreaterThan":
		return rule.Boolean, always
	case "string":
		return rule.String, truth(first.kind != rule.Bytes)
	case "int":
		return rule.Integer, truth(isNumber || first.literal || first.kind == rule.Time)
	case "double":
		return rule.Number, truth(isNumber || first.literal || first.kind == rule.Number)
	case "timestamp":
		return rule.Time, truth(first.literal || first.kind == rule.Time)
	case "duration":
		return rule.Duration, ev.or(truth(first.literal || first.kind == rule.Duration), ev.matches(first, rule.DurationPattern))
	case "asInteger":
		return rule.Integer, ev.atom(callKey("isInteger", first))
	case syntax.Divide, syntax.Modulo:
		return "", truth(last.isInteger() && last.number != 0 || last.kind == rule.Number)
	}
	if test, parses := parserTests[function]; parses {
		return "", ev.or(truth(first.literal), ev.atom(callKey(test, args...)))
	}
	for kind, functions := range totalFunctions {
		if slices.Contains(functions, function) {
			return kind, always
		}
	}
	return "", never
}
