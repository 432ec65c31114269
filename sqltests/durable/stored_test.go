package durable

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/disk"
)

var release = flag.Bool("release", false, "write this format's data folder anew; only before the format is released")

func read(t *testing.T, path ...string) []byte {
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return data
}

// A folder under testdata has the data that before.sql left in some version. It must
// hold what that script gives today, and go on alike through after.sql. Connectors are
// detached, so that no outside system is needed.
func TestStoredFoldersOpen(t *testing.T) {
	if *release {
		write(t, fmt.Sprintf("testdata/format%d", disk.Version))
	}
	for version := 1; version <= disk.Version; version++ {
		folder, copied := fmt.Sprintf("testdata/format%d", version), t.TempDir()
		check(t, os.CopyFS(copied, os.DirFS(filepath.Join(folder, "data"))))
		s, reference := open(t, core.Options{Data: copied, Detached: true}), open(t, core.Options{Detached: true})
		reference.do(string(read(t, folder, "before.sql")))
		s.want(s.everything(), reference.dump())
		after := string(read(t, folder, "after.sql"))
		s.want(after, reference.do(after))
		s.want(s.everything(), reference.dump())
	}
}

func exists(kind catalog.Kind) bool {
	defer func() { _ = recover() }()
	return kind.Keyword() != ""
}

// neverRunning are the plan nodes that are rewritten away, or that only one-shot queries have.
var neverRunning = []string{"Apply", "Previous", "Recursion", "Shared"}

// write makes a folder's data, and checks that nothing was left out of its script.
func write(t *testing.T, folder string) {
	o := on(nil)
	o.Data, o.Detached = filepath.Join(folder, "data"), true
	check(t, os.RemoveAll(o.Data))
	s := open(t, o)
	s.do(string(read(t, folder, "before.sql")))
	s.close()

	checkpoint := read(t, o.Data, "checkpoint")
	for _, node := range regexp.MustCompile(`&plan\.(\w+)\{\}`).FindAllSubmatch(read(t, "../../engine/core/stored/plan.go"), -1) {
		name := append(binary.AppendVarint(nil, int64(len(node[1]))), node[1]...)
		if !slices.Contains(neverRunning, string(node[1])) && !bytes.Contains(checkpoint, name) {
			t.Errorf("no query in before.sql has a plan.%s", node[1])
		}
	}
	for kind := catalog.Stream; exists(kind); kind++ {
		if !slices.ContainsFunc(s.core.Catalog().Objects(), func(o *catalog.Object) bool { return o.Kind == kind }) {
			t.Errorf("before.sql makes no %s", kind)
		}
	}
}
