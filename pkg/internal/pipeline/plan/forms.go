package plan

import (
	"iter"
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// longestRule is far below the server's limit, and far above what anyone can review.
const longestRule = 20_000

// form is one way to enforce a constraint.
type form struct {
	host     *rule.Node
	rules    []celRule
	keywords *rule.Schema
	ratchet  Ratchet
	// void says that the form cannot be written without another bound, or is too long.
	void bool

	// What the form gives up:
	approximated []*rule.Node
	unguarded    bool
	losesMessage bool
}

func (f form) lossless() bool { return len(f.approximated) == 0 && !f.unguarded && !f.losesMessage }

// forms lists the ways to enforce a constraint, the best first.
func (p *planner) forms(b *binding, bounds verify.Bounds) iter.Seq[form] {
	return func(yield func(form) bool) {
		if b.verbatim {
			yield(p.verbatimForm(b))
			return
		}
		if b.guarded && p.serverRatchets(b) && !yield(p.plainForm(b, b.host)) {
			return
		}
		hosts := p.hosts(b)
		for level := everywhere; level <= notInStructs && (b.guarded || b.Update != nil); level++ {
			for _, host := range hosts {
				for _, single := range []bool{true, false} {
					if single && (b.Update != nil || !canGuardInOneRule(host)) {
						continue
					}
					for _, frugal := range []bool{false, true} {
						e := &equality{version: p.Version, kube: b.kube, bounds: bounds, precision: level, frugal: frugal}
						if !yield(p.comparingForm(b, e, host, single)) {
							return
						}
					}
				}
			}
		}
		// A lifted constraint that does not ratchet by item is not what was asked for.
		if b.Update != nil || b.lifted != nil {
			return
		}
		for _, host := range hosts {
			if !yield(p.plainForm(b, host)) {
				return
			}
		}
		if f := p.keywordForm(b); f.keywords != nil {
			yield(f)
		}
	}
}

// hosts returns the nodes that can carry a constraint's rules, the best first.
func (p *planner) hosts(b *binding) []*rule.Node {
	if b.Update != nil || b.repair || b.host != b.Subject || !b.Subject.IsField() {
		return []*rule.Node{b.host}
	}
	// Only the struct sees that a field was absent. It is also larger, so the server expects fewer of it in a list.
	parent := aboveMetadata(b.Subject.Parent)
	if b.zeroIsInvalid || !hasType(b.Subject) {
		return []*rule.Node{parent}
	}
	return []*rule.Node{b.host, parent}
}

// serverRatchets reports whether a plain rule keeps every promise, so that a guard would only be noise.
func (p *planner) serverRatchets(b *binding) bool {
	// The server never forgives an error, and only a generated rule is sure not to raise one.
	if p.Floor.Kube < schema.StatusRatchetKube || b.CEL != nil || b.host != b.Subject || b.zeroIsInvalid || b.host.Kind == rule.Struct || !hasType(b.host) {
		return false
	}
	e := &equality{version: p.Version, read: inputsOf(b.holds(self(b.host)), b.host)}
	unknown := slices.ContainsFunc(slices.Collect(schema.Subtree(b.host)), keepsUnknown)
	return e.use(b.host, false) == celexpr.Whole && !e.rewritten(b.host, true) && !unknown
}

// keywordsSuffice reports whether keywords on the subject itself would keep every promise.
func (p *planner) keywordsSuffice(b *binding) bool {
	if b.host != b.Subject || b.when != nil || b.Holds == nil {
		return false
	}
	// Before 1.33 the server ratchets nothing in a write to /status.
	inOldStatus := p.Floor.Kube < schema.StatusRatchetKube && p.Version.UnderStatus(b.host)
	return !b.guarded || NativeRatchet(b.host) == ByValue && !inOldStatus && !b.zeroIsInvalid
}

func (p *planner) verbatimForm(b *binding) form {
	f := form{host: b.host, rules: []celRule{*b.CEL}, ratchet: NativeRatchet(b.host)}
	if tree, err := celexpr.Parse(b.CEL.Rule); err == nil && tree.Mentions("oldSelf") {
		f.ratchet = OnlyUpdates
	}
	return f
}

func (p *planner) comparingForm(b *binding, e *equality, host *rule.Node, single bool) form {
	f := form{host: host, ratchet: Guarded}
	if b.Update != nil {
		f.ratchet = OnlyUpdates
		if allowed := b.changes(e, self(host), oldSelf(host)); !allowed.Is(rule.True) {
			f.rules = []celRule{{Rule: allowed.String()}}
		}
	} else if !b.holds(self(host)).Is(rule.True) {
		f.rules = b.guardedRules(e, host, single)
	}
	if b.lifted != nil {
		f.ratchet = PerItem
	}
	f.approximated, f.void = e.approximated, e.needsBound
	b.describe(&f)
	return f
}

func (p *planner) plainForm(b *binding, host *rule.Node) form {
	f := form{host: host, ratchet: NativeRatchet(host), unguarded: b.guarded && (host != b.host || !p.serverRatchets(b))}
	if holds := b.holds(self(host)); !holds.Is(rule.True) {
		f.rules = []celRule{{Rule: holds.String()}}
	}
	b.describe(&f)
	return f
}

func (p *planner) keywordForm(b *binding) form {
	f := form{host: b.host, keywords: b.keywords(b.host), ratchet: NativeRatchet(b.host), losesMessage: b.ownMessage}
	f.unguarded = b.guarded && !p.keywordsSuffice(b)
	// With a status subresource, the server takes no anyOf or not at the root.
	if f.keywords != nil && b.host == p.Version.Root && p.Version.HasStatus() &&
		!reflect.DeepEqual(f.keywords, &rule.Schema{Required: f.keywords.Required}) {
		f.keywords = nil
	}
	return f
}

// NativeRatchet says how the server by itself ratchets a check on a node.
func NativeRatchet(n *rule.Node) Ratchet {
	switch {
	case schema.AtomicListAbove(n) != nil:
		return ByList
	case n.Parent == nil, !correlates(n):
		return Never
	case n.Kind == rule.Struct:
		return ByObject
	}
	return ByValue
}

// correlates reports whether the server can find a value unchanged. It cannot match fields that have no schema, except
// in a list that it compares as a whole.
func correlates(n *rule.Node) bool {
	switch {
	case schema.IsAtomicList(n):
		return true
	case n.Elem != nil:
		return correlates(n.Elem)
	case keepsUnknown(n) && (n.Kind == rule.Struct || n.Kind == rule.Opaque):
		return false
	}
	return !slices.ContainsFunc(n.Fields, func(field *rule.Node) bool { return !correlates(field) })
}
