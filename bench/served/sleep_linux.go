package main

import (
	"syscall"
	"time"
)

// sleepUntil asks the kernel, since Go's own timers are good only to a millisecond here.
func sleepUntil(t time.Time) {
	for left := time.Until(t); left > 0; left = time.Until(t) {
		_ = syscall.Nanosleep(new(syscall.NsecToTimespec(int64(left))), nil) // a signal only ends it early
	}
}
