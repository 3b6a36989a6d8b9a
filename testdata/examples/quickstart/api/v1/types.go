// Package v1 is a small API that shows crdcel at work.
//
// +groupName=quickstart.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

//go:generate crdcel crd docs jsonschema paths=. output:crd:dir=../../crds output:docs:dir=../../docs output:jsonschema:dir=../../schemas

// App runs a container image, or what a Git repository builds.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type App struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   AppSpec   `json:"spec"`
	Status AppStatus `json:"status,omitzero"`
}

// AppSpec is what should run.
type AppSpec struct {
	// Source says where the app comes from.
	// +cel:discriminator
	// +cel:enum=Git;Image
	Source string `json:"source"`

	// Repository is the Git repository to build.
	// +cel:member=Git
	// +cel:format=url,schemes=https
	Repository *string `json:"repository,omitempty"`

	// Image is the container image to run.
	// +cel:member=Image
	Image *string `json:"image,omitempty"`

	// StorageClass is the class of the app's volume.
	// +cel:immutable
	StorageClass string `json:"storageClass,omitempty"`

	// Port is a port number, or the name of a well-known one.
	// +kubebuilder:validation:Enum=80;443;http;https
	Port *intstr.IntOrString `json:"port,omitempty"`

	// MaxSurge is how many extra replicas may run during a rollout.
	// +cel:intOrString:min=0,percent=true
	MaxSurge *intstr.IntOrString `json:"maxSurge,omitempty"`

	// Voters is how many replicas take part in elections.
	// +cel:rule="self % 2 == 1",message="must be odd"
	Voters *int32 `json:"voters,omitempty"`
}

// AppStatus is what runs.
type AppStatus struct {
	// Replicas is how many replicas are ready.
	Replicas int32 `json:"replicas,omitempty"`
}
