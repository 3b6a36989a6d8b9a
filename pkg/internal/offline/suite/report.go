package suite

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// Report is the outcome of a run.
type Report struct {
	Suites []Result `json:"suites"`
	Passed int      `json:"passed"`
	Failed int      `json:"failed"`
	// Skipped counts the cases of the suites whose feature gates do not hold.
	Skipped int `json:"skipped"`
	// OtherDocuments counts those in folders that are no suites.
	OtherDocuments int `json:"otherDocuments"`
	// Errors counts those that are no failure of a case, such as a suite that did not load.
	Errors int `json:"errors"`
	// Coverage is there if it was asked for.
	Coverage *CoverageReport `json:"coverage,omitempty"`
	// Verbose makes Text list the cases that pass too.
	Verbose bool `json:"-"`
}

// CoverageReport lists the rules that no case has tripped.
type CoverageReport struct {
	Rules     int    `json:"rules"`
	Untripped []Rule `json:"untripped"`
}

// Result is the outcome of a suite.
type Result struct {
	Name  string       `json:"name"`
	File  string       `json:"file"`
	Cases []CaseResult `json:"cases"`
	// Skipped says why the cases were not run, if they were not.
	Skipped string `json:"skipped,omitempty"`
	failed  int
}

// CaseResult is the outcome of a case. Failure is empty if it passed, or if its suite was skipped.
type CaseResult struct {
	diag.Position
	Name    string  `json:"name"`
	Failure string  `json:"failure,omitempty"`
	Seconds float64 `json:"seconds"`
}

// RunAll runs the cases whose "suite/case" name the filter matches, with spaces or with underscores as go test has them.
func (r *Runner) RunAll(ctx context.Context, found Found, filter *regexp.Regexp) Report {
	all := Report{Suites: []Result{}, OtherDocuments: found.Others}
	for _, s := range found.Suites {
		result := Result{Name: s.Name, File: report.ShortPath(s.File), Skipped: s.Skip}
		for _, c := range s.Cases {
			name := s.Name + "/" + c.Name
			if ctx.Err() != nil || !filter.MatchString(name) && !filter.MatchString(strings.ReplaceAll(name, " ", "_")) {
				continue
			}
			report.Doing(ctx, "%d passed, %d failed; running %s", all.Passed, all.Failed, s.Name)
			outcome, start := CaseResult{Position: c.Pos, Name: c.Name}, time.Now()
			if s.Skip != "" {
				all.Skipped++
			} else if err := r.Run(ctx, s, c); err != nil {
				outcome.Failure = err.Error()
				result.failed++
				all.Failed++
			} else {
				all.Passed++
			}
			outcome.File, outcome.Seconds = result.File, time.Since(start).Seconds()
			result.Cases = append(result.Cases, outcome)
		}
		if len(result.Cases) > 0 {
			all.Suites = append(all.Suites, result)
		}
	}
	if r.Coverage != nil {
		untripped, count := r.Coverage.Untripped()
		all.Coverage = &CoverageReport{Rules: count, Untripped: append([]Rule{}, untripped...)}
	}
	return all
}

func (r Result) seconds() (sum float64) {
	for _, c := range r.Cases {
		sum += c.Seconds
	}
	return sum
}

// Text renders the report as go test would.
func (r Report) Text() string {
	var out strings.Builder
	for _, s := range r.Suites {
		if s.Skipped != "" {
			fmt.Fprintf(&out, "skip\t%s\t%s\n", s.File, s.Skipped)
			continue
		}
		for _, c := range s.Cases {
			if c.Failure != "" {
				failure := strings.ReplaceAll(c.Failure, "\n", "\n        ")
				fmt.Fprintf(&out, "--- FAIL: %s/%s (%.2fs)\n    %s: %s\n", s.Name, c.Name, c.Seconds, report.Where(c.Position), failure)
			} else if r.Verbose {
				fmt.Fprintf(&out, "--- PASS: %s/%s (%.2fs)\n", s.Name, c.Name, c.Seconds)
			}
		}
		verdict := "ok  "
		if s.failed > 0 {
			verdict = "FAIL"
		}
		fmt.Fprintf(&out, "%s\t%s\t%.3fs\n", verdict, s.File, s.seconds())
	}
	if r.Coverage != nil {
		for _, rule := range r.Coverage.Untripped {
			fmt.Fprintf(&out, "%s: no case trips the rule on %s: %s\n", report.Where(rule.Position), rule.Path, rule.summary())
		}
		fmt.Fprintf(&out, "coverage: %d of %d rules tripped\n", r.Coverage.Rules-len(r.Coverage.Untripped), r.Coverage.Rules)
	}
	return out.String() + r.summary()
}

func (r Report) summary() string {
	text := fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)
	if r.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", r.Skipped)
	}
	if r.OtherDocuments > 0 {
		text += fmt.Sprintf(" (documents that are no suites: %d)", r.OtherDocuments)
	}
	return text + report.OtherErrors(r.Errors) + "\n"
}

func (r Rule) summary() string {
	if r.Message != "" {
		return r.Message
	}
	return strings.Join(strings.Fields(r.Rule), " ")
}

// Annotations renders failures and untripped rules for GitHub Actions.
func (r Report) Annotations() string {
	var out strings.Builder
	for _, s := range r.Suites {
		for _, c := range s.Cases {
			if c.Failure != "" {
				out.WriteString(report.Annotation("error", c.Position, s.Name+"/"+c.Name, c.Failure))
			}
		}
	}
	if r.Coverage != nil {
		for _, rule := range r.Coverage.Untripped {
			out.WriteString(report.Annotation("notice", rule.Position, "no case trips this rule", rule.summary()))
		}
	}
	return out.String() + r.summary()
}
