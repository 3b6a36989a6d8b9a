package lint

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// followJSONPath returns the node that a path selects. That is nil, with no error, where the schema cannot tell.
func followJSONPath(root *rule.Node, path string) (*rule.Node, error) {
	parsed, err := jsonpath.Parse("", "{"+path+"}")
	if err != nil {
		return nil, fmt.Errorf("the server cannot read its JSONPath, and so drops the columns after it too: %w", err)
	}
	return follow(root, parsed.Root)
}

// followFields is followJSONPath for a path of field names.
func followFields(n *rule.Node, names []string) (_ *rule.Node, err error) {
	for _, name := range names {
		if n, err = followField(n, name); n == nil {
			break
		}
	}
	return n, err
}

func follow(n *rule.Node, step jsonpath.Node) (*rule.Node, error) {
	var err error
	switch step := step.(type) {
	case *jsonpath.ListNode:
		for _, inner := range step.Nodes {
			if n, err = follow(n, inner); n == nil {
				break
			}
		}
		return n, err
	case *jsonpath.FieldNode:
		return followField(n, step.Value)
	case *jsonpath.WildcardNode:
		return n.Elem, nil
	case *jsonpath.ArrayNode:
		return followItem(n)
	case *jsonpath.FilterNode:
		item, err := followItem(n)
		for _, side := range []*jsonpath.ListNode{step.Left, step.Right} {
			if item != nil && err == nil {
				_, err = follow(item, side)
			}
		}
		if err != nil {
			return nil, err
		}
		return item, nil
	}
	return nil, nil
}

func followItem(n *rule.Node) (*rule.Node, error) {
	if n.Kind != rule.List && n.Kind != rule.Opaque {
		return nil, fmt.Errorf("%s is of type %s, and only a list takes an index or a filter", n, n.Kind)
	}
	return n.Elem, nil
}

func followField(n *rule.Node, name string) (*rule.Node, error) {
	isObject := n.Parent == nil || n.Schema.XEmbeddedResource
	switch {
	case name == "":
		return n, nil
	case n.Kind == rule.Map:
		return n.Elem, nil
	case n.Kind == rule.List:
		return nil, fmt.Errorf("%s is a list, so [0], [*] or a filter must come before .%s", n, name)
	case schema.IsScalar(n.Kind) && n.Parent.Kind == rule.Map:
		return nil, fmt.Errorf(`%s is of type %s, and has no field %q; write a dot in a key after a backslash`, n, n.Kind, name)
	case n.Parent == nil && name == "metadata":
		return objectMeta(), nil
	case isObject && schema.IsBuiltIn(name), n.Field(name) == nil && (schema.KeepsUnknown(n) || n.Kind == rule.Opaque):
		return nil, nil
	}
	return n.Find(name)
}

// objectMeta is what every object's metadata holds, whatever its schema says.
var objectMeta = sync.OnceValue(func() *rule.Node {
	return nodeOf(reflect.TypeFor[metav1.ObjectMeta](), "metadata", &rule.Node{Kind: rule.Struct})
})

func nodeOf(t reflect.Type, name string, parent *rule.Node) *rule.Node {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	kinds := map[reflect.Kind]rule.Kind{
		reflect.String: rule.String, reflect.Int64: rule.Integer, reflect.Bool: rule.Boolean,
		reflect.Slice: rule.List, reflect.Map: rule.Map, reflect.Struct: rule.Struct,
	}
	n := &rule.Node{Name: name, Parent: parent, Kind: kinds[t.Kind()], Schema: &rule.Schema{}}
	switch {
	case t == reflect.TypeFor[metav1.Time]():
		n.Kind = rule.Time
	case t == reflect.TypeFor[metav1.FieldsV1]():
		n.Kind = rule.Opaque
	case n.Kind == rule.List, n.Kind == rule.Map:
		n.Elem = nodeOf(t.Elem(), "", n)
	case n.Kind == rule.Struct:
		for field := range t.Fields() {
			jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			n.Fields = append(n.Fields, nodeOf(field.Type, jsonName, n))
		}
		slices.SortFunc(n.Fields, func(a, b *rule.Node) int { return strings.Compare(a.Name, b.Name) })
	}
	return n
}
