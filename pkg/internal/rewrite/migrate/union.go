package migrate

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// half is a marker that says one half of what +cel:member does.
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
	if first < 0 {
		return nil
	}
	u, name := ofStruct[0].use, forbidden[first].discriminator()
	if u.ownField(u.start.Field(name)) == nil || hasUnion(u) {
		return nil
	}
	var joined []*translation
	var members []string
	for _, f := range forbidden {
		if f.discriminator() != name || slices.Contains(members, f.field) {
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
	joined[0].markers = append(joined[0].markers, proposal{field: name, name: "discriminator"})
	return joined
}

func sameValues(a, b []rule.Literal) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(value rule.Literal) bool { return !slices.Contains(b, value) })
}

// hasUnion reports whether the sources already have one in the struct. It can have only one.
func hasUnion(u use) bool {
	return slices.ContainsFunc(u.start.Fields, func(field *rule.Node) bool {
		return slices.ContainsFunc(u.version.Decl(field).Markers, func(m *schema.Marker) bool { return m.Use.Marker.Name == "discriminator" })
	})
}
