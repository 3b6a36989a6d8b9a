package plan

import (
	"iter"
	"reflect"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// longestRule is far below the server's limit, and far above what anyone can review.
const longestRule = 20_000

// encoding is one way to enforce a check.
type encoding struct {
	host     *rule.Node
	rules    []celRule
	keywords *rule.Schema
	promise  Promise
	// unusable says that the encoding cannot be written without another bound, or is too long.
	unusable bool

	// What the encoding gives up:

	// approximated are the nodes that are compared as stored, although Go may rewrite them.
	approximated []*rule.Node
	unguarded    bool
	losesMessage bool
}

func (e encoding) lossless() bool { return len(e.approximated) == 0 && !e.unguarded && !e.losesMessage }

// encodings lists the ways to enforce a check under some bounds, the best first.
func (p *placement) encodings(overlay schema.Overlay) iter.Seq[encoding] {
	return func(yield func(encoding) bool) {
		if p.verbatim {
			yield(p.asWritten())
			return
		}
		if p.guarded && p.plainRuleSuffices() && !yield(p.asPlainRule(p.lowest)) {
			return
		}
		if p.guarded || p.Update != nil {
			for e := range p.comparingEncodings(overlay) {
				if !yield(e) {
					return
				}
			}
		}
		// Without a comparison, these two would not be what was asked for.
		if p.Update != nil || p.PerItem != nil {
			return
		}
		for _, host := range p.hosts() {
			if !yield(p.asPlainRule(host)) {
				return
			}
		}
		if e := p.asKeywords(); e.keywords != nil {
			yield(e)
		}
	}
}

// comparingEncodings lists the encodings that compare with oldSelf: the most precise first, and of those the shortest.
func (p *placement) comparingEncodings(overlay schema.Overlay) iter.Seq[encoding] {
	return func(yield func(encoding) bool) {
		for level := everywhere; level <= notInStructs; level++ {
			for _, host := range p.hosts() {
				for _, oneRule := range []bool{true, false} {
					if oneRule && (p.Update != nil || !kube.SurvivesOptional(host)) {
						continue
					}
					for _, preferCheap := range []bool{false, true} {
						eq := &equality{version: p.version, release: p.Release, overlay: overlay, precision: level, preferCheap: preferCheap}
						if !yield(p.asComparison(eq, host, oneRule)) {
							return
						}
					}
				}
			}
		}
	}
}

// serverForgivesValue reports whether the server by itself forgives the check for as long as its subject is unchanged.
func (p *placement) serverForgivesValue(by kube.Mechanism) bool {
	promise := WithoutGuard(p.version, p.lowest, by, p.floor.Release)
	return p.lowest == p.Subject && promise.Ratchet == ByValue && !promise.BlocksStatusWrites && !p.zeroIsInvalid
}

// plainRuleSuffices reports whether a rule with no guard keeps every promise, so that a guard would only be noise.
func (p *placement) plainRuleSuffices() bool {
	// The server never forgives an error, and only a generated rule is sure not to raise one. A kind with no status
	// subresource keeps its guards too, because it may gain one.
	if p.CEL != nil || !p.floor.Has(kube.StatusRatcheting) || !p.serverForgivesValue(kube.Rule) || !schema.HasType(p.Subject) {
		return false
	}
	eq := &equality{version: p.version, read: inputsOf(p.holds(self(p.Subject)), p.Subject)}
	return eq.access(p.Subject, false) == celexpr.Whole && !eq.rewritten(p.Subject, true)
}

// keywordsSuffice reports whether keywords on the subject itself would keep every promise.
func (p *placement) keywordsSuffice() bool {
	if p.lowest != p.Subject || p.Path.Has(schema.Filter) || p.Holds == nil {
		return false
	}
	return !p.guarded || p.serverForgivesValue(kube.Keyword)
}

func (p *placement) asWritten() encoding {
	e := encoding{host: p.Subject, rules: []celRule{*p.CEL}, promise: WithoutGuard(p.version, p.Subject, kube.Rule, p.floor.Release)}
	if p.Written != nil && p.Written.Mentions("oldSelf") {
		e.promise = Promise{Ratchet: OnlyUpdates}
	}
	return e
}

func (p *placement) asComparison(eq *equality, host *rule.Node, oneRule bool) encoding {
	e := encoding{host: host, promise: Promise{Ratchet: Guarded}}
	if p.Update != nil {
		e.promise.Ratchet = OnlyUpdates
		e.rules = rulesFor(p.allowsUpdate(eq, p.Path.From(host), self(host), oldSelf(host)))
	} else if !p.holds(self(host)).Is(rule.True) {
		e.rules = p.guardedRules(eq, host, oneRule)
	}
	if p.PerItem != nil {
		e.promise.Ratchet = PerItem
	}
	e.approximated, e.unusable, e.promise.Approximate = eq.approximated, eq.needsBound, len(eq.approximated) > 0
	return p.withMessage(e)
}

func (p *placement) asPlainRule(host *rule.Node) encoding {
	return p.withMessage(encoding{
		host: host, rules: rulesFor(p.holds(self(host))),
		promise:   WithoutGuard(p.version, host, kube.Rule, p.floor.Release),
		unguarded: p.guarded && (host != p.lowest || !p.plainRuleSuffices()),
	})
}

// asKeywords returns an encoding without keywords if OpenAPI cannot state the check.
func (p *placement) asKeywords() encoding {
	host := p.lowest
	keywords := p.keywordsAlong(p.Path.From(host))
	// With a status subresource, the server takes no anyOf or not at the root.
	if keywords == nil || host == p.version.Root && p.version.HasStatus() && !reflect.DeepEqual(keywords, &rule.Schema{Required: keywords.Required}) {
		return encoding{}
	}
	return encoding{
		host: host, keywords: keywords, promise: WithoutGuard(p.version, host, kube.Keyword, p.floor.Release),
		unguarded: p.guarded && !p.keywordsSuffice(), losesMessage: p.OwnMessage,
	}
}

// rulesFor returns a rule for an expression, or none if that is always true.
func rulesFor(e rule.Expr) []celRule {
	if e.Is(rule.True) {
		return nil
	}
	return []celRule{{Rule: e.String()}}
}
