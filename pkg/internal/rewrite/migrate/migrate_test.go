package migrate_test

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/rewrite/migrate"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const declarations = `
ON_SPEC
type Spec struct {
	// +kubebuilder:validation:Enum=Git;Image;None
	Type string 'json:"type"'
	// +kubebuilder:validation:MaxLength=32
	Git *string 'json:"git,omitempty"'
	Image *string 'json:"image,omitempty"'
	Dry *bool 'json:"dry,omitempty"'
	ON_LOW
	Low *int32 'json:"low,omitempty"'
	High *int32 'json:"high,omitempty"'
	// +kubebuilder:validation:MaxLength=32
	ON_NAME
	Name string 'json:"name"'
	// +kubebuilder:validation:MaxItems=8
	ON_STEPS
	Steps []Step 'json:"steps,omitempty"'
	// +kubebuilder:validation:MaxItems=8
	ON_PORTS
	Ports []int32 'json:"ports,omitempty"'
	// +kubebuilder:validation:MaxProperties=8
	ON_TAGS
	Tags map[string]int32 'json:"tags,omitempty"'
	Key []byte 'json:"key,omitempty"'
	ON_FIRST
	First *Step 'json:"first,omitempty"'
}

ON_STEP
type Step struct {
	// +kubebuilder:validation:MaxLength=16
	Name string 'json:"name"'
	Wait *int32 'json:"wait,omitempty"'
	Port *int32 'json:"port,omitempty"'
}`

func request(module string) run.Request {
	return run.Request{Args: []string{"crd:allowDangerousTypes=true", "paths=" + filepath.Join(module, "..."), "output:none"}}
}

func TestTranslations(t *testing.T) {
	rows := []struct{ on, rule, want string }{
		// One meaning in four spellings.
		{"SPEC", "self.type == 'Git' ? has(self.git) : true", "+cel:required:when=type,is=Git"},
		{"SPEC", "!(!has(self.git) && self.type == 'Git')", "+cel:required:when=type,is=Git"},
		{"SPEC", "self.?git.hasValue() || !(self.type in ['Git'])", "+cel:required:when=type,is=Git"},
		{"SPEC", "has(self.git) == true || 'Git' != self.type", "+cel:required:when=type,is=Git"},
		{"SPEC", "has(self.git) == (self.type == 'Git')", "+cel:member=Git +cel:discriminator"},
		{"SPEC", "[has(self.git), has(self.image)].filter(x, x).size() <= 1", "+cel:atMostOneOf=git;image"},
		{"SPEC", "has(self.git) != has(self.image)", "+cel:exactlyOneOf=git;image"},
		{"SPEC", "!self.?dry.orValue(false) || !has(self.git)", "+cel:forbidden:when=dry"},
		{"SPEC", "!has(self.low) || !has(self.high) || !(self.high <= self.low)", "+cel:lessThan=high"},
		// The rule refuses an object without them, and so must the markers.
		{"SPEC", "self.low <= self.high", "+cel:required +cel:required +cel:atMost=high"},
		{"SPEC", "has(self.git) || self.name.size() % 2 == 0", `+cel:required:if="self.name.size() % 2 != 0"`},
		{"SPEC", "!has(self.low) || self.low * self.low != 49", "no-marker"},
		{"SPEC", "!has(self.ports) || !has(self.high) || size(self.ports) <= self.high", "+cel:size:max=high"},
		// The rule fails on a key with + or / in it, and the marker would not.
		{"SPEC", "has(self.key) || has(self.git)", "no-marker"},
		{"LOW", "self > 0 && self < 10", "+cel:range:min=1,max=9"},
		{"LOW", "self > 0 && self < 10 && self != 5", "+cel:range:min=1,max=9 +cel:notIn=5"},
		{"SPEC", "!has(self.low) || has(self.ports) && self.low in self.ports", "+cel:refersTo=ports"},
		{"LOW", "self % 1000 != 999", "no-marker"},
		{"NAME", "!(self in ['a,b', '1', ''])", `+cel:notIn="a,b";"1";""`},
		{"NAME", `self.matches(r'^\d"$')`, "+cel:pattern=`^\\d\"$`"},
		{"NAME", "self.startsWith('a') || self.startsWith('b')", "+cel:prefix=a;b"},
		{"NAME", "self.startsWith('a') && !self.endsWith('b')", "+cel:prefix=a +cel:notSuffix=b"},
		{"STEPS", "self.all(s, !has(s.wait) || s.wait >= 0)", "+cel:range:min=0,path=wait"},
		{"STEPS", "!self.exists(s, s.name == 'a' && has(s.wait))", "+cel:forbidden:path=wait,when=name,is=a"},
		{"STEPS", "self.exists(s, s.name == 'a')", `+cel:size:min=1,where="self.name == 'a'"`},
		{"STEPS", "self.all(a, self.filter(b, b.name == a.name).size() < 2)", "+cel:uniqueBy=name"},
		{"STEPS", "self.all(a, self.exists_one(b, a.?port == b.?port))", "+cel:uniqueBy=port"},
		// Two items without a port agree for the marker, and not for the rule.
		{"STEPS", "self.all(a, !has(a.port) || self.exists_one(b, has(b.port) && a.port == b.port))", `+cel:uniqueBy=port,where="has(self.port)"`},
		{"STEPS", "self.all(a, self.filter(b, b.name == a.name).size() <= 2)", "no-marker"},
		{"STEPS", "self.all(a, self.exists_one(b, b.name == a.name) && self.filter(b, b.name != a.name).size() <= 1)", "no-marker"},
		{"STEPS", "size(self) == 0 || self[0].name == 'a'", "no-marker"},
		{"PORTS", "!(22 in self)", "+cel:items:notIn=22"},
		{"PORTS", "self.exists(p, p > 1024)", "+cel:some:range:min=1025"},
		{"PORTS", "size(self.filter(i, size(self.filter(j, j == i)) > 1)) == 0", "+cel:unique"},
		{"TAGS", "self.all(k, self[k] != 0)", "+cel:values:notIn=0"},
		{"TAGS", "self.all(k, k != 'a')", "+cel:keys:notIn=a"},
		{"FIRST", "has(self.wait) || has(self.port)", "+cel:atLeastOneOf=wait;port"},
		{"STEP", "self.name != 'a' || has(self.port)", "+cel:required:when=name,is=a"},
		{"SPEC", "self.type == 'Git' && has(self.git) && !has(self.image) || self.type == 'Image' && has(self.image) && !has(self.git) || " +
			"self.type == 'None' && !has(self.git) && !has(self.image)", "+cel:member=Git +cel:member=Image +cel:discriminator"},
		{"SPEC", "self.type == 'Git' && has(self.git) && !has(self.image) || self.type == 'Image' && has(self.image) && !has(self.git)",
			"+cel:member=Git +cel:member=Image +cel:enum=Git;Image +cel:discriminator"},
		{"SPEC", "has(self.git) ? !has(self.image) && !has(self.low) : true", "+cel:conflictsWith=image;low"},
		{"SPEC", "size(self.ports) > 0 || size(self.tags) > 0", "+cel:atLeastOneOf=ports;tags,nonZero=true"},
		{"SPEC", "has(self.tags) && 'a' in self.tags", "+cel:required:key=a"},
		{"TAGS", "!('a' in self) || self['a'] in [1, 2]", "+cel:enum=1;2,key=a"},
		{"TAGS", "!has(self.a)", "+cel:forbidden:key=a"},
		{"NAME", "duration(self) > duration('0s') && duration(self) <= duration('1h')", "+cel:range:as=duration,above=0s,max=1h"},
		{"NAME", "duration(self) != duration('0s')", "no-marker"},
		// No condition is negated, or can fail with an error; and the field in the condition of a ?: is not the one to fix.
		{"SPEC", "has(self.git) || self.ports.size() > 0", `+cel:required:nonZero=true,if="!has(self.git)"`},
		{"SPEC", "has(self.git) || self.name.startsWith('a')", `+cel:prefix=a,if="!has(self.git)"`},
		{"SPEC", "has(self.git) || self.name.size() % 3 < 1", "no-marker"},
		{"SPEC", "self.low % 2 == 0 ? has(self.git) : true", "no-marker"},
		{"SPEC", "self.type == 'Git' ? self.name.size() % 2 == 0 : true", "no-marker"},
		{"SPEC", "!has(oldSelf.low) || !has(self.low) || self.low == oldSelf.low", "+cel:immutable:only=value"},
		{"LOW", "self == oldSelf", "tightens +cel:immutable"},
		// A stored object may lack it.
		{"NAME", "self == oldSelf", "tightens +cel:immutable"},
		{"TAGS", "oldSelf.all(k, k in self && self[k] == oldSelf[k])", "tightens +cel:appendOnly"},
		{"LOW", "self >= oldSelf", "tightens +cel:monotonic"},
		{"SPEC", "!has(oldSelf.low) || has(self.low)", "tightens +cel:noRemove"},
		{"SPEC", "oldSelf.type != 'Git' || self.?low == oldSelf.?low", "tightens +cel:immutable:when=type,is=Git"},
		// An update marker's condition reads the stored object.
		{"SPEC", "self.type != 'Git' || self.?low == oldSelf.?low", "no-marker"},
		{"LOW", "self == oldSelf || self > 0", "no-marker"},
	}
	sources := map[string]string{}
	for i, row := range rows {
		text := strings.Replace(declarations, "ON_"+row.on+"\n", fmt.Sprintf("// +kubebuilder:validation:XValidation:rule=%q\n", row.rule), 1)
		lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "ON_") })
		c := testkit.NewCase(fmt.Sprintf("row%02d", i), "", strings.Join(lines, "\n"))
		sources[c.File()] = c.Source
	}
	result, err := migrate.Packages(t.Context(), request(testkit.Module(t, sources)), migrate.Options{})
	testkit.Must(t, err)
	if len(result.Rules) != len(rows) {
		t.Fatalf("%d rules for %d rows: %v", len(result.Rules), len(rows), result.Problems)
	}
	for i, r := range result.Rules {
		if got := strings.TrimSpace(string(r.Left) + " " + strings.Join(r.Markers, " ")); got != rows[i].want {
			t.Errorf("%s\n got %s %s\nwant %s", rows[i].rule, got, r.Detail, rows[i].want)
		}
	}
}

