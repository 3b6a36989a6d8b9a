// Package plan turns constraints into keywords and x-kubernetes-validations.
//
// Each constraint is bound to the nodes that its modifiers name, and so gets a list of forms, the best first. The
// first form that keeps every promise and fits the cost budget is emitted; failing that, the first that fits.
package plan

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Input is one version to plan.
type Input struct {
	Version *schema.Version
	Floor   schema.Floor
	// Written are the rules that the schema already has.
	Written []schema.Written
	// Repairs are constraints that no marker states, but that a stock marker needs to mean what it says.
	Repairs []Repair
	// Rescue changes the schema so that rules cost less, and reports whether it found anything to change.
	Rescue   func() bool
	Compiler *verify.Compiler
}

// Repair is a constraint on a node, for the sake of a stock marker.
type Repair struct {
	rule.Constraint
	Marker *schema.Marker
}

// Entry records what became of one constraint.
type Entry struct {
	Marker *schema.Marker
	// Subject is the node that the constraint is about, and Host the one that carries it.
	Subject, Host *rule.Node
	// Meaning is the constraint in words, as a message about Subject.
	Meaning  string
	Rules    []apiextensionsv1.ValidationRule
	Keywords *rule.Schema
	Cost     uint64
	// Kube is the oldest release, from the floor upward, that takes it.
	Kube    schema.Kube
	Ratchet Ratchet
	// Approximate says that a Go client's rewriting of a value counts as a change.
	Approximate bool
	Repair      bool
}

// Ratchet says which updates to an invalid stored object are accepted.
type Ratchet string

// The ways to ratchet.
const (
	Guarded     Ratchet = "guarded"
	PerItem     Ratchet = "per-item"
	ByValue     Ratchet = "value"
	ByObject    Ratchet = "object"
	ByList      Ratchet = "list"
	Never       Ratchet = "never"
	OnlyUpdates Ratchet = "transition"
)

type planner struct {
	Input
	problems *report.List
	// sites holds the +cel: markers by the node that their path and prefixes lead to.
	sites map[*rule.Node][]*site
	keys  map[*rule.Node]*rule.Node
}

// Version adds the constraints of a version's markers to its nodes, and checks all of its rules.
func Version(in Input, problems *report.List) []Entry {
	p := &planner{Input: in, problems: problems, sites: map[*rule.Node][]*site{}, keys: map[*rule.Node]*rule.Node{}}
	var entries []Entry
	var priced []*binding
	// Keywords go first, because the bounds among them make rules cheaper.
	for _, b := range p.bindAll() {
		if b.MaxLength > 0 && p.keywordsSuffice(b) {
			p.addKeywords(b, b.Subject, rule.Schema{MaxLength: new(b.MaxLength)})
		}
		if b.Clear && p.keywordsSuffice(b) && p.keywordForm(b).keywords != nil {
			entries = append(entries, p.emit(pick{binding: b, form: p.keywordForm(b)}))
		} else {
			priced = append(priced, b)
		}
	}
	chosen := p.choose(priced, nil)
	if chosen.troubled() && p.Rescue != nil && p.Rescue() {
		chosen = p.choose(priced, nil)
	}
	p.reportTrouble(priced, chosen)
	for _, picked := range chosen.picks {
		p.checkDefault(picked)
		entries = append(entries, p.emit(picked))
	}
	p.dropMoved(chosen.picks)
	return entries
}
