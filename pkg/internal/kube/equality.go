package kube

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// EqualsItself reports whether == is true for an unchanged value of n, on every server from the floor upward.
func EqualsItself(n *rule.Node, floor Release) bool {
	// The root and its metadata hold more than their schema says, and that changes with each update.
	if n.Parent == nil && n.Kind == rule.Struct || schema.IsMetadata(n) {
		return false
	}
	return floor.Has(NullEquality) || !schema.Any(n, func(below *rule.Node) bool { return below != n && below.Schema.Nullable })
}

// SurvivesOptional reports whether oldSelf.value() is the value that a plain oldSelf would be. Up to 1.34 it has lost
// its schema, so that times compare unequal and escaped names look absent.
func SurvivesOptional(n *rule.Node) bool {
	return slices.Contains([]rule.Kind{rule.String, rule.Integer, rule.Boolean, rule.IntOrString}, n.Kind)
}
