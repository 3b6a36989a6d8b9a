// +groupName=example.com
// +cel:gates=Retries
package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

type Thing struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec Spec `json:"spec"`
}

type Spec struct {
	Strict bool `json:"strict,omitempty"`
	// +cel:notIn=22
	Port *int32 `json:"port,omitempty"`
	// +cel:gate=Retries
	Retries *int32 `json:"retries,omitempty"`
}
