// Package v1 gives a standard and an experimental CRD from one source.
//
// +groupName=channels.example.com
// +cel:gates=Mirrors;Retries
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

//go:generate crdcel crd paths=. output:crd:dir=../../crds
//go:generate crdcel --feature-gates=* crd paths=. output:crd:dir=../../experimental/crds

// Route sends requests on.
//
// +kubebuilder:object:root=true
type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RouteSpec `json:"spec"`
}

// RouteSpec is what to do with a request.
type RouteSpec struct {
	// Action chooses one of the fields below.
	// +cel:discriminator
	// +cel:enum=Forward;Redirect,gate=!Mirrors
	// +cel:enum=Forward;Redirect;Mirror,gate=Mirrors
	Action string `json:"action"`

	// Forward names the service that answers.
	// +cel:member=Forward
	Forward *string `json:"forward,omitempty"`

	// Redirect is the URL that the client is sent to.
	// +cel:member=Redirect
	Redirect *string `json:"redirect,omitempty"`

	// Mirror names the service that gets a copy.
	// +cel:gate=Mirrors
	// +cel:member=Mirror
	Mirror *string `json:"mirror,omitempty"`

	// Retries is how often a failed request is sent again.
	// +cel:gate=Retries
	// +cel:range:min=1,max=5
	Retries *int32 `json:"retries,omitempty"`
}
