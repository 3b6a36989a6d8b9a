package example

import (
	"encoding/json"
	"sync"

	"github.com/crdcel/crdcel/pkg/rule"
)

// memory holds the accepting CRD's verdicts on small values. It is safe for concurrent use.
type memory struct{ tests, objects sync.Map }

const longestRemembered = 256

// keywordTest returns a test of a node's values that asks the server only once for each small scalar.
func (m *memory) keywordTest(n *rule.Node) func(value) bool {
	if known, found := m.tests.Load(n); found {
		return known.(func(value) bool)
	}
	var verdicts sync.Map
	passes := keywordTest(n)
	test, _ := m.tests.LoadOrStore(n, func(v value) bool {
		if !isSmallScalar(v) {
			return passes(v)
		}
		verdict, found := verdicts.Load(v)
		if !found {
			verdict, _ = verdicts.LoadOrStore(v, passes(v))
		}
		return verdict.(bool)
	})
	return test.(func(value) bool)
}

func isSmallScalar(v value) bool {
	switch v := v.(type) {
	case string:
		return len(v) <= longestRemembered
	case int64, float64, bool:
		return true
	}
	return false
}

// faults returns what blame does for an object, and calls that only once for each small one.
func (m *memory) faults(content fields, blame func() (int, []*rule.Node)) (int, []*rule.Node) {
	key, err := json.Marshal(content)
	if err != nil || len(key) > longestRemembered {
		return blame()
	}
	known, _ := m.objects.LoadOrStore(string(key), sync.OnceValues(blame))
	return known.(func() (int, []*rule.Node))()
}
