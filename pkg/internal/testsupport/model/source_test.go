package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// source is the parts of a Go file. A comment line that states marks ends in a tag with its index in comments.
type source struct {
	header, kind, declarations string
	comments                   []*comment
}

const commentTag = " \x00"

type comment struct {
	text  string
	marks []*mark
}

// spot is where a comment can stand: on a node's field or type, or on those of a struct that is embedded in it.
type spot struct {
	*node
	onType bool
	part   embedding
}

// printer writes a design as Go source.
type printer struct {
	source
	typeNames map[*node]string
	bySpot    map[spot][]*comment
}

// source prints the design, with a prefix before the name of each type.
func (d design) source(prefix string) source {
	p := &printer{typeNames: map[*node]string{}, bySpot: map[spot][]*comment{}}
	places := d.places()
	for i, at := range places[1:] {
		// An element needs a type to carry its bound.
		if n := at.node(); n.kind == structure || n.named || n.name == "" && n.element != nil {
			p.typeNames[n] = prefix + "T" + strconv.Itoa(i)
		}
	}
	p.typeNames[d.root.field("spec")], p.typeNames[d.root.field("status")] = prefix+"Spec", prefix+"Status"
	for _, at := range places {
		if n := at.node(); n.ratchetItems {
			// A warning about the list may be about any mark inside it.
			var inside []*mark
			for _, below := range (design{root: n.element}).places() {
				inside = append(inside, below.node().marks...)
			}
			p.add(spot{node: n, onType: n.name == ""}, "// +cel:ratchetItems", inside...)
		}
		for _, m := range at.node().marks {
			p.addMark(m, at)
		}
	}
	p.kind = p.commentsAt(spot{node: d.root, onType: true}, "")
	if d.floor != 30 {
		p.header = fmt.Sprintf("// +cel:minKubeVersion=1.%d", d.floor)
	}
	for _, at := range places[1:] {
		if p.typeNames[at.node()] != "" {
			p.declarations += p.declaration(at)
		}
	}
	return p.source
}

func (p *printer) add(at spot, line string, marks ...*mark) {
	i := slices.IndexFunc(p.bySpot[at], func(c *comment) bool { return c.text == line })
	if i < 0 {
		i, p.bySpot[at] = len(p.bySpot[at]), append(p.bySpot[at], &comment{text: line})
	}
	p.bySpot[at][i].marks = append(p.bySpot[at][i].marks, marks...)
}

func (p *printer) addMark(m *mark, at place) {
	where, prefix, arguments := spot{node: at.node(), onType: true}, "", []string(nil)
	switch {
	case m.part != notInlined:
		where.onType, where.part = m.onType, m.part
	case !m.onType && (!m.readsOwnFields || m.raised > 0):
		where, prefix, arguments = p.route(m, at)
	}
	if m.over != "" {
		prefix += m.over + ":"
	}
	for _, line := range m.lines(prefix, arguments) {
		p.add(where, line, m)
	}
}

// route returns the spot for a mark's comment, and the prefixes and arguments that lead from there to its place.
func (p *printer) route(m *mark, at place) (where spot, prefix string, arguments []string) {
	// steps are the indexes of the fields on the way. The kind's own fields take no comments, so the kind stands for them.
	steps := []int{0}
	for i, step := range at {
		if step.name != "" {
			steps = append(steps, i)
		}
	}
	last := len(steps) - 1
	host := max(last-m.raised, 0)
	if host == 1 {
		host = 0
	}
	where = spot{node: at[steps[host]], onType: host == 0}
	for _, container := range at[steps[last] : len(at)-1] {
		prefix += map[bool]string{true: "values:", false: "items:"}[container.kind == dictionary]
	}
	var path []string
	for _, i := range steps[host+1:] {
		path = append(path, at[i].name)
	}
	switch n := at.node(); {
	case !m.within || path == nil:
	case (n.named || m.readsOwnFields) && m.when == nil && !m.readsPresence() && !m.compares():
		return where, "", []string{"within=" + p.typeNames[n]}
	case len(path) > 1:
		arguments, path = []string{"within=" + p.typeNames[at[steps[last]-1]]}, path[len(path)-1:]
	}
	if path != nil {
		arguments = append(arguments, "path="+strings.Join(path, "."))
	}
	return where, prefix, arguments
}

func (p *printer) commentsAt(at spot, indent string, stock ...string) string {
	var lines string
	for _, marker := range stock {
		lines += indent + "// +" + marker + "\n"
	}
	for _, c := range p.bySpot[at] {
		lines += indent + c.text + commentTag + strconv.Itoa(len(p.comments)) + "\n"
		p.comments = append(p.comments, c)
	}
	return lines
}

