package suite

import (
	"encoding/xml"
	"fmt"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	File      string        `xml:"file,attr"`
	Line      int           `xml:"line,attr"`
	Time      string        `xml:"time,attr"`
	Failure   *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit renders the report as JUnit XML.
func (r Report) JUnit() ([]byte, error) {
	root := struct {
		XMLName  xml.Name     `xml:"testsuites"`
		Tests    int          `xml:"tests,attr"`
		Failures int          `xml:"failures,attr"`
		Suites   []junitSuite `xml:"testsuite"`
	}{Tests: r.Passed + r.Failed, Failures: r.Failed}
	for _, s := range r.Suites {
		suite := junitSuite{Name: s.Name, Tests: len(s.Cases), Failures: s.failed, Time: fmt.Sprintf("%.3f", s.seconds())}
		for _, c := range s.Cases {
			item := junitCase{Name: c.Name, ClassName: s.Name, File: c.File, Line: c.Line, Time: fmt.Sprintf("%.3f", c.Seconds)}
			if first, _, _ := strings.Cut(c.Failure, "\n"); c.Failure != "" {
				item.Failure = &junitFailure{Message: first, Text: c.Failure}
			}
			suite.Cases = append(suite.Cases, item)
		}
		root.Suites = append(root.Suites, suite)
	}
	text, err := xml.MarshalIndent(root, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}
