// Package lower turns a check into what every output needs: a predicate, its inputs, keywords that say the same, and
// words. It knows nothing of a CRD's cost budget. An output is one package that reads lowered checks, as plan does.
//
// Most answers depend on a host: the node that a rule or keyword stands on. That is Check.Lowest, or any node above it.
package lower

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Check is a resolved check, with what every output needs to know of it.
type Check struct {
	*resolve.Check
	Version *schema.Version
	// Lowest is the lowest node from which a rule can see all that the check reads.
	Lowest *rule.Node
	// holdsIfAbsent has the conditions of an update marker that hold where the stored object lacks their struct.
	holdsIfAbsent map[*schema.Condition]bool
}

// New lowers a check of a version.
func New(v *schema.Version, c *resolve.Check) *Check {
	return &Check{Check: c, Version: v, Lowest: lowestHost(c), holdsIfAbsent: conditionsOnEmpty(v, c)}
}

// lowestHost returns the first node on a check's path from which the check cannot be handed down to the next.
func lowestHost(c *resolve.Check) *rule.Node {
	host := c.Subject
	for _, step := range slices.Backward(c.Path) {
		switch {
		case step.Kind == schema.Filter, step.Node == c.PerItem && !c.OnlyKeywords:
			host = step.Node
		case step.Kind == schema.Keys, step.Kind == schema.SomeItem:
			host = step.Node.Parent
		case step.IsToEntry():
			host = step.Node.Holder() // From the map itself, the server would spell the field as limits.[memory].
		}
	}
	if c.NotBelow != nil && schema.Contains(c.NotBelow, host) {
		host = c.NotBelow
	}
	// A rule on a field would not run when an update removes the field, or a struct above it.
	for c.Update != nil && host.IsField() {
		host = host.Parent
	}
	return OffMetadata(host)
}

// OffMetadata moves a host off the object's metadata, which can carry nothing itself.
func OffMetadata(host *rule.Node) *rule.Node {
	if schema.IsMetadata(host) {
		return host.Parent
	}
	return host
}

// IsHandWritten reports whether any of the check's CEL is the author's.
func (c *Check) IsHandWritten() bool { return c.CEL != nil || len(c.Conditions) > 0 }

// NeedsPolicy reports whether only an admission policy can state the check. A CRD cannot warn, and its rules cannot see
// labels, annotations or the namespace.
func (c *Check) NeedsPolicy() bool {
	if c.Warns || schema.IsOnlyInPolicies(c.Field()) {
		return true
	}
	if c.Marker == nil || c.Lowest.Parent != nil && !schema.IsMetadata(c.Lowest.Parent) {
		return false
	}
	inputs := c.Inputs()
	for _, step := range c.Path {
		if step.Kind == schema.Filter {
			inputs.Add(celexpr.InputsOf(c.readAt(step), step.Node))
		}
	}
	return slices.ContainsFunc(inputs.Sorted(), schema.IsOnlyInPolicies)
}

// IsUnconditional reports whether every value of the subject must pass the check.
func (c *Check) IsUnconditional() bool { return !c.Path.IsConditional() }

// Inputs returns the nodes of the schema that the check reads, with its conditions and its messageExpression. A guard may
// read more.
func (c *Check) Inputs() celexpr.Inputs { return c.InputsWithEntries().InSchema() }

// InputsWithEntries is Inputs, but tells the entries of a map apart.
func (c *Check) InputsWithEntries() celexpr.Inputs {
	inputs := celexpr.Inputs{c.Subject: celexpr.Whole}
	switch {
	case c.Holds != nil:
		inputs = celexpr.InputsOf(c.HoldsOn(c.Lowest), c.Lowest)
	case c.Written != nil:
		inputs = celexpr.On(c.Subject).Inputs(c.Written)
	}
	if message := c.writtenMessage(); message != nil {
		inputs.Add(celexpr.On(c.Subject).Inputs(message))
	}
	for _, condition := range c.Conditions {
		inputs.Add(condition.Inputs())
	}
	return inputs
}

// Comparison returns what package equality must know of the check, when its rules stand on a host.
func (c *Check) Comparison(host *rule.Node) equality.Check {
	compared := equality.Check{
		Version: c.Version, Release: c.Release, Subject: c.Subject, IsUpdate: c.Update != nil, IsGenerated: c.CEL == nil,
	}
	if c.Holds != nil {
		compared.Ordered = celexpr.On(host).OrderedLists(celexpr.TreeOf(c.HoldsOn(host)))
	}
	return compared
}
