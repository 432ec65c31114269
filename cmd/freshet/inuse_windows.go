package main

import "golang.org/x/sys/windows"

// errAddressInUse is not syscall.EADDRINUSE, which Windows never returns.
const errAddressInUse = windows.WSAEADDRINUSE
