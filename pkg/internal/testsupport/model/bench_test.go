package model

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// product is what crdcel made of a design.
type product struct {
	design
	crd    *apiextensionsv1.CustomResourceDefinition
	errors []diag.Diagnostic
	weak   map[*mark]bool
}

// generate runs crdcel once on all designs.
func generate(t *testing.T, designs []design) []*product {
	products, files := make([]*product, len(designs)), map[string]string{}
	file := func(i int) string { return fmt.Sprintf("api%d/v1/types.go", i) }
	group := func(i int) string { return fmt.Sprintf("api%d.example.com", i) }
	sources := make([]source, len(designs))
	for i, d := range designs {
		sources[i] = d.source()
		files[file(i)] = testkit.Source(group(i), sources[i].header, sources[i].kind, sources[i].declarations)
	}
	module := testkit.Module(t, files)
	outcome := testkit.Generate(t, module)
	for _, problem := range outcome.Problems {
		if !strings.HasPrefix(problem.File, module) || problem.Code == diag.CodeLoad {
			t.Fatalf("a problem of no single API: %s", problem)
		}
	}
	for i, d := range designs {
		p := &product{design: d, weak: map[*mark]bool{}}
		for _, result := range outcome.CRDs {
			if result.Definition.Spec.Group == group(i) {
				p.crd = result.Definition
			}
		}
		for _, problem := range outcome.Problems {
			if problem.File != filepath.Join(module, file(i)) {
				continue
			}
			if problem.Severity == diag.Error {
				p.errors = append(p.errors, problem)
			} else if problem.Code == diag.CodeWeakRatchet {
				for _, m := range sources[i].marks[strings.TrimSpace(strings.Split(files[file(i)], "\n")[problem.Line-1])] {
					p.weak[m] = true
				}
			}
		}
		products[i] = p
	}
	return products
}

// bench puts writes to a server and to the model.
type bench struct {
	server testkit.Server
	// installs numbers the CRDs, because a real server cannot take a name twice.
	installs atomic.Int64
}

// result is the two answers to a write.
type result struct {
	write
	model  judge
	server testkit.Verdict
}

func (r result) disagrees() bool {
	return r.server.Crashed() || r.model.verdict != open && r.server.Accepted == (r.model.verdict == refused)
}

func (b *bench) serverMinor() int { return int(b.server.Kube()) }

func (b *bench) compare(t *testing.T, p *product, writes []write) ([]result, error) {
	crd := p.crd.DeepCopy()
	crd.Spec.Group = fmt.Sprintf("run%d.example.com", b.installs.Add(1))
	crd.Name = crd.Spec.Names.Plural + "." + crd.Spec.Group
	trials := make([]testkit.Trial, len(writes))
	for i, w := range writes {
		trials[i] = testkit.Trial{Old: w.old, New: maps.Clone(w.new), Status: w.toStatus}
		if w.relabeled {
			trials[i].New["metadata"] = object{"labels": object{"edited": "yes"}, "finalizers": []any{"example.com/hold"}}
		}
	}
	verdicts, err := b.server.Judge(t.Context(), crd, trials)
	results := make([]result, len(verdicts))
	for i, v := range verdicts {
		results[i] = result{write: writes[i], model: p.judge(writes[i], b.serverMinor(), p.weak), server: v}
	}
	return results, err
}
