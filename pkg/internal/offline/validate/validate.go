// Package validate judges streams of manifests, on all cores and in constant memory.
package validate

import (
	"context"
	"fmt"
	"iter"
	"runtime"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Validator judges objects as creates, unless Old has them or Stored is set.
type Validator struct {
	Catalog *admission.Catalog
	// Old holds the objects that manifests replace.
	Old Objects
	// Stored audits the objects as ones that a cluster already holds.
	Stored bool
	// MinKube is the oldest release that the audit is for, or 0 for the newest.
	MinKube kube.Release
}

// Counts says how many objects came out each way.
type Counts struct {
	Valid int `json:"valid"`
	// Invalid objects are refused, or in an audit are invalid but can still be edited.
	Invalid int `json:"invalid"`
	Locked  int `json:"locked"`
	// Updates counts the valid and invalid objects that were paired with an old one.
	Updates int `json:"updates"`
	// Skipped objects belong to other groups, or are documents in a folder that are no objects.
	Skipped int `json:"skipped"`
}

// Checked returns how many objects got a verdict.
func (c Counts) Checked() int { return c.Valid + c.Invalid + c.Locked }

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Valid, c.Invalid, c.Locked = c.Valid+other.Valid, c.Invalid+other.Invalid, c.Locked+other.Locked
	c.Updates, c.Skipped = c.Updates+other.Updates, c.Skipped+other.Skipped
}

// Summary is the result of crdcel validate.
type Summary struct {
	Counts
	// Errors counts those that are no verdict on an object, such as a file that cannot be read.
	Errors int `json:"errors"`
	// Audit and Pairs say that the objects were stored ones, or had old ones to be paired with.
	Audit, Pairs bool `json:"-"`
}

// Text implements report.Result.
func (s Summary) Text() string {
	text := fmt.Sprintf("%d valid, %d invalid", s.Valid, s.Invalid)
	if s.Audit {
		text += fmt.Sprintf(" but editable, %d locked", s.Locked)
	}
	if s.Pairs {
		text += fmt.Sprintf(" (%d judged as updates)", s.Updates)
	}
	return fmt.Sprintf("%s, %d skipped%s\n", text, s.Skipped, report.OtherErrors(s.Errors))
}

// Annotations implements report.Result. The diagnostics have been the annotations.
func (s Summary) Annotations() string { return s.Text() }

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
		// So little stays alive that the collector would run all the time. This spaces its runs, and is never resident.
		defer runtime.KeepAlive(make([]byte, 48<<20))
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
		for _, document := range manifest.Documents(p.text, p.err, &result.Problems) {
			if ctx.Err() == nil {
				v.judge(ctx, document, &result)
			}
		}
	}
	return result
}
