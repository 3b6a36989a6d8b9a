package migrate

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// wholeUnion returns the halves of each member, if one rule states a union of two or more. Else it returns nil.
func (p *proposer) wholeUnion(j judge) []meaning {
	own := slices.DeleteFunc(slices.Clone(p.nodes), func(n *rule.Node) bool { return p.ownField(n) == nil })
	if p.isTransition() || len(own) < 3 {
		return nil
	}
	for _, discriminator := range own {
		named := slices.Concat(p.valuesOf(discriminator)...)
		if len(named) == 0 || discriminator.Kind != rule.String {
			continue
		}
		// The other branch of a ?: names no value. Where the enum has only one more, it is about that one.
		values := slices.Clone(named)
		if members := schema.EnumWords(discriminator.Enum); len(members) == len(named)+1 {
			values = lists.AppendNew(values, lists.Map(members, func(member string) rule.Literal { return celexpr.LiteralOf(member) })...)
		}
		var halves, others []meaning
		members := 0
		for _, field := range own {
			if found := p.halvesOf(j, field, discriminator, values); found != nil {
				halves, members = append(halves, found...), members+1
			}
		}
		// The rule may also say that the discriminator has one of its values.
		others = p.ifImplied(j, others, proposal{field: discriminator.Name, name: "required"})
		others = p.ifImplied(j, others, proposal{field: discriminator.Name, name: "enum", args: markers.Arguments{"": named}})
		for _, more := range [][]meaning{nil, others[:min(1, len(others))], others[max(len(others)-1, 0):], others} {
			if all := slices.Concat(halves, more); members > 1 && j.isCoveredBy(all...) {
				return all
			}
		}
	}
	return nil
}

// halvesOf returns what a rule says of one field: for which values of a discriminator it may be set, and for which it must be.
func (p *proposer) halvesOf(j judge, field, discriminator *rule.Node, values []rule.Literal) []meaning {
	half := func(name, modifier string, values ...rule.Literal) []meaning {
		args := markers.Arguments{"when": word(discriminator.Name), modifier: values}
		return p.ifImplied(j, nil, proposal{field: field.Name, name: name, args: args})
	}
	allowed := slices.DeleteFunc(slices.Clone(values), func(value rule.Literal) bool { return half("forbidden", "is", value) != nil })
	if field == discriminator || len(allowed) == 0 || half("forbidden", "isNot", allowed...) == nil {
		return nil
	}
	return append(half("required", "is", allowed...), half("forbidden", "isNot", allowed...)...)
}

// ifImplied appends the meaning of a proposal if it is valid, and the rule says at least as much.
func (p *proposer) ifImplied(j judge, found []meaning, one proposal) []meaning {
	if m, valid := p.meaningOf(one, j.written.Node); valid && j.implies(m) {
		return append(found, m)
	}
	return found
}

// half is a marker that says a part of what another does, as +cel:required does of +cel:member.
type half struct {
	owner *translation
	*proposal
}

// halves returns the markers of a struct's rules that have a name, and no modifiers but when=, a message and one more.
func halves(ofStruct []*translation, name, modifier string) []half {
	var found []half
	for _, t := range ofStruct {
		for i, p := range t.markers {
			if p.name == name && p.field != "" && p.args[modifier] != nil && len(p.args) == 2+len(p.args["message"]) {
				found = append(found, half{t, &t.markers[i]})
			}
		}
	}
	return found
}

func (h half) discriminator() string { return h.args["when"][0].Text }

// joinUnion turns the required and forbidden markers of a struct's union into a discriminator and members. It returns
// the translations that now depend on each other.
func joinUnion(ofStruct []*translation) []*translation {
	required, forbidden := halves(ofStruct, "required", "is"), halves(ofStruct, "forbidden", "isNot")
	otherHalf := func(f half) int {
		return slices.IndexFunc(required, func(r half) bool {
			// message= alone would serve both faults.
			return r.field == f.field && r.discriminator() == f.discriminator() && sameValues(r.args["is"], f.args["isNot"]) &&
				(r.args["message"] == nil || f.args["message"] != nil)
		})
	}
	first := slices.IndexFunc(forbidden, func(f half) bool { return otherHalf(f) >= 0 })
	u := ofStruct[0].use
	name := discriminatorOf(u)
	isNew := name == ""
	if isNew && first >= 0 {
		name = forbidden[first].discriminator()
	}
	if u.ownField(u.start.Field(name)) == nil {
		return nil
	}
	var joined []*translation
	var members []string
	for _, f := range forbidden {
		if f.discriminator() != name || slices.Contains(members, f.field) || hasMarker(u, u.start.Field(f.field), "member") {
			continue
		}
		member := proposal{field: f.field, name: "member", args: markers.Arguments{"": f.args["isNot"]}}
		message := f.args["message"]
		if i := otherHalf(f); i < 0 {
			member.args["optional"] = word("true")
		} else {
			if !slices.Equal(message, required[i].args["message"]) {
				member.args["forbiddenMessage"], message = message, required[i].args["message"]
			}
			*required[i].proposal, joined = member, lists.AppendNew(joined, required[i].owner)
			required = slices.Delete(required, i, i+1)
		}
		if message != nil {
			member.args["message"] = message
		}
		*f.proposal, joined, members = member, lists.AppendNew(joined, f.owner), append(members, f.field)
	}
	if isNew {
		joined[0].markers = append(joined[0].markers, proposal{field: name, name: "discriminator"})
	}
	return joined
}

func sameValues(a, b []rule.Literal) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(value rule.Literal) bool { return !slices.Contains(b, value) })
}

// discriminatorOf returns the name of the one that the sources already have in the struct, or "".
func discriminatorOf(u use) string {
	if i := slices.IndexFunc(u.start.Fields, func(field *rule.Node) bool { return hasMarker(u, field, "discriminator") }); i >= 0 {
		return u.start.Fields[i].Name
	}
	return ""
}

func hasMarker(u use, field *rule.Node, name string) bool {
	return slices.ContainsFunc(u.version.Decl(field).Markers, func(m *schema.Marker) bool { return m.Use.Marker.Name == name })
}
