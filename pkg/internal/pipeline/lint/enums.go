package lint

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// listedValues returns the innermost marker that lists a node's values, and those. A marker further out narrows that one on purpose.
func (v plannedVersion) listedValues(n *rule.Node) (marker *schema.Span, values []string) {
	for _, decl := range slices.Backward(v.Origin(n).Decls) {
		if k := decl.Keyword("enum"); k != nil && k.Enum != nil {
			return k.Span, schema.EnumWords(k.Enum)
		}
		if m := decl.Setting(markers.LimitsValues); m != nil && len(m.Use.Prefixes) == 0 && !m.Use.Conditional() && len(m.GateTerms()) == 0 {
			return m.Span, schema.EnumWords(v.EnumValues(m, n))
		}
	}
	return nil, nil
}

// unlistedConstants returns the marker that lists a node's values, and the constants of its Go type that it lacks. "" is none,
// since that stands for an unset field. all says that it lacks every one.
func (v plannedVersion) unlistedConstants(n *rule.Node) (marker *schema.Span, unlisted []string, all bool) {
	// With a decoder of its own, the type may spell its constants otherwise in JSON.
	if v.Origin(n).Constants == nil || n.GoType == "" {
		return nil, nil, false
	}
	constants, err := v.GoConstants(n)
	marker, values := v.listedValues(n)
	if err != nil || marker == nil {
		return nil, nil, false
	}
	all = true
	for _, constant := range constants {
		switch {
		case constant.Text == "":
		case slices.Contains(values, constant.Text):
			all = false
		default:
			unlisted = append(unlisted, constant.Text)
		}
	}
	return marker, unlisted, all
}

// checkEnum warns about an enum that refuses every constant of its Go type.
func (v plannedVersion) checkEnum(n *rule.Node) {
	marker, unlisted, all := v.unlistedConstants(n)
	// A lone constant may be a sentinel, such as Unknown, unless the enum has it in another case.
	isMiscased := func(value string) bool { return strings.EqualFold(value, unlisted[0]) }
	if all && (len(unlisted) > 1 || len(unlisted) == 1 && slices.ContainsFunc(schema.EnumWords(n.Enum), isMiscased)) {
		v.problems.Warnf(marker.Pos, diag.CodeEnumMismatch,
			"the enum has none of the constants of %s, so the server refuses %s", v.Origin(n).Constants.Type, rule.Words(unlisted, "and")).
			Fix = "correct the constants; or write +cel:enum in the marker's place, which takes their values"
	}
}

// checkConstants warns about an enum that refuses some of them.
func (p prober) checkConstants(n *rule.Node) {
	if marker, unlisted, all := p.unlistedConstants(n); !all && unlisted != nil {
		p.problems.Warnf(marker.Pos, diag.CodeUnlistedConstant,
			"the enum lacks %s, which %s has among its constants", rule.Words(unlisted, "and"), p.Origin(n).Constants.Type).
			Fix = "add what it lacks; or write +cel:enum in the marker's place, which takes the constants"
	}
}
