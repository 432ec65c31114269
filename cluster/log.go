package cluster

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"strconv"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// An engine's log is one stream, with three subjects:
//
//	entries     a batch of entries, each after its length in 8 bytes; or a piece of a batch
//	checkpoint  which object is the checkpoint, and where the log was cut for it
//	fence       nothing: a new owner has begun
//
// Every message is published with the sequence number that its writer expects to follow. So
// once a new owner has written a fence, no message of a former one is taken, however long
// that was paused. One message is under way at a time, and what is appended meanwhile makes
// the next batch. A batch counts only if its last piece is there.
const (
	entriesKind, checkpointKind, fenceKind = ".entries", ".checkpoint", ".fence"

	writerHeader = "Freshet-Writer"
	// firstHeader, on a batch's first piece, has the position of its first entry.
	firstHeader = "Freshet-First"
	lastHeader  = "Freshet-Last"
)

const (
	// maxPending is how many bytes may wait for NATS before writers do.
	maxPending = 16 << 20
	// messageCost is what a message counts for beside its bytes, since each is read back by itself.
	messageCost = 4 << 10
	readAhead   = 16
)

// cut is a place between two batches.
type cut struct {
	Position int64
	Sequence uint64
}

// streamLog is a journal.Log on JetStream.
type streamLog struct {
	*owned
	stream          jetstream.Stream
	subject, writer string
	// start is where Replay begins, as the message numbered named says, and fence where it ends.
	start        cut
	named, fence uint64

	// publishing is held through a batch, and covers sequence.
	publishing sync.Mutex
	sequence   uint64

	state          sync.Mutex
	changed        *sync.Cond
	pending, spare []byte
	appended, size int64
	durable, cut   cut
}

// openLog fences off every former owner.
func openLog(o *owned) (*streamLog, error) {
	n := o.node
	l := &streamLog{owned: o, subject: logSubjects + nameOf(o.number), writer: rand.Text()}
	l.changed = sync.NewCond(&l.state)
	context.AfterFunc(o.life, func() { l.update(func() {}) })
	err := retry(o.leaving, func(ctx context.Context) (err error) {
		if l.stream, err = n.js.Stream(ctx, streamOf(o.number)); errors.Is(err, jetstream.ErrStreamNotFound) {
			l.stream, err = n.js.CreateStream(ctx, jetstream.StreamConfig{
				Name: streamOf(o.number), Subjects: []string{l.subject + ".*"}, Replicas: n.replicas, Discard: jetstream.DiscardNew, DenyDelete: true,
			})
		}
		if err != nil {
			return err
		}
		l.sequence = l.stream.CachedInfo().State.LastSeq
		return l.try(ctx, &nats.Msg{Subject: l.subject + fenceKind, Header: nats.Header{}})
	})
	l.fence = l.sequence
	return l, err
}

func (l *streamLog) update(f func()) {
	l.state.Lock()
	defer l.state.Unlock()
	f()
	l.changed.Broadcast()
}

var errLapsed = errors.New("the lease has lapsed")

// try publishes a message once. It fails with errLost if another has the message's place.
func (l *streamLog) try(ctx context.Context, m *nats.Msg) error {
	if !l.lease.valid() {
		return errLapsed // so that it does not fence off the node that has it now
	}
	m.Header.Set(writerHeader, l.writer)
	ack, err := l.node.js.PublishMsg(ctx, m, jetstream.WithExpectLastSequence(l.sequence))
	if err == nil {
		l.sequence = ack.Sequence
	}
	if !conflict(err) {
		return err
	}
	// An earlier try may have happened without its answer.
	next, err := l.stream.GetMsg(ctx, l.sequence+1)
	if err != nil {
		return err
	} else if next.Header.Get(writerHeader) != l.writer {
		return errLost
	}
	l.sequence++
	return nil
}

// publish returns once messages are in the log, one after the other. If it fails, the engine has ended.
func (l *streamLog) publish(messages ...*nats.Msg) (last uint64, err error) {
	l.publishing.Lock()
	defer l.publishing.Unlock()
	for _, m := range messages {
		warned := false
		err := retry(l.life, func(ctx context.Context) error {
			err := l.try(ctx, m)
			if _, refused := errors.AsType[*jetstream.APIError](err); refused && !warned {
				warned = true
				l.node.log.Warn("NATS refuses a write; trying again", "engine", nameOf(l.number), "error", err)
			}
			if errors.Is(err, errLost) {
				return final{err}
			}
			return err
		})
		if err != nil {
			l.end(err)
			return 0, errLost
		}
	}
	return l.sequence, nil
}

// flush publishes what is appended, until the engine ends.
func (l *streamLog) flush() {
	for {
		l.state.Lock()
		for len(l.pending) == 0 && l.life.Err() == nil {
			l.changed.Wait()
		}
		batch, first, through := l.pending, l.durable.Position+1, l.appended
		l.pending, l.spare = l.spare[:0], nil
		l.changed.Broadcast()
		if l.state.Unlock(); l.life.Err() != nil {
			return
		}
		var pieces []*nats.Msg
		for rest, size := batch, l.node.piece(); len(rest) > 0; rest = rest[min(size, len(rest)):] {
			pieces = append(pieces, &nats.Msg{Subject: l.subject + entriesKind, Header: nats.Header{}, Data: rest[:min(size, len(rest))]})
		}
		pieces[0].Header.Set(firstHeader, strconv.FormatInt(first, 10))
		pieces[len(pieces)-1].Header.Set(lastHeader, "1")
		sequence, err := l.publish(pieces...)
		if err != nil {
			return
		}
		l.update(func() {
			if l.durable, l.size = (cut{through, sequence}), l.size+messageCost; cap(batch) <= maxPiece {
				l.spare = batch
			}
		})
	}
}