func (p *printer) declaration(at place) string {
	n := at.node()
	name, stock := p.typeNames[n], n.typeMarkers()
	if n.kind != structure {
		return p.commentsAt(spot{node: n, onType: true}, "", stock...) + "type " + name + " " + p.underlyingType(n) + "\n\n" + n.constants(name)
	}
	if at[len(at)-2].kind == setList {
		stock = append(stock, "structType=atomic")
	}
	var bodies [inlinedPointer + 1]string
	for i, f := range n.fields {
		bodies[f.inlined] += p.field(f, i)
	}
	var parts string
	for _, part := range []embedding{inlinedValue, inlinedPointer} {
		if partName, star := fmt.Sprint(name, "Part", part), map[embedding]string{inlinedPointer: "*"}[part]; bodies[part] != "" {
			bodies[notInlined] += p.commentsAt(spot{node: n, part: part}, "\t") + "\t" + star + partName + " `json:\",inline\"`\n"
			parts += p.commentsAt(spot{n, true, part}, "") + "type " + partName + " struct {\n" + bodies[part] + "}\n\n"
		}
	}
	return parts + p.commentsAt(spot{node: n, onType: true}, "", stock...) + "type " + name + " struct {\n" + bodies[notInlined] + "}\n\n"
}

// constants declares the values of an enum that lists none.
func (n *node) constants(typeName string) string {
	var declarations string
	for _, m := range n.marks {
		for i, value := range m.values {
			if m.bare {
				declarations += fmt.Sprintf("const %[1]sValue%[2]d %[1]s = %#[3]v\n\n", typeName, i, value)
			}
		}
	}
	return declarations
}

// typeMarkers returns the stock markers that stand on a node's Go type, or on its field if the type has no name.
func (n *node) typeMarkers() []string {
	var markers []string
	add := func(applies bool, marker ...any) {
		if applies {
			markers = append(markers, fmt.Sprint(marker...))
		}
	}
	add(n.keepsUnknown, "kubebuilder:pruning:PreserveUnknownFields")
	add(n.kind == setList, "listType=set")
	if n.kind == mapList {
		add(true, "listType=map")
		for _, f := range n.element.fields {
			add(f.isKey, "listMapKey=", f.name)
		}
	}
	if !n.unbounded {
		add(n.kind.in(text, bytes), "kubebuilder:validation:MaxLength=32")
		add(n.kind.isList(), "kubebuilder:validation:MaxItems=", n.bound())
		add(n.kind.isList() && n.element.kind.in(text, bytes) && !n.element.named, "kubebuilder:validation:items:MaxLength=32")
		add(n.kind == dictionary, "kubebuilder:validation:MaxProperties=", n.bound())
	}
	return markers
}

func (p *printer) field(f *node, index int) string {
	var stock []string
	if !f.omitempty && !f.required {
		stock = append(stock, "optional")
	}
	if f.nullable {
		stock = append(stock, "nullable")
	}
	if f.defaultValue != nil {
		stock = append(stock, "kubebuilder:default="+defaultLiteral(f.defaultValue))
	}
	if p.typeNames[f] == "" {
		stock = append(stock, f.typeMarkers()...)
	}
	tag := f.name
	if f.omitempty {
		tag += ",omitempty"
	}
	if f.omitzero {
		tag += ",omitzero"
	}
	return fmt.Sprintf("%s\tF%d %s `json:%q`\n", p.commentsAt(spot{node: f}, "\t", stock...), index, p.goType(f), tag)
}

func defaultLiteral(v any) string {
	switch v := v.(type) {
	case object:
		return "{}"
	case []any:
		return "{" + defaultLiteral(v[0]) + "}"
	}
	return fmt.Sprintf("%#v", v)
}

var goTypes = map[kind]string{
	text: "string", integer: "int32", unsigned: "uint32", float: "float64", boolean: "bool", bytes: "[]byte",
	intOrString: "intstr.IntOrString", quantity: "resource.Quantity", duration: "metav1.Duration", timestamp: "metav1.Time",
	rawExtension: "runtime.RawExtension", anyJSON: "apiextensionsv1.JSON",
}

func (p *printer) goType(n *node) string {
	return map[bool]string{true: "*"}[n.pointer] + cmp.Or(p.typeNames[n], p.underlyingType(n))
}

func (p *printer) underlyingType(n *node) string {
	switch {
	case n.kind == dictionary:
		return "map[string]" + p.goType(n.element)
	case n.kind.isList():
		return "[]" + p.goType(n.element)
	}
	return goTypes[n.kind]
}

// file returns the Go file, and the marks that each of its lines states.
func (s source) file(group string) (string, map[int][]*mark) {
	return s.untagged(testkit.Source(group, s.header, strings.TrimSpace(s.kind), s.declarations))
}

func (s source) untagged(tagged string) (string, map[int][]*mark) {
	lines, marks := strings.Split(tagged, "\n"), map[int][]*mark{}
	for i := range lines {
		line, tag, _ := strings.Cut(lines[i], commentTag)
		if index, err := strconv.Atoi(tag); err == nil {
			lines[i], marks[i+1] = line, s.comments[index].marks
		}
	}
	return strings.Join(lines, "\n"), marks
}

func (d design) String() string {
	s := d.source("")
	printed, _ := s.untagged(fmt.Sprintf("package: %s\nkind: %s\n%s", s.header, s.kind, s.declarations))
	return printed
}
