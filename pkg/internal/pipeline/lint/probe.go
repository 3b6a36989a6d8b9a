package lint

import (
	"maps"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// prober runs the checks that try values on the server's own validators, which is slow. Nearly all are off by default.
type prober struct {
	plannedVersion
	emitted func() *schema.Version
	// undecodable holds the fields that have that warning. One of an imported type may hold hundreds of values.
	undecodable map[*schema.Decl]bool
}

func newProber(v plannedVersion, emitted *apiextensionsv1.CustomResourceDefinition) prober {
	tree := sync.OnceValue(func() *schema.Version { return schema.NewCRD(emitted).Version(v.Name) })
	return prober{v, tree, map[*schema.Decl]bool{}}
}

func (p prober) check(enabled []diag.Code) {
	checks := map[diag.Code]func(*rule.Node){
		diag.CodeUndecodable: p.checkDecodable, diag.CodeZeroRefused: p.checkZero, diag.CodeUncheckedIntegers: p.checkIntegers,
		diag.CodeUnlistedConstant: p.checkConstants, diag.CodeUnreachedDefault: p.checkUnreachedDefaults, diag.CodeRoundTrip: p.checkRespelt,
	}
	maps.DeleteFunc(checks, func(code diag.Code, _ func(*rule.Node)) bool { return !slices.Contains(enabled, code) })
	if checks[diag.CodeUndecodable] == nil {
		checks[diag.CodeUndecodable] = p.checkDuration
	}
	for _, check := range checks {
		for n := range p.Nodes() {
			check(n)
		}
	}
	if slices.Contains(enabled, diag.CodeRoundTrip) {
		for _, e := range p.Entries {
			p.checkComparisons(e.Check)
			p.checkItemPresence(e)
		}
	}
}

// refusals returns why the floor refuses a new value of a node, given as decoded JSON. It does not run the rules above
// the node. A schema that the server cannot read refuses nothing; that has been reported.
func (p prober) refusals(n *rule.Node, value any) []admission.Cause {
	validator, err := admission.NewValidator(p.emitted().Counterpart(n).Schema, p.Floor.Release)
	if err != nil {
		return nil
	}
	return validator.Refusals(p.ctx, n.String(), value)
}

func (p prober) accepts(n *rule.Node, value any) bool { return len(p.refusals(n, value)) == 0 }
