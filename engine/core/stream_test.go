package core

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func TestStreamOptionsAreChecked(t *testing.T) {
	c := manual(t)
	for _, test := range []struct {
		options string
		code    sqlerr.Code
		mention string
	}{
		{"time = 'ts', latness = '1 second'", "22023", `Did you mean "lateness"`},
		{"time = 'tss'", "42703", `Did you mean "ts"`},
		{"time = 'note'", "42804", "has type text"},
		{"time = 'ts', lateness = '-1 second'", "22023", "from 0"},
		{"time = 'ts', lateness = 'soon'", "22023", "duration"},
		{"time = 'ts', on_late = 'drop'", "22023", "'reject'"},
		{"time = 'ts', time_unit = 'min'", "22023", "'ms'"},
		{"retention = '12'", "22023", "1 GB"},
		{"lateness = '1 second'", "22023", "event time"},
	} {
		c.fails("CREATE STREAM s (ts timestamp, note text) WITH ("+test.options+")", test.code, test.mention)
	}
	c.fails("CREATE STREAM s (id int PRIMARY KEY)", "0A000", "PARTITION BY")
}

func TestTimeColumns(t *testing.T) {
	c := manual(t)
	for i, test := range []struct{ typ, options, value, want string }{
		{"timestamp", "", "'2026-01-05 10:00:00.25'", "2026-01-05 10:00:00.25"},
		{"timestamptz", "", "'2026-01-05 10:00+02'", "2026-01-05 08:00:00+00"},
		{"date", "", "'1969-12-31'", "1969-12-31 00:00:00"},
		{"time", "", "'09:30'", "1970-01-01 09:30:00"},
		{"smallint", "", "1500", "1970-01-01 00:00:01.5"},
		{"integer", ", time_unit = 's'", "60", "1970-01-01 00:01:00"},
		{"bigint", ", time_unit = 'ns'", "-1", "1969-12-31 23:59:59.999999"},
	} {
		c.want(fmt.Sprintf("CREATE STREAM s%d (t %s) WITH (time = 't'%s); INSERT INTO s%[1]d VALUES (%[4]s); SELECT element_time FROM s%[1]d",
			i, test.typ, test.options, test.value), test.want)
	}
	c.fails("INSERT INTO s0 VALUES ('3000-01-01')", "22008", "3000-01-01")
	c.fails("INSERT INTO s2 VALUES ('infinity')", "22008", "infinity")
	c.fails("ADVANCE STREAM s0 TO '1500-01-01'", "22008", "range")
}

func TestLateAndEarlyEvents(t *testing.T) {
	c := manual(t)
	c.do("CREATE STREAM s (t int) WITH (time = 't', time_unit = 's', lateness = '2 seconds')")
	c.fails("INSERT INTO s VALUES (10), (8), (3)", "22023", "row 3 is late for stream \"s\": time 3 comes after 10, and needs lateness = '7 seconds'")
	c.want("INSERT INTO s VALUES (5), (4), (7); SELECT t FROM s", "4, 5")
	c.want("ADVANCE STREAM s TO 7; SELECT t FROM s", "4, 5, 7")
	c.fails("INSERT INTO s VALUES (7)", "22023", "complete up to 7")

	c.do("ALTER STREAM s SET (on_late = 'reject', max_ahead = '1 hour'); INSERT INTO s VALUES (1), (2000000000), (20)")
	c.noticed("rejected 2 of 3")
	c.want("SELECT reason, data FROM freshet.rejects", `late {"t": 1}, ahead {"t": 2000000000}`)
	c.want("SELECT events, waiting, closed FROM freshet.streams", "3 1 f")
	c.want("CLOSE STREAM s; SELECT max(t) FROM s", "20")
	c.fails("INSERT INTO s VALUES (30)", "55000", "closed")
}

func TestIdleTimeout(t *testing.T) {
	c := manual(t)
	c.do(`CREATE STREAM s (t int) WITH (time = 't', time_unit = 's', idle_timeout = '10 seconds');
		CREATE STREAM never (t int) WITH (time = 't');
		CREATE MATERIALIZED VIEW recent AS SELECT count(*) FROM s [RANGE 5 SECONDS];
		INSERT INTO s VALUES (100)`)
	c.want("ADVANCE CLOCK BY 9 SECONDS; SELECT * FROM recent", "1")
	c.want("ADVANCE CLOCK BY 3 SECONDS; SELECT * FROM recent", "0")
	c.want("SELECT extract(epoch FROM now)::int FROM freshet.queries", "112")

	c.do("CREATE STREAM both_ AS SELECT t FROM s UNION ALL SELECT t FROM never")
	c.noticed(`stream "never" is quiet`)
	c.want("SELECT waiting_for FROM freshet.queries WHERE name = 'both_'", "never")
}

