package cluster

import (
	"context"
	"encoding/binary"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// hold is how long a message waits for a reply, before it is answered without one.
	hold = time.Second
	// forsaken is how long a call goes on without its caller. It is remembered for longer
	// than that, so that a message which was held up does not start it again.
	forsaken, remembered = 5 * keepEvery, 2 * patience
)

// served is the engine's end of a call.
type served struct {
	life context.Context
	end  context.CancelFunc

	mu      sync.Mutex
	heard   time.Time
	request []byte
	started bool
	// replies are those from byte base on. changed is closed when they or done change.
	replies []byte
	base    int
	done    bool
	changed chan struct{}
}

// exchange returns the answer to a message, or nil if the node must not give one.
func (o *owned) exchange(ctx context.Context, m *nats.Msg) *nats.Msg {
	verb := m.Header.Get(verbHeader)
	at, err := strconv.Atoi(m.Header.Get(atHeader))
	if err != nil || !o.answers() {
		return nil
	}
	s, open := o.find(m.Header.Get(callHeader), at == 0 && (verb == verbSend || verb == verbStart))
	answer := &nats.Msg{Header: nats.Header{verbHeader: {verbGone}}}
	switch {
	case !open:
		return nil
	case s == nil:
	case verb == verbEnd:
		s.close()
	case verb == verbRead:
		s.answer(ctx, answer, at, o.node.piece())
	case s.receive(m.Data, at, verb == verbStart):
		o.start(s)
		fallthrough
	case verb == verbStart:
		s.answer(ctx, answer, 0, o.node.piece())
	default:
		answer.Header.Set(verbHeader, verbMore)
	}
	// What was read while the lease was valid before and after is not stale.
	if !o.answers() {
		return nil
	}
	return answer
}

// find returns a call, or nil, and whether the engine takes calls at all.
func (o *owned) find(id string, create bool) (s *served, open bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s = o.calls[id]; s == nil && create && o.engine != nil {
		s = &served{changed: make(chan struct{}), heard: time.Now()}
		s.life, s.end = context.WithCancel(o.leaving)
		o.calls[id] = s
	}
	if s != nil && s.life.Err() != nil {
		s = nil
	}
	return s, o.engine != nil
}

func (o *owned) start(s *served) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if engine := o.engine; engine != nil {
		o.active.Go(func() {
			engine.Serve(s.life, s.request, s.send)
			s.mu.Lock()
			defer s.mu.Unlock()
			s.request, s.done = nil, true
			s.signal()
		})
	}
}

// sweep ends the calls whose callers have gone.
func (o *owned) sweep() {
	o.mu.Lock()
	defer o.mu.Unlock()
	maps.DeleteFunc(o.calls, func(_ string, s *served) bool {
		s.mu.Lock()
		silent := time.Since(s.heard)
		if s.mu.Unlock(); silent > forsaken {
			s.close()
		}
		return silent > remembered
	})
}

func (s *served) close() {
	s.end()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = nil
}

// signal needs the lock.
func (s *served) signal() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// receive takes a piece of the request unless it has it, and reports whether the call is to start now.
func (s *served) receive(piece []byte, at int, last bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heard = time.Now(); s.started || at != len(s.request) {
		return false
	}
	s.request, s.started = append(s.request, piece...), last
	return last
}

// send adds a reply, once the caller has read most of the earlier ones.
func (s *served) send(reply []byte) error {
	for s.life.Err() == nil {
		s.mu.Lock()
		changed := s.changed
		if len(s.replies) < maxPiece {
			s.replies = append(binary.LittleEndian.AppendUint64(s.replies, uint64(len(reply))), reply...)
			s.signal()
			s.mu.Unlock()
			return nil
		}
		s.mu.Unlock()
		select {
		case <-changed:
		case <-s.life.Done():
		}
	}
	return s.life.Err()
}

// answer fills in the replies from a byte on, and forgets those before it. It leaves the
// answer as it is if the call ends meanwhile.
func (s *served) answer(ctx context.Context, m *nats.Msg, at, limit int) {
	for timeout := time.After(hold); ; {
		s.mu.Lock()
		if s.heard = time.Now(); s.life.Err() != nil || at < s.base || at > s.base+len(s.replies) {
			s.mu.Unlock()
			return
		}
		if at > s.base {
			s.replies, s.base = s.replies[at-s.base:], at
			s.signal()
		}
		changed, ready := s.changed, len(s.replies) > 0 || s.done || timeout == nil
		if ready {
			m.Data = s.replies[:min(limit, len(s.replies))]
			if m.Header.Set(verbHeader, verbMore); s.done && len(m.Data) == len(s.replies) {
				m.Header.Set(verbHeader, verbDone)
			}
		}
		if s.mu.Unlock(); ready {
			return
		}
		select {
		case <-changed:
		case <-s.life.Done():
		case <-ctx.Done():
			timeout = nil
		case <-timeout:
			timeout = nil
		}
	}
}
