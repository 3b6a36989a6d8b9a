package reference

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// part is the part of a page that is about one version.
type part struct {
	pipeline.VersionResult
	spec apiextensionsv1.CustomResourceDefinitionSpec
	// suffix sets its headings apart from those of the other versions.
	suffix            string
	ofField, ofStruct words.Sentences
	// sections are in the order in which their types first appear.
	sections []*section
	example  string
	// sameAs is an earlier part with the same fields, or nil.
	sameAs *part
}

// section is the table of a struct type.
type section struct {
	name, text string
	// order is that of the first use, from the top of the object.
	order int
	// usedIn are the sections that have a field of the type.
	usedIn []*section
}

func newPart(spec apiextensionsv1.CustomResourceDefinitionSpec, v pipeline.VersionResult, isOneOfSeveral bool) *part {
	p := &part{VersionResult: v, spec: spec}
	if isOneOfSeveral {
		p.suffix = " (" + v.Name + ")"
	}
	p.ofField, p.ofStruct = words.ByStruct(v.Version, v.Plan)
	p.sectionOf(v.Root, new(int))
	slices.SortFunc(p.sections, func(a, b *section) int { return a.order - b.order })
	return p
}

// sectionOf returns the section of a struct, and adds it and those inside if they are new. visits counts the calls.
func (p *part) sectionOf(n *rule.Node, visits *int) *section {
	*visits++
	s := &section{name: p.spec.Names.Kind, order: *visits}
	var inner []*section
	linkTo := func(n *rule.Node) string {
		// A recursive type has one table for all its levels.
		named := typeOf(p.Version, n)
		for above := n.Parent; above != nil; above = above.Parent {
			if outer := typeOf(p.Version, above); outer != nil && outer.Pos == named.Pos {
				return p.link(named.Name)
			}
		}
		inner = append(inner, p.sectionOf(n, visits))
		return p.link(inner[len(inner)-1].name)
	}
	if n.Parent != nil {
		named := cmp.Or(typeOf(p.Version, n), p.Decl(n))
		s.name, s.text = named.Name, paragraphs(named.Doc)
	}
	if sentences := p.ofStruct[n]; sentences != nil {
		s.text += "- " + strings.Join(lists.Map(sentences, sentenceText), "\n- ") + "\n\n"
	}
	s.text += p.table(n, linkTo)
	// Two packages may have a type of one name, and +cel:omit or +cel:loosen makes one use differ from the rest.
	for name, number := s.name, 2; ; s.name, number = fmt.Sprint(name, " ", number), number+1 {
		i := slices.IndexFunc(p.sections, func(other *section) bool { return strings.EqualFold(other.name, s.name) })
		if i < 0 {
			break
		}
		if p.sections[i].text == s.text {
			return p.sections[i]
		}
	}
	for _, used := range inner {
		used.usedIn = lists.AppendNew(used.usedIn, s)
	}
	p.sections = append(p.sections, s)
	return s
}

var notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// linkTo returns a link to a heading, whose anchor is as GitHub and most site generators make it.
func linkTo(text, heading string) string {
	anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	return fmt.Sprintf("[%s](#%s)", report.MarkdownText(text), anchor)
}

// heading returns that of a section, which must differ from those at the top of the page.
func (p *part) heading(name string) string {
	if strings.EqualFold(name, p.spec.Names.Kind) || strings.EqualFold(name, "Contents") {
		name += " object"
	}
	return name + p.suffix
}

func (p *part) link(name string) string { return linkTo(name, p.heading(name)) }

func (p *part) hasSameFields(other *part) bool {
	plain := func(of *part, s *section) string {
		return s.name + strings.NewReplacer("-"+of.Name+")", ")", report.MarkdownCode(of.spec.Group+"/"+of.Name), "").Replace(s.text)
	}
	isSame := func(a, b *section) bool { return plain(p, a) == plain(other, b) }
	return other.sameAs == nil && slices.EqualFunc(p.sections, other.sections, isSame)
}

// write adds the part to a page, and to its list of contents.
func (p *part) write(contents, body *strings.Builder) {
	title := "Version " + p.Name
	fmt.Fprintf(contents, "- %s", linkTo(title, title))
	fmt.Fprintf(body, "\n## %s\n", title)
	if p.Deprecated {
		contents.WriteString(" (deprecated)")
		fmt.Fprintf(body, "\n%s\n", strings.TrimSpace("**Deprecated.** "+inline(ptr.Deref(p.DeprecationWarning, ""))))
	}
	contents.WriteString("\n")
	for _, gate := range p.gateNotes(p.Root) {
		fmt.Fprintf(body, "\n%s\n", gate)
	}
	if p.sameAs != nil {
		other := "Version " + p.sameAs.Name
		fmt.Fprintf(body, "\nThis version has the same fields and constraints as %s.\n", linkTo(p.sameAs.Name, other))
		return
	}
	if p.example != "" {
		fence := "```"
		for strings.Contains(p.example, fence) {
			fence += "`"
		}
		fmt.Fprintf(contents, "  - %s\n", linkTo("Example", "Example manifest"+p.suffix))
		fmt.Fprintf(body, "\n### Example manifest%s\n\n%syaml\n%s%[2]s\n", p.suffix, fence, p.example)
	}
	for _, s := range p.sections {
		fmt.Fprintf(contents, "  - %s\n", p.link(s.name))
		fmt.Fprintf(body, "\n### %s\n\n", report.MarkdownText(p.heading(s.name)))
		if s.usedIn != nil {
			fmt.Fprintf(body, "Used in %s.\n\n", rule.Words(lists.Map(s.usedIn, func(s *section) string { return p.link(s.name) }), "and"))
		}
		body.WriteString(s.text)
	}
}
