package kube

// The limits on the size of an object, as JSON.
const (
	// AnnotationBytes is for all annotations, among them the copy that client-side kubectl apply keeps.
	AnnotationBytes = 256 << 10
	// EtcdBytes is the default of etcd's --max-request-bytes.
	EtcdBytes = 1536 << 10
	// RequestBytes is for the body of a request.
	RequestBytes = 3 << 20
)
