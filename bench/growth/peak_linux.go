package main

import (
	"fmt"
	"os"
	"syscall"
)

func peakMemory(p *os.ProcessState) string {
	return fmt.Sprintf("%d MiB", p.SysUsage().(*syscall.Rusage).Maxrss/1024)
}
