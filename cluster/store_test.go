//go:build unix

package cluster

import (
	"bytes"
	"crypto/rand"
	"log/slog"
	"runtime"
	"testing"

	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

// While a stream elects a leader, nothing answers on its subjects. Here they are taken away.
func TestFileIsWholeAfterItsBucketWasSilent(t *testing.T) {
	t.Parallel()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server := natsserver.Start(t)
	n := &Node{options: Options{URL: server.URL}, log: slog.New(slog.DiscardHandler)}
	check(n.connect(t.Context()))
	defer n.conn.Close()
	s := &objectStore{log: &streamLog{owned: n.newOwned(0)}, prefix: "0/", objects: map[string][]string{}}

	js := server.Connect()
	stream, err := js.Stream(t.Context(), objectStream)
	check(err)
	usual := stream.CachedInfo().Config
	silent := usual
	silent.Subjects = []string{"elsewhere"}
	_, err = js.UpdateStream(t.Context(), silent)
	check(err)

	data := make([]byte, 2*maxPiece+100)
	_, _ = rand.Read(data) // It never fails.
	sent, done := n.conn.Stats().OutBytes, make(chan error)
	go func() { done <- s.Put("file", data) }()
	for n.conn.Stats().OutBytes < sent+maxPiece {
		runtime.Gosched()
	}
	check(n.conn.Flush())
	_, err = js.UpdateStream(t.Context(), usual)
	check(err)
	check(<-done)

	got, err := n.files.GetBytes(t.Context(), s.objects["file"][0])
	if check(err); !bytes.Equal(got, data) {
		t.Error("the file has changed")
	}
	check(s.Remove("file"))
	info, err := stream.Info(t.Context())
	if check(err); info.State.Msgs != 0 {
		t.Errorf("%d messages are left of a file that was removed", info.State.Msgs)
	}
}
