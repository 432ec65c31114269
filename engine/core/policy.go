package core

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Files says which files statements may name. The zero Files allows none.
type Files struct {
	anywhere bool
	root     string // absolute, without symbolic links
}

// AnyFile allows every path.
func AnyFile() Files { return Files{anywhere: true} }

// FilesUnder allows the paths under a folder, which relative ones start from.
func FilesUnder(dir string) (Files, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return Files{}, err
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return Files{}, fmt.Errorf("%s is not a folder", dir)
	}
	return Files{root: root}, nil
}

// Resolve returns the path to open for one that a statement gives, or refuses it.
// The file need not exist.
func (f Files) Resolve(path string) (string, error) {
	switch {
	case f.anywhere:
		return path, nil
	case f.root == "":
		return "", sqlerr.New(sqlerr.InsufficientPrivilege, "this server does not read or write files").
			WithHint("Start it with --files DIR, or send the data from the client, as psql's \\copy does.")
	}
	full := filepath.Clean(path)
	if !filepath.IsAbs(full) {
		full = filepath.Join(f.root, full)
	}
	if resolved, ok := followLinks(full); ok {
		if rel, err := filepath.Rel(f.root, resolved); err == nil && filepath.IsLocal(rel) {
			return resolved, nil
		}
	}
	return "", sqlerr.New(sqlerr.InsufficientPrivilege, "path %q is outside the server's folder for files", path).
		WithHint("Give a path under the folder that --files names.")
}

// followLinks resolves the symbolic links in the part of a path that exists. It
// reports false for one that leads nowhere, since creating it might go anywhere.
func followLinks(path string) (string, bool) {
	missing := ""
	for {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
			break
		}
		path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing)
	}
	resolved, err := filepath.EvalSymlinks(path)
	return filepath.Join(resolved, missing), err == nil
}