// These are right for the rule as it stands, and wrong for the package.
func TestRulesThatMustStay(t *testing.T) {
	const rule = "// +kubebuilder:validation:XValidation:rule="
	const inner = "struct {\n\tA *int32 'json:\"a,omitempty\"'\n}\n"
	const useInner = "type Spec struct {\n\tX *Inner 'json:\"x,omitempty\"'\n}\n"
	for name, row := range map[string]struct {
		header, declarations string
		want                 migrate.Reason
	}{
		"keys": {"", rule + `"self != 'b'"
			type Key string
			type Spec struct {
				M map[Key]int32 'json:"m,omitempty"'
				K Key 'json:"k,omitempty"'
			}`, migrate.PartlyInForce},
		"loosened": {"", rule + `"self > 0"
			type Count int32
			type Spec struct {
				// +cel:loosen=rules
				N *Count 'json:"n,omitempty"'
				M *Count 'json:"m,omitempty"'
			}`, migrate.PartlyInForce},
		"gated": {"// +cel:gates=G", rule + `"self.a > 0"
			type Inner struct {
				A int32 'json:"a"'
			}
			type Spec struct {
				// +cel:loosen=required,path=a,gate=G
				X *Inner 'json:"x,omitempty"'
			}`, migrate.NoMarker},
		"zero": {"", "type Spec struct {\n// +required\nX Inner 'json:\"x\"'\n}\n" + rule + `"!has(oldSelf.b) || has(self.b)"
			type Inner struct {
				B bool 'json:"b,omitempty"'
			}`, migrate.Tightens},
		"block":        {"", "// +kubebuilder:validation:MinProperties=2\n\n" + rule + "\"has(self.a)\"\n\ntype Inner " + inner + useInner, migrate.Refused},
		"blocked-rule": {"", rule + "\"has(self.b)\"\n\n" + rule + "\"has(self.a)\"\n\n// Inner is.\ntype Inner " + inner + useInner, migrate.Refused},
		"host": {"", rule + `"self.b > 0"
			type Inner ` + inner + `
			type Spec struct {
				Inner 'json:",inline"'
				B int32 'json:"b"'
			}`, migrate.NoMarker},
		"format": {"", `type Spec struct {
				` + rule + `"self <= 4000000000"
				Mark uint32 'json:"mark"'
			}`, migrate.Refused},
		"description": {"", "// Inner is.\n//   - item\n//\n" + rule + "\"has(self.a)\"\n//   - other\ntype Inner " + inner + useInner, migrate.Refused},
	} {
		c := testkit.NewCase(name, row.header, row.declarations)
		source, err := format.Source([]byte(strings.Replace(c.Source, `Spec   Spec   `+"`json:\"spec,omitempty", "Spec Spec `json:\"spec", 1)))
		testkit.Must(t, err)
		result, err := migrate.Packages(t.Context(), request(testkit.Module(t, map[string]string{c.File(): string(source)})), migrate.Options{})
		testkit.Must(t, err)
		if len(result.Rules) != 1 || result.Rules[0].Left != row.want || len(result.Sources) > 0 {
			t.Errorf("%s: got %+v %v", name, result.Rules, result.Problems)
		}
	}
}

