package lint

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

// knowsFormat asks the server's own table.
func knowsFormat(release kube.Release, format string) bool {
	s := &spec.Schema{SchemaProps: spec.SchemaProps{Format: format}}
	return len(validation.GetUnrecognizedFormats(s, release.Compatibility())) == 0
}

// checkFormat warns about a string's format that servers pass over.
func (v plannedVersion) checkFormat(n *rule.Node) {
	format := n.Schema.Format
	// OpenAPI defines binary as any string.
	if n.Kind != rule.String || format == "" || format == "binary" || knowsFormat(v.Floor.Release, format) {
		return
	}
	var d *diag.Diagnostic
	at := v.KeywordPos(n, "format")
	ignoring := v.Floor.Onward().Where(func(r kube.Release) bool { return !knowsFormat(r, format) })
	if slices.Contains(ignoring, kube.Newest) {
		d = v.problems.Warnf(at, diag.CodeUnknownFormat, "no server knows the format %q, so it checks nothing on %s", format, n)
	} else {
		d = v.problems.Warnf(at, diag.CodeIgnoredOnFloor,
			"Kubernetes %s does not know the format %s, so there it checks nothing on %s", ignoring, format, n)
	}
	d.Fix = "remove it, or state the form with a pattern"
	if k := v.keyword(n, "format"); k != nil && v.Package != nil {
		marker := formatMarker(format)
		if strings.Contains(k.Text, ":items:") {
			marker = formatMarker(format, markers.Items)
		}
		if marker != "" {
			report.Correct(d, k.Span, marker)
		}
	} else if meant := serverFormat(format); meant != "" {
		d.Fix = "write " + meant
	}
}

// formatSynonyms gives the +cel:format for other names of it, in the spelling of plainName.
var formatSynonyms = map[string]string{
	"k8sshortname": "dns1123Label", "dnslabel": "dns1123Label", "dns1123label": "dns1123Label", "dns1035label": "dns1035Label",
	"k8slongname": "dns1123Subdomain", "dnssubdomain": "dns1123Subdomain", "dns1123subdomain": "dns1123Subdomain",
	"k8slabelkey": "qualifiedName", "qualifiedname": "qualifiedName", "k8slabelvalue": "labelValue", "labelvalue": "labelValue",
	"ipv4": "ipv4", "ipv6": "ipv6", "cidr": "cidr", "ip": "ip", "k8sip": "ip", "ipaddress": "ip", "k8scidr": "cidr", "url": "url",
}

func plainName(format string) string {
	return strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(format))
}

// formatMarker returns the marker that checks what a format was meant to, on a string or on the entries that a prefix leads
// to. It is "" if there is none.
func formatMarker(format string, prefixes ...markers.Prefix) string {
	if name := formatSynonyms[plainName(format)]; name != "" {
		return markers.New("format", prefixes...).With("", name).String()
	}
	meant := serverFormat(format)
	switch {
	case meant != "" && len(prefixes) == 0:
		return "+kubebuilder:validation:Format=" + meant
	case meant != "" && prefixes[0] == markers.Items:
		return "+kubebuilder:validation:items:Format=" + meant
	}
	return ""
}

// ServerFormats are the usual ones among those that the server checks.
var ServerFormats = []string{"date-time", "date", "duration", "hostname", "email", "uri", "uuid", "ipv4", "ipv6", "cidr", "mac", "byte"}

// serverFormat returns the server's format that a name is a slip for, or "".
func serverFormat(format string) string {
	name := strings.TrimPrefix(plainName(format), "k8s")
	for _, known := range ServerFormats {
		if name == plainName(known) || len(known) > len("ipv4") && levenshtein.ComputeDistance(name, plainName(known)) <= 1 {
			return known
		}
	}
	return ""
}
