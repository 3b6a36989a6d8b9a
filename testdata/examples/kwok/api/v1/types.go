// Package v1 constrains three of KWOK's kinds, whose Go types it imports unchanged.
//
// +groupName=kwok.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kwok "sigs.k8s.io/kwok/pkg/apis/v1alpha1"
)

//go:generate crdcel crd:allowDangerousTypes=true paths=. output:crd:dir=../../crds

// Stage is a step in the simulated life of a resource.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type Stage struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +cel:exactlyOneOf=cel;jq;key,within=MatchExpression
	// +cel:enum=In;NotIn;Exists;DoesNotExist,within=SelectorOperator
	// +cel:required:within=MatchExpression,path=operator,when=key
	//
	// +cel:required:within=MatchExpression,path=values,when=operator,is=In;NotIn
	// +cel:size:min=1,within=MatchExpression,path=values,when=operator,is=In;NotIn
	// +cel:size:max=0,within=MatchExpression,path=values,when=operator,isNot=In;NotIn
	//
	// +cel:required:within=SelectorJQ,path=values,when=operator,is=In;NotIn
	// +cel:size:min=1,within=SelectorJQ,path=values,when=operator,is=In;NotIn
	// +cel:size:max=0,within=SelectorJQ,path=values,when=operator,isNot=In;NotIn
	//
	// +cel:atLeastOneOf:nonZero=true,within=StageStep
	Spec kwok.StageSpec `json:"spec"`
}

// Metric describes simulated metrics.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type Metric struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +cel:prefix=/metrics,path=path
	Spec kwok.MetricSpec `json:"spec"`
}

// ClusterPortForward says where the forwarded ports of simulated pods lead.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type ClusterPortForward struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +cel:items:range:min=1,max=65535,path=forwards.ports
	// +cel:range:min=1,max=65535,path=forwards.target.port
	// +cel:atLeastOneOf=target;command,nonZero=true,within=Forward
	Spec kwok.ClusterPortForwardSpec `json:"spec"`
}
