package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/crdcel/crdcel/pkg/internal/files"
)

const timeToTidyUp = 300 * time.Millisecond

// disk keeps an interrupt from ending the process halfway through writing its files.
type disk struct {
	sync.Mutex
	written bool
}

func (a *app) writeFiles(ctx context.Context, generated []files.File) error {
	a.disk.Lock()
	defer a.disk.Unlock()
	err := files.Write(ctx, generated)
	a.disk.written = err == nil && len(generated) > 0
	return err
}

// interrupted says what became of the files, and returns the exit status.
func (a *app) interrupted() int {
	a.disk.Lock()
	defer a.disk.Unlock()
	a.progress.Hide()
	outcome := "no file was changed"
	if a.disk.written {
		outcome = "all files had been written"
	}
	_, _ = fmt.Fprintln(a.stderr, "crdcel: interrupted;", outcome)
	return exitFindings
}
