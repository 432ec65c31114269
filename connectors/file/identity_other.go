//go:build !unix

package file

import "io/fs"

func identityOf(real string, _ fs.FileInfo) identity { return identity{real: real} }
