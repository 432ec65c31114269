package nats

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/connectors"
)

// prefetch is how many bytes the server may send ahead.
const prefetch = 4 << 20

var errMissed = errors.New("messages were lost on their way, and will be read again")

// reader delivers the messages of one JetStream consumer. The server numbers what it
// sends, so a loss shows, and ends the reader.
type reader struct {
	consumer jetstream.Consumer
	timeout  time.Duration
	// whole is set if every subject of the stream is read.
	whole bool
	inbox *connectors.Inbox[jetstream.Msg]

	batch    connectors.Batch
	received uint64
}

func (r *reader) run(ctx context.Context, conn *nats.Conn, to connectors.Feed) error {
	// A request for fewer bytes than the next message has would never be met.
	bytes := max(prefetch, 2*int(conn.MaxPayload()))
	var ahead jetstream.PullConsumeOpt = jetstream.PullMaxBytes(bytes)
	if most := r.consumer.CachedInfo().Config.MaxRequestBatch; most > 0 { // the server sets it, if it has a limit
		ahead = jetstream.PullMaxMessagesWithBytesLimit(most, bytes)
	}
	pulling, err := r.consumer.Consume(func(m jetstream.Msg) { r.inbox.Put(m, len(m.Data())) }, ahead,
		jetstream.ConsumeErrHandler(func(_ jetstream.ConsumeContext, err error) { r.inbox.Fail(err) }))
	if err != nil {
		return err
	}
	defer pulling.Stop()
	defer r.inbox.Fail(context.Canceled)
	b := &r.batch
	b.Lag = int64(r.consumer.CachedInfo().NumPending)
	for asked, heard := time.Now(), time.Now(); ; {
		if err := to.Deliver(ctx, *b); err != nil {
			return err
		}
		if len(b.Messages) > 0 || b.State == connectors.AtEnd {
			heard = time.Now()
		} else if time.Since(heard) > r.timeout {
			return errMissed
		}
		messages, err := r.inbox.Take(ctx, connectors.Poll)
		if err == nil {
			err = r.fill(messages)
		}
		if err == nil && (len(messages) == 0 || b.Lag == 0 && time.Since(asked) >= connectors.Poll) {
			asked, err = time.Now(), r.ask(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// fill makes the batch of some messages.
func (r *reader) fill(messages []jetstream.Msg) error {
	b := &r.batch
	clear(b.Messages)
	b.Messages, b.State, b.Gap = b.Messages[:0], connectors.Behind, ""
	from := b.Next.Offset
	for i, m := range messages {
		meta, err := m.Metadata()
		if err != nil {
			return err
		}
		if r.received++; meta.Sequence.Consumer != r.received {
			return errMissed
		}
		message := connectors.Message{Topic: m.Subject(), Offset: int64(meta.Sequence.Stream), Time: meta.Timestamp.UnixNano(), Payload: m.Data()}
		for name, values := range m.Headers() {
			for _, value := range values {
				message.Headers = append(message.Headers, connectors.Header{Name: name, Value: value})
			}
		}
		if b.Messages = append(b.Messages, message); i == len(messages)-1 {
			b.Next, b.Lag = connectors.Position{Offset: message.Offset + 1, Mark: mark(meta.Sequence.Stream, meta.Timestamp)}, int64(meta.NumPending)
		}
	}
	if skipped := b.Next.Offset - from - int64(len(messages)); r.whole && skipped > 0 {
		b.Gap = removed(b.Partition, skipped, from, b.Next.Offset-1)
	}
	return nil
}

// ask learns from the server whether the batch is the last for now.
func (r *reader) ask(ctx context.Context) error {
	info, err := r.consumer.Info(ctx)
	if err != nil {
		return err
	}
	b := &r.batch
	if b.Lag = int64(info.NumPending + info.Delivered.Consumer - r.received); b.Lag <= 0 {
		b.State, b.Lag = connectors.AtEnd, 0
		if !r.whole { // so that it is no gap when the messages of other subjects expire
			b.Next.Offset = max(b.Next.Offset, int64(info.Delivered.Stream)+1)
		}
	}
	return nil
}
