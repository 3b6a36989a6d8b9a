package diff

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// scaled is a value that the scale subresource reads. The server checks it on every write, and never forgives it.
type scaled struct {
	path string
	// isSelector says that it must be a string, and not a count of replicas.
	isSelector bool
	// onStatusWrites says that a write to /status checks it too.
	onStatusWrites bool
}

func scaledValues(subresources *apiextensionsv1.CustomResourceSubresources) []scaled {
	if subresources == nil || subresources.Scale == nil {
		return nil
	}
	scale := subresources.Scale
	values := []scaled{{path: scale.SpecReplicasPath}, {path: scale.StatusReplicasPath, onStatusWrites: true}}
	if scale.LabelSelectorPath != nil {
		values = append(values, scaled{path: *scale.LabelSelectorPath, isSelector: true, onStatusWrites: true})
	}
	return values
}

// follow returns the node that the path leads to, or the last one on the way if the schema ends there. It is nil if the
// server prunes the value.
func (s scaled) follow(root *rule.Node) (n *rule.Node, arrives bool) {
	n = root
	for name := range strings.SplitSeq(strings.TrimPrefix(s.path, "."), ".") {
		switch {
		case n.Field(name) != nil:
			n = n.Field(name)
		case n.Kind == rule.Map:
			n = n.Elem
		case n.Kind == rule.Struct && !schema.KeepsUnknown(n):
			return nil, false
		default:
			return n, false
		}
	}
	return n, true
}

func (c *comparison) isScaled(n *rule.Node) bool {
	return slices.ContainsFunc(scaledValues(c.version.Subresources), func(s scaled) bool {
		found, _ := s.follow(c.version.Root)
		return found == n
	})
}

var replicaBounds = rule.Schema{Minimum: new(0.0), Maximum: new(float64(math.MaxInt32))}

// compareScale reports the stored values that the scale subresource comes to check, and may refuse.
func (c *comparison) compareScale(older *schema.Version) {
	for _, s := range scaledValues(c.version.Subresources) {
		n, arrives := s.follow(c.version.Root)
		storedPass := c.Before[n] == nil || slices.Contains(scaledValues(older.Subresources), s) || arrives && c.suitsScale(n, s)
		if storedPass && (!arrives || c.newDefaultsSuitScale(n, s)) {
			continue
		}
		f := Finding{Code: ChangedSubresource, Change: "the scale subresource needs a string at " + s.path}
		if !s.isSelector {
			f.Change = "the scale subresource needs an integer from 0 to 2147483647 at " + s.path
		}
		if arrives {
			f.trial = c.keywordTrial(n, rule.Schema{})
			f.trial.withScale = true
		}
		j := judgement{
			reason: "the server checks it on every write, and never forgives it",
			fix:    "check a dump of the stored objects with crdcel validate --stored, and waive this if none is locked",
		}
		j.block(Siblings)
		j.block(Metadata)
		if s.onStatusWrites && c.version.HasStatus() {
			j.block(Status)
		}
		c.add(n, "", f, j)
	}
}

// suitsScale reports whether each stored value of a node passes the check of the scale subresource.
func (c *comparison) suitsScale(n *rule.Node, s scaled) bool {
	old := c.Before[n]
	switch {
	case old.Schema.Nullable && n.Schema.Nullable:
		return false
	case s.isSelector:
		return old.Schema.Type == "string"
	case old.Kind != rule.Integer:
		return false
	case old.Schema.Format == "int32" && c.Floor.Has(kube.NumberFormats):
		return c.KeywordsFollow(n, &rule.Schema{Minimum: replicaBounds.Minimum})
	}
	return c.KeywordsFollow(n, &replicaBounds)
}

// newDefaultsSuitScale is suitsScale for the values that new defaults give a node. The server does not check those when
// the CRD is installed.
func (c *comparison) newDefaultsSuitScale(n *rule.Node, s scaled) bool {
	isRefused := func(value any) bool {
		_, isText := value.(string)
		count, err := strconv.ParseInt(fmt.Sprint(value), 10, 32)
		return isText != s.isSelector || !isText && (err != nil || count < 0)
	}
	return !slices.ContainsFunc(n.Below(nil), func(above *rule.Node) bool {
		return above.Schema.Default != nil && c.DefaultsDifferently(above) &&
			slices.ContainsFunc(schema.PathTo(n).From(above).ValuesIn(schema.Default(above)), isRefused)
	})
}
