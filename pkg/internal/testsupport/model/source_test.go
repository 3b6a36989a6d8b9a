package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// printer writes a design as Go source.
type printer struct {
	typeNames       map[*node]string
	onField, onType map[*node][]string
	// marks are those that each comment line states.
	marks map[string][]*mark
}

// source is the parts of a Go file.
type source struct {
	header, kind, declarations string
	marks                      map[string][]*mark
}

func (d design) source() source {
	p := printer{typeNames: map[*node]string{}, onField: map[*node][]string{}, onType: map[*node][]string{}, marks: map[string][]*mark{}}
	places := d.places()
	for i, at := range places {
		p.typeNames[at.node()] = "T" + strconv.Itoa(i)
	}
	p.typeNames[d.root.field("spec")], p.typeNames[d.root.field("status")] = "Spec", "Status"
	for _, at := range places {
		for _, m := range at.node().marks {
			p.addMark(m, at)
		}
	}
	s := source{kind: strings.Join(p.onType[d.root], "\n"), marks: p.marks}
	if d.floor != 30 {
		s.header = fmt.Sprintf("// +cel:minKubeVersion=1.%d", d.floor)
	}
	for _, at := range places[1:] {
		if at.node().kind == structure {
			s.declarations += p.declaration(at.node())
		}
	}
	return s
}

func (p printer) addMark(m *mark, at place) {
	n := at.node()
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
	comments, owner, prefix := p.onField, at[steps[host]], ""
	var place []string
	if host == 0 {
		comments = p.onType
	}
	if m.readsOwnFields() && m.raised == 0 {
		comments, owner = p.onType, n
	} else {
		if n.name == "" && len(at) > 1 {
			prefix = map[bool]string{true: "values:", false: "items:"}[at[len(at)-2].kind == dictionary]
		}
		var path []string
		for _, i := range steps[host+1:] {
			path = append(path, at[i].name)
		}
		if m.within && len(path) > 1 {
			place, path = []string{"within=" + p.typeNames[at[steps[last]-1]]}, path[len(path)-1:]
		}
		if path != nil {
			place = append(place, "path="+strings.Join(path, "."))
		}
	}
	if m.over != "" {
		prefix += m.over + ":"
	}
	for _, line := range m.lines(n, prefix, place) {
		p.marks[line] = append(p.marks[line], m)
		if !slices.Contains(comments[owner], line) {
			comments[owner] = append(comments[owner], line)
		}
	}
}

func (m *mark) lines(n *node, prefix string, place []string) []string {
	value, arguments := m.arguments(n)
	switch {
	case m.stock && m.is("rule"):
		return []string{"// +cel:ratchet", "// +kubebuilder:validation:XValidation:rule=" + value}
	case m.stock:
		return []string{"// +cel:ratchet", "// +kubebuilder:validation:" + strings.ToUpper(m.name[:1]) + m.name[1:] + "=" + value}
	}
	arguments = append(arguments, place...)
	if m.when != nil {
		if arguments = append(arguments, "when="+m.when.field); m.when.test != "" {
			arguments = append(arguments, m.when.test+"="+literalList(m.when.values))
		}
	}
	if m.message {
		arguments = append(arguments, `message="it's \"wrong\""`)
	}
	if m.noGuard {
		arguments = append(arguments, "ratchet=false")
	}
	start := "// +cel:" + prefix + m.name
	if value != "" {
		return []string{start + "=" + strings.Join(append([]string{value}, arguments...), ",")}
	}
	var lines []string
	for _, from := range slices.Sorted(maps.Keys(m.edges)) {
		lines = append(lines, start+":"+strings.Join(append([]string{"from=" + from, "to=" + literalList(m.edges[from])}, arguments...), ","))
	}
	if lines == nil {
		return []string{strings.TrimSuffix(start+":"+strings.Join(arguments, ","), ":")}
	}
	return lines
}

func (m *mark) arguments(n *node) (value string, named []string) {
	if m.min != nil {
		named = append(named, fmt.Sprint("min=", m.min))
	}
	if m.max != nil {
		named = append(named, fmt.Sprint("max=", m.max))
	}
	if m.option {
		named = append(named, cmp.Or(map[string]string{"intOrString": "percent=true", "member": "optional=true", "format": "schemes=https"}[m.name], "nonZero=true"))
	}
	switch {
	case m.probes != nil:
		return strconv.Quote(fmt.Sprintf("(%s) != (%s)", n.probeCEL(m.probes[0], "self"), n.probeCEL(m.probes[1], "self"))), named
	case m.is("rule") && m.over != "":
		subject := map[string]*node{"keys": {kind: text}, "some": n.element}[m.over]
		return strconv.Quote(subject.probeCEL(nil, "self")), named
	case m.is("rule"):
		return strconv.Quote(n.probeCEL(nil, "self")), named
	case m.is("intOrString") && m.values != nil:
		return "", append(named, "values="+literalList(m.values))
	case m.values != nil:
		return literalList(m.values), named
	}
	return strings.Join(m.fields, ";"), named
}

