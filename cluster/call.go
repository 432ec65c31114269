package cluster

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// A call is a request of any size and a run of replies, each after its length in 8 bytes. It
// travels as NATS requests to the engine's subject, so nodes open no port to each other.
// Each message says at which byte it is, and can be sent again without harm.
const (
	callHeader, verbHeader, atHeader = "Freshet-Call", "Freshet-Verb", "Freshet-At"

	// A caller sends pieces of its request, the last with verbStart, and reads the replies.
	// Meanwhile it says now and then that it is still there, and finally that it is not.
	verbSend, verbStart, verbRead, verbKeep, verbEnd = "send", "start", "read", "keep", "end"
	// The engine answers with some bytes of replies, with the last, or that it has no such call.
	verbMore, verbDone, verbGone = "more", "done", "gone"

	keepEvery = 3 * time.Second
)

// caller is the core.Replies of a call.
type caller struct {
	node    *Node
	engine  int
	id      string
	request []byte
	// stop ends the messages that keep the call alive.
	stop context.CancelFunc

	// sent and read count bytes, and unread are those of replies that Next has yet to give.
	sent, read     int
	unread         []byte
	started, given bool
	done           bool
}

func (n *Node) call(ctx context.Context, engine int, request []byte) (core.Replies, error) {
	c := &caller{node: n, engine: engine, request: request}
	c.begin()
	for !c.started {
		if err := c.step(ctx); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

func (c *caller) begin() {
	var alive context.Context
	c.id, c.sent, c.read, c.unread, c.started = rand.Text(), 0, 0, nil, false
	alive, c.stop = context.WithCancel(context.Background())
	go func(id string) {
		for sleep(alive, keepEvery) {
			c.node.tell(c.engine, c.message(id, verbKeep, 0, nil))
		}
		c.node.tell(c.engine, c.message(id, verbEnd, 0, nil))
	}(c.id)
}

func (c *caller) message(id, verb string, at int, data []byte) *nats.Msg {
	return &nats.Msg{
		Subject: callSubject + nameOf(c.engine), Data: data,
		Header: nats.Header{callHeader: {id}, verbHeader: {verb}, atHeader: {strconv.Itoa(at)}},
	}
}

// step sends the next message, and takes its answer.
func (c *caller) step(ctx context.Context) error {
	m := c.message(c.id, verbRead, c.read, nil)
	if rest := c.request[c.sent:]; !c.started {
		if m = c.message(c.id, verbStart, c.sent, rest); len(rest) > c.node.piece() {
			m = c.message(c.id, verbSend, c.sent, rest[:c.node.piece()])
		}
	}
	answer, err := c.node.ask(ctx, c.engine, m)
	switch {
	case err != nil:
		return err
	case answer.Header.Get(verbHeader) != verbGone:
		c.sent, c.started = c.sent+len(m.Data), m.Header.Get(verbHeader) != verbSend
		c.read, c.unread, c.done = c.read+len(answer.Data), append(c.unread, answer.Data...), answer.Header.Get(verbHeader) == verbDone
	case c.given:
		return core.ErrMoved
	default:
		c.stop()
		c.begin()
	}
	return nil
}

// Next implements core.Replies.
func (c *caller) Next(ctx context.Context) ([]byte, error) {
	for {
		if len(c.unread) >= 8 {
			if end := 8 + binary.LittleEndian.Uint64(c.unread); end <= uint64(len(c.unread)) {
				reply := c.unread[8:end]
				c.unread, c.given = c.unread[end:], true
				return reply, nil
			}
		}
		if c.done {
			return nil, nil
		}
		if err := c.step(ctx); err != nil {
			return nil, err
		}
	}
}

// Close implements core.Replies.
func (c *caller) Close() { c.stop() }

// local returns an engine if it is on this node, whose messages need not leave it.
func (n *Node) local(engine int) *owned {
	n.mu.Lock()
	defer n.mu.Unlock()
	if o := n.owned[engine]; o != nil && o.answers() {
		return o
	}
	return nil
}

// tell sends a message that has no answer, and may be lost.
func (n *Node) tell(engine int, m *nats.Msg) {
	if o := n.local(engine); o != nil {
		o.exchange(context.Background(), m)
	} else {
		_ = n.conn.PublishMsg(m)
	}
}

// ask sends a message until the engine's owner answers.
func (n *Node) ask(ctx context.Context, engine int, m *nats.Msg) (answer *nats.Msg, err error) {
	// Tries are counted too, since the time may have passed while this node was paused.
	for began, tries := time.Now(), 0; tries < 3 || time.Since(began) < patience; tries++ {
		own, cancel := context.WithTimeout(ctx, attempt)
		if o := n.local(engine); o != nil {
			answer = o.exchange(own, m)
		} else if answer, err = n.conn.RequestMsgWithContext(own, m); err != nil {
			answer = nil
		}
		if cancel(); answer != nil && ctx.Err() == nil {
			return answer, nil
		}
		if ctx.Err() != nil || !sleep(ctx, pause) {
			return nil, sqlerr.From(ctx.Err())
		}
	}
	return nil, sqlerr.New(sqlerr.ConnectionFailure, "%s has not answered for %v", describe(engine), patience).
		WithHint("See whether most NATS servers are up, and what the nodes have logged.")
}
