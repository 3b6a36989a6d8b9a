package reference_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/publish/reference"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var (
	links   = regexp.MustCompile(`href="#([^"]*)"`)
	anchors = regexp.MustCompile(`<h\d id="([^"]*)"`)
)

func TestEachCaseGetsAnExampleAndWorkingLinks(t *testing.T) {
	cases := slices.DeleteFunc(testkit.Cases(t), func(c testkit.Case) bool { return c.With("accept") == nil || c.With("option") != nil })
	var lacking []string
	for name, c := range testkit.GenerateCases(t, cases) {
		file, problems, err := reference.File(t.Context(), c.Result)
		if testkit.Must(t, err); len(problems) > 0 {
			lacking = append(lacking, name)
		} else if err := refusalOfExample(t, c, string(file.Content)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		page := reference.Render(t, string(file.Content))
		for _, link := range links.FindAllStringSubmatch(page, -1) {
			if !slices.ContainsFunc(anchors.FindAllStringSubmatch(page, -1), func(anchor []string) bool { return anchor[1] == link[1] }) {
				t.Errorf("%s: nothing has the anchor %s", name, link[1])
			}
		}
	}
	if lacking != nil {
		t.Errorf("no example was found for %v", lacking)
	}
}

func refusalOfExample(t *testing.T, c testkit.Generated, page string) error {
	_, text, _ := strings.Cut(page, "```yaml\n")
	text, _, _ = strings.Cut(text, "```")
	object := &admission.Object{}
	testkit.Must(t, yaml.Unmarshal([]byte(text), object))
	server, err := admission.New(c.Definition, "v1")
	testkit.Must(t, err)
	_, err = server.Create(t.Context(), object)
	return err
}
