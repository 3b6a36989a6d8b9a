package model

import (
	"maps"
	"reflect"
	"slices"
)

// This file holds a server to what is promised of a series of updates. It judges what real Go writes back, and asks the
// model only whether a value is valid, so it also finds a gap that the model of a single write shares with crdcel.

// violation is a mark that is broken at some path. The items of an atomic list share one.
type violation struct {
	*mark
	path string
}

// asGoWrites returns an object as it is stored after a Go client has rewritten it, or nil if Go cannot decode it.
func (p *product) asGoWrites(stored any) object {
	if rewritten := p.client(p.root.defaulted(stored)); rewritten != nil {
		return entries(p.root.defaulted(rewritten))
	}
	return nil
}

// violations returns those of an object, each with its change from an old one.
func (p *product) violations(old, updated any) map[violation]change {
	j := newJudge(func(*mark) loss { return 0 })
	j.values(p.whole(old, updated))
	return j.violations
}

// brokenPromise returns the fault in the verdict on the last of some writes, and the mark that it is about, if any.
func (p *product) brokenPromise(writes []write, r result) (fault, *mark) {
	last := writes[len(writes)-1]
	if last.old == nil {
		return "", nil
	}
	old, updated := p.held(last)
	before, after := p.asGoWrites(old), p.asGoWrites(updated)
	switch {
	case before == nil || after == nil:
		return "", nil
	case !r.server.Accepted:
		if p.isOnlyRewritten(last, before) && !p.mayLockOut(old, updated) {
			return lockedOut, nil
		}
		return "", nil
	}
	// An omitzero struct that holds an empty list is written as {} first, and left out by the next client.
	if m := p.newlyBroken(old, updated, before, p.asGoWrites(after)); m != nil {
		return becameInvalid, m
	}
	for first := range len(writes) - 1 {
		if m := p.bypassed(writes[first:]); m != nil {
			return bypass, m
		}
	}
	return "", nil
}

// isOnlyRewritten reports whether a write leaves its half of the object as it is, or as Go writes that back.
func (p *product) isOnlyRewritten(w write, rewritten object) bool {
	half := map[bool]string{true: "status", false: "spec"}[w.toStatus]
	old, updated := p.held(w)
	sent := entries(updated)[half]
	return reflect.DeepEqual(sent, entries(old)[half]) || reflect.DeepEqual(sent, rewritten[half]) && !p.hasDefaultedZero(old)
}

// mayLockOut reports whether the manual or a warning says that a mark can refuse a write which changes nothing for Go.
func (p *product) mayLockOut(old, updated any) bool {
	for v, c := range p.violations(old, updated) {
		if v.noGuard || c.list != nil && !c.list.ratchetItems {
			return true
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(p.losses)), func(l loss) bool { return l != 0 })
}

// newlyBroken returns a mark that Go finds broken after an update, at a place where it was not before.
func (p *product) newlyBroken(old, updated any, before, after object) *mark {
	had, asWritten := p.violations(nil, before), p.violations(nil, updated)
	maps.Copy(had, p.violations(nil, old))
	withoutZeros := p.violations(old, p.root.withoutDropped(updated, after))
	for v := range p.violations(nil, after) {
		_, wasBroken := had[v]
		_, isBroken := asWritten[v]
		// An object that is valid as it is written can still be one that Go makes invalid. If Go adds a zero, that has a warning. If
		// it drops one, the update must count as removing the field, where a guard can tell.
		c, isBrokenWithoutZeros := withoutZeros[v]
		// With ratchet=false, the server does not run a rule on a map list that is only reordered.
		isPromised := p.losses[v.mark] == 0 && (!v.noGuard || !v.is("rule") && v.where == nil && v.when == nil)
		// Go writes the zeros of an inlined pointer only beside a sibling, but a guard always takes them for Go's.
		isPromised = isPromised && !c.inPointer
		if isBrokenWithoutZeros && v.countsFields() {
			isPromised = isPromised && !slices.ContainsFunc(c.counted(v.mark), (*node).isKeptByInlinedPointer)
		}
		if !wasBroken && isPromised && isBrokenWithoutZeros && (isBroken || v.testsOnlyPresence() && c.isGuarded(v.mark)) {
			return v.mark
		}
	}
	return nil
}

// withoutDropped returns a value without the fields that Go has left out of it.
func (n *node) withoutDropped(v, rewritten any) any {
	if n.kind == mapList {
		var kept []any
		for i, item := range items(v) {
			kept = append(kept, n.element.withoutDropped(item, items(rewritten)[i]))
		}
		return append([]any{}, kept...)
	}
	if !n.kind.in(structure, dictionary) {
		return v
	}
	kept := object{}
	for key, value := range entries(v) {
		if child, written := n.child(key), entries(rewritten)[key]; child != nil && value != nil && written != nil {
			kept[key] = child.withoutDropped(value, written)
		}
	}
	return kept
}

// bypassed returns an update marker that held at every step of a series, and yet is broken from its start to its end.
func (p *product) bypassed(writes []write) *mark {
	first, _ := p.held(writes[0])
	_, last := p.held(writes[len(writes)-1])
	if writes[0].old == nil {
		return nil
	}
	whole := p.transitions(first, last)
	for _, w := range writes {
		steps := p.transitions(p.held(w))
		whole = slices.DeleteFunc(whole, func(t transition) bool {
			return !slices.ContainsFunc(steps, func(other transition) bool { return other.mark == t.mark && other.path == t.path })
		})
	}
	for _, t := range whole {
		how := comparison{anyOrder: true}
		if p.losses[t.mark]&unknownNotCompared != 0 {
			how.raw = noContent
		}
		if !t.isAllowed(how, len(writes)) {
			return t.mark
		}
	}
	return nil
}
