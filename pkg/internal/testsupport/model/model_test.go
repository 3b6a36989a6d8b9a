package model

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the random APIs and objects")
	apis    = flag.Int("apis", 150, "how many APIs to make")
	only    = flag.String("only", "", "the numbers of the APIs to make, with commas, in place of the first ones")
	objects = flag.Int("objects", 6, "how many objects to store for each API; each gives about 13 writes")
	steps   = flag.Int("steps", 30, "how many updates to try in the random walk from each object")
	shrinks = flag.Int("shrinks", 1, "how many failures to shrink and print")
)

func TestServerAgreesWithModel(t *testing.T) {
	h, indexes := &harness{server: servers.Start(t)}, chosenAPIs(t)
	randoms, designs, samples := make([]random, len(indexes)), make([]design, len(indexes)), make([][]sample, len(indexes))
	for i, index := range indexes {
		// An API does not depend on the size of the run.
		randoms[i] = random{rand.New(rand.NewPCG(*seed, uint64(index)))}
		designs[i] = randoms[i].design(h.serverMinor())
		samples[i] = randoms[i].samples(designs[i], *objects)
	}
	clients, products := startClients(t, designs), generate(t, designs)
	sequences := make([][]sequence, len(indexes))
	for i, p := range products {
		p.client = clients[i]
		p.skipIfTooOld(h.server.Kube())
		for _, s := range samples[i] {
			s.rewritten = p.client(p.root.defaulted(s.stored))
			checkEquality(t, p.design, s)
			sequences[i] = append(sequences[i], randoms[i].sequences(p.design, s)...)
		}
	}
	results, errs := judgeAll(products, func(i int) ([]result, error) {
		single, err := h.compare(t, products[i], sequences[i])
		if err != nil {
			return nil, err
		}
		walked, err := h.walk(t, randoms[i], products[i])
		return append(single, walked...), err
	})
	for i, err := range errs {
		if err != nil {
			t.Errorf("API %d: %v\n%s", indexes[i], err, designs[i])
		}
	}
	checkCoverage(t, indexes, products, results)
	h.reportFaults(t, indexes, products, results)
}

func chosenAPIs(t *testing.T) []int {
	var indexes []int
	if *only == "" {
		for i := range testkit.Rounds(*apis) {
			indexes = append(indexes, i)
		}
		return indexes
	}
	for number := range strings.SplitSeq(*only, ",") {
		index, err := strconv.Atoi(number)
		testkit.Must(t, err)
		indexes = append(indexes, index)
	}
	return indexes
}

// reportFaults reports the first write with each fault on each API.
func (h *harness) reportFaults(t *testing.T, indexes []int, products []*product, results [][]result) {
	var failures []failure
	var failed []int
	byFault := map[fault][]int{}
	for i, p := range products {
		for _, r := range results[i] {
			if r.fault != "" && !slices.Contains(byFault[r.fault], indexes[i]) {
				byFault[r.fault] = append(byFault[r.fault], indexes[i])
				failures, failed = append(failures, failure{p, r}), append(failed, indexes[i])
				t.Logf("API %d: %s", indexes[i], r.summary())
			}
		}
	}
	if failures == nil {
		return
	}
	for i, f := range h.shrink(t, failures[:min(*shrinks, len(failures))]) {
		t.Errorf("API %d of seed %d, shrunk:\n%s", failed[i], *seed, f)
	}
	for _, kind := range slices.Sorted(maps.Keys(byFault)) {
		t.Logf("%s: %d APIs: %v", kind, len(byFault[kind]), byFault[kind])
	}
	t.Errorf("the server and the model disagree on %d APIs", len(slices.Compact(failed)))
}
