package plan

import (
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// longestRule is far below the server's limit, and far above what anyone can review.
const longestRule = 20_000

// encoding is one way to enforce a check.
type encoding struct {
	// rank is its place among the encodings of the check, under any bounds.
	rank int
	host *rule.Node
	// exprs are the trees of rules.
	exprs    []rule.Expr
	rules    []celRule
	keywords *rule.Schema
	promise  Promise
	// unusable says that the encoding cannot be written without another bound, or is too long.
	unusable bool
	// terms holds, by the index of a long rule, the smaller ones that are priced in its place.
	terms map[int][]celRule

	// What the encoding gives up:

	shortfalls
	losesRatchet bool
	losesMessage bool
}

func (e encoding) lossless() bool { return e.exact() && !e.losesRatchet && !e.losesMessage }

func (p *placement) equality() *equality {
	return &equality{
		version: p.version, release: p.Release, precision: &precisionUse{next: precisions},
		subject: p.Subject, forUpdate: p.Update != nil, generated: p.CEL == nil,
	}
}

// serverMissesOrder reports whether the check can depend on the order of a map list, which the server's own
// ratcheting takes to be unchanged.
func (p *placement) serverMissesOrder() bool {
	for list := range p.ordered {
		if !schema.IsAtomicList(list) {
			return true
		}
	}
	return false
}

// serverForgivesValue reports whether the server by itself forgives the check for as long as its subject is unchanged.
func (p *placement) serverForgivesValue(by kube.Mechanism) bool {
	promise := WithoutGuard(p.version, p.lowest, by, p.floor.Release)
	return p.lowest == p.Subject && promise.Ratchet == ByValue && !promise.BlocksStatusWrites
}

// plainRuleSuffices reports whether a rule with no guard keeps every promise, so that a guard would only be noise.
func (p *placement) plainRuleSuffices() bool {
	// The server never forgives an error, and only a generated rule is sure not to raise one. A kind with no status
	// subresource keeps its guards too, because it may gain one.
	if p.isHandWritten() || !p.floor.Has(kube.StatusRatcheting) || !p.serverForgivesValue(kube.Rule) || !schema.HasType(p.Subject) || p.serverMissesOrder() {
		return false
	}
	eq := p.equality()
	eq.read = inputsOf(p.holds(self(p.Subject)), p.Subject)
	// The server finds a set changed when it is only reordered.
	return (schema.IsScalar(p.Subject.Kind) || eq.access(p.Subject, false) == celexpr.Whole) && !eq.rewritten(p.Subject, true) && !schema.Any(p.Subject, schema.IsSet)
}

// keywordsSuffice reports whether keywords on the subject itself ratchet well enough. For a size, that is only while
// the whole value is unchanged, although its length is all that is read.
func (p *placement) keywordsSuffice() bool {
	return p.keywordsCanStand() && (!p.wantsRatchet || p.serverForgivesValue(kube.Keyword) && !p.isRewritten())
}

func (p *placement) keywordsCanStand() bool {
	return p.lowest == p.Subject && !p.Path.Has(schema.Filter) && p.Holds != nil && p.PerItem == nil
}

// isRewritten reports whether a Go client can rewrite a value that fails the check, so that the server no longer
// forgives it. One that Go cannot decode never gets that far.
func (p *placement) isRewritten() bool {
	return !p.Undecodable && p.equality().rewritten(p.Subject, true)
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
		e.add(p.allowsUpdate(eq, p.Path.From(host), self(host), oldSelf(host)), false)
	} else if !p.holds(self(host)).Is(rule.True) {
		onCreate, onUpdate := p.guardPair(eq, host, oneRule)
		e.add(onCreate, true)
		e.add(onUpdate, false)
	}
	if p.PerItem != nil {
		e.promise.Ratchet = PerItem
	}
	e.shortfalls, e.promise.Approximate = eq.shortfalls, !eq.exact()
	// A comparison that fails would refuse valid objects too.
	e.unusable = eq.needsBound || eq.tooLong() || slices.ContainsFunc(eq.flawed, kube.Flaw.Fails)
	if e = p.withMessage(e); !e.unusable && !p.isHandWritten() {
		e.splitLongRules()
	}
	return e
}

func (p *placement) asPlainRule(host *rule.Node) encoding {
	e := encoding{
		host: host, promise: WithoutGuard(p.version, host, kube.Rule, p.floor.Release),
		losesRatchet: p.wantsRatchet && (host != p.lowest || !p.plainRuleSuffices()),
	}
	e.add(p.holds(self(host)), false)
	return p.withMessage(e)
}

// asKeywords returns an encoding without keywords if OpenAPI cannot state the check.
func (p *placement) asKeywords() encoding {
	// A keyword cannot tell Go's zero from a new value, so it gains nothing from standing further up.
	host := lowestHost(p.Check)
	keywords := p.keywordsAlong(p.Path.From(host))
	// With a status subresource, the server takes no anyOf or not at the root.
	if keywords == nil || host == p.version.Root && p.version.HasStatus() && !reflect.DeepEqual(keywords, &rule.Schema{Required: keywords.Required}) {
		return encoding{}
	}
	return encoding{
		host: host, keywords: keywords, promise: WithoutGuard(p.version, host, kube.Keyword, p.floor.Release),
		losesRatchet: (p.wantsRatchet || p.PerItem != nil) && !p.keywordsSuffice(), losesMessage: p.OwnMessage,
	}
}

// add adds a rule, unless it is always true.
func (e *encoding) add(expr rule.Expr, optionalOldSelf bool) {
	if expr.Is(rule.True) {
		return
	}
	r := celRule{Rule: expr.String()}
	if optionalOldSelf {
		r.OptionalOldSelf = new(true)
	}
	e.exprs, e.rules = append(e.exprs, expr), append(e.rules, r)
}
