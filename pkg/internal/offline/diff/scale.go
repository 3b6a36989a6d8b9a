package diff

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// findScaled returns the node that the path leads to, or the last one on the way if the schema ends there. It is nil if the
// server prunes the value.
func findScaled(s kube.Scaled, root *rule.Node) (n *rule.Node, arrives bool) {
	n = root
	for _, name := range s.Fields() {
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
	return slices.ContainsFunc(kube.ScaledValues(c.version.Subresources), func(s kube.Scaled) bool {
		found, _ := findScaled(s, c.version.Root)
		return found == n
	})
}

var replicaBounds = rule.Schema{Minimum: new(0.0), Maximum: new(float64(math.MaxInt32))}

// compareScale reports the stored values that the scale subresource comes to check, and may refuse.
func (c *comparison) compareScale(older *schema.Version) {
	for _, s := range kube.ScaledValues(c.version.Subresources) {
		n, arrives := findScaled(s, c.version.Root)
		storedPass := c.Before[n] == nil || slices.Contains(kube.ScaledValues(older.Subresources), s) || arrives && c.suitsScale(n, s)
		if storedPass && (!arrives || c.newDefaultsSuitScale(n, s)) {
			continue
		}
		f := Finding{Code: ChangedSubresource, Change: "the scale subresource needs a string at " + s.Path}
		if !s.IsSelector {
			f.Change = "the scale subresource needs an integer from 0 to 2147483647 at " + s.Path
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
		if s.OnStatusWrites && c.version.HasStatus() {
			j.block(Status)
		}
		c.add(n, "", f, j)
	}
}

// suitsScale reports whether each stored value of a node passes the check of the scale subresource.
func (c *comparison) suitsScale(n *rule.Node, s kube.Scaled) bool {
	old := c.Before[n]
	switch {
	case old.Schema.Nullable && n.Schema.Nullable:
		return false
	case s.IsSelector:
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
func (c *comparison) newDefaultsSuitScale(n *rule.Node, s kube.Scaled) bool {
	isRefused := func(value any) bool {
		_, isText := value.(string)
		count, err := strconv.ParseInt(fmt.Sprint(value), 10, 32)
		return isText != s.IsSelector || !isText && (err != nil || count < 0)
	}
	return !slices.ContainsFunc(n.Below(nil), func(above *rule.Node) bool {
		return above.Schema.Default != nil && c.DefaultsDifferently(above) &&
			slices.ContainsFunc(schema.PathTo(n).From(above).ValuesIn(schema.Default(above)), isRefused)
	})
}
