//go:build !linux

package main

import "os"

func peakMemory(*os.ProcessState) string { return "not measured on this system" }
