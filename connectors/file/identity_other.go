//go:build !unix

package file

import "io/fs"

func identityOf(resolved string, _ fs.FileInfo) identity { return identity{resolved: resolved} }
