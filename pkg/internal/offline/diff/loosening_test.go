package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// loosenings are changes that no valid object can violate, although some can violate their reverse.
var loosenings = []change{
	{name: "longer list", at: "spec.text", old: rules("self in ['a', 'b']"), new: rules("self in ['c', 'b', 'a']")},
	{name: "longer list in a loop", at: "spec.list", old: rules("self.all(x, x.?a.orValue(1) in [1, 2])"), new: rules("self.all(y, !has(y.a) || y.a in [1, 2, 3])")},
	{name: "longer list of keys", at: "spec.map", old: rules("self.all(k, k == 'a')"), new: rules("self.all(k, k in ['a', 'b'])")},
	{name: "shorter list of what is refused", at: "spec.text", old: rules("!(self in ['a', 'b'])"), new: rules("self != 'a'")},
	{name: "looser number", at: "spec.a", old: rules("self <= 5"), new: rules("self < 7")},
	{name: "looser relation", at: "spec", old: rules(ordered), new: rules("!has(self.a) || !has(self.b) || self.b >= self.a")},
	{name: "looser size", at: "spec.list", old: rules("size(self) <= 3"), new: rules("self.size() <= 4")},
	{name: "looser count", at: "spec.list", old: rules("self.filter(x, has(x.a)).size() <= 1"), new: rules("self.filter(x, has(x.a) && x.a > 0).size() <= 2")},
	{name: "one is enough", at: "spec.list", old: rules("self.exists_one(x, has(x.a))"), new: rules("self.exists(x, has(x.a))")},
	{name: "looser duration", at: "spec.text", old: rules("duration(self) >= duration('1h')"), new: rules("duration(self) > duration('30m')")},
	{name: "looser quantity", at: "spec.text", old: rules("quantity(self).isLessThan(quantity('1Gi'))"), new: rules("quantity(self).compareTo(quantity('2Gi')) <= 0")},
	{name: "added presence test", at: "spec", old: rules("self.a > 0"), new: rules("!has(self.a) || self.a > 0")},
	{name: "added presence test in a loop", at: "spec.list", old: rules("self.all(x, x.a > 0)"), new: rules("self.all(x, !has(x.a) || x.a > 0)")},
	{name: "added test in nested loops", at: "spec.list", old: rules("self.all(x, self.exists_one(y, x.a == y.a))"), new: rules("self.all(x, !has(x.a) || self.exists_one(y, x.a == y.a))")},
	{name: "rule about a new member", at: "spec.text", old: "enum: [a]", new: "enum: [a, b, c], " + rules("self != 'b'")},
	{name: "rule about a new item", at: "spec.list", old: "items: {type: string, pattern: '^a'}", new: "items: {type: string}, " + rules("!('*' in self && size(self) > 1)")},
	{name: "added presence tests in a test of uniqueness", at: "spec.list",
		old: rules("self.all(x, x.a > 0 ? self.exists_one(y, y.a == x.a) : true)"),
		new: rules("self.all(x, has(x.a) && x.a > 0 ? self.exists_one(y, has(y.a) && y.a == x.a) : true)")},
	{name: "longer list in sets.contains", at: "spec.list", old: "items: {type: string}, " + rules("sets.contains(['a'], self)"), new: "items: {type: string}, " + rules("sets.contains(['a', 'b'], self)")},
	{name: "earlier time", at: "spec.text", old: rules("timestamp(self) > timestamp('2020-01-01T00:00:00Z')"), new: rules("timestamp(self) > timestamp('2019-01-01T00:00:00Z')")},
	{name: "sum of presences", at: "spec", old: rules("[has(self.a), has(self.b)].map(x, x ? 1 : 0).sum() == 1"), new: rules("has(self.a) || has(self.b)")},
	{name: "wider pattern beside a new default", at: "spec.text", old: "nullable: true, pattern: '^a+$'", new: "nullable: true, pattern: '^[ab]+$', default: b"},
	{name: "at most one, respelt", at: "spec", old: rules("[has(self.a), has(self.b)].filter(x, x == true).size() == 1"), new: rules("(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1")},
	{name: "oneOf becomes a rule", at: "spec", old: "oneOf: [{required: [a]}, {required: [b]}]", new: rules("has(self.a) || has(self.b)")},
	{name: "rule becomes anyOf", at: "spec", old: rules("[has(self.a), has(self.b)].exists_one(x, x)"), new: "anyOf: [{required: [a]}, {required: [b]}]"},
	{name: "rule becomes a bound", at: "spec.a", old: rules("self > 1"), new: "minimum: 1"},
	{name: "bound becomes a rule", at: "spec.a", old: "maximum: 3", new: rules("self != 4")},
	{name: "rule becomes required", at: "spec", old: rules("has(self.a) && has(self.b)"), new: "required: [a]"},
	{name: "enum becomes a pattern", at: "spec.text", old: "enum: [ab, cd]", new: "pattern: '^[a-z]+$', minLength: 2"},
	{name: "wider pattern", at: "spec.text", old: "pattern: '^[a-z]+$'", new: `pattern: '^[a-z]+\.?$', minLength: 1`},
	{name: "pattern within a length", at: "spec.text", old: "pattern: '^a*$', minLength: 1", new: "pattern: '^[ab]{1,40}$'"},
	{name: "wider pattern in a rule", at: "spec.text", old: rules("self.startsWith('ab')"), new: rules("self.matches('^[a-c]+') && self != ''")},
	{name: "gains a guard", at: "spec", old: rules(ordered + " && self.a > 0"), new: rules(onCreate, sameA+" && "+sameB+" || "+ordered)},
	{name: "gains a guard by item", at: "spec.list", old: rules("self.all(x, has(x.a) && x.a > 0)"), new: rules("oldSelf.hasValue() || self.all(x, has(x.a))", "self == oldSelf || self.all(x, x in oldSelf || has(x.a))")},
	{name: "no longer refused outright", at: "spec.text", old: rules("false"), new: "pattern: '^a'"},
	{name: "looser transition", at: "spec.a", old: rules("self == oldSelf"), new: rules("self >= oldSelf")},
}

