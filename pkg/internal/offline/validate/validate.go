// Package validate judges streams of manifests, on all cores and in constant memory.
package validate

import (
	"context"
	"iter"
	"runtime"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Validator judges objects as creates, unless ReadOld has read them or Stored is set.
type Validator struct {
	Catalog *catalog.Catalog
	// Stored audits the objects as ones that a cluster already holds.
	Stored bool
	// Floor is the oldest release that the audit is for.
	Floor kube.Release
	// IgnoredFields are the paths of fields that something else removes before an object reaches the server.
	IgnoredFields []string

	old map[identity]*admission.Object
}

// Result is the outcome for some consecutive documents.
type Result struct {
	Counts
	Problems report.List
}

type piece struct {
	text manifest.Text
	err  *manifest.Error
}

// Run visits the results in the order of the input.
func (v *Validator) Run(ctx context.Context, texts iter.Seq2[manifest.Text, *manifest.Error]) iter.Seq[Result] {
	return func(yield func(Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// Its capacity bounds the batches that are in work, and so the memory.
		pending := make(chan chan Result, 2*runtime.GOMAXPROCS(0))
		go func() {
			defer close(pending)
			for batch := range batches(texts) {
				done := make(chan Result, 1)
				select {
				case pending <- done:
					go func() { done <- v.judgeBatch(ctx, batch) }()
				case <-ctx.Done():
					return
				}
			}
		}()
		for {
			select {
			case done, more := <-pending:
				if !more {
					return
				}
				// A rule that was interrupted looks like a refusal.
				if result := <-done; ctx.Err() != nil || !yield(result) {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}
}

func batches(texts iter.Seq2[manifest.Text, *manifest.Error]) iter.Seq[[]piece] {
	const batchBytes, batchPieces = 64 << 10, 256
	return func(yield func([]piece) bool) {
		var batch []piece
		size := 0
		for text, err := range texts {
			batch, size = append(batch, piece{text, err}), size+len(text.Bytes)
			if size >= batchBytes || len(batch) >= batchPieces {
				if !yield(batch) {
					return
				}
				batch, size = nil, 0
			}
		}
		yield(batch)
	}
}

func (v *Validator) judgeBatch(ctx context.Context, batch []piece) Result {
	var result Result
	for _, p := range batch {
		err := report.Recovering(p.text.File, func() error {
			for _, document := range v.documents(p.text, p.err, &result.Problems) {
				if ctx.Err() == nil {
					v.judge(ctx, document, &result)
				}
			}
			return nil
		})()
		if err != nil {
			result.Problems.Errorf(diag.Position{}, diag.CodeLoad, "%v", err)
		}
	}
	return result
}

// documents is manifest.Documents, without the ignored fields.
func (v *Validator) documents(text manifest.Text, err *manifest.Error, problems *report.List) []manifest.Document {
	documents := manifest.Documents(text, err, problems)
	for _, document := range documents {
		for _, path := range v.IgnoredFields {
			document.Drop(path)
		}
	}
	return documents
}
