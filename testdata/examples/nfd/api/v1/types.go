// Package v1 constrains Node Feature Discovery's rules, whose Go types it imports unchanged.
//
// +groupName=nfd.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	nfd "sigs.k8s.io/node-feature-discovery/api/nfd/v1alpha1"
)

//go:generate crdcel crd paths=. output:crd:dir=../../crds

// NodeFeatureRule labels, annotates and taints nodes by their features.
// ---
// The last group of markers forgives rules one by one, so that one stored invalid rule does not block edits to the others.
// It waives the warning that match expressions are compared as stored: NFD's controllers never write these objects.
// And it waives the one that an object which fills every list at once is too costly to check: real ones are far smaller.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type NodeFeatureRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +cel:size:min=1,path=rules.name
	// +cel:keys:format=qualifiedName,path=rules.labels
	// +cel:keys:format=qualifiedName,path=rules.annotations
	// +cel:enum=NoSchedule;PreferNoSchedule;NoExecute,path=rules.taints.effect
	//
	// +cel:enum="";version,within=MatchExpression,path=type
	// +cel:required:within=MatchExpression,path=value,when=op,isNot=Exists;DoesNotExist;IsTrue;IsFalse
	// +cel:size:max=0,within=MatchExpression,path=value,when=op,is=Exists;DoesNotExist;IsTrue;IsFalse
	// +cel:size:min=1,within=MatchExpression,path=value,when=op,is=In;NotIn;InRegexp
	// +cel:size:min=1,max=1,within=MatchExpression,path=value,when=op,is=Gt;Ge;Lt;Le
	// +cel:size:min=2,max=2,within=MatchExpression,path=value,when=op,is=GtLt;GeLe
	//
	// +cel:ratchetItems:path=rules
	// +cel:ignore=weak-ratchet;cel-cost
	// +cel:size:max=32,path=rules
	// +cel:size:max=64,path=rules.labels,ratchet=false
	// +cel:size:max=64,path=rules.annotations,ratchet=false
	// +cel:size:max=16,path=rules.taints,ratchet=false
	// +cel:size:max=8,path=rules.matchAny,ratchet=false
	// +cel:size:max=32,within=FeatureMatcher,ratchet=false
	// +cel:size:max=16,within=MatchExpressionSet,ratchet=false
	Spec nfd.NodeFeatureRuleSpec `json:"spec"`
}
