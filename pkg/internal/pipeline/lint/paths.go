package lint

import (
	"cmp"
	"errors"

	"k8s.io/client-go/util/jsonpath"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkPaths warns about printer columns and scale paths that name no field. The server takes them, and finds nothing.
func checkPaths(v *schema.Version, problems *report.List) {
	check := func(keyword string, index int, what, path string) {
		if _, err := followJSONPath(v.Root, path); errors.Is(err, rule.ErrRemoved) {
			problems.Warnf(cmp.Or(v.KindMarkerPos(keyword, index), v.Decl(v.Root).Pos), diag.CodeMissingField, "%s is always empty: %v", what, err)
		}
	}
	for i, column := range v.AdditionalPrinterColumns {
		check("printcolumn", i, "the column "+column.Name, column.JSONPath)
	}
	if v.Subresources == nil || v.Subresources.Scale == nil {
		return
	}
	scale := v.Subresources.Scale
	for _, path := range []*string{&scale.SpecReplicasPath, &scale.StatusReplicasPath, scale.LabelSelectorPath} {
		if path != nil {
			check("scale", 0, "the scale subresource's "+*path, *path)
		}
	}
}

// followJSONPath returns the node that a path selects. That is nil, with no error, where the schema cannot tell.
func followJSONPath(root *rule.Node, path string) (*rule.Node, error) {
	parsed, err := jsonpath.Parse("", "{"+path+"}")
	if err != nil {
		return nil, nil //nolint:nilerr // The server's own check of the syntax is looser.
	}
	return follow(root, parsed.Root)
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
	case *jsonpath.ArrayNode, *jsonpath.WildcardNode:
		return n.Elem, nil
	case *jsonpath.FilterNode:
		if n.Elem != nil {
			_, err = follow(n.Elem, step.Left)
		}
		if err == nil {
			return n.Elem, nil
		}
	}
	return nil, err
}

func followField(n *rule.Node, name string) (*rule.Node, error) {
	switch {
	case name == "":
		return n, nil
	case n.Kind == rule.Map:
		return n.Elem, nil
	case n.Field(name) == nil && (schema.KeepsUnknown(n) || n.Kind == rule.Opaque || schema.IsMetadata(n) || n.Schema.XEmbeddedResource):
		return nil, nil
	}
	return n.Find(name)
}