func (l *streamLog) damaged(format string, args ...any) error {
	return sqlerr.New(sqlerr.DataCorrupted, "stream "+streamOf(l.number)+" is damaged: "+format, args...)
}

// Replay implements journal.Log.
func (l *streamLog) Replay(after int64, apply func(*journal.Entry) error) error {
	if l.appended = after; after != l.start.Position {
		return l.damaged("its checkpoint is of position %d, and it was cut at %d", after, l.start.Position)
	}
	var batch []byte
	for from := l.start.Sequence + 1; from < l.fence; from += readAhead {
		messages, err := l.read(from, min(l.fence-from, readAhead))
		if err != nil {
			return err
		}
		for _, m := range messages {
			if m.Subject == l.subject+checkpointKind && m.Sequence > l.named {
				return errors.New("a server that was behind has named an earlier checkpoint")
			}
			if first := m.Header.Get(firstHeader); first != "" {
				if batch = batch[:0]; first != strconv.FormatInt(l.appended+1, 10) {
					return l.damaged("entry %s follows entry %d", first, l.appended)
				}
			}
			if m.Subject == l.subject+entriesKind {
				batch, l.size = append(batch, m.Data...), l.size+int64(len(m.Data))+messageCost
			}
			if m.Header.Get(lastHeader) == "" {
				continue
			}
			if err := l.replayBatch(batch, apply); err != nil {
				return err
			}
		}
	}
	l.update(func() { l.durable, l.cut = cut{l.appended, l.fence}, l.start })
	go l.flush()
	return nil
}

// read returns some messages. One that is missing may be so only on a server that is behind.
func (l *streamLog) read(from, count uint64) ([]*jetstream.RawStreamMsg, error) {
	ctx, cancel := context.WithTimeout(l.leaving, patience)
	defer cancel()
	var group sync.WaitGroup
	messages, errs := make([]*jetstream.RawStreamMsg, count), make([]error, count)
	for i := range count {
		group.Go(func() {
			errs[i] = retry(ctx, func(ctx context.Context) (err error) {
				messages[i], err = l.stream.GetMsg(ctx, from+i)
				return err
			})
		})
	}
	group.Wait()
	return messages, errors.Join(errs...)
}

func (l *streamLog) replayBatch(batch []byte, apply func(*journal.Entry) error) error {
	for len(batch) > 0 {
		if len(batch) < 8 || binary.LittleEndian.Uint64(batch) > uint64(len(batch)-8) {
			return l.damaged("entry %d is cut short", l.appended+1)
		}
		end := 8 + binary.LittleEndian.Uint64(batch)
		e, err := stored.Decode[journal.Entry](batch[8:end])
		if err != nil {
			return l.damaged("entry %d: %v", l.appended+1, err)
		}
		batch, l.appended = batch[end:], l.appended+1
		if err := apply(e); err != nil {
			return err
		}
	}
	return nil
}

// Append implements journal.Log.
func (l *streamLog) Append(e *journal.Entry) error {
	l.state.Lock()
	defer l.state.Unlock()
	for len(l.pending) > maxPending && l.life.Err() == nil {
		l.changed.Wait()
	}
	if l.life.Err() != nil {
		return errLost
	}
	at := len(l.pending)
	data, err := stored.Append(binary.LittleEndian.AppendUint64(l.pending, 0), e)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint64(data[at:], uint64(len(data)-at-8))
	l.pending, l.appended, l.size = data, l.appended+1, l.size+int64(len(data)-at)
	l.changed.Broadcast()
	return nil
}

// Sync implements journal.Log.
func (l *streamLog) Sync(position int64) error {
	l.state.Lock()
	defer l.state.Unlock()
	for l.durable.Position < position && l.life.Err() == nil {
		l.changed.Wait()
	}
	if l.life.Err() != nil {
		return errLost
	}
	return nil
}

// Size implements journal.Log.
func (l *streamLog) Size() int64 {
	l.state.Lock()
	defer l.state.Unlock()
	return l.size
}

// Cut implements journal.Log.
func (l *streamLog) Cut() error {
	err := l.Sync(l.appended)
	if err == nil {
		l.update(func() { l.cut, l.size = l.durable, 0 })
	}
	return err
}

func (l *streamLog) lastCut() cut {
	l.state.Lock()
	defer l.state.Unlock()
	return l.cut
}

// Drop implements journal.Log. It is only ever asked for the last cut.
func (l *streamLog) Drop(through int64) error {
	last := l.lastCut()
	if last.Position != through || last.Sequence == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(l.life, attempt)
	defer cancel()
	return l.stream.Purge(ctx, jetstream.WithPurgeSequence(last.Sequence+1))
}

// Close implements journal.Log.
func (*streamLog) Close() error { return nil }
