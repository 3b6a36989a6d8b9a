package report

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// PanicError describes a panic that is being recovered from, and blames the code that it comes from. controller-tools
// panics on some types that it does not support.
func PanicError(cause any) error {
	var callers [128]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	// The frames start with those of the recovery. Past them, the first of either project is the one that panicked.
	for panicking, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case !panicking:
			panicking = frame.Function == "runtime.gopanic"
		case strings.HasPrefix(frame.Function, "sigs.k8s.io/controller-tools/"):
			return fmt.Errorf("controller-tools cannot handle these packages: %v", cause)
		case strings.HasPrefix(frame.Function, "github.com/crdcel/crdcel/"):
			more = false
		}
	}
	return fmt.Errorf("internal error in crdcel, please report it: %v\n%s", cause, debug.Stack())
}

// Recovering returns work that fails, instead of ending the process, if it panics in a goroutine of its own.
func Recovering(name string, work func() error) func() error {
	return func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%s: %w", name, PanicError(cause))
			}
		}()
		return work()
	}
}
