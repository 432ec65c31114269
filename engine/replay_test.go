package engine_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

func TestReplayMergesFiles(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "bids.csv"), []byte("price,t\n5,30\n4,10\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "asks.csv"), []byte("t,price\n20,6\n"), 0o600))
	f := open(t, engine.Options{Files: dir}, "CREATE STREAM s (t bigint, source text, payload jsonb) WITH (time = 't')")
	if n := f.exec("REPLAY read_file('bids.csv') BY t, read_file('asks.csv') BY t + $1 INTO s AS JSON SPEED $2", 1, 1e6); n != 3 {
		t.Errorf("replayed %d rows", n)
	}
	f.want("SELECT string_agg(concat(t, source, payload -> 'price'), ' ') FROM s", "10bids4 21asks6 30bids5")
}

func TestCancelledReplayKeepsWhatWasDue(t *testing.T) {
	f := open(t, engine.Options{}, "CREATE STREAM s (t bigint) WITH (time = 't', time_unit = 's')")
	events, err := f.Subscribe(t.Context(), "SUBSCRIBE s")
	must(t, err)
	defer events.Close()
	ctx, cancel := context.WithCancel(t.Context())
	player, ended := f.another(engine.ConnOptions{}), make(chan error)
	go func() {
		_, err := player.Exec(ctx, "REPLAY (VALUES (0), (1), (100000000)) v (t) BY t INTO s SPEED 1000")
		ended <- err
	}()
	for range 2 {
		if !events.Next() {
			t.Error(events.Err())
		}
	}
	if cancel(); !errors.Is(<-ended, context.Canceled) {
		t.Error("the replay did not end with its context")
	}
	f.want("SELECT array_agg(t)::text FROM s", "{0,1}")
}
