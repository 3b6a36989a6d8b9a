package admission

import (
	"fmt"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// checkRequestSize refuses a manifest that the server would not read to its end.
func checkRequestSize(manifest *Object) error {
	if size, over := exceeds(manifest.Object, kube.RequestBytes); over {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("limit is %d, and the object has %d bytes as JSON", kube.RequestBytes, size))
	}
	return nil
}

// checkStoredSize refuses an object that etcd would. The server tries again without managedFields, so they do not count.
func checkStoredSize(obj *Object) error {
	content := maps.Clone(obj.Object)
	if metadata, ok := content["metadata"].(map[string]any); ok {
		metadata = maps.Clone(metadata)
		delete(metadata, "managedFields")
		content["metadata"] = metadata
	}
	if size, over := exceeds(content, kube.EtcdBytes); over {
		return apierrors.NewRequestEntityTooLargeError(
			fmt.Sprintf("etcdserver: request is too large: etcd's default limit is %d, and the object has %d bytes as JSON", kube.EtcdBytes, size))
	}
	return nil
}

// exceeds encodes only an object that may be over the limit, because encoding is slow.
func exceeds(content map[string]any, limit int) (size int, over bool) {
	if sizeBound(content) <= limit {
		return 0, false
	}
	text, _ := json.Marshal(content) // It was decoded from JSON.
	return len(text), len(text) > limit
}

// sizeBound is at least the length of a value as JSON.
func sizeBound(value any) int {
	const longestEscape, longestScalar = len(`\u003c`), 32
	size := longestScalar
	switch value := value.(type) {
	case string:
		size += longestEscape * len(value)
	case []any:
		for _, item := range value {
			size += sizeBound(item)
		}
	case map[string]any:
		for key, inner := range value {
			size += longestEscape*len(key) + sizeBound(inner)
		}
	}
	return size
}
