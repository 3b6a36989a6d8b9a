package model

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/rewrite/migrate"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var migrations = flag.Int("migrations", 30, "how many APIs to migrate")

// Random markers are written out as plain XValidation rules. Migrating those must not change which objects can be created.
func TestMigrationKeepsVerdicts(t *testing.T) {
	server, sources, trials := servers.Offline{}, map[string]string{}, map[string][]testkit.Trial{}
	indexes := chosenAPIs(t)
	for _, i := range indexes[:min(len(indexes), testkit.Rounds(*migrations))] {
		r, group := random{rand.New(rand.NewPCG(*seed, uint64(i)))}, fmt.Sprintf("api%d.example.com", i)
		d := r.design(int(server.Kube()))
		sources[fmt.Sprintf("api%d/v1/types.go", i)], _ = d.source("").file(group)
		for _, s := range r.samples(d, 40) {
			trials[group] = append(trials[group], testkit.Trial{New: s.stored})
		}
	}
	module := testkit.Module(t, sources)
	for _, crd := range testkit.Generate(t, module).CRDs {
		spellOut(t, crd.Versions[0])
	}
	// Random rules can cost too much, or refuse a default.
	removeAPIs(t, module, testkit.Generate(t, module).Problems)
	before := testkit.Generate(t, module).CRDs

	request := run.Request{Args: []string{"crd:allowDangerousTypes=true", "paths=" + filepath.Join(module, "..."), "output:none"}}
	result, err := migrate.Packages(t.Context(), request, migrate.Options{})
	testkit.Must(t, err)
	testkit.Must(t, files.Write(t.Context(), result.Sources.Files()))

	counts := map[bool]int{}
	for i, after := range testkit.Generate(t, module).CRDs {
		group := after.Definition.Spec.Group
		want, err := server.Judge(t.Context(), before[i].Definition, trials[group])
		testkit.Must(t, err)
		got, err := server.Judge(t.Context(), after.Definition, trials[group])
		testkit.Must(t, err)
		for j := range want {
			if counts[want[j].Accepted]++; got[j].Accepted != want[j].Accepted {
				source, _ := os.ReadFile(after.Versions[0].Decl(after.Versions[0].Root).Pos.File)
				t.Errorf("%s\n%s: %v\nbefore: %s\nafter: %s", source, group, trials[group][j].New, want[j], got[j])
				break
			}
		}
	}
	rewritten := result.Summary("", true).Rewritten
	t.Logf("%d of %d rules rewritten in %d APIs; %d objects accepted, %d refused", rewritten, len(result.Rules), len(before), counts[true], counts[false])
	if rewritten*3 < len(result.Rules) || min(counts[true], counts[false])*10 < counts[true]+counts[false] || rewritten*2 < len(before) {
		t.Error("want a third of the rules rewritten, and a tenth of each verdict")
	}
}

// spellOut replaces the +cel: markers in a version's source by the plain CEL of those that became rules about values.
func spellOut(t *testing.T, v pipeline.VersionResult) {
	path := v.Decl(v.Root).Pos.File
	content, err := os.ReadFile(path)
	testkit.Must(t, err)
	lines := strings.Split(string(content), "\n")
	for i, line := range lines {
		if strings.Contains(line, "+cel:") && !strings.Contains(line, "minKubeVersion") {
			lines[i] = "//"
		}
	}
	for _, e := range v.Entries {
		if e.Check.Marker == nil || e.Check.Holds == nil || len(e.Rules) == 0 {
			continue
		}
		host := e.Host
		for host.Parent != nil && (!host.IsField() || len(v.Origin(host).Decls) == 0) {
			host = host.Parent
		}
		decls := v.Origin(host).Decls
		// A struct's rules stand on its type.
		decl := decls[max(slices.IndexFunc(decls, func(d *schema.Decl) bool { return d.Owner == nil && d.Pos.File == path && len(host.Fields) > 0 }), 0)]
		lines[decl.Pos.Line-1] = fmt.Sprintf("// +kubebuilder:validation:XValidation:rule=%q\n%s", e.Check.HoldsOn(host), lines[decl.Pos.Line-1])
	}
	testkit.Must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o666))
}