func TestMarkersOnATypeRelyOnNoUse(t *testing.T) {
	const rule = "// +kubebuilder:validation:XValidation:rule="
	const port = rule + "\"self >= 1 && self <= 65535\"\ntype T int32\n"
	for _, row := range []struct{ declaration, atUse, want string }{
		{port, "Minimum=1", "+cel:range:min=1,max=65535"},
		{"// +kubebuilder:validation:Minimum=1\n" + port, "MultipleOf=2", "+cel:range:min=1,max=65535"},
		{rule + "\"size(self) >= 2 && size(self) <= 5\"\ntype T string\n", "MinLength=2", "+cel:size:min=2,max=5"},
		{rule + "\"size(self) >= 1 && size(self) <= 5\"\ntype T []int32\n", "MaxItems=5", "+cel:size:min=1,max=5"},
	} {
		c := testkit.NewCase("a", "", row.declaration+"type Spec struct {\n// +kubebuilder:validation:"+row.atUse+"\nX *T 'json:\"x,omitempty\"'\n}")
		result, err := migrate.Packages(t.Context(), request(testkit.Module(t, map[string]string{c.File(): c.Source})), migrate.Options{})
		testkit.Must(t, err)
		if len(result.Rules) != 1 || strings.Join(result.Rules[0].Markers, " ") != row.want || result.Rules[0].Left != "" {
			t.Errorf("with %s: got %+v %v, want %s", row.atUse, result.Rules, result.Problems, row.want)
		}
	}
}

