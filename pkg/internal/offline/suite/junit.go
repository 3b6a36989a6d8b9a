package suite

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr,omitempty"`
	Skipped  int `xml:"skipped,attr,omitempty"`
}

type junitRoot struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time  string      `xml:"time,attr"`
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr"`
	Line      int           `xml:"line,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitMessage `xml:"failure"`
	Error     *junitMessage `xml:"error"`
	Skipped   *junitMessage `xml:"skipped"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func messageOf(text string) *junitMessage {
	if text == "" {
		return nil
	}
	first, _, _ := strings.Cut(text, "\n")
	return &junitMessage{Message: first, Text: text}
}

func junitTime(seconds float64) string { return fmt.Sprintf("%.3f", seconds) }

// JUnit renders the report as JUnit XML. Each error among the problems is a case, in a suite that is named for its file.
func (r Report) JUnit(problems report.List) ([]byte, error) {
	errors := problems.ErrorCount()
	all := r.Passed + r.Failed + r.Skipped + errors
	root := junitRoot{junitCounts: junitCounts{Tests: all, Failures: r.Failed, Errors: errors, Skipped: r.Skipped}}
	for _, s := range r.Suites {
		suite := junitSuite{Name: s.Name, junitCounts: junitCounts{Tests: len(s.Cases), Failures: s.failed}, Time: junitTime(s.seconds())}
		if s.Skipped != "" {
			suite.Skipped = len(s.Cases)
		}
		for _, c := range s.Cases {
			suite.Cases = append(suite.Cases, junitCase{
				Name: c.Name, ClassName: s.Name, File: c.File, Line: c.Line, Time: junitTime(c.Seconds),
				Failure: messageOf(c.Failure), Skipped: messageOf(s.Skipped),
			})
		}
		root.Suites = append(root.Suites, suite)
	}
	root.Suites = append(root.Suites, suitesOfErrors(problems)...)
	text, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

func suitesOfErrors(problems report.List) (suites []junitSuite) {
	for _, d := range problems {
		if d.Severity != diag.Error {
			continue
		}
		d.File = report.ShortPath(d.File)
		name := cmp.Or(d.File, "crdcel")
		if len(suites) == 0 || suites[len(suites)-1].Name != name {
			suites = append(suites, junitSuite{Name: name, Time: junitTime(0)})
		}
		suite := &suites[len(suites)-1]
		suite.Tests, suite.Errors = suite.Tests+1, suite.Errors+1
		suite.Cases = append(suite.Cases, junitCase{
			Name: strings.TrimSpace("load " + d.Position.String()), ClassName: name, File: d.File, Line: d.Line,
			Time: junitTime(0), Error: messageOf(d.String()),
		})
	}
	return suites
}

// IsJUnit reports whether a file's content is a JUnit report.
func IsJUnit(content []byte) bool {
	var root struct{ XMLName xml.Name }
	isXML := bytes.HasPrefix(bytes.TrimLeft(content, "\ufeff \t\r\n"), []byte("<")) && xml.Unmarshal(content, &root) == nil
	return isXML && (root.XMLName.Local == "testsuites" || root.XMLName.Local == "testsuite")
}
