package explain

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Marker is a marker's description.
type Marker struct {
	Name      string `json:"name"`
	Summary   string `json:"summary"`
	AppliesTo string `json:"appliesTo"`
	Example   string `json:"example"`
	Arguments []Arg  `json:"arguments"`
	Modifiers []Arg  `json:"modifiers"`
}

// Arg is an argument's description. The marker's own value has no name.
type Arg struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Required bool   `json:"required"`
	Help     string `json:"help"`
}

func (a Arg) form() string { return a.Name + "=" + a.Type }

func (a Arg) help() string {
	if a.Required {
		return a.Help + " Required."
	}
	return a.Help
}

// DescribeMarkers describes markers, for help and JSON.
func DescribeMarkers(all []markers.Marker) []Marker {
	described := make([]Marker, len(all))
	for i, m := range all {
		described[i] = describeMarker(m)
	}
	return described
}

func describeMarker(m markers.Marker) Marker {
	args := func(declared []markers.Arg) []Arg {
		out := make([]Arg, len(declared))
		for i, arg := range declared {
			out[i] = Arg{Name: arg.Name, Type: string(arg.Type), Required: arg.Required, Help: arg.Help}
		}
		return out
	}
	return Marker{
		Name: m.Name, Summary: m.Summary, Example: m.Example, Arguments: args(m.Args), Modifiers: args(m.Modifiers()),
		AppliesTo: placesOf(m),
	}
}

var kindWords = map[rule.Kind]string{
	rule.Integer: "an integer", rule.IntOrString: "an IntOrString", rule.Opaque: "an untyped value",
}

// placesOf says where a marker can stand.
func placesOf(m markers.Marker) string {
	kinds := rule.Words(lists.Map(m.Kinds, func(kind rule.Kind) string { return cmp.Or(kindWords[kind], "a "+string(kind)) }), "or")
	switch {
	case m.Scope == markers.PackageOnly:
		return "a package"
	case m.Scope == markers.Anywhere && kinds == "":
		return "any field or type, or a package"
	case m.Role == markers.OnField && kinds == "":
		return "any field"
	case m.Role == markers.OnField:
		return "a field that holds " + kinds
	case kinds == "":
		return "any field or type"
	}
	return "a field or type that holds " + kinds
}

// aligned lines up rows of tab-separated cells.
func aligned(rows []string) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = w.Write([]byte(strings.Join(rows, "\n") + "\n")) // A Builder does not fail.
	_ = w.Flush()
	return out.String()
}

// MarkerPage is the result of crdcel markers.
type MarkerPage struct {
	Markers []markers.Marker
	// Detailed says all about the first marker, and not a line about each.
	Detailed bool
}

// MarshalJSON implements json.Marshaler.
func (p MarkerPage) MarshalJSON() ([]byte, error) {
	return report.MarshalList(DescribeMarkers(p.Markers))
}

// Text implements report.Result.
func (p MarkerPage) Text() string {
	if p.Detailed {
		return details(p.Markers[0])
	}
	return overview(p.Markers)
}

// Annotations implements report.Result. There is no file to annotate.
func (p MarkerPage) Annotations() string { return p.Text() }

func overview(all []markers.Marker) string {
	rows := make([]string, len(all))
	for i, m := range all {
		first, _, _ := strings.Cut(m.Summary, ". ")
		rows[i] = fmt.Sprintf("+cel:%s\t%s.", m.Name, strings.TrimSuffix(first, "."))
	}
	return aligned(rows) + "\nPrefixes: +cel:items:NAME, +cel:some:NAME, +cel:keys:NAME and +cel:values:NAME.\n" +
		"Run 'crdcel markers NAME' for a marker's arguments and modifiers.\n"
}

func details(declared markers.Marker) string {
	m := describeMarker(declared)
	rows := []string{fmt.Sprintf("+cel:%s\n\n%s\n\nApplies to: %s\nExample:    %s", m.Name, m.Summary, m.AppliesTo, m.Example)}
	for i, args := range [][]Arg{m.Arguments, m.Modifiers} {
		if len(args) > 0 {
			rows = append(rows, []string{"\nArguments:", "\nModifiers:"}[i])
		}
		for _, arg := range args {
			rows = append(rows, "  "+arg.form()+"\t"+arg.help())
		}
	}
	return aligned(rows)
}
