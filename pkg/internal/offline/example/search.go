package example

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

type search struct {
	*Finder
	*editor
	// refusing is nil if any valid object will do.
	refusing *admission.Resource
	// focus are the nodes that the refusing CRD constrains.
	focus []*rule.Node
	work  int
}

// candidate is an object and how it fares. Its content is never changed.
type candidate struct {
	content fields
	refused bool
	// arrives says that it has a value at the end of the approach.
	arrives bool
	// faults is 0 if the accepting CRD accepts it.
	faults   int
	suspects []*rule.Node
}

func (c *candidate) isExample() bool { return c.refused && c.faults == 0 }

// distance is lower for a candidate that seems nearer to an example.
func (c *candidate) distance() int {
	switch {
	case c.refused:
		return 2 * c.faults
	case c.arrives:
		return 2*c.faults + 3
	}
	// Taking out what the search is about mends most faults, so it has to cost more than several.
	return 2*c.faults + 12
}

func (s *search) object(content fields) *admission.Object {
	obj := &admission.Object{Object: runtime.DeepCopyJSON(content)}
	obj.SetGroupVersionKind(s.server.Kind)
	if obj.GetName() == "" {
		obj.SetName("example")
	}
	return obj
}

func (s *search) judge(ctx context.Context, content fields) *candidate {
	s.work += effort(content)
	obj := s.object(content)
	c := &candidate{content: content, refused: s.refusing == nil || Refusal(ctx, s.refusing, obj) != nil, arrives: holds(content, s.approach)}
	c.faults, c.suspects = s.Finder.memory.faults(content, func() (int, []*rule.Node) { return s.faultsOf(ctx, obj) })
	return c
}

// shows reports whether an object is an example. It asks the refusing CRD first, which has only one constraint.
func (s *search) shows(ctx context.Context, content fields) bool {
	if Refusal(ctx, s.refusing, s.object(content)) == nil {
		s.work += effort(content)
		return false
	}
	return s.judge(ctx, content).isExample()
}

func effort(content fields) int {
	const weightOfVerdict = 30
	return 1 + weight(content)/weightOfVerdict
}

func (s *search) goesOn(ctx context.Context) bool { return s.work < mostWork && ctx.Err() == nil }

// guess returns the content of an example that one edit makes of the plainest valid object, or nil. Most are found so,
// with few verdicts of the accepting CRD, each of which takes time in proportion to all its rules.
func (s *search) guess(ctx context.Context) fields {
	const guesses = 48
	start := s.mend(ctx, s.freshObject())
	if start.isExample() {
		return start.content
	}
	for i := 0; i < guesses && start.faults == 0 && len(s.focus) > 0 && s.goesOn(ctx); i++ {
		if content := s.edit(start.content, pick(s.random, s.focus)); s.shows(ctx, content) {
			return content
		}
	}
	return nil
}

// walk returns the content of an example, or nil.
func (s *search) walk(ctx context.Context) fields {
	// Objects grow with each step, so the walk starts over now and then.
	const steps, mostEdits = 12, 4
	var start *candidate
	for s.goesOn(ctx) {
		valid := start
		if start == nil || s.oneIn(4) {
			valid = s.mend(ctx, s.freshObject())
		}
		for range steps {
			if valid.isExample() || len(s.focus) == 0 || !s.goesOn(ctx) {
				break
			}
			if start == nil && valid.faults == 0 && valid.arrives {
				start = valid
			}
			content := valid.content
			for range 1 + s.random.IntN(mostEdits) {
				content = s.edit(content, pick(s.random, s.focus))
			}
			if next := s.mend(ctx, content); next.faults <= valid.faults && (next.arrives || !valid.arrives) {
				valid = next
			}
		}
		if valid.isExample() {
			return valid.content
		}
	}
	return nil
}

// mend edits an object until the accepting CRD accepts it, or until that seems hopeless.
func (s *search) mend(ctx context.Context, content fields) *candidate {
	const patience = 16
	best := s.judge(ctx, content)
	for tries := 0; best.faults > 0 && len(best.suspects) > 0 && tries < patience && s.goesOn(ctx); tries++ {
		next := s.judge(ctx, s.edit(best.content, pick(s.random, best.suspects)))
		if next.distance() < best.distance() {
			tries = 0
		}
		if next.distance() <= best.distance() {
			best = next
		}
	}
	return best
}

// approachTo returns the steps that the paths to some nodes share, without the root and the nodes themselves.
func approachTo(nodes []*rule.Node) []*rule.Node {
	if len(nodes) == 0 {
		return nil
	}
	last := nodes[0].Parent
	for slices.ContainsFunc(nodes, func(n *rule.Node) bool { return !schema.Contains(last, n.Parent) }) {
		last = last.Parent
	}
	return last.Below(nil)[1:]
}

// holds reports whether a value has another at the end of a path.
func holds(v value, path []*rule.Node) bool {
	if len(path) == 0 {
		return v != nil
	}
	inner, _ := v.(items)
	if entries, isObject := v.(fields); isObject && path[0].IsField() {
		inner = items{entries[path[0].Name]}
	} else if isObject {
		inner = slices.Collect(maps.Values(entries))
	}
	return slices.ContainsFunc(inner, func(v value) bool { return holds(v, path[1:]) })
}

func pick[T any](random *rand.Rand, among []T) T { return among[random.IntN(len(among))] }

// weight counts the values in a value, and the pairs of objects in a list, which rules often compare.
func weight(v value) int {
	const bytesPerValue = 100
	count := 1
	switch v := v.(type) {
	case string:
		count += len(v) / bytesPerValue
	case items:
		for _, item := range v {
			count += weight(item)
			if _, isObject := item.(fields); isObject {
				count += len(v) / 2
			}
		}
	case fields:
		for _, field := range v {
			count += weight(field)
		}
	}
	return count
}