func literalList(values []any) string {
	var list []string
	for _, v := range values {
		list = append(list, fmt.Sprintf("%#v", v))
	}
	return strings.Join(list, ";")
}

func escaped(name string) string {
	if name == "namespace" || name == "in" {
		return "__" + name + "__"
	}
	return strings.NewReplacer("__", "__underscores__", "-", "__dash__", ".", "__dot__", "/", "__slash__").Replace(name)
}

// probeCEL is passes, in CEL.
func (n *node) probeCEL(path []string, self string) string {
	switch {
	case n.kind.isList():
		item := "i" + strconv.Itoa(len(path))
		return fmt.Sprintf("%s.exists(%s, %s)", self, item, n.element.probeCEL(path, item))
	case len(path) > 0:
		self += "." + escaped(path[0])
		return strings.TrimSuffix(fmt.Sprintf("has(%s) && %s", self, n.field(path[0]).probeCEL(path[1:], self)), " && true")
	case n.kind == integer:
		return self + " % 2 == 1"
	case n.kind == text:
		return self + ".startsWith('a')"
	}
	return "true"
}

func (p printer) declaration(n *node) string {
	name := p.typeNames[n]
	var own, inlined, embedded string
	for i, f := range n.fields {
		if f.inlined {
			inlined += p.field(f, i)
		} else {
			own += p.field(f, i)
		}
	}
	if inlined != "" {
		own += "\tPartOf" + name + " `json:\",inline\"`\n"
		embedded = "type PartOf" + name + " struct {\n" + inlined + "}\n\n"
	}
	return embedded + strings.Join(append(slices.Clone(p.onType[n]), "type "+name+" struct {\n"+own+"}\n\n"), "\n")
}

func (p printer) field(f *node, index int) string {
	var comments string
	add := func(applies bool, marker string) {
		if applies {
			comments += "\t// +" + marker + "\n"
		}
	}
	add(!f.omitempty && !f.required, "optional")
	add(f.nullable, "nullable")
	add(f.defaultValue != nil, fmt.Sprintf("kubebuilder:default=%#v", f.defaultValue))
	add(f.kind == unknownContent, "kubebuilder:pruning:PreserveUnknownFields")
	add(f.kind == setList, "listType=set")
	add(f.kind == mapList, "listType=map")
	add(f.kind == mapList, "listMapKey="+listKey)
	add(!f.unbounded && f.kind == text, "kubebuilder:validation:MaxLength=32")
	add(!f.unbounded && f.kind.isList(), fmt.Sprint("kubebuilder:validation:MaxItems=", maxEntries))
	add(!f.unbounded && f.kind.isList() && f.element.kind == text, "kubebuilder:validation:items:MaxLength=32")
	add(!f.unbounded && f.kind == dictionary, fmt.Sprint("kubebuilder:validation:MaxProperties=", maxEntries))
	add(f.lifted, "cel:ratchetItems")
	for _, line := range p.onField[f] {
		comments += "\t" + line + "\n"
	}
	tag := f.name
	if f.omitempty {
		tag += ",omitempty"
	}
	return fmt.Sprintf("%s\tF%d %s `json:%q`\n", comments, index, p.goType(f), tag)
}

var goTypes = map[kind]string{
	text: "string", integer: "int32", float: "float64", boolean: "bool", intOrString: "intstr.IntOrString", quantity: "resource.Quantity",
	duration: "metav1.Duration", timestamp: "metav1.Time", unknownContent: "runtime.RawExtension",
}

func (p printer) goType(n *node) string {
	name := cmp.Or(goTypes[n.kind], p.typeNames[n])
	switch {
	case n.pointer:
		return "*" + name
	case n.kind == dictionary:
		return "map[string]" + p.goType(n.element)
	case n.kind.isList():
		return "[]" + p.goType(n.element)
	}
	return name
}

func (s source) String() string {
	return fmt.Sprintf("package: %s\nkind: %s\n\n%s", s.header, s.kind, s.declarations)
}
