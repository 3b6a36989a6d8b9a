package plan

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// base64Pattern matches what Go decodes into a []byte, line breaks aside.
const base64Pattern = `^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`

// replaceByteFormat replaces format: byte with a base64 pattern on each []byte field that a generated rule reads, because CEL
// cannot read that format reliably. Where a hand-written rule needs the decoded bytes, it warns instead.
func (d *draft) replaceByteFormat(v *schema.Version, checks []*placement) {
	fields := slices.DeleteFunc(slices.Collect(v.Nodes()), func(n *rule.Node) bool { return !kube.IsUnreadable(n, nil) })
	if len(fields) == 0 {
		return
	}
	// What a guard reads depends on the formats, so it is found on a copy in which all that can be are replaced.
	asPatterns, neededBy := maps.Clone(d.Keywords), map[*rule.Node]*schema.Span{}
	for _, n := range fields {
		if i := slices.IndexFunc(checks, func(p *placement) bool { return p.readsAsBytes(n) }); i >= 0 {
			neededBy[n] = checks[i].Source
		} else {
			asPatterns.Add(n, rule.Schema{Pattern: base64Pattern})
			asPatterns.SetFormat(n, "")
		}
	}
	for _, p := range checks {
		if p.verbatim || !slices.ContainsFunc(fields, func(n *rule.Node) bool { return schema.Contains(p.firstHost, n) }) {
			continue
		}
		read := p.generatedInputs(asPatterns)
		for _, n := range fields {
			switch {
			case !isRead(read, n) || !kube.IsUnreadable(n, d.Keywords):
			case neededBy[n] != nil:
				d.problems.Warnf(p.Source.Pos, diag.CodeUnreadableBytes,
					"%s, so a valid object can be refused; the rule at %s needs the format byte there",
					kube.Flaw{Node: n, Kind: kube.Bytes}, report.Where(neededBy[n].Pos)).
					Fix = "let hand-written rules test only its presence, with has(); or make it a string"
			default:
				d.addKeywords(p, n, rule.Schema{Pattern: base64Pattern})
				d.setFormat(p, n, "")
				d.Notes = append(d.Notes, Note{n, "declared base64 with a pattern, because CEL cannot read the format byte reliably"})
			}
		}
	}
}

// readsAsBytes reports whether the check has hand-written CEL that would mean something else if a field were a string.
func (p *placement) readsAsBytes(n *rule.Node) bool {
	if p.Written != nil && (needsBytes(n, p.Subject, p.CEL.Rule) || needsBytes(n, p.Subject, p.CEL.MessageExpression)) {
		return true
	}
	return slices.ContainsFunc(p.Conditions, func(c celexpr.Rule) bool { return needsBytes(n, c.Node, c.Text) })
}

// needsBytes is readsAsBytes for one expression on a node.
func needsBytes(n, on *rule.Node, text string) bool {
	if !schema.Contains(on, n) {
		return false
	}
	tree, err := syntax.Parse(text)
	if err != nil {
		return false
	}
	// Testing its presence, or comparing two of its values, means the same either way.
	uses, harmless := 0, 0
	celexpr.On(on).Walk(tree, func(e *syntax.Expr, s celexpr.Scope) {
		args := e.Operands
		switch name := e.Function(); {
		case s.Node(e) == n:
			uses++
		case (name == syntax.Has || name == "hasValue") && len(args) == 1 && s.Node(args[0]) == n:
			harmless++
		case (name == syntax.Equals || name == syntax.NotEquals) && s.Node(args[0]) == n && s.Node(args[1]) == n:
			harmless += 2
		}
	})
	return uses > harmless
}

// generatedInputs returns what the rules of the check's encodings read, guards included.
func (p *placement) generatedInputs(overlay schema.Overlay) celexpr.Inputs {
	all := celexpr.Inputs{}
	for e := range p.encoder(schema.Bounded{Overlay: overlay}, equality.ItemComparisons{}).encodings {
		for _, expr := range e.exprs {
			all.Add(celexpr.On(e.host).Decoded(celexpr.TreeOf(expr)).InSchema())
		}
		if !e.unusable {
			break // The others read no more.
		}
	}
	return all
}
