//go:build unix

// Command meter runs a program, and prints its seconds, CPU seconds and peak MiB. The program's output goes to stderr.
//
// On Linux, a process's peak memory starts at that of its parent. So a benchmark, which is larger than some of the
// programs that it measures, cannot start them itself.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	process := exec.CommandContext(context.Background(), os.Args[1], os.Args[2:]...)
	process.Stdout, process.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	if err := process.Run(); process.ProcessState == nil {
		log.Fatal(err)
	}
	elapsed, state := time.Since(start), process.ProcessState
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Println(elapsed.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak)
	os.Exit(state.ExitCode())
}
