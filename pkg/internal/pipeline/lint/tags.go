package lint

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/gengo/v2/codetags"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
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
	// stock is a stock marker that asks for the same, and takes the tag's value. Only a wrapper hides such a tag from controller-tools.
	stock string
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
		"enum":                   {marker: "enum", isMet: hasAny("enum", "pattern")},
		"k8s:enum":               {marker: "enum", isMet: hasAny("enum", "pattern")},
		"union":                  {advice: unionAdvice, isMet: hasAny("maxProperties", "oneOf", "anyOf")},
		"unionDiscriminator":     {advice: unionAdvice},
		"k8s:unionMember":        {advice: unionAdvice},
		"k8s:zeroOrOneOfMember":  {advice: "put +cel:atMostOneOf=A;B on the struct"},
		"k8s:maxLength":          limitTag("size", "max", "maxLength"),
		"k8s:maxBytes":           {advice: `write +cel:rule="size(bytes(self)) <= N"`, isMet: hasAny("maxLength")},
		"k8s:minLength":          limitTag("size", "min", "minLength"),
		"k8s:maxItems":           limitTag("size", "max", "maxItems"),
		"k8s:minItems":           limitTag("size", "min", "minItems"),
		"k8s:maxProperties":      limitTag("size", "max", "maxProperties"),
		"k8s:minProperties":      limitTag("size", "min", "minProperties"),
		"k8s:maximum":            limitTag("range", "max", "maximum"),
		"k8s:minimum":            limitTag("range", "min", "minimum"),
		"k8s:format":             {advice: "state the form with +cel:pattern", isMet: hasAny("pattern", "format")},
		"k8s:required":           {marker: "required", isMet: func(n *rule.Node, _ *rule.Schema) bool { return n.AlwaysSet() }},
		"k8s:forbidden":          {marker: "forbidden"},
		"k8s:neq":                {marker: "notIn", takesValue: true},
		"k8s:immutable":          {marker: "immutable"},
		"k8s:monotonic":          {marker: "monotonic"},
		"k8s:update":             {advice: "write +cel:immutable, +cel:writeOnce, +cel:noRemove or +cel:appendOnly"},
		"k8s:unionDiscriminator": {advice: unionAdvice},
		"k8s:modeDiscriminator":  {advice: unionAdvice},
		"k8s:dependentRequired":  {marker: "required"},
		"k8s:dependentForbidden": {marker: "conflictsWith", takesValue: true},
		"k8s:eq":                 {marker: "enum", takesValue: true, isMet: hasAny("enum")},
		"k8s:optional":           {stock: "+optional", isMet: func(n *rule.Node, _ *rule.Schema) bool { return !n.Required }},
		"k8s:listType":           {stock: "+listType=", isMet: func(_ *rule.Node, s *rule.Schema) bool { return s.XListType != nil }},
		"k8s:listMapKey":         {stock: "+listMapKey="},
		"k8s:unique":             {advice: "write +cel:unique, or +cel:uniqueBy=FIELD", isMet: hasUniqueItems},
	}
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

// innerTag is what is left of a tag without the wrappers that move or limit it, such as +k8s:eachVal=.
type innerTag struct {
	codetags.Tag
	// node is the one that it is about, and path and prefixes lead there.
	node     *rule.Node
	path     []string
	prefixes []markers.Prefix
	// modifier is the one with which a marker gets the tag's condition, or "".
	modifier string
}

var conditionModifiers = map[string]string{"k8s:ifEnabled": "gate=", "k8s:ifDisabled": "gate=", "k8s:ifMode": "when=", "k8s:item": "where="}

// unwrap reads a tag on a node. The result has no node if the tag is malformed, or leads nowhere.
func unwrap(text string, n *rule.Node) innerTag {
	parsed, err := codetags.Parse(strings.TrimPrefix(text, "+"))
	if err != nil {
		return innerTag{}
	}
	t := innerTag{Tag: parsed, node: n}
	for ; t.ValueTag != nil && t.node != nil; t.Tag = *t.ValueTag {
		switch argument, _ := t.PositionalArg(); t.Name {
		case "k8s:eachKey":
			t.node, t.prefixes = t.node.Key, append(t.prefixes, markers.Keys)
		case "k8s:eachVal", "k8s:item":
			t.node, t.prefixes = t.node.Elem, append(t.prefixes, schema.EntryPrefix(t.node))
		case "k8s:subfield":
			t.node, t.path, t.prefixes = t.node.Field(argument.Value), append(t.path, argument.Value), nil
		}
		t.modifier = cmp.Or(conditionModifiers[t.Name], t.modifier)
	}
	if argument, given := t.PositionalArg(); given && t.Value == "" {
		t.Value = argument.Value
	}
	return t
}