func TestLooseningsAreNoFindings(t *testing.T) {
	for _, c := range loosenings {
		t.Run(c.name, func(t *testing.T) {
			if findings := compare(t, c.crd(t, c.old), c.crd(t, c.new), kube.Oldest); len(findings) > 0 {
				t.Errorf("got %v", findings)
			}
			if findings := compare(t, c.crd(t, c.new), c.crd(t, c.old), kube.Oldest); len(findings) == 0 {
				t.Error("the reverse is no finding either")
			}
		})
	}
}

func TestAnyRuleMayGainAGuard(t *testing.T) {
	terms := make([]string, 16)
	for i := range terms {
		terms[i] = fmt.Sprintf("(size(self) > %d ? self[%[1]d].a : 0)", i)
	}
	sum, c := strings.Join(terms, " + ")+" <= 128", change{at: "spec.list"}
	bare, guarded := c.crd(t, rules(sum)), c.crd(t, rules("oldSelf.hasValue() || "+sum, "self == oldSelf || "+sum))
	if findings := compare(t, bare, guarded, kube.Oldest); len(findings) > 0 {
		t.Errorf("got %v", findings)
	}
	if findings := compare(t, guarded, bare, kube.Oldest); len(findings) != 1 || !strings.HasSuffix(findings[0].Change, "loses its guard") {
		t.Errorf("got %v", findings)
	}
}

func TestRulesMayMove(t *testing.T) {
	onItem := testkit.CRD(t, "a", "spec: {type: object, properties: {list: {type: array, items: {type: integer, "+rules("self > 0")+"}}}}")
	onList := testkit.CRD(t, "a", "spec: {type: object, properties: {list: {type: array, items: {type: integer}, "+rules("self.all(x, x >= 1)")+"}}}")
	onSpec := testkit.CRD(t, "a", "spec: {type: object, properties: {list: {type: array, items: {type: integer}}}, "+rules("!self.?list.orValue([]).exists(x, x <= 0)")+"}")
	asBound := testkit.CRD(t, "a", "spec: {type: object, properties: {list: {type: array, items: {type: integer, minimum: 1}}}}")
	forms := []*definition{onItem, onList, onSpec, asBound}
	for i, older := range forms {
		for j, newer := range forms {
			if findings := compare(t, older, newer, kube.Oldest); len(findings) > 0 {
				t.Errorf("from form %d to %d: %v", i, j, findings)
			}
		}
	}
}

func TestOldConstraintsSayNothingOfNewDefaults(t *testing.T) {
	older := testkit.CRD(t, "a", "spec: {type: object, properties: {a: {type: string, enum: [x]}}}")
	newer := testkit.CRD(t, "a", "spec: {type: object, properties: {a: {type: string, default: z}}, "+rules("self.a != 'z'")+"}")
	if findings := compare(t, older, newer, kube.Oldest); len(findings) != 1 {
		t.Errorf("got %v", findings)
	}
}
