package model

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the random APIs and objects")
	apis    = flag.Int("apis", 150, "how many APIs to make")
	objects = flag.Int("objects", 6, "how many objects to store for each API; each gives ten writes")
	shrinks = flag.Int("shrinks", 1, "how many failures to shrink and print")
)

func TestServerAgreesWithModel(t *testing.T) {
	b := &bench{server: testkit.Start(t)}
	designs, writes := make([]design, *apis), make([][]write, *apis)
	for i := range designs {
		// An API does not depend on the size of the run.
		d := dice{rand.New(rand.NewPCG(*seed, uint64(i)))}
		designs[i] = d.design(b.serverMinor())
		writes[i] = d.writes(designs[i], *objects)
	}
	products, results := generate(t, designs), make([][]result, *apis)
	var running sync.WaitGroup
	slots := make(chan struct{}, 6)
	for i, p := range products {
		if p.errors != nil {
			continue
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			var err error
			if results[i], err = b.compare(t, p, writes[i]); err != nil {
				t.Errorf("API %d: %v\n%s", i, err, p.source())
			}
		})
	}
	running.Wait()

	var failed []string
	for i, p := range products {
		if k := slices.IndexFunc(results[i], result.disagrees); k >= 0 {
			if failed = append(failed, strconv.Itoa(i)); len(failed) <= *shrinks {
				t.Errorf("API %d of seed %d, shrunk:\n%s", i, *seed, b.shrink(t, failure{p, results[i][k]}))
			} else {
				t.Logf("API %d: model: %s; server: %s", i, results[i][k].model.verdict, results[i][k].server)
			}
		}
	}
	if failed != nil {
		t.Errorf("the server and the model disagree on %d APIs: %v", len(failed), failed)
	}
	checkCoverage(t, products, results)
}