func TestRetention(t *testing.T) {
	c := manual(t)
	c.do(`CREATE STREAM s (t int) WITH (time = 't', time_unit = 's', retention = '10 seconds');
		INSERT INTO s SELECT generate_series(1, 30)`)
	c.want("SELECT min(t), count(*) FROM s", "20 11")
	c.noticed("partial")
	for i, window := range []string{"[RANGE 11 SECONDS]", "[ROWS 11]", "[RANGE 10 SECONDS SLIDE 10 SECONDS]", "[NOW]"} {
		c.do(fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS SELECT count(*) FROM s %s", i, window))
		c.do("SELECT count(*) FROM s " + window)
		c.noticed("")
	}
	for _, window := range []string{"[RANGE 12 SECONDS]", "[ROWS 12]", "[PARTITION BY t ROWS 1]", "[CurrentHour]", ""} {
		c.fails("CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s "+window, "55000", "history = 'partial'")
	}
	c.do("CREATE STREAM odd AS SELECT t FROM s WHERE t % 2 = 1")
	c.want("CREATE MATERIALIZED VIEW v WITH (history = 'partial') AS SELECT count(*) FROM s; SELECT * FROM v", "11")

	c.do("ALTER STREAM s SET (retention = '10 kB'); INSERT INTO s SELECT generate_series(31, 50000)")
	c.want("SELECT retained_bytes BETWEEN 9000 AND 10240, (SELECT * FROM v) FROM freshet.streams WHERE name = 's'", "t 49981")

	c.do("CREATE STREAM a (v int) WITH (retention = '1 minute'); INSERT INTO a VALUES (1)")
	c.want("ADVANCE CLOCK BY 61 SECONDS; SELECT count(*) FROM a", "0")
}

func TestClockReachesEveryQueryThatIsDue(t *testing.T) {
	c := manual(t)
	c.do(`CREATE STREAM a (v int); CREATE STREAM b (v int);
		CREATE STREAM big AS SELECT v FROM b WHERE v > 10;
		CREATE MATERIALIZED VIEW pairs AS SELECT count(*) FROM a [RANGE 1 MINUTE], big [RANGE 2 MINUTES];
		CREATE STREAM log AS SELECT * FROM pairs;
		CREATE STREAM instants AS RSTREAM(SELECT count(*) FROM a [NOW]);
		INSERT INTO b VALUES (11); ADVANCE CLOCK BY 10 SECONDS; INSERT INTO a VALUES (1), (2)`)
	c.want("SELECT * FROM pairs", "2")
	c.want("ADVANCE CLOCK BY 5 MINUTES; SELECT element_time::time, * FROM log WHERE element_time > '2000-01-01'", "00:00:10 1, 00:00:10 2, 00:01:10 0")
	c.want("SELECT * FROM instants", "2")
	c.want("SELECT count(*) FROM big [RANGE 1 MINUTE]", "0")
	c.fails("ADVANCE CLOCK BY INTERVAL '-1 second'", "22023", "back")
}

func TestRealClockFinishesAnInstantBeforeARead(t *testing.T) {
	c := open(t, Options{})
	c.do("CREATE STREAM s (v int); CREATE STREAM instants AS RSTREAM(SELECT count(*) FROM s [NOW])")
	c.want("INSERT INTO s VALUES (1), (2); INSERT INTO s VALUES (3); SELECT * FROM instants", "2, 1")
	c.fails("ADVANCE CLOCK BY 1 SECOND", "55000", "--clock manual")
	c.do("CREATE STREAM e (t timestamp) WITH (time = 't')")
	c.fails("INSERT INTO e VALUES ('2200-01-01')", "22023", "max_ahead")
}

func TestRejectsOfQueriesOnRejectsAreOnlyCounted(t *testing.T) {
	c := manual(t)
	c.do(`CREATE STREAM s (v int); CREATE STREAM shares AS SELECT 10 / v AS share FROM s;
		CREATE STREAM alarms AS SELECT object FROM freshet.rejects;
		CREATE STREAM worse AS SELECT object::int FROM alarms;
		INSERT INTO s VALUES (0), (5)`)
	c.want("SELECT * FROM alarms", "shares")
	c.want("SELECT name, rejected FROM freshet.queries", "shares 1, alarms 0, worse 1")
	c.fails("TRUNCATE freshet.rejects", "42501", "server")
	c.fails("CREATE MATERIALIZED VIEW v AS SELECT name FROM freshet.queries", "0A000", "SELECT")
}

func TestFiles(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	for _, path := range []string{filepath.Join(dir, "a.csv"), filepath.Join(outside, "b.csv")} {
		if err := os.WriteFile(path, []byte("t,v\n1000,a\n4000,b\n2000,c\n5000,d\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	files, err := FilesUnder(dir)
	if err != nil {
		t.Fatal(err)
	}
	c := open(t, Options{ManualClock: true, Files: files})
	c.want("SELECT v FROM read_file('a.csv')", "a, b, c, d")
	c.want("SELECT v FROM read_stream('a.csv', time => 't', lateness => '2 seconds')", "a, c, b, d")
	c.want(`CREATE VIEW f AS SELECT * FROM read_stream('a.csv', time => 't', lateness => '1 minute');
		CREATE STREAM sums AS RSTREAM(SELECT count(*) FROM f [RANGE 3 SECONDS SLIDE 3 SECONDS] HAVING count(*) > 0);
		SELECT * FROM sums`, "2, 2")
	c.fails("SELECT v FROM read_stream('a.csv', time => 't')", "22023", "line 4 of file \"a.csv\" is out of time order: time 2000 comes after 4000, and needs lateness = '2 seconds'")
	c.fails("SELECT v FROM read_stream('a.csv')", "22023", "time =>")
	for _, path := range []string{"link/b.csv", "link/new.csv", "../" + filepath.Base(outside) + "/b.csv", filepath.Join(outside, "b.csv")} {
		c.fails("SELECT * FROM read_file('"+path+"')", "42501", "outside")
	}
	manual(t).fails("SELECT * FROM read_file('a.csv')", "42501", "--files")
}
