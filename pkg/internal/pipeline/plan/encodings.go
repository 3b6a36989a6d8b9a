package plan

import (
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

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

	equality.Shortfalls
	losesRatchet bool
	losesMessage bool
}

func (e encoding) lossless() bool { return e.IsExact() && !e.losesRatchet && !e.losesMessage }

// serverMissesOrder reports whether the check can depend on the order of a map list, which the server's own
// ratcheting takes to be unchanged.
func (p *placement) serverMissesOrder() bool {
	for list := range p.comparison.Ordered {
		if !schema.IsAtomicList(list) {
			return true
		}
	}
	return false
}

// serverForgivesValue reports whether the server by itself forgives the check for as long as its subject is unchanged.
func (p *placement) serverForgivesValue(by kube.Mechanism) bool {
	promise := WithoutGuard(p.Version, p.firstHost, by, p.floor.Release)
	return p.firstHost == p.Subject && promise.Ratchet == ByValue && !promise.BlocksStatusWrites
}

// plainRuleSuffices reports whether a rule with no guard keeps every promise, so that a guard would only be noise.
func (p *placement) plainRuleSuffices() bool {
	switch {
	case p.IsHandWritten():
		return false // It may raise an error, which the server never forgives.
	case !p.floor.Has(kube.StatusRatcheting):
		return false // That goes for a kind with no status subresource too, because it may gain one.
	case !p.serverForgivesValue(kube.Rule), !schema.HasType(p.Subject), p.serverMissesOrder():
		return false
	case schema.Any(p.Subject, schema.IsSet):
		return false // The server finds a set changed when it is only reordered.
	}
	eq := equality.NewBuilder(p.comparison, equality.Options{})
	return (schema.IsScalar(p.Subject.Kind) || eq.ReadsWhole(p.HoldsOn(p.Subject), p.Subject)) && !eq.GoRewrites(p.Subject)
}

// keywordsSuffice reports whether keywords on the subject itself keep the promises.
func (p *placement) keywordsSuffice() bool {
	return p.keywordsFitSubject() && (!p.wantsRatchet || p.serverForgivesValue(kube.Keyword) && !p.keywordSeesMore())
}

// keywordsFitSubject reports whether keywords for the check would stand on the subject itself.
func (p *placement) keywordsFitSubject() bool {
	return p.firstHost == p.Subject && !p.Path.Has(schema.Filter) && p.Holds != nil && p.PerItem == nil
}

// keywordSeesMore reports whether a value can change for the server, which then applies its keywords, but not for the check.
// That is so for the size of a map, or of a list whose items can be edited. A list of scalars counts as one value.
func (p *placement) keywordSeesMore() bool {
	entry := p.Subject.Elem
	return p.isRewritten() || entry != nil && (p.Subject.Kind == rule.Map || !schema.IsScalar(entry.Kind))
}

// isRewritten reports whether a Go client can rewrite a value that fails the check, so that the server no longer
// forgives it. One that Go cannot decode never gets that far.
func (p *placement) isRewritten() bool {
	return !p.Undecodable && equality.NewBuilder(equality.Check{Version: p.Version}, equality.Options{}).GoRewrites(p.Subject)
}

func (p *placement) asWritten() encoding {
	e := encoding{host: p.Subject, rules: []celRule{*p.CEL}}
	e.promise = WithoutGuard(p.Version, p.Subject, kube.Rule, p.floor.Release)
	if p.Written != nil && p.Written.Mentions("oldSelf") {
		e.promise = Promise{Ratchet: OnlyUpdates}
	}
	return e
}

// asComparison returns an update marker's rule, or else the check with a guard.
func (p *placement) asComparison(eq *equality.Builder, host *rule.Node, oneRule bool) encoding {
	e := encoding{host: host, promise: Promise{Ratchet: Guarded}}
	switch {
	case p.Update != nil:
		e.promise.Ratchet = OnlyUpdates
		e.add(p.AllowsUpdate(eq, host), false)
	case p.HoldsOn(host).Is(rule.True):
	case oneRule:
		e.add(p.GuardedRule(eq, host), true)
	default:
		onCreate, onUpdate := p.GuardPair(eq, host)
		e.add(onCreate, true)
		e.add(onUpdate, false)
	}
	if p.PerItem != nil {
		e.promise.Ratchet = PerItem
	}
	e.Shortfalls, e.promise.Approximate = eq.Shortfalls, !eq.IsExact()
	// A comparison that fails would refuse valid objects too.
	e.unusable = eq.NeedsBound || eq.GaveUp() || slices.ContainsFunc(eq.Flaws, kube.Flaw.Fails)
	if e = p.withRefusal(e); !e.unusable && !p.IsHandWritten() {
		e.splitLongRules()
	}
	return e
}

func (p *placement) asPlainRule(host *rule.Node) encoding {
	e := encoding{
		host: host, promise: WithoutGuard(p.Version, host, kube.Rule, p.floor.Release),
		losesRatchet: p.wantsRatchet && (host != p.firstHost || !p.plainRuleSuffices()),
	}
	e.add(p.HoldsOn(host), false)
	return p.withRefusal(e)
}

// asKeywords returns an encoding without keywords if OpenAPI cannot state the check.
func (p *placement) asKeywords() encoding {
	// A keyword cannot tell Go's zero from a new value, so it gains nothing from standing further up.
	host, keywords := p.Lowest, p.KeywordsOn(p.Lowest)
	if keywords == nil {
		return encoding{}
	}
	// With a status subresource, the server takes no anyOf or not at the root.
	if host == p.Version.Root && p.Version.HasStatus() && !reflect.DeepEqual(keywords, &rule.Schema{Required: keywords.Required}) {
		return encoding{}
	}
	return encoding{
		host: host, keywords: keywords, promise: WithoutGuard(p.Version, host, kube.Keyword, p.floor.Release),
		losesRatchet: (p.wantsRatchet || p.PerItem != nil) && !p.keywordsSuffice(), losesMessage: p.OwnMessage,
	}
}

// withRefusal gives an encoding's rules their message, reason and fieldPath, and finds out whether they are too long.
func (p *placement) withRefusal(e encoding) encoding {
	refusal, longest := p.Refusal(e.host), equality.LongestRule
	if p.CEL != nil {
		e.losesMessage = p.CEL.MessageExpression != "" && refusal.MessageExpression == "" && p.Message == ""
		longest += len(p.CEL.Rule)
	}
	e.rules = lists.Map(e.rules, func(r celRule) celRule {
		refusal.Rule, refusal.OptionalOldSelf = r.Rule, r.OptionalOldSelf
		return refusal
	})
	e.unusable = e.unusable || slices.ContainsFunc(e.rules, func(r celRule) bool { return len(r.Rule) > longest })
	return e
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
