// Package apis pins the real APIs that make bench generates CRDs from.
package apis

import (
	// The imports keep the modules in go.mod.
	_ "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	_ "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	_ "sigs.k8s.io/cluster-api/api/core/v1beta2"
	_ "sigs.k8s.io/gateway-api/apis/v1"
	_ "sigs.k8s.io/gateway-api/apis/v1beta1"
	_ "sigs.k8s.io/kwok/pkg/apis/v1alpha1"
	_ "sigs.k8s.io/node-feature-discovery/api/nfd/v1alpha1"
)
