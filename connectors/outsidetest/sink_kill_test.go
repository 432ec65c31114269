//go:build unix

package outsidetest

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/engine"
)

var kills = flag.Int("kills", 4, "how often to kill the engine under its sinks and sources")

// victimVariable makes the test's program an engine that is there to be killed.
const victimVariable = "FRESHET_BE_VICTIM"

func victimOptions(dir string) engine.Options {
	return engine.Options{Data: filepath.Join(dir, "data"), Files: dir}
}

// beVictim inserts the next numbers for ever, and prints a line after each commit.
func beVictim(dir string) error {
	e, err := engine.Open(victimOptions(dir))
	if err != nil {
		return err
	}
	conn, err := e.Connect(engine.ConnOptions{})
	for sql := ""; err == nil; time.Sleep(time.Millisecond) {
		if sql = "INSERT INTO s SELECT n + i FROM reached, generate_series(1, 20) i"; rand.N(50) == 0 {
			sql += "; CHECKPOINT"
		}
		if _, err = conn.Exec(context.Background(), sql); err == nil {
			_, err = fmt.Println()
		}
	}
	return err
}

// victim runs one for some commits, calls during, and kills it some commits later.
func (s systems) victim(dir string, during func()) {
	self, err := os.Executable()
	must(s.t, err)
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), victimVariable+"="+dir), os.Stderr
	out, err := cmd.StdoutPipe()
	must(s.t, err)
	must(s.t, cmd.Start())
	defer func() {
		must(s.t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}()
	lines := bufio.NewScanner(out)
	commits := func() {
		for range 5 + rand.N(20) {
			if !lines.Scan() {
				s.t.Fatal("the engine has ended by itself")
			}
		}
	}
	commits()
	during()
	commits()
}

// testKills kills the engine again and again, and each system while rows flow to it.
func (s systems) testKills() {
	dir := s.t.TempDir()
	s.stream("killed")
	s.pg.Exec("CREATE TABLE killed (id serial, n int); CREATE TABLE recent (k int PRIMARY KEY, total bigint)")
	h := newHook(s.t, func(http.ResponseWriter, *http.Request, string) int { return http.StatusOK })
	must(s.t, open(s.t, victimOptions(dir), `CREATE STREAM s (n int) WITH (retention = '0');
		CREATE MATERIALIZED VIEW reached AS SELECT count(*) AS n FROM s;
		CREATE MATERIALIZED VIEW recent AS SELECT n / 7 AS k, sum(n) AS total FROM s [ROWS 50] GROUP BY 1;
		CREATE SINK files (n int) WITH (connector = 'file', path = 'out', batch_interval = '5 ms');
		CREATE ROUTER r AS INSERT INTO files SELECT * FROM s;
		CREATE SINK appended FROM s WITH (`+inPostgres+`, table = 'killed');
		CREATE SINK mirrored FROM recent WITH (`+inPostgres+`, table = 'recent');
		CREATE SINK published FROM s WITH (`+toNATS+`, subject = 'killed.n', format = 'csv');
		CREATE SINK produced FROM s WITH (`+toKafka+`, topic = 'killed', format = 'csv');
		CREATE SINK posted FROM s WITH (connector = 'webhook', url = '`+h.URL+`', batch_rows = 500)`).engine.Close())
	outages := []func(){
		func() {},
		func() { s.pg.Kill(); s.pg.Start() },
		func() { s.nats.Kill(); s.nats.Start() },
		func() { s.kafka.Stop(); h.CloseClientConnections(); s.kafka.Start() },
	}
	for i := range *kills {
		s.victim(dir, outages[i%len(outages)])
	}
	// This engine lives through the outages, and must find its way back by itself.
	d := open(s.t, victimOptions(dir), "")
	for _, outage := range outages {
		d.exec("INSERT INTO s SELECT n + i FROM reached, generate_series(1, 2000) i")
		outage()
	}
	d.exec("INSERT INTO s SELECT n + 1 FROM reached")
	d.await("SELECT count(*) FROM freshet.connectors WHERE state = 'ok' AND lag = 0", "6")
	s.countRows(d, filepath.Join(dir, "out"), h)
}

func (s systems) countRows(d db, dir string, h *hook) {
	total := d.rows("SELECT n FROM reached")
	all := d.rows("SELECT generate_series(1, " + total + ")")
	s.wantSelected("SELECT n FROM killed ORDER BY id", all)
	s.wantSelected("SELECT * FROM recent ORDER BY k", d.rows("SELECT * FROM recent ORDER BY k"))
	_, payloads := s.messages("killed")
	s.want("NATS", strings.Join(payloads, "; "), all)
	_, texts := files(s.t, dir)
	s.want("files", strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(texts, ""), "n", "")), "; "), all)

	// The others may repeat a row, but only under its key.
	var firsts []string
	seen := map[string]string{}
	note := func(key, n string) {
		if earlier, again := seen[key]; !again {
			seen[key], firsts = n, append(firsts, n)
		} else if earlier != n {
			s.t.Errorf("key %s is that of %s and of %s", key, earlier, n)
		}
	}
	records := s.records("killed", func(r *kgo.Record) bool { return string(r.Value) == total })
	for _, r := range records {
		note(string(r.Headers[0].Value), string(r.Value))
	}
	s.want("Kafka", strings.Join(firsts, "; "), all)
	firsts = nil
	_, bodies := h.taken()
	var posted int
	for _, body := range bodies {
		var list []struct {
			Key string `json:"idempotency_key"`
			Row struct{ N int }
		}
		must(s.t, json.Unmarshal([]byte(body), &list))
		for _, item := range list {
			note(item.Key, strconv.Itoa(item.Row.N))
		}
		posted += len(list)
	}
	s.want("webhook", strings.Join(firsts, "; "), all)
	s.t.Logf("%s rows; Kafka got %d, and the webhook %d", total, len(records), posted)
}
