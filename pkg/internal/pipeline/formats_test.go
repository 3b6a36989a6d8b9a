package pipeline_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// property says that a marker accepts exactly the strings that an oracle does.
type property struct {
	marker string
	oracle func(string) bool
	sample func(*rand.Rand) string
	// intOrString is the field's type, in place of string.
	intOrString bool
	// mayDiffer is true for the strings on which the manual says that the marker and the oracle differ. It may be nil.
	mayDiffer func(string) bool
}

var stringsPerFormat = flag.Int("strings", 2000, "the number of strings on which each format is compared with its library")

// check tries each property as CEL and as OpenAPI. A guard on status forces the first, and a list with no bound the second.
func check(t *testing.T, samples int, properties []property) {
	sources := map[string]string{}
	for i, p := range properties {
		goType := "string"
		if p.intOrString {
			goType = "intstr.IntOrString"
		}
		sources[fmt.Sprintf("p%d/v1/types.go", i)] = testkit.Source(fmt.Sprintf("p%d.example.com", i), "", "", fmt.Sprintf(`
type Spec struct {
	// +cel:items:%[1]s
	Many []%[2]s %[3]sjson:"many,omitempty"%[3]s
}
type Status struct {
	// +kubebuilder:validation:MaxLength=1000
	// +cel:%[1]s
	One *%[2]s %[3]sjson:"one,omitempty"%[3]s
}`, p.marker, goType, "`"))
	}
	outcome := testkit.Generate(t, testkit.Module(t, sources))
	if len(outcome.Problems) > 0 {
		t.Fatal(outcome.Problems)
	}
	server := servers.Start(t)
	for _, result := range outcome.CRDs {
		crd := result.Definition
		i, _ := strconv.Atoi(strings.TrimSuffix(crd.Spec.Group[1:], ".example.com"))
		p, random := properties[i], rand.New(rand.NewPCG(1, uint64(i)))
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			const batch = 20_000
			valid := 0
			for left := samples; left > 0; left -= batch {
				valid += p.compare(t, server, crd, random, min(left, batch))
			}
			if t.Logf("+cel:%s: %d of %d samples are valid", p.marker, valid, samples); valid == 0 || valid == samples {
				t.Error("one side was not tried")
			}
		})
	}
}

// compare puts some samples to a server and to the oracle, and returns how many are valid.
func (p property) compare(t *testing.T, server testkit.Server, crd *apiextensionsv1.CustomResourceDefinition, random *rand.Rand, samples int) (valid int) {
	var texts []string
	var trials []testkit.Trial
	for len(texts) < samples {
		if text := p.sample(random); p.mayDiffer == nil || !p.mayDiffer(text) {
			texts = append(texts, text)
			trials = append(trials,
				testkit.Trial{New: map[string]any{"spec": map[string]any{"many": []string{text}}}},
				testkit.Trial{Old: map[string]any{}, New: map[string]any{"status": map[string]any{"one": text}}, Status: true})
		}
	}
	verdicts, err := server.Judge(t.Context(), crd, trials)
	testkit.Must(t, err)
	for j, verdict := range verdicts {
		want := p.oracle(texts[j/2])
		if want {
			valid++
		}
		if verdict.Accepted != want || verdict.Crashed() {
			t.Fatalf("+cel:%s on %q: the oracle says %t; the server: %s", p.marker, trials[j].New, want, verdict)
		}
	}
	return valid / 2
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

// joined returns a sampler of up to most pieces.
func joined(most int, pieces ...string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		var text string
		for range r.IntN(most + 1) {
			text += pick(r, pieces...)
		}
		return text
	}
}

func sampleName(r *rand.Rand) string {
	if r.IntN(4) == 0 {
		length := []int{62, 63, 64, 252, 253, 254}[r.IntN(6)]
		return pick(r, "", "a/", "a.") + strings.Repeat("a", length) + pick(r, "", "", "/a", "/"+strings.Repeat("b", 63))
	}
	return joined(6, "a", "a", "b", "z9", "0", "-", ".", "/", "_", "A", pick(r, "é", "\n", " ", "K"))(r)
}

func sampleAddress(r *rand.Rand) string {
	rarely := func(usual string, odd ...string) string {
		if r.IntN(12) == 0 {
			return pick(r, odd...)
		}
		return usual
	}
	octet := func() string {
		return rarely(pick(r, "0", "9", "10", "199", "249", "255"), "256", "01", "000255", "", "a", "300")
	}
	text := octet() + "." + octet() + "." + octet() + rarely("."+octet(), "", ".1.1")
	if r.IntN(3) > 0 {
		groups := make([]string, r.IntN(9))
		for i := range groups {
			groups[i] = rarely(pick(r, "0", "a", "fFfF", "db8"), "0", "00001", "10000", "g", "")
		}
		if r.IntN(3) == 0 {
			groups = append(groups[:min(len(groups), 5+r.IntN(3))], text)
		}
		cut := r.IntN(len(groups) + 1)
		text = strings.Join(groups[:cut], ":") + pick(r, "::", "::", ":") + strings.Join(groups[cut:], ":") + rarely("", "%eth0", ":")
	}
	return text + pick(r, "", "", "", "/0", "/032", "/24", "/33", "/128", rarely("/119", "/129", "/", "/-1"))
}

