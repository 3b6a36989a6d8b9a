// Package model holds the model-based test. It makes small APIs and objects at random, and compares a server's verdicts
// on them, for single writes and along random walks of updates, with those of a plain Go model of what the markers promise.
// The model shares no code with the planner, and real Go types decide what a client writes back.
//
//	go test ./pkg/internal/testsupport/model -v -seed 7 -apis 500
//	go test ./pkg/internal/testsupport/model -v -seed 7 -only 12,340 -shrinks 2
//	hack/e2e.sh ./pkg/internal/testsupport/model -v -seed 7 -apis 150 -steps 100
package model
