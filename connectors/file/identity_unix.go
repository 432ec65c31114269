//go:build unix

package file

import (
	"io/fs"
	"syscall"
)

func identityOf(resolved string, info fs.FileInfo) identity {
	if s, ok := info.Sys().(*syscall.Stat_t); ok && s.Ino != 0 {
		return identity{device: uint64(s.Dev), inode: s.Ino} //nolint:unconvert // its type differs between systems
	}
	return identity{resolved: resolved}
}
