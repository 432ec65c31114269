package durable

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const restart = "SELECT 'restart'"

// Each step of the workload happens whole or not at all.
var workload = []string{
	"CREATE STREAM e (t int, k int) WITH (time = 't', time_unit = 's', lateness = '2 seconds', on_late = 'reject')",
	"CREATE TABLE names (k int PRIMARY KEY, name text)",
	"INSERT INTO names VALUES (1, 'one'), (2, 'a name that is long')",
	"CREATE STREAM counts AS SELECT name, count(*) FROM e [RANGE 5 SECONDS] JOIN names USING (k) GROUP BY name",
	"INSERT INTO e VALUES (1, 1), (3, 2), (2, 1), (6, 2)",
	"CHECKPOINT",
	"BEGIN; INSERT INTO e VALUES (9, 1), (1, 2); UPDATE names SET name = 'uno' WHERE k = 1; COMMIT",
	"CREATE STREAM bulk (n int)",
	"INSERT INTO bulk SELECT generate_series(1, 66000)",
	restart,
	"ADVANCE CLOCK BY 1 MINUTE",
	"CHECKPOINT",
	"INSERT INTO e VALUES (12, 2)",
	restart,
	"CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM bulk",
	"ALTER STREAM bulk SET (retention = '1 kB')",
	"CHECKPOINT",
	"ALTER TABLE names ADD COLUMN since int DEFAULT 7",
	"CLOSE STREAM e",
}

// references returns what an engine holds after each number of steps.
func references(t *testing.T) []string {
	s := open(t, core.Options{})
	dumps := []string{s.dump()}
	for _, sql := range workload {
		s.do(sql)
		dumps = append(dumps, s.dump())
	}
	return dumps
}

func TestAPowerLossAtEachFileOperation(t *testing.T) {
	t.Parallel()
	type crash struct {
		fs *vfs.MemFS
		// The steps that were acknowledged before it, and begun by the end of it.
		least, most int64
	}
	var crashes []crash
	var mu sync.Mutex
	var done atomic.Int64
	mem, rng := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 2))
	fs := errorfs.Wrap(mem, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		for _, percent := range []int{0, 60} {
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
				crashes = append(crashes, crash{least: done.Load(), fs: mem.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: percent, RNG: rng}), most: done.Load() + 1})
			}
		}
		return nil
	}))
	s := open(t, on(fs))
	for _, sql := range workload {
		if s.do(sql); sql == restart {
			s.close()
			s = open(t, on(fs))
		}
		done.Add(1)
	}
	s.close()

	want := references(t)
	for i, c := range crashes {
		s, err := tryOpen(t, on(c.fs))
		check(t, err)
		if got := s.dump(); !slices.Contains(want[c.least:min(int(c.most)+1, len(want))], got) {
			t.Fatalf("crash %d, after %d steps:\n%s\nwant:\n%s", i, c.least, got, want[c.least])
		}
		s.close()
		crashes[i].fs = nil
	}
	t.Logf("%d crashes", len(crashes))
}

func TestAnErrorAtEachFileOperation(t *testing.T) {
	t.Parallel()
	want := references(t)
	for at := int64(1); ; at++ {
		var count atomic.Int64
		mem := vfs.NewCrashableMem()
		survive(t, want, errorfs.Wrap(mem, errorfs.InjectorFunc(func(errorfs.Op) error {
			if count.Add(1) == at {
				return syscall.EIO
			}
			return nil
		})))
		s, err := tryOpen(t, on(mem.CrashClone(vfs.CrashCloneCfg{})))
		check(t, err)
		s.want(s.everything(), want[len(workload)])
		if s.close(); count.Load() < at {
			t.Logf("%d operations", at)
			return
		}
	}
}

// survive gets through the workload on a file system that fails once. A step that
// fails is run again, unless the engine stops and turns out to have kept it.
func survive(t *testing.T, want []string, fs vfs.FS) {
	start := func() *server {
		s, err := tryOpen(t, on(fs))
		if err != nil {
			s, err = tryOpen(t, on(fs))
		}
		check(t, err)
		return s
	}
	s := start()
	for i, sql := range workload {
		_, err := s.try(sql)
		if sql == restart {
			s.close()
			s = start()
		}
		if err == nil {
			continue
		}
		wantError(t, err, sqlerr.IOError, "input/output error")
		if _, err := s.try("SELECT count(*) FROM freshet.streams"); err != nil {
			s.close()
			if s = start(); s.dump() == want[i+1] {
				continue
			}
		}
		s.want(s.everything(), want[i])
		if _, err := s.try(sql); err != nil {
			// A failed sync that nobody waited for shows only now.
			s.close()
			s = start()
			s.do(sql)
		}
	}
	s.close()
}

func TestAFullDiskFailsWritesAndRecovers(t *testing.T) {
	var full atomic.Bool
	mem := vfs.NewCrashableMem()
	fs := errorfs.Wrap(mem, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if full.Load() && (op.Kind == errorfs.OpFileWrite || op.Kind == errorfs.OpFileWriteAt) {
			return syscall.ENOSPC
		}
		return nil
	}))
	s := open(t, on(fs))
	s.do("CREATE STREAM bulk (n int); CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM bulk; INSERT INTO bulk VALUES (1)")
	full.Store(true)
	for range 2 {
		for _, sql := range []string{"INSERT INTO bulk VALUES (10)", "INSERT INTO bulk SELECT generate_series(1, 90000)", "CHECKPOINT", "DROP STREAM bulk CASCADE"} {
			_, err := s.try(sql)
			wantError(t, err, sqlerr.DiskFull, "no space left")
			s.want("SELECT * FROM total", "1")
		}
		s.close()
		s = open(t, on(fs))
	}
	full.Store(false)
	s.want("INSERT INTO bulk VALUES (2); SELECT * FROM total", "3")
	open(t, on(mem.CrashClone(vfs.CrashCloneCfg{}))).want("SELECT * FROM total", "3")
}

func TestResultsWaitForTheirSyncWhichWritersShare(t *testing.T) {
	const writers = 8
	var syncs atomic.Int64
	var gate sync.RWMutex
	mem, written := vfs.NewCrashableMem(), make(chan struct{}, 100)
	s := open(t, on(errorfs.Wrap(mem, errorfs.InjectorFunc(func(op errorfs.Op) error {
		switch op.Kind {
		case errorfs.OpFileWrite:
			written <- struct{}{}
		case errorfs.OpFileSyncData:
			gate.RLock()
			defer gate.RUnlock()
			syncs.Add(1)
		}
		return nil
	}))))
	s.do("CREATE TABLE t (n int)")
	for len(written) > 0 {
		<-written
	}
	gate.Lock()
	syncs.Store(0)
	s.do("SET synchronous_commit = off; INSERT INTO t VALUES (0)") // returns though no sync can
	var clients sync.WaitGroup
	for range writers {
		other := s.other()
		clients.Go(func() { other.do("INSERT INTO t VALUES (1)") })
	}
	for range writers + 1 {
		<-written
	}
	clients.Go(func() {
		seen := s.do("SELECT count(*) FROM t")
		open(t, on(mem.CrashClone(vfs.CrashCloneCfg{}))).want("SELECT count(*) FROM t", seen)
	})
	gate.Unlock()
	if clients.Wait(); syncs.Load() > 3 {
		t.Errorf("%d writers took %d syncs", writers, syncs.Load())
	}
}
