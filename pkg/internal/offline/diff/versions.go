package diff

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

const webhookFix = "if a conversion webhook is patched in later, compare the patched CRDs"

// compareNewVersions holds a version against the old ones if their objects come to be served through it as they are.
func (c *crdComparison) compareNewVersions() {
	for _, v := range c.after.Versions {
		was := specOf(c.before, v.Name)
		if !v.Served || c.after.HasWebhook() || was != nil && was.Served && !c.before.HasWebhook() {
			continue
		}
		seen := map[[2]string]bool{}
		for _, old := range c.before.Versions {
			if old.Name == v.Name || !old.Storage && (!old.Served || c.before.HasWebhook()) {
				continue
			}
			for _, f := range c.compareSchemas(old, v) {
				// Its clients were never promised the other version's schema.
				if f.Breaks == Clients {
					f.Breaks = ""
				}
				if f.Verdict == Breaking && f.Breaks == "" {
					f.Verdict = Safe
				}
				if seen[[2]string{f.Path, f.Change}] || f.onlyBreaks && f.Breaks == "" {
					continue
				}
				seen[[2]string{f.Path, f.Change}] = true
				f.Code, f.Change, f.trial = NewVersion, "against "+old.Name+", "+f.Change, nil
				f.Fix = strings.TrimPrefix(f.Fix+"; "+webhookFix, "; ")
				c.findings = append(c.findings, f)
			}
		}
	}
}

// compareStorage reports what the storage version has come to have no place for.
func (c *crdComparison) compareStorage() {
	storage := c.after.Storage()
	for _, v := range c.after.Versions {
		old := c.before.Version(v.Name)
		if !v.Served && (old == nil || !old.Served && !old.Storage) {
			continue
		}
		known := map[[2]string]bool{}
		for _, loss := range unstored(c.before, old) {
			known[[2]string{loss.Node.String(), lacks[loss.Of]}] = true
		}
		for _, loss := range unstored(c.after, v) {
			path := loss.Node.PathFrom(nil)
			reported := func(f Finding) bool { return f.Version == storage.Name && f.Path == path && f.Breaks == Data }
			if known[[2]string{loss.Node.String(), lacks[loss.Of]}] || slices.ContainsFunc(c.findings, reported) {
				continue
			}
			lost := judgement{
				breaks: Data, reason: "with no conversion webhook, each write drops what the storage version has no field for",
				fix: "add the field to " + storage.Name + "; " + webhookFix,
			}
			c.findings = append(c.findings, lost.on(Finding{
				Position: v.Decl(loss.Node).Pos, Code: NeverStored, CRD: c.after.Definition.Name, Version: v.Name, Path: path,
				Change: "the storage version " + storage.Name + " lacks " + lacks[loss.Of],
			}))
		}
	}
}

var lacks = map[schema.Content]string{
	schema.WholeField: "this", schema.UnknownFields: "the unknown fields of this", schema.ResourceFields: "the type and metadata of this",
}

// unstored returns what a version keeps, and the storage version prunes.
func unstored(crd *schema.CRD, v *schema.Version) []schema.Loss {
	storage := crd.Storage()
	if v == nil || storage == nil || v == storage || crd.HasWebhook() {
		return nil
	}
	return schema.Losses(v.Root, storage.Root)
}
