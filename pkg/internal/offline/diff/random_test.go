package diff_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/offline/example"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the random pairs")
	pairs = flag.Int("pairs", 60, "the number of random pairs")
)

// dice makes the same choices for both schemas of a pair, except for a few.
type dice struct {
	shared, own *rand.Rand
	differs     bool
}

func (d dice) one(among ...string) string {
	i := d.shared.IntN(1 << 20)
	if d.differs && d.own.IntN(14) == 0 {
		i = d.own.IntN(len(among))
	}
	return among[i%len(among)]
}

func (d dice) number() string   { return d.one("0", "1", "2", "3") }
func (d dice) relation() string { return d.one(" < ", " <= ", " == ", " != ", " >= ", " > ") }
func (d dice) text() string     { return d.one("''", "'a'", "'b'", "'ab'") }
func (d dice) pattern() string  { return d.one("^a", "^[ab]+$", "^a*$", "b", "^.?$", "^[a-z]*$") }

func (d dice) aboutText(x string) string {
	return d.one(x+" == "+d.text(), x+" in ["+d.text()+", "+d.text()+"]", x+".matches('"+d.pattern()+"')", x+".startsWith("+d.text()+")", "size("+x+")"+d.relation()+d.number())
}

func (d dice) aboutItem() string {
	return d.one("", "!has(x.n) || ", "has(x.s) && ") + d.one("x.n"+d.relation()+d.number(), d.aboutText("x.s"), "has(x.n)", "self.list.exists(z, z.n"+d.relation()+"x.n)")
}

func (d dice) term() string {
	field := func() string { return "self." + d.one("a", "b", "s", "list") }
	list := d.one("self.list", "self.?list.orValue([])")
	return d.one("", "", "!") + "(" + d.one(
		"has("+field()+")",
		"self.a"+d.relation()+d.one(d.number(), "self.b"),
		"self.?b.orValue("+d.number()+")"+d.relation()+d.number(),
		d.aboutText(d.one("self.s", "self.?s.orValue('')")),
		d.text()+" in "+d.one("self.texts", "self.?texts.orValue([])", "self.texts.filter(x, "+d.aboutText("x")+")"),
		"self.texts."+d.one("all", "exists")+"(x, "+d.aboutText("x")+")",
		"sets.contains(["+d.text()+", "+d.text()+"], self.texts)",
		"self.port == "+d.one("1", "97", "'a'"),
		"size("+list+")"+d.relation()+d.number(),
		list+"."+d.one("all", "exists", "exists_one")+"(x, "+d.aboutItem()+")",
		list+".filter(x, "+d.aboutItem()+").size()"+d.relation()+d.number(),
		"self.map."+d.one("all", "exists")+"(k, "+d.one(d.aboutText("k"), "self.map[k]"+d.relation()+d.number())+")",
		d.one("[has(self.a), has(self.b), has(self.s)].filter(x, x).size()", "[has(self.a), has(self.s)].map(x, x ? 1 : 0).sum()", "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) + (has(self.s) ? 1 : 0)")+d.relation()+d.number(),
	) + ")"
}

func (d dice) crd(t *testing.T) *definition {
	integer := func() string {
		return "{type: integer, " + d.one("", "", "minimum: "+d.number(), "maximum: "+d.number(), "enum: [1, "+d.number()+"]", "default: "+d.number(), "minimum: 0, default: "+d.number(), rules("self"+d.relation()+d.number())) + "}"
	}
	text := func() string {
		return "{type: string, maxLength: 9, " + d.one("", "", "enum: [a, "+d.text()+"]", "default: "+d.text(), "pattern: '"+d.pattern()+"'", "minLength: "+d.number(), rules(d.aboutText("self"))) + "}"
	}
	logic := func() string { return d.term() + d.one(" || ", " || ", " && ") + d.term() }
	return testkit.CRD(t, "random", "spec: {type: object, properties: {a: "+integer()+", b: "+integer()+", s: "+text()+
		", port: {x-kubernetes-int-or-string: true, "+d.one("", "enum: [a]", "enum: [1, a]", "minimum: 1")+"}"+
		", list: {type: array, maxItems: "+d.one("2", "4")+", items: {type: object, required: ["+d.one("", "'n'")+"], properties: {'n': "+integer()+", s: "+text()+"}}}"+
		", texts: {type: array, maxItems: 4, items: "+text()+"}"+
		", map: {type: object, maxProperties: 4, additionalProperties: "+integer()+"}}, "+
		d.one("", "", "required: [a], ", "oneOf: [{required: [a]}, {required: [s]}], ", "not: {required: [s], properties: {s: {enum: [a]}}}, ", "minProperties: 2, ")+
		rules(logic(), d.one("true", logic()))+"}")
}

// TestNothingHarmlessHasAnExample holds the prover against the example generator, and the other way round.
func TestNothingHarmlessHasAnExample(t *testing.T) {
	var harmless, tightened, shown atomic.Int64
	count := testkit.Rounds(*pairs)
	t.Run("pairs", func(t *testing.T) {
		for i := range uint64(count) {
			t.Run(strconv.FormatUint(i, 10), func(t *testing.T) {
				t.Parallel()
				own := rand.New(rand.NewPCG(i, *seed))
				older := dice{rand.New(rand.NewPCG(*seed, i)), own, false}.crd(t)
				newer := dice{rand.New(rand.NewPCG(*seed, i)), own, true}.crd(t)
				if reflect.DeepEqual(older, newer) {
					return
				}
				tree := schema.NewCRD(older)
				finder, err := example.NewFinder(tree, tree.Versions[0])
				testkit.Must(t, err)
				found, err := finder.RefusedBy(t.Context(), newer)
				testkit.Must(t, err)
				switch findings := compare(t, older, newer, kube.Libraries); {
				case slices.ContainsFunc(findings, func(f diff.Finding) bool { return f.Code != diff.ChangedDefault }):
					if tightened.Add(1); found != nil {
						shown.Add(1)
					}
				case found != nil:
					was, _ := json.Marshal(older.Spec.Versions[0].Schema)
					is, _ := json.Marshal(newer.Spec.Versions[0].Schema)
					t.Errorf("called harmless, but %v is refused\nold: %s\nnew: %s", found.Object, was, is)
				default:
					harmless.Add(1)
				}
			})
		}
	})
	t.Logf("%d pairs are harmless; %d have a finding, and %d of those an example", harmless.Load(), tightened.Load(), shown.Load())
	// A short run is too small for shares to mean much.
	fewShown := shown.Load() == 0 || !testing.Short() && shown.Load() < tightened.Load()*3/4
	if harmless.Load() < int64(count)/10 || fewShown {
		t.Error("too few proofs or too few examples to tell anything")
	}
}
