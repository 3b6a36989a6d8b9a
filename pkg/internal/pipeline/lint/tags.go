package lint

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// tagMeaning is what a tag of Kubernetes' own generators asks for.
type tagMeaning struct {
	// marker names the one that asks crdcel for the same. If takesValue, its argument gets the tag's value.
	marker, argument string
	takesValue       bool
	// advice is for a tag that no single marker can replace.
	advice string
	// isMet reports whether a node's keywords already say so. It is nil if only a rule can.
	isMet func(*rule.Node, *rule.Schema) bool
}

// hasAny returns the test of whether a node has one of some keywords.
func hasAny(keywords ...string) func(*rule.Node, *rule.Schema) bool {
	return func(_ *rule.Node, s *rule.Schema) bool {
		return slices.ContainsFunc(keywords, func(name string) bool { return !reflect.ValueOf(schema.OnlyKeyword(s, name)).IsZero() })
	}
}

func limitTag(marker, argument, keyword string) tagMeaning {
	return tagMeaning{marker: marker, argument: argument, takesValue: true, isMet: hasAny(keyword)}
}

func hasUniqueItems(n *rule.Node, _ *rule.Schema) bool {
	return schema.IsSet(n) || !schema.IsAtomicList(n)
}

const unionAdvice = "mark the discriminator +cel:discriminator and each member +cel:member=VALUE; " +
	"with no discriminator, put +cel:exactlyOneOf=A;B on the struct"

var (
	tagMeanings = map[string]tagMeaning{
		"enum":                  {marker: "enum", isMet: hasAny("enum", "pattern")},
		"k8s:enum":              {marker: "enum", isMet: hasAny("enum", "pattern")},
		"union":                 {advice: unionAdvice, isMet: hasAny("maxProperties", "oneOf", "anyOf")},
		"unionDiscriminator":    {advice: unionAdvice},
		"k8s:unionMember":       {advice: unionAdvice},
		"k8s:zeroOrOneOfMember": {advice: "put +cel:atMostOneOf=A;B on the struct"},
		"k8s:maxLength":         limitTag("size", "max", "maxLength"),
		"k8s:maxBytes":          {advice: `write +cel:rule="size(bytes(self)) <= N"`, isMet: hasAny("maxLength")},
		"k8s:minLength":         limitTag("size", "min", "minLength"),
		"k8s:maxItems":          limitTag("size", "max", "maxItems"),
		"k8s:minItems":          limitTag("size", "min", "minItems"),
		"k8s:maxProperties":     limitTag("size", "max", "maxProperties"),
		"k8s:minProperties":     limitTag("size", "min", "minProperties"),
		"k8s:maximum":           limitTag("range", "max", "maximum"),
		"k8s:minimum":           limitTag("range", "min", "minimum"),
		"k8s:format":            {advice: "state the form with +cel:pattern", isMet: hasAny("pattern", "format")},
		"k8s:required":          {marker: "required", isMet: func(n *rule.Node, _ *rule.Schema) bool { return n.AlwaysSet() }},
		"k8s:forbidden":         {marker: "forbidden"},
		"k8s:neq":               {marker: "notIn", takesValue: true},
		"k8s:immutable":         {marker: "immutable"},
		"k8s:monotonic":         {marker: "monotonic"},
		"k8s:update":            {advice: "write +cel:immutable, +cel:writeOnce, +cel:noRemove or +cel:appendOnly"},
		"k8s:unique":            {advice: "write +cel:unique, or +cel:uniqueBy=FIELD", isMet: hasUniqueItems},
	}

	// tagParts skips the wrappers that only say how mature a tag is, and a comment at the end.
	tagParts = regexp.MustCompile(`^(?:\+k8s:(?:alpha|beta)(?:\([^)]*\))?=)?` +
		`(?:\+k8s:(eachVal|eachKey)=)?\+([\w:]+)(?:\([^)]*\))?(?:=(".*"|[^#]*?))?\s*(?:#.*)?$`)
)