// isMet reports whether the schema says what a tag asks for, or has no way to.
func (v plannedVersion) isMet(t innerTag, decl *schema.Decl) bool {
	// The tag on the struct speaks for the whole union.
	isUnionTag := func(tag *schema.Span) bool { return tag.Text == "+union" }
	switch meaning, s := tagMeanings[t.Name], v.Keywords.Of(t.node); {
	case strings.HasSuffix(t.Name, "Discriminator") && decl.Owner != nil && slices.ContainsFunc(decl.Owner.Tags, isUnionTag):
		return true
	case t.Name == "k8s:listType" && t.Value == "atomic", meaning.isMet != nil && meaning.isMet(t.node, s):
		return true
	case t.Name == "k8s:listMapKey":
		return slices.Contains(s.XListMapKeys, t.Value)
	case meaning.stock != "":
		return t.modifier != "" || t.path != nil || t.prefixes != nil
	}
	return v.mayEnforce(t.node, t.Name)
}

func (v plannedVersion) checkTag(n *rule.Node, decl *schema.Decl, tag *schema.Span) {
	t := unwrap(tag.Text, n)
	meaning, known := tagMeanings[t.Name]
	if meant := misspeltTag(t.Name); meant != "" {
		d := v.problems.Warnf(tag.Pos, diag.CodeUnknownMarker, "no generator knows +%s; did you mean +%s?", t.Name, meant)
		report.Correct(d, tag, strings.Replace(tag.Text, t.Name, meant, 1))
	}
	if !known || t.node == nil || v.isMet(t, decl) {
		return
	}
	d := v.problems.Warnf(tag.Pos, diag.CodeIgnoredTag,
		"controller-tools does not read +%s here, and nothing in the schema of %s says the same", t.Name, t.node)
	switch marker := t.marker(); {
	case marker == "":
		d.Fix = strings.Replace(meaning.advice, "<= N", "<= "+cmp.Or(t.Value, "N"), 1)
	case t.modifier != "":
		d.Fix = "write " + marker + ", with the tag's condition in " + t.modifier
	case t.Name == "k8s:dependentRequired":
		d.Fix = "put " + marker + " on " + t.Value
		if sibling := n.Parent.Field(t.Value); t.node == n && sibling != nil && !v.Decl(sibling).Package.Imported {
			d.SuggestedFix = report.Addition(v.Decl(sibling), marker)
		}
	case t.Value == "" && meaning.takesValue:
		d.Fix = "write " + marker
	default:
		// Other generators may read the tag, so it stays.
		report.Correct(d, tag, tag.Text, marker)
	}
}

// misspeltTag returns the tag that a name is a slip for, or "". Other generators have many, so the match must be close.
func misspeltTag(name string) string {
	if _, known := tagMeanings[name]; known || len(name) < len("k8s:format") {
		return ""
	}
	meant := lists.Nearest(name, slices.Sorted(maps.Keys(tagMeanings)))
	if levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(meant)) > 2 {
		return ""
	}
	return meant
}

// marker returns the one that asks crdcel for the same as a tag, or "".
func (t innerTag) marker() string {
	meaning, path := tagMeanings[t.Name], strings.Join(t.path, ".")
	switch {
	case meaning.stock != "":
		return meaning.stock + t.Value
	case t.Name == "k8s:format" && path == "":
		return formatMarker(t.Value, t.prefixes...)
	case t.Name == "k8s:dependentRequired":
		return markers.New(meaning.marker).With("when", t.node.Name).String()
	case meaning.marker == "":
		return ""
	}
	marker := markers.New(meaning.marker, t.prefixes...).With("path", path)
	if meaning.takesValue {
		value := rule.Literal{Text: cmp.Or(t.Value, "VALUE"), Quoted: t.ValueType == codetags.ValueTypeString && t.node.Kind == rule.String}
		marker = marker.WithAll(markers.Arguments{meaning.argument: {value}})
	}
	return marker.String()
}

var aboutPresence = regexp.MustCompile(`(?i)union|member|discriminator|required|forbidden`)

// mayEnforce reports whether some rule or marker reads a node in the way that a tag is about. A rule has too many
// spellings for more to be sure.
func (v plannedVersion) mayEnforce(n *rule.Node, tag string) bool {
	onUpdate := tag == "k8s:immutable" || tag == "k8s:update" || tag == "k8s:monotonic"
	least := celexpr.Counted
	if aboutPresence.MatchString(tag) {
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
