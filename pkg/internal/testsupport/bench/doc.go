// Package bench holds the benchmarks of make bench. They time whole processes, and fail when a target is missed.
package bench
