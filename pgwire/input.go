package pgwire

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	maxMessage = 64 << 20
	// headerSize covers a message's type and its length, which counts itself.
	headerSize = 5
	lengthSize = 4
	readBuffer = 16 << 10
	// keptBuffer is the most memory that a connection keeps from a large message.
	keptBuffer = 256 << 10
	// watchDelay spares quick statements the cost of a second goroutine.
	watchDelay = 50 * time.Millisecond
)

// longAgo is a deadline that wakes a blocked read at once.
var longAgo = time.Unix(1, 0)

var errGone = sqlerr.New(sqlerr.ConnectionFailure, "connection to client lost")

// input cuts a client's bytes into messages. It does so itself, and leaves only
// decoding to pgproto3, in order to see what is next and to go on after a
// message that is malformed.
type input struct {
	socket net.Conn
	life   context.Context
	r      *bufio.Reader
	body   []byte
	// refused is the size of a message that was too large to read.
	refused int

	// The timer is left to run from one statement to the next, since setting it wakes
	// a thread. If it finds one running, r belongs to its goroutine until watched.
	state   atomic.Int32
	armed   atomic.Bool
	timer   *time.Timer
	watched chan struct{}
	gone    func()
}

func newInput(life context.Context, socket net.Conn, gone func()) *input {
	return &input{socket: socket, life: life, r: bufio.NewReaderSize(socket, readBuffer), watched: make(chan struct{}, 1), gone: gone}
}

// setDeadline limits reads, without undoing the wake-up that ends a connection.
func (in *input) setDeadline(t time.Time) {
	_ = in.socket.SetReadDeadline(t) // On a closed socket the read fails too.
	if in.life.Err() != nil {
		_ = in.socket.SetReadDeadline(longAgo)
	}
}

// next returns a message's type and body, which is good until the next call.
// After an error no further message can be found.
func (in *input) next() (kind byte, body []byte, err error) {
	header, err := in.r.Peek(headerSize)
	if err != nil {
		return 0, nil, err
	}
	kind, size := header[0], bodySize(header[1:])
	if !knownType(kind) {
		return 0, nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid frontend message type %d", kind)
	}
	if size < 0 {
		return 0, nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid message length")
	}
	_, _ = in.r.Discard(headerSize) // They are buffered.
	if size > maxMessage {
		in.refused = size
		return 0, nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a message of %d bytes exceeds the limit of %d MiB", size, maxMessage>>20).
			WithHint("Send the data in smaller statements, or with COPY.")
	}
	body, err = in.read(size)
	return kind, body, err
}

func bodySize(length []byte) int {
	return int(int32(binary.BigEndian.Uint32(length))) - lengthSize
}

// read returns the next n bytes. Memory grows as they arrive, so that a length
// alone reserves little.
func (in *input) read(n int) ([]byte, error) {
	body := in.body[:0]
	for len(body) < n {
		have, more := len(body), min(n-len(body), max(len(body), keptBuffer))
		body = slices.Grow(body, more)[:have+more]
		if _, err := io.ReadFull(in.r, body[have:]); err != nil {
			return nil, err
		}
	}
	if cap(body) <= keptBuffer {
		in.body = body
	}
	return body, nil
}

// arrived reports whether the next message has a given type and can be read
// without waiting.
func (in *input) arrived(kind byte) bool {
	if in.r.Buffered() < headerSize {
		return false
	}
	header, _ := in.r.Peek(headerSize)
	return header[0] == kind && in.r.Buffered() >= headerSize+bodySize(header[1:])
}

// watch has gone called if the client hangs up before unwatch. A statement that
// waits for rows writes nothing, so nothing else would notice.
func (in *input) watch() {
	switch in.state.CompareAndSwap(unwatched, watchable); {
	case in.armed.Swap(true):
	case in.timer == nil:
		in.timer = time.AfterFunc(watchDelay, in.readAhead)
	default:
		in.timer.Reset(watchDelay)
	}
}

// The states of an input.
const (
	unwatched = iota
	watchable
	readingAhead
)

func (in *input) readAhead() {
	if in.armed.Store(false); !in.state.CompareAndSwap(watchable, readingAhead) {
		return
	}
	var err error
	for err == nil {
		_, err = in.r.Peek(in.r.Buffered() + 1)
	}
	if !errors.Is(err, bufio.ErrBufferFull) && !errors.Is(err, os.ErrDeadlineExceeded) {
		in.gone()
	}
	in.watched <- struct{}{}
}

func (in *input) unwatch() {
	if in.state.Swap(unwatched) == readingAhead {
		in.setDeadline(longAgo)
		<-in.watched
		in.setDeadline(time.Time{})
	}
}

// skipRefused drops a message that was too large, for as long as it keeps coming. A client
// that finds the connection closed while it writes never looks for the error.
func (in *input) skipRefused() {
	for err := error(nil); in.refused > 0 && err == nil; in.refused -= keptBuffer {
		in.setDeadline(time.Now().Add(farewell))
		_, err = in.r.Discard(min(in.refused, keptBuffer))
	}
}

// drain reads and drops input for a moment. Closing a socket with unread input
// resets it, and the client would lose the error that says why.
func (in *input) drain() {
	in.setDeadline(time.Now().Add(farewell))
	_, _ = io.Copy(io.Discard, in.r) // Any end will do.
}
