package report

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		terminal, err := os.Create(filepath.Join(t.TempDir(), "terminal"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = terminal.Close() }()
		var seen int
		after := func(wait time.Duration, want string) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			all, err := os.ReadFile(terminal.Name())
			if got := string(all[seen:]); got != want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, want)
			}
			seen = len(all)
		}
		var p Progress
		ctx, output := p.Context(t.Context()), p.Beside(terminal)
		p.Show(ctx, terminal)

		Doing(ctx, "checking %s", "a\x1bb")
		after(1999*time.Millisecond, "")
		after(time.Millisecond, eraseLine+"  2 s  checking a b")

		_, _ = output.Write([]byte("half a"))
		after(time.Second, eraseLine+"half a")
		_, _ = output.Write([]byte(" line\n"))
		Doing(ctx, "comparing")
		after(progressInterval, " line\n"+eraseLine+"  3 s  comparing")

		p.Hide()
		after(time.Minute, eraseLine)
	})
}
