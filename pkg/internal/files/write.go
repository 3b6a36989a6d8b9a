// Package files puts generated files on disk, all or none, or compares them with what is there.
package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// File is a generated file.
type File struct {
	Path    string
	Content []byte
}

// unixLines makes a checkout with CRLF line ends compare equal.
func unixLines(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

// Write puts the files on disk, and leaves those alone that are up to date. All are written in full beside their
// targets before the first is renamed into place, so a full disk or an interrupt changes nothing.
func Write(ctx context.Context, generated []File) (err error) {
	var b batch
	defer func() {
		if err != nil {
			b.abandon()
		}
	}()
	for _, file := range generated {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := b.stage(file); err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, withoutPath(err))
		}
	}
	for _, file := range b.streams {
		// A pipe blocks until someone reads it.
		written := make(chan error, 1)
		go func() { written <- writeStream(file) }()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-written:
			if err != nil {
				return fmt.Errorf("cannot write %s: %w", file.Path, withoutPath(err))
			}
		}
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	for _, r := range b.renames {
		if err := os.Rename(r.temporary, r.target); err != nil {
			return fmt.Errorf("cannot replace %s: %w", r.target, err)
		}
	}
	return nil
}

// withoutPath drops the path from an error, which may be that of a temporary file.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func writeStream(file File) error {
	stream, err := os.OpenFile(file.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = stream.Write(file.Content)
	return cmp.Or(err, stream.Close())
}

type rename struct{ temporary, target string }

type batch struct {
	renames []rename
	// streams go to pipes and devices, which must be neither read nor replaced.
	streams []File
	// created holds the temporary files and the new folders, in the order in which they were made.
	created []string
}

func (b *batch) abandon() {
	for _, path := range slices.Backward(b.created) {
		_ = os.Remove(path) // The first error is the one to report.
	}
}

func (b *batch) stage(file File) error {
	if info, err := os.Stat(file.Path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		b.streams = append(b.streams, file)
		return nil
	}
	target := file.Path
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	existing, err := os.ReadFile(target)
	if err == nil && bytes.Equal(unixLines(existing), unixLines(file.Content)) {
		return nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := b.makeFolder(filepath.Dir(target)); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(target), ".crdcel-"+rand.Text())
	b.created = append(b.created, temporary)
	if err := os.WriteFile(temporary, file.Content, 0o666); err != nil {
		return err
	}
	b.renames = append(b.renames, rename{temporary, target})
	if info, err := os.Stat(target); err == nil {
		return os.Chmod(temporary, info.Mode().Perm())
	}
	return nil
}

func (b *batch) makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := b.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	b.created = append(b.created, path)
	// Another run may be making the same folder.
	return os.MkdirAll(path, 0o777)
}