// checkTags warns about the tags of Kubernetes' own generators that ask for a constraint which the schema lacks.
func (v plannedVersion) checkTags(n *rule.Node) {
	for _, decl := range v.Origin(n).Decls {
		if len(decl.Tags) == 0 || decl.Package.Imported || slices.ContainsFunc(decl.Package.Tags, asksForValidationCode) {
			continue
		}
		for _, tag := range decl.Tags {
			v.checkTag(n, decl, tag)
		}
	}
}

// asksForValidationCode reports whether a package's tag has its other tags turned into Go, which a webhook can call.
func asksForValidationCode(tag *schema.Span) bool {
	return strings.HasPrefix(tag.Text, "+k8s:validation-gen")
}

func (v plannedVersion) checkTag(n *rule.Node, decl *schema.Decl, tag *schema.Span) {
	parts := tagParts.FindStringSubmatch(tag.Text)
	if parts == nil {
		return
	}
	each, name, value := parts[1], parts[2], parts[3]
	meaning, known := tagMeanings[name]
	var prefixes []markers.Prefix
	if each == "eachKey" {
		n, prefixes = n.Key, []markers.Prefix{markers.Keys}
	} else if each != "" {
		n, prefixes = n.Elem, []markers.Prefix{schema.EntryPrefix(n)}
	}
	// The tag on the struct speaks for the whole union.
	isUnionTag := func(tag *schema.Span) bool { return tag.Text == "+union" }
	if name == "unionDiscriminator" && decl.Owner != nil && slices.ContainsFunc(decl.Owner.Tags, isUnionTag) {
		return
	}
	if !known || n == nil || meaning.isMet != nil && meaning.isMet(n, v.Keywords.Of(n)) || v.mayEnforce(n, name) {
		return
	}
	d := v.problems.Warnf(tag.Pos, diag.CodeIgnoredTag,
		"controller-tools does not read +%s here, and nothing in the schema of %s says the same", name, n)
	d.Fix = meaning.advice
	var marker string
	switch unquoted, err := strconv.Unquote(value); {
	case name == "k8s:format":
		marker = formatMarker(strings.Trim(value, `"`), prefixes...)
	case meaning.marker == "":
	case !meaning.takesValue:
		marker = markers.New(meaning.marker, prefixes...).String()
	case value == "":
		d.Fix = "write " + markers.New(meaning.marker, prefixes...).With(meaning.argument, "VALUE").String()
	default:
		literal := rule.Literal{Text: value}
		if err == nil {
			literal = rule.Literal{Text: unquoted, Quoted: true}
		}
		marker = markers.New(meaning.marker, prefixes...).WithAll(markers.Arguments{meaning.argument: {literal}}).String()
	}
	if marker != "" {
		// Other generators may read the tag, so it stays.
		report.Correct(d, tag, tag.Text, marker)
	}
}

// mayEnforce reports whether some rule or marker reads a node in the way that a tag is about. A rule has too many
// spellings for more to be sure.
func (v plannedVersion) mayEnforce(n *rule.Node, tag string) bool {
	onUpdate := tag == "k8s:immutable" || tag == "k8s:update" || tag == "k8s:monotonic"
	least := celexpr.Counted
	if strings.Contains(tag, "union") || strings.HasSuffix(tag, "Member") || tag == "k8s:required" || tag == "k8s:forbidden" {
		least = celexpr.Tested
	}
	return slices.ContainsFunc(v.Entries, func(e plan.Entry) bool {
		c := e.Check
		switch {
		case !schema.Contains(c.Subject, n):
			return false
		case c.Update != nil:
			return onUpdate
		case onUpdate && (c.Written == nil || !c.Written.Mentions("oldSelf")):
			return false
		}
		return inputsOf(expressionsOf(c)).Reach(n, least) && (onUpdate || c.Holds != nil)
	})
}
