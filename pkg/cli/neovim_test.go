//go:build neovim

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestNeovim(t *testing.T) {
	all, home := blocks(t), t.TempDir()
	configuration := all[slices.IndexFunc(all, func(b block) bool { return b.language == "lua" })]
	testkit.Must(t, testkit.WriteFiles(home, map[string]string{"init.lua": configuration.text}))
	dir := testkit.Module(t, nil)
	testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "testdata", "examples", "quickstart"))))

	script := filepath.Join(testkit.Root(), "testdata", "editor", "neovim.lua")
	nvim := exec.CommandContext(t.Context(), "nvim", "--headless", "-n", "-i", "NONE", "-u", filepath.Join(home, "init.lua"), "-l", script)
	nvim.Dir, nvim.Env = dir, append(os.Environ(), "XDG_STATE_HOME="+home, "NVIM_APPNAME=crdcel-test")
	if output, err := nvim.CombinedOutput(); err != nil || !strings.Contains(string(output), "all done") {
		logged, _ := os.ReadFile(filepath.Join(home, "crdcel-test", "lsp.log"))
		t.Fatalf("%v\n%s\n%s", err, output, logged)
	}
}
