package model

import "math/rand/v2"

// random makes the choices for one API.
type random struct{ *rand.Rand }

func (r random) chance(percent int) bool { return r.IntN(100) < percent }

func pick[T any](r random, choices ...T) T { return choices[r.IntN(len(choices))] }

// several returns up to count different choices.
func several[T any](r random, count int, choices []T) []T {
	var chosen []T
	for _, i := range r.Perm(len(choices))[:min(count, len(choices))] {
		chosen = append(chosen, choices[i])
	}
	return chosen
}
