package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// tagMeaning is what a tag of Kubernetes' own generators asks for.
type tagMeaning struct {
	// marker asks crdcel for the same. The tag's value follows, if it ends in =.
	marker string
	// advice is for a tag that no single marker can replace.
	advice string
	// keyword reports whether a node's keywords already say so. It is nil if only a rule can.
	keyword func(*rule.Node, *rule.Schema) bool
}

const unionAdvice = "mark the discriminator +cel:discriminator and each member +cel:member=VALUE; with no discriminator, put +cel:exactlyOneOf=A;B on the struct"

var (
	enumTag = tagMeaning{marker: "+cel:enum", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.Enum != nil || s.Pattern != "" }}

	maxLengthTag = tagMeaning{marker: "+cel:size:max=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.MaxLength != nil }}

	uniqueItems = func(n *rule.Node, _ *rule.Schema) bool { return schema.IsSet(n) || !schema.IsAtomicList(n) }

	tagMeanings = map[string]tagMeaning{
		"enum": enumTag, "k8s:enum": enumTag,
		"union": {advice: unionAdvice, keyword: func(_ *rule.Node, s *rule.Schema) bool {
			return s.MaxProperties != nil || s.OneOf != nil || s.AnyOf != nil
		}},
		"unionDiscriminator":    {advice: unionAdvice},
		"k8s:unionMember":       {advice: unionAdvice},
		"k8s:zeroOrOneOfMember": {advice: "put +cel:atMostOneOf=A;B on the struct"},
		"k8s:maxLength":         maxLengthTag,
		"k8s:maxBytes":          {advice: `write +cel:rule="size(bytes(self)) <= N"`, keyword: maxLengthTag.keyword},
		"k8s:minLength":         {marker: "+cel:size:min=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.MinLength != nil }},
		"k8s:maxItems":          {marker: "+cel:size:max=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.MaxItems != nil }},
		"k8s:minItems":          {marker: "+cel:size:min=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.MinItems != nil }},
		"k8s:maxProperties":     {marker: "+cel:size:max=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.MaxProperties != nil }},
		"k8s:minProperties":     {marker: "+cel:size:min=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.MinProperties != nil }},
		"k8s:maximum":           {marker: "+cel:range:max=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.Maximum != nil }},
		"k8s:minimum":           {marker: "+cel:range:min=", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.Minimum != nil }},
		"k8s:format":            {advice: "state the form with +cel:pattern", keyword: func(_ *rule.Node, s *rule.Schema) bool { return s.Pattern != "" || s.Format != "" }},
		"k8s:required":          {marker: "+cel:required", keyword: func(n *rule.Node, _ *rule.Schema) bool { return n.AlwaysSet() }},
		"k8s:forbidden":         {marker: "+cel:forbidden"},
		"k8s:neq":               {marker: "+cel:notIn="},
		"k8s:immutable":         {marker: "+cel:immutable"},
		"k8s:monotonic":         {marker: "+cel:monotonic"},
		"k8s:update":            {advice: "write +cel:immutable, +cel:writeOnce, +cel:noRemove or +cel:appendOnly"},
		"k8s:unique":            {advice: "write +cel:unique, or +cel:uniqueBy=FIELD", keyword: uniqueItems},
	}

	// tagParts skips the wrappers that only say how mature a tag is, and a comment at the end.
	tagParts = regexp.MustCompile(`^(?:\+k8s:(?:alpha|beta)(?:\([^)]*\))?=)?(?:\+k8s:(eachVal|eachKey)=)?\+([\w:]+)(?:\([^)]*\))?(?:=(".*"|[^#]*?))?\s*(?:#.*)?$`)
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
	prefix := ""
	switch {
	case each == "eachKey":
		n, prefix = v.Key(n), "keys:"
	case each != "" && n.Kind == rule.Map:
		n, prefix = n.Elem, "values:"
	case each != "":
		n, prefix = n.Elem, "items:"
	}
	// The tag on the struct speaks for the whole union.
	if name == "unionDiscriminator" && decl.Owner != nil && slices.ContainsFunc(decl.Owner.Tags, func(tag *schema.Span) bool { return tag.Text == "+union" }) {
		return
	}
	if !known || n == nil || meaning.keyword != nil && meaning.keyword(n, v.Keywords.Of(n)) || v.mayEnforce(n, name) {
		return
	}
	d := v.problems.Warnf(tag.Pos, diag.CodeIgnoredTag, "controller-tools does not read +%s here, and nothing in the schema of %s says the same", name, n)
	marker := meaning.marker
	if strings.HasSuffix(marker, "=") {
		if marker += value; value == "" {
			meaning.advice, marker = "write "+marker+"VALUE", ""
		}
	}
	if name == "k8s:format" {
		marker = formatMarker(strings.Trim(value, `"`), false)
	}
	if d.Fix = meaning.advice; marker != "" {
		// Other generators may read the tag, so it stays.
		tag.Correct(d, tag.Text, strings.Replace(marker, "+cel:", "+cel:"+prefix, 1))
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