func sampleURL(r *rand.Rand) string {
	return pick(r, "https", "https", "HTTPS", "httpſ", "oci", "git+ssh", "1x", "") + pick(r, "://", "://", "://", "://", ":", ":/") +
		pick(r, "", "", "", "u@", "u:p%40@", "a b@", "%z@") +
		pick(r, "example.com", "a_b", "192.0.2.1", "[2001:db8::1]", "bücher.example", "उदाहरण.भारत", "", "a b", "a{b}", "[::1") +
		pick(r, "", "", ":", ":443", ":http") + joined(3, "/", "/a b", "/%2F", "/é", "#a", "/a?q=1", "/@")(r)
}

func TestFormatsAgreeWithTheirOracles(t *testing.T) {
	passes := func(validate func(string) []string) func(string) bool {
		return func(text string) bool { return len(validate(text)) == 0 }
	}
	isAddress := func(family func(netip.Addr) bool) func(string) bool {
		return func(text string) bool {
			address, err := netip.ParseAddr(text)
			return err == nil && address.Zone() == "" && family(address)
		}
	}
	isPrefix := func(text string) bool {
		_, err := netip.ParsePrefix(text)
		return err == nil
	}
	isURL := func(schemes ...string) func(string) bool {
		return func(text string) bool {
			parsed, err := url.Parse(text)
			return err == nil && parsed.Scheme != "" && parsed.Hostname() != "" && (schemes == nil || slices.Contains(schemes, parsed.Scheme))
		}
	}
	isDuration := func(text string) bool {
		_, err := time.ParseDuration(text)
		return err == nil
	}
	withBadEscapes := func(r *rand.Rand) string {
		return pick(r, sampleURL(r), "https://example.com/"+pick(r, "%", "%4g", "\x7f", "\n"))
	}
	check(t, 1000, []property{
		{marker: "format=dns1123Label", oracle: passes(validation.IsDNS1123Label), sample: sampleName},
		{marker: "format=dns1123Subdomain", oracle: passes(validation.IsDNS1123Subdomain), sample: sampleName},
		{marker: "format=dns1035Label", oracle: passes(validation.IsDNS1035Label), sample: sampleName},
		{marker: "format=qualifiedName", oracle: passes(validation.IsQualifiedName), sample: sampleName},
		{marker: "format=labelValue", oracle: passes(validation.IsValidLabelValue), sample: sampleName},
		{marker: "format=ipv4", oracle: isAddress(netip.Addr.Is4), sample: sampleAddress},
		{marker: "format=ipv6", oracle: isAddress(netip.Addr.Is6), sample: sampleAddress},
		{marker: "format=ip", oracle: isAddress(netip.Addr.IsValid), sample: sampleAddress},
		{marker: "format=cidr", oracle: isPrefix, sample: sampleAddress},
		{marker: "format=url", oracle: isURL(), sample: withBadEscapes},
		{marker: "format=url,schemes=https;git+ssh", oracle: isURL("https", "git+ssh"), sample: sampleURL},
		{marker: "format=duration", oracle: isDuration, sample: joined(2, "9999999h", "87600h", "99999999999s", "1m")},
		{marker: "format=duration", oracle: isDuration, sample: joined(4, "0", "1", "15", ".", "-", "+", "s", "1m", "h", "ms", "µs", "μs", "ns", "u", "d", " ")},
	})
}

func TestLiteralsStayLiteral(t *testing.T) {
	awkward := joined(4, "a", "'", `"`, `\`, "`", "\n", "\t", "\x00", "\u00a0", "\u2028", "é", "😀", ".", "*", "(", "[", "|", "$", "%", ",", ";", "{", "}", " ", "//", `\n`, "self")
	random := rand.New(rand.NewPCG(2, 2))
	var properties []property
	for range 8 {
		literal := pick(random, "'", `\`, "a") + awkward(random)
		quoted := strconv.Quote(literal)
		near := func(r *rand.Rand) string {
			return pick(r, literal, literal+"x", "x"+literal, awkward(r), string([]rune(literal)[1:]), strings.ReplaceAll(literal, ".", "x"))
		}
		is := func(text string) bool { return text == literal }
		properties = append(properties,
			property{marker: "enum=" + quoted, sample: near, oracle: is},
			property{marker: "intOrString:values=" + quoted, sample: near, oracle: is, intOrString: true},
			property{marker: "prefix=" + quoted, sample: near, oracle: func(text string) bool { return strings.HasPrefix(text, literal) }},
			property{marker: "notSuffix=" + quoted, sample: near, oracle: func(text string) bool { return !strings.HasSuffix(text, literal) }},
			property{marker: "pattern=" + strconv.Quote(regexp.QuoteMeta(literal)), sample: near, oracle: func(text string) bool { return strings.Contains(text, literal) }},
		)
	}
	check(t, 40, properties)
}

func TestPercentCeilings(t *testing.T) {
	var properties []property
	for _, ceiling := range []int{0, 7, 10, 42, 100, 109, 250, 1000, 31415} {
		properties = append(properties, property{
			marker: fmt.Sprintf("intOrString:percent=true,maxPercent=%d", ceiling), intOrString: true,
			sample: func(r *rand.Rand) string {
				return pick(r, "", "", "", "", "0", "-") + pick(r, strconv.Itoa(r.IntN(2*ceiling+2)), strconv.Itoa(ceiling+r.IntN(3)-1), strconv.Itoa(r.IntN(12))) + "%"
			},
			oracle: func(text string) bool {
				n, err := strconv.Atoi(strings.TrimSuffix(text, "%"))
				return err == nil && n >= 0 && n <= ceiling && text == strconv.Itoa(n)+"%"
			},
		})
	}
	check(t, 100, properties)
}
