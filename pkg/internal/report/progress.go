package report

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"
)

const (
	// progressDelay keeps quick runs silent.
	progressDelay    = 2 * time.Second
	progressInterval = 200 * time.Millisecond
	// progressWidth fits any terminal. A line that wraps could not be erased.
	progressWidth = 72
	eraseLine     = "\r\x1b[K"
)

// Progress says on a terminal's last line what a long run is doing. Its zero value shows nothing until Show.
type Progress struct {
	mu       sync.Mutex
	terminal io.Writer
	activity string
	shown    bool
	// writes counts the other output that is under way, and midLine says that the last did not end its line.
	writes  int
	midLine bool
}

type progressKey struct{}

// Context returns a context through which Doing reaches p.
func (p *Progress) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// Doing says what the run is busy with, such as "loading packages".
func Doing(ctx context.Context, format string, args ...any) {
	if p, watched := ctx.Value(progressKey{}).(*Progress); watched {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.activity = fmt.Sprintf(format, args...)
	}
}

// Show keeps the line up to date until the context ends or Hide is called.
func (p *Progress) Show(ctx context.Context, terminal io.Writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.terminal = terminal
	go func(start time.Time) {
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
				p.paint(time.Since(start))
			}
		}
	}(time.Now())
}

// Hide erases the line for good.
func (p *Progress) Hide() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.terminal = nil
}

func (p *Progress) paint(elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown = p.terminal != nil && p.writes == 0 && !p.midLine; p.shown {
		_, _ = fmt.Fprintf(p.terminal, "%s%3d s  %.*s", eraseLine, int(elapsed.Seconds()), progressWidth, Printable(p.activity))
	}
}

func (p *Progress) erase() {
	if p.shown {
		_, _ = io.WriteString(p.terminal, eraseLine)
		p.shown = false
	}
}

// sharedFile is a file that may share the terminal with a Progress.
type sharedFile struct {
	file     *os.File
	progress *Progress
}

// Beside returns a writer to a file that erases the line before each write.
func (p *Progress) Beside(file *os.File) io.Writer { return sharedFile{file, p} }

func (s sharedFile) Write(text []byte) (int, error) {
	p := s.progress
	p.mu.Lock()
	p.erase()
	p.writes++
	p.mu.Unlock()
	// A write to a pipe can block, and must not keep an interrupt from hiding the line.
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.writes--; len(text) > 0 {
			p.midLine = text[len(text)-1] != '\n'
		}
	}()
	return s.file.Write(text)
}

func (s sharedFile) Fd() uintptr                { return s.file.Fd() }
func (s sharedFile) Stat() (fs.FileInfo, error) { return s.file.Stat() }
