// Package v1 has constraints that only an admission policy can state.
//
// +groupName=policies.example.com
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

//go:generate crdcel crd policy paths=. output:dir=../../crds

// Database is a managed database.
//
// +kubebuilder:object:root=true
// +cel:required:path=metadata.labels,key=example.com/team
// +cel:writeOnce:path=metadata.annotations,key=example.com/owner
// +cel:notPrefix=kube-,path=metadata.namespace
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec DatabaseSpec `json:"spec"`
}

// DatabaseSpec is how to run a database.
type DatabaseSpec struct {
	// Replicas is how many servers to run. The next release will refuse more than 9.
	// +cel:range:min=1
	// +cel:range:max=9,warn=true
	Replicas *int32 `json:"replicas,omitempty"`

	// Instances is how many servers to run.
	//
	// Deprecated: use replicas.
	// +cel:deprecated
	Instances *int32 `json:"instances,omitempty"`
}
