//go:build unix

package bench

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

const storedApp = `apiVersion: quickstart.example.com/v1
kind: App
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"quickstart.example.com/v1","kind":"App","metadata":{"annotations":{},"labels":{"app.kubernetes.io/name":"web","app.kubernetes.io/part-of":"shop"},"name":"web-NUMBER","namespace":"shop"},"spec":{"image":"example.com/shop/web:1.NUMBER","maxSurge":"25%","port":"https","source":"Image","storageClass":"fast","voters":3}}
  creationTimestamp: "2026-01-01T00:00:00Z"
  generation: 2
  labels:
    app.kubernetes.io/name: web
    app.kubernetes.io/part-of: shop
  name: web-NUMBER
  namespace: shop
  resourceVersion: "1NUMBER"
  uid: 6f1d1c0e-2c5b-4f0a-9a57-3f3c0d9e7b11
spec:
  image: example.com/shop/web:1.NUMBER
  maxSurge: 25%
  port: https
  source: Image
  storageClass: fast
  voters: 3
status:
  replicas: 3
`

// dump is the layout of a file of objects.
type dump struct{ head, object, separator, tail string }

// write does not hold the file in memory, because a child's peak memory counts its parent's.
func (d dump) write(b *testing.B, objects int) string {
	path := filepath.Join(b.TempDir(), "dump")
	file, err := os.Create(path)
	testkit.Must(b, err)
	out, before := bufio.NewWriter(file), d.head
	for i := range objects {
		_, _ = out.WriteString(before + strings.ReplaceAll(d.object, "NUMBER", strconv.Itoa(100_000+i))) // Flush reports it.
		before = d.separator
	}
	_, _ = out.WriteString(d.tail)
	testkit.Must(b, out.Flush())
	testkit.Must(b, file.Close())
	return path
}

// BenchmarkList audits a List of 200 MB as kubectl writes it, and the same objects as separate documents.
func BenchmarkList(b *testing.B) {
	compact, err := yaml.YAMLToJSON([]byte(storedApp))
	testkit.Must(b, err)
	asJSON := func(prefix string) string {
		text, err := json.MarshalIndent(json.RawMessage(compact), prefix, "    ")
		testkit.Must(b, err)
		return prefix + string(text)
	}
	yamlItem := "- " + strings.ReplaceAll(strings.TrimSpace(storedApp), "\n", "\n  ") + "\n"
	for _, format := range []struct {
		name            string
		list, documents dump
	}{
		{"YAML", dump{"apiVersion: v1\nitems:\n", yamlItem, "", "kind: List\n"}, dump{object: storedApp, separator: "---\n"}},
		{
			"JSON", dump{"{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", asJSON("        "), ",\n", "\n    ],\n    \"kind\": \"List\"\n}\n"},
			dump{object: asJSON(""), separator: "\n"},
		},
	} {
		objects := 200_000_000/len(format.list.object) + 1
		audit := func(d dump) usage {
			path := d.write(b, objects)
			defer func() { testkit.Must(b, os.Remove(path)) }()
			return crdcel(filepath.Join(testkit.Root(), "testdata", "examples", "quickstart"), "validate", "--crds", "crds", "--stored", path).run(b)
		}
		list, documents := audit(format.list), audit(format.documents)
		b.Logf("%s: %d objects; as a List %.1f s on %.1f cores and %.0f MiB; as documents %.1f s on %.1f cores and %.0f MiB", format.name, objects,
			list.seconds, list.cpuSeconds/list.seconds, list.mebibytes, documents.seconds, documents.cpuSeconds/documents.seconds, documents.mebibytes)
		atMost(b, format.name+": the memory in MiB", list.mebibytes, 300)
		atMost(b, format.name+": the time over that of separate documents", list.seconds/documents.seconds, 2)
		atMost(b, format.name+": the wall time over the CPU time", list.seconds/list.cpuSeconds, 0.7)
	}
}
