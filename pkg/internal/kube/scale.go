package kube

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Scaled is a value that the scale subresource reads. The server checks it on every write, and never forgives it.
type Scaled struct {
	Path string
	// IsSelector says that it must be a string, and not a count of replicas.
	IsSelector bool
	// OnStatusWrites says that a write to /status checks it too.
	OnStatusWrites bool
}

// ScaledValues returns those of a version.
func ScaledValues(subresources *apiextensionsv1.CustomResourceSubresources) []Scaled {
	if subresources == nil || subresources.Scale == nil {
		return nil
	}
	scale := subresources.Scale
	values := []Scaled{{Path: scale.SpecReplicasPath}, {Path: scale.StatusReplicasPath, OnStatusWrites: true}}
	if scale.LabelSelectorPath != nil {
		values = append(values, Scaled{Path: *scale.LabelSelectorPath, IsSelector: true, OnStatusWrites: true})
	}
	return values
}

// Fields returns the steps of the path. The server only splits it at its dots.
func (s Scaled) Fields() []string { return strings.Split(strings.TrimPrefix(s.Path, "."), ".") }
