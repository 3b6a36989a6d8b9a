package prover

import (
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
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

// call evaluates an operator or a function on its evaluated operands.
func (ev *evaluator) call(e *syntax.Expr, args []value) value {
	function := e.Function()
	key := callKey(function, args...)
	switch function {
	case syntax.Not:
		return boolean(key, args[0].succeeds, ev.not(ev.truthOf(args[0])))
	case syntax.Or:
		someTrue, succeeds := ev.shortCircuit(args, ev.isTrue)
		return boolean(key, succeeds, someTrue)
	case syntax.And:
		someFalse, succeeds := ev.shortCircuit(args, ev.isFalse)
		return boolean(key, succeeds, ev.not(someFalse))
	case syntax.Conditional:
		return ev.conditional(key, args[0].succeeds, choice{test: ev.truthOf(args[0]), then: args[1], otherwise: args[2]})
	case syntax.Equals, syntax.NotEquals, syntax.In, syntax.Less, syntax.LessEquals, syntax.Greater, syntax.GreaterEquals:
		return ev.relation(e, args[0], args[1])
	}
	if len(args) == 0 {
		return ev.unknownValue(key, rule.Opaque, ev.errorUnless(e, ev.unknownTruth("ok "+key)))
	}
	first := args[0].unwrapped()
	switch {
	case function == "dyn":
		return args[0]
	case function == "hasValue" && args[0].optional:
		return boolean(key, first.succeeds, first.present)
	case function == "hasValue":
		return ev.computed(function, rule.Boolean, args)
	case function == "value" && args[0].optional:
		first.succeeds = ev.and(first.succeeds, ev.errorUnless(e, first.present))
		return first
	case function == "orValue" && args[0].optional && len(args) == 2:
		return ev.conditional(key, first.succeeds, choice{test: first.present, then: first, otherwise: args[1]})
	case function == "size":
		return ev.size(e, key, args)
	case function == syntax.Add:
		return ev.sum(e, args, args)
	case function == "sum":
		return ev.sum(e, args, first.items)
	case function == "type":
		return ev.typeOf(args)
	case function == "format" && first.isText() && first.constant == "%s" && len(args) == 2 && isOneIntOrString(args[1]):
		text := ev.computed("string", rule.String, args[1].items)
		text.succeeds = ev.and(text.succeeds, args[1].succeeds)
		return text
	case function == "contains" && first.key == "sets" && len(args) == 3 && args[1].items != nil && ev.canCount(args[2]):
		outside := ev.someItem(args[2], func(item value) formula { return ev.not(ev.contains(e, args[1], item)) })
		return boolean(key, ev.and(args[1].succeeds, args[2].succeeds), ev.not(outside))
	}
	return ev.libraryCall(e, args)
}

// size evaluates size(x), whose key is given.
func (ev *evaluator) size(e *syntax.Expr, key string, args []value) value {
	switch x := args[0].unwrapped(); {
	case x.items != nil && x.succeeds == always:
		return integer(int64(len(x.items)))
	case x.size != nil || x.key == emptyMap:
		size := sizeOf(x)
		size.succeeds = x.succeeds
		return size
	case x.isText():
		return integer(int64(utf8.RuneCountInString(x.constant)))
	case x.choice != nil:
		c := *x.choice
		c.then, c.otherwise = ev.call(e, []value{c.then}), ev.call(e, []value{c.otherwise})
		return ev.conditional(key, x.succeeds, c)
	case x.kind == rule.List && x.terms != nil:
		return value{key: key, kind: rule.Integer, succeeds: x.succeeds, terms: x.terms}
	case x.kind == rule.Map && x.node != nil && x.node != ev.edit.Entries && ev.edit.Kept[x.node] >= celexpr.Counted:
		x.edited = false // The edit may change its values, but not its keys.
		return ev.libraryCall(e, []value{x})
	}
	return ev.libraryCall(e, args)
}

// sum evaluates a call that adds some operands. If each is a count of truths, so is the result.
func (ev *evaluator) sum(e *syntax.Expr, args, operands []value) value {
	if len(operands) == 0 || slices.ContainsFunc(operands, func(operand value) bool { return countedTruths(operand) == nil }) {
		return ev.libraryCall(e, args)
	}
	sum := ev.computed(e.Function(), rule.Integer, args)
	sum.terms = slices.Concat(lists.Map(operands, countedTruths)...)
	return sum
}

// typeOf evaluates type(x), which rules use to tell the two kinds of an int-or-string apart.
func (ev *evaluator) typeOf(args []value) value {
	v := ev.computed("type", "", args)
	v.unequalToItself = false
	if x := args[0].unwrapped(); x.kind == rule.IntOrString {
		v.choice = &choice{test: ev.isInt(x), then: typeName("int"), otherwise: typeName("string")}
	}
	return v
}

// shortCircuit evaluates || or &&, and the macros exists and all. One operand that decides does so even if another is an error.
func (ev *evaluator) shortCircuit(operands []value, decides func(value) formula) (decided, succeeds formula) {
	decided, allSucceed := never, always
	for _, operand := range operands {
		decided, allSucceed = ev.or(decided, decides(operand)), ev.and(allSucceed, operand.succeeds)
	}
	return decided, ev.or(decided, allSucceed)
}

func isOneIntOrString(list value) bool {
	return len(list.items) == 1 && list.items[0].kind == rule.IntOrString
}

func typeName(name string) value { return value{key: name, succeeds: always, literal: true} }

func (ev *evaluator) isInt(intOrString value) formula {
	return ev.unknownTruth("int " + intOrString.id())
}

// conditional returns the value that is one of two. succeeds is about the test.
func (ev *evaluator) conditional(key string, succeeds formula, c choice) value {
	succeeds = ev.and(succeeds, ev.ifThenElse(c.test, c.then.succeeds, c.otherwise.succeeds))
	v := value{key: key, kind: c.then.kind, choice: &c, unequalToItself: c.then.unequalToItself || c.otherwise.unequalToItself}
	switch {
	case c.test == always:
		v = c.then
	case c.test == never:
		v = c.otherwise
	case c.then.kind == rule.Boolean || c.otherwise.kind == rule.Boolean:
		v = boolean(key, succeeds, ev.ifThenElse(c.test, ev.truthOf(c.then), ev.truthOf(c.otherwise)))
	case len(countedTruths(c.then)) == 1 && len(countedTruths(c.otherwise)) == 1:
		v.terms = []formula{ev.ifThenElse(c.test, countedTruths(c.then)[0], countedTruths(c.otherwise)[0])}
	case c.otherwise.kind == rule.Opaque || c.otherwise.kind == rule.IntOrString:
		v.kind = c.otherwise.kind
	case c.otherwise.key == emptyList || c.otherwise.key == emptyMap:
		// All entries are those of the other alternative.
		if c.then.node != nil && c.then.node.Elem != nil {
			v.node, v.old = c.then.node, c.then.old
		}
	}
	v.succeeds = succeeds
	return v
}

// libraryCall evaluates a function of CEL's or Kubernetes' libraries.
func (ev *evaluator) libraryCall(e *syntax.Expr, args []value) value {
	function, first, last := e.Function(), args[0], args[len(args)-1]
	kind, safe := ev.resultOf(function, args)
	v := ev.computed(function, kind, args)
	if len(args) == 1 && first.isText() {
		v.amount = amountOf(function, first.constant)
	} else if function == "duration" && first.kind == rule.String && ev.notes != nil {
		isNegative := ev.not(ev.isAbove(v, threshold{at: new(big.Rat), inclusive: true}))
		ev.notes.facts = append(ev.notes.facts, ev.implies(isNegative, ev.matches(first, "^-")))
	}
	if len(args) == 2 {
		switch function {
		case "compareTo":
			oneIfAbove := choice{test: ev.less(last, first), then: integer(1), otherwise: integer(0)}
			above := ev.conditional("above "+v.key, always, oneIfAbove)
			v = ev.conditional(v.key, v.succeeds, choice{test: ev.less(first, last), then: integer(-1), otherwise: above})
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
	// The pattern says just what duration() takes, overflow aside.
	if safe != always && (function != "duration" || first.kind != rule.String) {
		safe = ev.or(safe, ev.unknownTruth("ok "+v.key))
	}
	v.succeeds = ev.and(v.succeeds, ev.errorUnless(e, safe))
	return v
}

// resultOf returns the kind of a function's result, and a condition under which it is sure to have one.
func (ev *evaluator) resultOf(function string, args []value) (rule.Kind, formula) {
	first, last := args[0], args[len(args)-1]
	isNumber := first.kind == rule.Integer || first.kind == rule.IntOrString
	switch function {
	case "matches":
		return rule.Boolean, truth(last.literal)
	case "find":
		return rule.String, truth(last.literal)
	case "findAll":
		return rule.List, truth(last.literal)
	case "indexOf":
		return rule.Integer, ev.canSearch(args, kube.IndexOfInEmpty)
	case "lastIndexOf":
		return rule.Integer, ev.canSearch(args, kube.LastIndexOfInEmpty)
	case "compareTo":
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
		return rule.Integer, ev.unknownTruth(callKey("isInteger", first))
	case syntax.Divide, syntax.Modulo:
		return "", truth(last.isInteger() && last.number != 0 || last.kind == rule.Number)
	}
	if test, parses := parserTests[function]; parses {
		return "", ev.or(truth(first.literal), ev.unknownTruth(callKey(test, args...)))
	}
	for kind, functions := range totalFunctions {
		if slices.Contains(functions, function) {
			return kind, always
		}
	}
	return "", never
}

// canSearch is true when indexOf or lastIndexOf raises no error. An offset can be out of range, and so can an empty string
// on a server that lacks a feature.
func (ev *evaluator) canSearch(args []value, inEmpty kube.Feature) formula {
	switch text := args[0]; {
	case len(args) != 2:
		return never
	case text.kind == rule.List, ev.Floor.Has(inEmpty):
		return always
	case text.isText():
		return truth(text.constant != "")
	default:
		return ev.exceeds(sizeOf(text), 0)
	}
}
