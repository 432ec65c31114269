//go:build unix

package outsidetest

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/engine"
)

// readerVariable makes the test's program an engine whose source runs until it is killed.
const readerVariable = "FRESHET_BE_READER"

// beReader prints how many events the source has read, again and again, and writes a checkpoint now and then.
func beReader(dir string) error {
	e, err := engine.Open(engine.Options{Data: dir})
	if err != nil {
		return err
	}
	conn, err := e.Connect(engine.ConnOptions{})
	for ctx := context.Background(); err == nil; time.Sleep(time.Millisecond) {
		var rows *engine.Rows
		var events string
		if rows, err = conn.Query(ctx, "SELECT events FROM freshet.connectors"); err == nil {
			events, err = read(rows)
		}
		if err == nil {
			_, err = fmt.Println(events)
		}
		if err == nil && rand.N(20) == 0 {
			_, err = conn.Exec(ctx, "CHECKPOINT")
		}
	}
	return err
}

// killReader publishes to a reader until that has read something, and kills it with more on their way.
func killReader(t *testing.T, dir string, publish func()) {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.Command(self)
	cmd.Env, cmd.Stderr = append(os.Environ(), readerVariable+"="+dir), os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	defer func() {
		must(t, cmd.Process.Kill())
		_ = cmd.Wait() // it was killed
	}()
	lines, deadline := bufio.NewScanner(out), time.Now().Add(time.Minute)
	lines.Scan()
	before := lines.Text()
	for publish(); lines.Text() == before; {
		if !lines.Scan() || time.Now().After(deadline) {
			t.Fatal("the engine has ended by itself, or reads nothing")
		}
	}
	publish()
	time.Sleep(rand.N(2 * time.Millisecond)) // to hit another part of a commit each time
}

func TestSourcesSurviveKills(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) broker{
		"nats":  func(t *testing.T) broker { return startNATS(t).broker },
		"kafka": func(t *testing.T) broker { return startKafka(t, 3).broker },
		"mqtt":  func(t *testing.T) broker { return startMQTT(t).broker },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, o, stream, each := start(t), engine.Options{Data: t.TempDir()}, byNumber, 1500
			switch name {
			case "mqtt":
				stream, each = byArrival, 200 // a message that came again would be late
			case "kafka":
				b.options += ", idle_after = '1 hour'" // the partitions are written to at different moments
			}
			must(t, open(t, o, stream+"CREATE MATERIALIZED VIEW v AS SELECT count(*), sum(n) FROM s;"+b.source("")).engine.Close())
			total := 0
			publish := func() {
				b.publish(numbered(total+1, total+each)...)
				total += each
			}
			for range *kills {
				killReader(t, o.Data, publish)
			}
			d := open(t, o, "")
			for range 2 {
				publish()
				b.crash()
				d.await(feedState, "failing")
				b.back()
				d.await(feedState, "ok")
			}
			publish()
			all := strconv.Itoa(total)
			if name == "mqtt" {
				d.await("SELECT count(DISTINCT n), max(n) FROM s", all+","+all)
				t.Logf("%s messages, %s rows", all, d.rows("SELECT count(*) FROM s"))
			} else {
				d.await(feedStatus, "ok,"+all+",0")
				d.exec("DROP SOURCE feed")
				d.want("SELECT count(*), count(DISTINCT n) FROM s", all+","+all)
				d.want("SELECT * FROM v", fmt.Sprint(all, ",", total*(total+1)/2))
			}
			d.want("SELECT reason, detail FROM freshet.rejects LIMIT 3", "")
		})
	}
}