// The first rule's enum rules out the marker that the second would get first.
func TestSecondRunChangesNothing(t *testing.T) {
	c := testkit.NewCase("a", "", `
		// +kubebuilder:validation:XValidation:rule="!has(self.a) || self.a"
		// +kubebuilder:validation:XValidation:rule="!(has(self.a) && self.a == false) || !self.b.exists(v, v <= 1)"
		type Spec struct {
			A *bool 'json:"a,omitempty"'
			// +kubebuilder:validation:MaxItems=4
			B []int32 'json:"b"'
		}`)
	again := request(testkit.Module(t, map[string]string{c.File(): c.Source}))
	first, err := migrate.Packages(t.Context(), again, migrate.Options{})
	testkit.Must(t, err)
	for path, content := range first.Sources {
		testkit.Must(t, os.WriteFile(path, content, 0o666))
	}
	second, err := migrate.Packages(t.Context(), again, migrate.Options{})
	testkit.Must(t, err)
	if rewritten := first.Summary("", false).Rewritten; rewritten != 2 || len(second.Sources) > 0 {
		t.Errorf("the first run rewrote %d rules, and the second gives %s", rewritten, second.Sources)
	}
}

// migrated returns what becomes of the rules in some declarations, and the new source.
func migrated(t *testing.T, options migrate.Options, declarations string) (migrate.Summary, string) {
	t.Helper()
	c := testkit.NewCase("a", "", strings.ReplaceAll(declarations, "RULE ", "// +kubebuilder:validation:XValidation:rule="))
	result, err := migrate.Packages(t.Context(), request(testkit.Module(t, map[string]string{c.File(): c.Source})), options)
	testkit.Must(t, err)
	if result.Problems != nil {
		t.Fatal(result.Problems)
	}
	return result.Summary("", true), string(bytes.Join(slices.Collect(maps.Values(result.Sources)), nil))
}

