package source

import (
	"regexp"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
)

// generatable matches the stock markers that crdcel writes.
var generatable = regexp.MustCompile(
	`^\+(required$|kubebuilder:validation:(items:)?(Min|Max|Exclusive|MultipleOf|Pattern|Enum|Format|Type|XIntOrString|XValidation))`)

// startsGenerated reports whether a marker ends the part of its comment that is read.
func startsGenerated(text string) bool {
	generated := markers.New("generated")
	return generated.Marker.Effect == markers.StartsGenerated && strings.HasPrefix(text, "+cel:") && text == generated.String()
}

// noteGenerated records a marker that follows a +cel:generated, or reports it if a person must have put it there.
func (r *Reader) noteGenerated(c Comment) {
	switch {
	case generatable.MatchString(c.Text):
		r.generated[c.Below] = append(r.generated[c.Below], c.Span)
	case strings.HasPrefix(c.Text, "+cel:"), len(targetsOf(c.Span)) > 0:
		r.Problems.Errorf(c.Pos, diag.CodeMisplacedMarker, "crdcel reads no marker after %s", c.Below.Text).Fix = "move it above that line"
	}
}
