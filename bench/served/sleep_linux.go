package main

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/freshet-sql/freshet/bench/rig"
)

// alarm is a timer of the kernel, since Go's own are good only to a millisecond here. It is
// read as a socket is: a thread that slept in the kernel could leave none to poll the sockets,
// and an answer would then be noticed only at the next insert.
var alarm = sync.OnceValues(func() (int, *os.File) {
	fd := rig.Must(unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC))
	return fd, os.NewFile(uintptr(fd), "alarm")
})

func sleepUntil(t time.Time) {
	if left := time.Until(t); left > 0 {
		fd, file := alarm()
		rig.Check(unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(left))}, nil))
		rig.Must(file.Read(make([]byte, 8)))
	}
}
