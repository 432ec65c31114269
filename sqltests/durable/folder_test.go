package durable

import (
	"bytes"
	"io"
	"testing"

	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func rewrite(t *testing.T, fs vfs.FS, name string, change func([]byte) []byte) {
	f, err := fs.Open(dir + "/" + name)
	check(t, err)
	data, err := io.ReadAll(f)
	check(t, err)
	f, err = fs.Create(dir+"/"+name, vfs.WriteCategoryUnspecified)
	check(t, err)
	_, err = f.Write(change(data))
	check(t, err)
}

// flip damages the last place that holds some text.
func flip(text string) func([]byte) []byte {
	return func(data []byte) []byte {
		data[bytes.LastIndex(data, []byte(text))] ^= 1
		return data
	}
}

// filled returns a folder that has a file of each kind.
func filled(t *testing.T) *vfs.MemFS {
	fs := vfs.NewCrashableMem()
	s := open(t, on(fs))
	s.do(`CREATE STREAM bulk (n int); INSERT INTO bulk SELECT generate_series(1, 66000); CREATE TABLE t (v text); CHECKPOINT;
		INSERT INTO bulk SELECT generate_series(1, 40000); INSERT INTO t VALUES ('the last but one'); INSERT INTO t VALUES ('the very last')`)
	s.close()
	return fs
}

func TestDamageIsNamedAndRefused(t *testing.T) {
	whole := filled(t)
	for _, c := range []struct {
		prefix string
		change func([]byte) []byte
	}{
		{"log-", flip("the last but one")},
		{"log-", flip("the very last")},
		{"log-", flip("freshet")},
		{"log-", func(data []byte) []byte { return data[:100] }},
		{"checkpoint", flip("bulk")},
		{"checkpoint", func(data []byte) []byte { return data[:len(data)-1] }},
		{"rows-", flip("Rows")},
		{"format", flip("format")},
		{"history-", flip("Firsts")},
	} {
		fs := whole.CrashClone(vfs.CrashCloneCfg{})
		var name string
		for _, name = range files(t, fs, c.prefix) {
			rewrite(t, fs, name, c.change)
		}
		s, err := tryOpen(t, on(fs))
		if err == nil && c.prefix == "history-" { // it is read when it is needed
			_, err = s.try("SELECT sum(n) FROM bulk")
			s.want("SELECT count(*) FROM t", "2")
			s.close()
		}
		wantError(t, err, sqlerr.DataCorrupted, c.prefix)
	}
	for _, prefix := range []string{"log-", "checkpoint", "rows-", "history-"} {
		fs := whole.CrashClone(vfs.CrashCloneCfg{})
		for _, name := range files(t, fs, prefix) {
			check(t, fs.Remove(dir+"/"+name))
		}
		_, err := tryOpen(t, on(fs))
		wantError(t, err, sqlerr.DataCorrupted, "")
	}
}

func TestATornTailIsDropped(t *testing.T) {
	fs := vfs.NewMem()
	s := open(t, on(fs))
	s.do("CREATE TABLE t (v text); INSERT INTO t VALUES ('synced')")
	var marker []byte
	rewrite(t, fs, "synced", func(data []byte) []byte { marker = data; return data })
	s.do("INSERT INTO t VALUES ('torn in the middle'); INSERT INTO t VALUES ('beyond the tear')")
	s.close()
	rewrite(t, fs, "synced", func([]byte) []byte { return marker })
	rewrite(t, fs, files(t, fs, "log-")[0], flip("in the middle"))

	s = open(t, on(fs))
	s.want("INSERT INTO t VALUES ('new'); TABLE t", "synced\nnew")
	s.close()
	open(t, on(fs)).want("TABLE t", "synced\nnew")
}

func TestANewerFormatIsRefusedInAnyFile(t *testing.T) {
	whole := filled(t)
	for _, prefix := range []string{"format", "synced", "checkpoint", "log-", "rows-"} {
		fs := whole.CrashClone(vfs.CrashCloneCfg{})
		name := files(t, fs, prefix)[0]
		rewrite(t, fs, name, func([]byte) []byte {
			var file bytes.Buffer
			_, err := record.NewWriter(&file).WriteRecord([]byte("freshet 99 " + name + "\n"))
			check(t, err)
			return file.Bytes()
		})
		_, err := tryOpen(t, on(fs))
		wantError(t, err, sqlerr.FeatureNotSupported, name+`" was written by a newer Freshet`)
	}
}

func TestAFolderHasOneOwner(t *testing.T) {
	o := core.Options{Data: t.TempDir()}
	s := open(t, o)
	_, err := tryOpen(t, o)
	wantError(t, err, sqlerr.ObjectInUse, "in use")
	s.close()
	open(t, o)
}

func TestFilesGoWithWhatTheyHold(t *testing.T) {
	fs := vfs.NewMem()
	s := open(t, on(fs))
	count := func(prefix string, want int) {
		t.Helper()
		if got := files(t, fs, prefix); len(got) != want {
			t.Fatalf("got %q, want %d", got, want)
		}
	}
	s.do("CREATE STREAM bulk (n int); BEGIN; INSERT INTO bulk SELECT generate_series(1, 100000); ROLLBACK")
	count("rows-", 0)
	s.do("INSERT INTO bulk SELECT generate_series(1, 200000); CHECKPOINT")
	count("history-", 3)
	count("rows-", 0)
	count("log-", 0)

	reader := s.other()
	reader.do("BEGIN; DECLARE c CURSOR FOR SELECT n FROM bulk; FETCH 1 FROM c")
	s.do("ALTER STREAM bulk SET (retention = '1 kB'); CHECKPOINT")
	reader.want("MOVE 149998 IN c; FETCH 1 FROM c; COMMIT", "150000")
	reader.session.Close()
	s.do("INSERT INTO bulk VALUES (1); CHECKPOINT")
	count("history-", 0)
}

func TestLargeWritesAndHistoryOnDiskChangeNoAnswer(t *testing.T) {
	fs := vfs.NewMem()
	s, reference := open(t, on(fs)), open(t, core.Options{})
	for _, sql := range []string{
		"CREATE STREAM bulk (n int) WITH (time = 'n', time_unit = 's', lateness = '5 seconds', retention = '2 days')",
		"CREATE MATERIALIZED VIEW recent AS SELECT count(*), sum(n) FROM bulk [RANGE 1 HOUR]",
		"INSERT INTO bulk SELECT n - n % 4 * 2 FROM generate_series(1, 70000) n",
		"INSERT INTO bulk SELECT CASE n WHEN 100000 THEN 5 ELSE n END FROM generate_series(70001, 140000) n",
		"ALTER STREAM bulk SET (on_late = 'reject')",
		`BEGIN; INSERT INTO bulk SELECT CASE n % 30000 WHEN 0 THEN 5 ELSE n END FROM generate_series(70001, 140000) n;
			SAVEPOINT p; INSERT INTO bulk SELECT generate_series(140001, 190000); ROLLBACK TO p; INSERT INTO bulk VALUES (140002); COMMIT`,
		"ALTER STREAM bulk ADD COLUMN note text DEFAULT 'a value too long for a word'",
		"CHECKPOINT",
		"INSERT INTO bulk SELECT generate_series(140003, 210000), 'x'",
		"SELECT note, count(*) FROM bulk GROUP BY 1 ORDER BY 1; SELECT min(n) FROM bulk [RANGE 1 DAY]",
		"SUBSCRIBE bulk WITH (after = 65535, limit = 1); SUBSCRIBE bulk WITH (after = 131072, limit = 2)",
	} {
		got, err := s.try(sql)
		want, wantErr := reference.try(sql)
		if got != want || (err == nil) != (wantErr == nil) || err != nil && err.Error() != wantErr.Error() {
			t.Fatalf("%s\n got: %s %v\nwant: %s %v", sql, got, err, want, wantErr)
		}
		s.close()
		s = open(t, on(fs))
		s.want(s.everything(), reference.dump())
	}
}

func TestBackup(t *testing.T) {
	for _, data := range []string{dir, ""} {
		fs := vfs.NewCrashableMem()
		s := open(t, core.Options{Data: data, FS: fs})
		for _, sql := range workload[:9] {
			s.do(sql)
		}
		want := s.dump()
		s.do("BACKUP TO '/backups/first'; INSERT INTO bulk VALUES (1)")
		_, err := s.try("BACKUP TO '/backups/first'")
		wantError(t, err, sqlerr.ObjectNotInPrerequisiteState, "not empty")

		copied := open(t, core.Options{Data: "/backups/first", FS: fs.CrashClone(vfs.CrashCloneCfg{})})
		copied.want(copied.everything(), want)
		copied.do("INSERT INTO bulk VALUES (1)")
		copied.want(copied.everything(), s.dump())

		check(t, fs.Remove("/backups/first/format"))
		_, err = tryOpen(t, core.Options{Data: "/backups/first", FS: fs})
		wantError(t, err, sqlerr.ObjectNotInPrerequisiteState, "finished backup")
	}
}