func TestTheMessageSaysWhichFieldToFix(t *testing.T) {
	for message, want := range map[string]string{
		"port must not be 22 when mode is Public":   "+cel:notIn=22,when=mode,is=Public",
		"if port is 22, mode must not be Public":    "+cel:notIn=Public,when=port,is=22",
		"mode cannot be Public for the port of SSH": "+cel:notIn=Public,when=port,is=22",
	} {
		summary, _ := migrated(t, migrate.Options{}, `
			RULE "self.mode != 'Public' || self.port != 22",message="`+message+`"
			type Spec struct {
				Mode string 'json:"mode"'
				Port int32 'json:"port"'
			}`)
		if got := summary.Rules[0].Markers; len(got) != 1 || !strings.HasPrefix(got[0], want+",message=") {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}

func TestTheSubjectOfTheMessageGetsTheMarker(t *testing.T) {
	for rule, want := range map[string]string{
		`"self.min < self.max",message="max must be greater than min"`:                                                 "+cel:greaterThan=min",
		`"has(self.cert) ? self.scheme == 'HTTPS' : true",message="scheme must be HTTPS when cert is set"`:             "+cel:enum=HTTPS,when=cert",
		`"has(self.cert) ? self.scheme == 'HTTPS' : true",message="cert needs HTTPS"`:                                  "+cel:forbidden:when=scheme,isNot=HTTPS",
		`"self.scheme == 'HTTPS' ? has(self.cert) && !has(self.key) : has(self.key) && !has(self.cert)",message="one"`: "+cel:member=HTTPS +cel:member=SSH +cel:discriminator",
	} {
		summary, _ := migrated(t, migrate.Options{}, "RULE "+rule+`
			type Spec struct {
				// +kubebuilder:validation:Enum=HTTPS;SSH
				Scheme string 'json:"scheme"'
				Cert *string 'json:"cert,omitempty"'
				Key *string 'json:"key,omitempty"'
				Min int32 'json:"min"'
				Max int32 'json:"max"'
			}`)
		if got := regexp.MustCompile(`,message=".*?"`).ReplaceAllString(strings.Join(summary.Rules[0].Markers, " "), ""); got != want {
			t.Errorf("%s: got %s, want %s", rule, got, want)
		}
	}
}

func TestStackedUpdateMarkersBecomeOne(t *testing.T) {
	for presence, want := range map[string]string{
		"has(self.a) == has(oldSelf.a)":  `// +cel:immutable:message="is fixed"`,
		"!has(oldSelf.a) || has(self.a)": `// +cel:writeOnce:message="is fixed"`,
	} {
		summary, source := migrated(t, migrate.Options{Tighten: true}, `
			RULE "`+presence+`",message="stays"
			type Spec struct {
				RULE "self == oldSelf",message="is fixed"
				A *int32 'json:"a,omitempty"'
			}`)
		if summary.Rewritten != 2 || strings.Count(source, "+cel:") != 1 || !strings.Contains(source, want) {
			t.Errorf("%s gives\n%s", presence, source)
		}
	}
}

const union = `
	RULE "self.type != 'A' || has(self.a)",message="needs a"
	RULE "self.type == 'A' || !has(self.a)",message="no a"
	RULE "has(self.b) == (self.type == 'B')",message="b or not"
	type Spec struct {
		Type string 'json:"type"'
		A *int32 'json:"a,omitempty"'
		B *int32 'json:"b,omitempty"'
		RULE "self > 0",message="positive"
		RULE "self < 9"
		C *int32 'json:"c,omitempty"'
	}`

func TestOnlyMigratesAUnionInParts(t *testing.T) {
	summary, source := migrated(t, migrate.Options{Only: regexp.MustCompile(`needs|!has\(self\.a`)}, union)
	if len(summary.Rules) != 2 || strings.Count(source, "XValidation") != 3 || !strings.Contains(source, "+cel:member=A") {
		t.Fatalf("%+v\n%s", summary.Rules, source)
	}
	result, err := migrate.Packages(t.Context(), request(testkit.Module(t, map[string]string{"a/v1/types.go": source})),
		migrate.Options{Only: regexp.MustCompile("or not")})
	testkit.Must(t, err)
	if len(result.Rules) != 1 || !slices.Equal(result.Rules[0].Markers, []string{`+cel:member=B,message="b or not"`}) {
		t.Errorf("the second part gives %+v", result.Rules)
	}
}

func TestTheSummaryListsChangedErrors(t *testing.T) {
	summary, _ := migrated(t, migrate.Options{}, union)
	_, listed, _ := strings.Cut(summary.Text(), "assert them:\n")
	want := []string{
		"spec (Invalid) becomes spec.a (Required)", "spec (Invalid) becomes spec.a (Forbidden)",
		"spec (Invalid) becomes spec.b (Required) or spec.b (Forbidden)", "spec.c (Invalid) becomes spec.c (keyword)",
	}
	var got []string
	for _, found := range regexp.MustCompile(`types.go:\d+: (.*)`).FindAllStringSubmatch(listed, -1) {
		got = append(got, found[1])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", summary.Text())
	}
}

func TestNoNewCostWarning(t *testing.T) {
	for name, row := range map[string]struct{ declarations, want string }{
		"only the guard costs too much": {`
			RULE "has(self.open) || self.rows.all(r, r.cells.all(c, !has(c.wide)))"
			type Spec struct {
				Open *int32 'json:"open,omitempty"'
				// +kubebuilder:validation:MaxItems=300
				Rows []Row 'json:"rows"'
			}
			type Row struct {
				// +kubebuilder:validation:MaxItems=300
				Cells []Cell 'json:"cells"'
			}
			type Cell struct {
				Wide *int32 'json:"wide,omitempty"'
			}`, `+cel:forbidden:path=cells.wide,ratchet=false,if="!has(self.open)"`},
		"the marker does": {`
			type Spec struct {
				// +kubebuilder:validation:MaxItems=1000
				RULE "self.all(a, self.exists_one(b, a == b))"
				Ports []int32 'json:"ports"'
			}`, "refused"},
	} {
		summary, _ := migrated(t, migrate.Options{}, row.declarations)
		if r := summary.Rules[0]; cmp.Or(string(r.Left), strings.Join(r.Markers, " ")) != row.want || len(summary.NewWarnings) > 0 {
			t.Errorf("%s: got %+v and %v", name, r, summary.NewWarnings)
		}
	}
}
