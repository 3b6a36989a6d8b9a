package compile_test

import (
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
)

func TestReleasesDiffer(t *testing.T) {
	var compiler compile.Compiler
	fields := corpus(t)[0]
	for _, c := range []struct{ rule, refusedBy string }{
		{"self.s == oldSelf.s", ""},
		{"self.s != '`'", ""},
		{"isIP(self.s)", "1.30"},
		{"has(self.namespace)", "1.30 to 1.31"},
		{"self.ls.first().hasValue()", "1.30 to 1.32"},
		{"self.ls.last().hasValue()", "1.30 to 1.32"},
		{"optional.unwrap([self.?i]) == [1]", "1.30 to 1.32"},
		{"[self.?i].unwrapOpt() == [1]", "1.30 to 1.32"},
		{"has(self.m.`a.b`)", "1.30 to 1.36"},
		{"message: self.`s`", "1.30 to 1.36"},
		{"type(self.?i) == optional_type", "1.30"},
		{"'%d'.format([self.s]) != ''", "1.31 to 1.38"},
		{"self.s.format([1]) != ''", "1.31"},
		{"duration(self.i) > self.d", "1.37 to 1.38"},
		{"self.ls.includes('a')", "1.30 to 1.37"},

		// For their cost.
		{"quantity(self.s) == quantity(self.t)", "1.30 to 1.31"},
		{"url(self.s) != url(self.t)", "1.30 to 1.31"},
		{"self.?i == oldSelf.?i", "1.30 to 1.32"},
		{"[self.?i] == [oldSelf.?i]", ""},
		{"dyn(self.s).matches('a')", "1.30 to 1.32"},
		{"self.ios.contains(self.ios)", "1.30 to 1.33"},
		{"self.?s.optMap(v, v.matches('a')).orValue(true)", "1.33 to 1.38"},
		{"matches(string(self.i), 'a')", "1.37 to 1.38"},
		{"self.?o.s == oldSelf.?o.s", "1.38"},
		{"dyn(self).ls.all(x, x != '')", "1.38"},
		{"url(self.s).getHost().matches('a')", "1.30 to 1.37"},
	} {
		s := fields
		s.line = c.rule
		refusing := kube.Oldest.Onward().Where(func(release kube.Release) bool { return !compiler.Compile(s.target(release, 1), s.rule()).Fits() })
		if refusing.String() != c.refusedBy {
			t.Errorf("%s is refused by %q, want %q", c.rule, refusing, c.refusedBy)
		}
	}
}

// CompileOnward compiles for few releases, and must miss nothing that the others would find.
func TestCompileOnwardIsTheWorstOfAll(t *testing.T) {
	var compiler compile.Compiler
	for _, s := range corpus(t) {
		if !s.bounded {
			continue
		}
		at, r := s.target(kube.Newest, 1), s.rule()
		compiles, total := true, uint64(0)
		for ; at.Release >= kube.Oldest && compiles; at.Release-- {
			one, onward := compiler.Compile(at, r), compiler.CompileOnward(at, r)
			compiles, total = one.Compiles(), max(total, one.Total())
			if onward.Compiles() != compiles || compiles && onward.Total() != total {
				t.Errorf("%s from %s: got %+v, want compiles=%t and cost %d", s, at.Release, onward, compiles, total)
			}
		}
	}
}
