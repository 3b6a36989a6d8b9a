package model

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// product is what crdcel made of a design.
type product struct {
	design
	crd              *apiextensionsv1.CustomResourceDefinition
	errors, warnings []diag.Diagnostic
	// unearned has the errors that random markers do not earn.
	unearned []diag.Diagnostic
	// needs is the oldest release that installs the CRD, as crdcel tells it.
	needs kube.Release
	// losses has what the warnings at each mark say is lost.
	losses map[*mark]loss
	client goClient
}

// loss is a set of parts of the promises.
type loss int

const (
	// comparedAsStored may refuse a write whose inputs are equal only after a round trip or a reordering.
	comparedAsStored loss = 1 << iota
	// comparedInOrder may refuse a write that only reorders a set or map list.
	comparedInOrder
	// comparedWhole may refuse a write that changes only what a constraint does not read of its value.
	comparedWhole
	// orderNotChecked may accept a write that only reorders a map list.
	orderNotChecked
	// unguarded forgives only what the server does by itself.
	unguarded
	// costLimited may pass the cost limit on a write that changes the inputs.
	costLimited
	// unknownNotCompared may accept a change to nothing but unknown content.
	unknownNotCompared
	// flawedEquality may be wrong, either way, about whether a stored value has changed.
	flawedEquality
	// itemsTogether may refuse a write to a map list because of an item that it leaves alone.
	itemsTogether
	// zeroIsOpen needs no warning. Outside a guard, or in a struct that an update adds, a zero may count as set or as unset.
	zeroIsOpen
)

func (l loss) String() string {
	return map[loss]string{
		comparedAsStored: "compared as stored", unguarded: "no room for a guard", costLimited: "cost limit", unknownNotCompared: "unknown content",
		flawedEquality: "flawed ==", comparedInOrder: "compared in order", comparedWhole: "compared whole", orderNotChecked: "order not checked",
		itemsTogether: "items compared together", zeroIsOpen: "a zero, set or unset",
	}[l]
}

// lossOf returns the losses that a warning names.
func lossOf(warning diag.Diagnostic) loss {
	var named loss
	for _, phrase := range []struct {
		code  diag.Code
		words string
		loss  loss
	}{
		{diag.CodeWeakRatchet, "can only be compared as stored", comparedAsStored},
		{diag.CodeWeakRatchet, "as a whole", comparedWhole},
		{diag.CodeWeakRatchet, "only reorders a map list", orderNotChecked},
		{diag.CodeWeakRatchet, "reordering may count", comparedInOrder},
		{diag.CodeWeakRatchet, "compared as stored, with ==", flawedEquality},
		{diag.CodeWeakRatchet, "no room for a guard", unguarded},
		{diag.CodeWeakRatchet, "need this size as a keyword", unguarded},
		{diag.CodeWeakRatchet, "forgiven only together", itemsTogether},
		{diag.CodeCELCost, "", costLimited},
		{diag.CodeBypassableTransition, "unknown", unknownNotCompared},
	} {
		if warning.Code == phrase.code && strings.Contains(warning.Message, phrase.words) {
			named |= phrase.loss
		}
	}
	return named
}

// generate runs crdcel once on all designs.
func generate(t *testing.T, designs []design) []*product {
	products, files := make([]*product, len(designs)), map[string]string{}
	file := func(i int) string { return fmt.Sprintf("api%d/v1/types.go", i) }
	group := func(i int) string { return fmt.Sprintf("api%d.example.com", i) }
	marksByLine := make([]map[int][]*mark, len(designs))
	for i, d := range designs {
		files[file(i)], marksByLine[i] = d.source("").file(group(i))
	}
	module := testkit.Module(t, files)
	outcome := testkit.Generate(t, module)
	for _, problem := range outcome.Problems {
		if !strings.HasPrefix(problem.File, module) || problem.Code == diag.CodeLoad {
			t.Fatalf("a problem of no single API: %s", problem)
		}
	}
	for i, d := range designs {
		p, path := &product{design: d, losses: map[*mark]loss{}}, filepath.Join(module, file(i))
		for _, result := range outcome.CRDs {
			if result.Definition.Spec.Group == group(i) {
				p.crd = result.Definition
				for _, e := range result.Versions[0].Entries {
					p.needs = max(p.needs, e.Release)
				}
			}
		}
		for _, problem := range outcome.Problems {
			switch {
			case problem.File != path:
			case problem.Severity == diag.Error:
				if p.errors = append(p.errors, problem); !d.earns(problem, marksByLine[i][problem.Line]) {
					p.unearned = append(p.unearned, problem)
				}
			default:
				p.warnings = append(p.warnings, problem)
				for _, m := range marksByLine[i][problem.Line] {
					p.losses[m] |= lossOf(problem)
				}
			}
		}
		products[i] = p
	}
	return products
}

// skipIfTooOld counts an API as refused if crdcel has warned that a server does not install it.
func (p *product) skipIfTooOld(server kube.Release) {
	if i := slices.IndexFunc(p.warnings, func(d diag.Diagnostic) bool { return d.Code == diag.CodeCELVersion }); i >= 0 && p.needs > server {
		p.errors = append(p.errors, p.warnings[i])
	}
}

// earns reports whether an error at some marks may be right: random markers can cost too much, or contradict each other
// or a default.
func (d design) earns(problem diag.Diagnostic, at []*mark) bool {
	if problem.Code != diag.CodeInvalidMarker {
		return problem.Code == diag.CodeCELCost || problem.Code == diag.CodeInvalidDefault
	}
	return slices.ContainsFunc(at, func(m *mark) bool {
		return m.when != nil || m.is("member", "discriminator") ||
			d.root.contains(func(n *node) bool { return len(n.marks) > 1 && slices.Contains(n.marks, m) })
	})
}
