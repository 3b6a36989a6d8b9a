// Package words says constraints in sentences, for descriptions, the API reference and editors. The words are those of the
// error messages.
package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Sentence is a constraint in words.
type Sentence struct {
	Text string
	// Verbatim are the parts of Text that are no prose: a pattern, or CEL. Each stands between backticks there.
	Verbatim []string
}

// Join returns some sentences as one paragraph.
func Join(sentences []Sentence) string {
	return strings.Join(lists.Map(sentences, func(s Sentence) string { return s.Text }), " ")
}

// Sentences holds what is said at each field, and at the root.
type Sentences map[*rule.Node][]Sentence

// ByField returns the constraints of a version at the fields that they are about or read. What a list or map holds counts as a
// part of its field.
func ByField(v *schema.Version, p plan.Plan) Sentences {
	all := keywordSentences(v)
	for _, s := range statementsOf(p) {
		for _, n := range s.nodes() {
			all.add(fieldOf(n), s.at(fieldOf(n)))
		}
	}
	return all
}

// ByStruct is ByField for a page with one table for each struct type. A constraint shows only among the fields of the struct
// where it is written, so the table is the same at each use. ofStruct holds those that are about a struct as a whole.
func ByStruct(v *schema.Version, p plan.Plan) (ofField, ofStruct Sentences) {
	ofField, ofStruct = keywordSentences(v), Sentences{}
	for _, s := range statementsOf(p) {
		home, nodes := s.home(), s.nodes()
		// A reader sees the whole table. So a condition's row need not repeat it, nor every row a rule about the struct.
		if s.Path.IsConditional() && nodes[0] != home || s.CEL != nil {
			nodes = nodes[:1]
		} else if nodes[0] == home && len(nodes) > 1 {
			nodes = nodes[1:]
		}
		for _, n := range nodes {
			if steps := n.Below(home); n == home {
				ofStruct.add(home, s.at(home))
			} else if schema.Contains(home, n) {
				ofField.add(steps[0], s.at(steps[0]))
			}
		}
	}
	return ofField, ofStruct
}

func (all Sentences) add(n *rule.Node, s Sentence) {
	if !slices.ContainsFunc(all[n], func(other Sentence) bool { return other.Text == s.Text }) {
		all[n] = append(all[n], s)
	}
}

// fieldOf returns the nearest node at or above n whose description people see. metadata can have none.
func fieldOf(n *rule.Node) *rule.Node {
	for n.Parent != nil && (!n.IsField() || n.CopyOf != nil || schema.IsMetadata(n) || schema.IsMetadata(n.Parent)) {
		n = n.Parent
	}
	return n
}

// sentence joins a subject, which may be "", and a message. Field names keep their case.
func sentence(subject, message string, verbatim ...string) Sentence {
	text := strings.TrimSpace(message)
	switch {
	case subject == "" && continuesSubject(text):
		text = capitalized(text)
	case subject == "":
	case continuesSubject(text):
		text = subject + " " + text
	default:
		text = subject + ": " + text
	}
	if strings.HasPrefix(subject, "each ") || strings.HasPrefix(subject, "at least one ") {
		text = capitalized(text)
	}
	// Without the quotes, a full stop would seem to be a part of a pattern.
	for _, part := range verbatim {
		if i := strings.LastIndex(text, " "+part); i >= 0 {
			text = text[:i] + " `" + part + "`" + text[i+1+len(part):]
		}
	}
	if !strings.ContainsAny(text[len(text)-1:], ".!?") {
		text += "."
	}
	return Sentence{text, verbatim}
}

var startsWithVerb = regexp.MustCompile(`^(must|cannot|can|may|should|is|has) `)

// continuesSubject reports whether a message leaves out its subject, as "must be odd" does.
func continuesSubject(message string) bool { return startsWithVerb.MatchString(message) }

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
