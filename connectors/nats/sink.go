package nats

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// sink publishes a message for each row, with the row's key as its Nats-Msg-Id. A stream
// drops a second message of one id only within its duplicate window, which an outage
// may outlast. So Resume also reads what the stream has stored since the last batch that
// was logged, and the rows that it finds there are not sent again.
//
// The Mark of a position is the sequence number from which to read.
type sink struct {
	server   *server
	subject  subject
	label    string
	payloads connectors.Payloads

	js     jetstream.JetStream
	closed chan struct{}
	stream string
	// stored are the rows that the stream is known to have.
	stored connectors.Acks
}

// NewSink takes the options of a sink. It connects to nothing.
func NewSink(s *option.Set, o *catalog.Object, resolve option.Resolver) connectors.Sink {
	k := &sink{server: newServer(s, resolve), label: o.Outlet.Label, payloads: connectors.NewPayloads(s, o.Fields(), "json", "csv")}
	if given, ok := s.Need("subject", "alerts.{"+o.Columns[0].Name+"}"); ok {
		var err error
		k.subject, err = parseSubject(given, o.ColumnNames())
		s.Fail(err)
	}
	return k
}

func (k *sink) Batching() connectors.Batching { return connectors.Batching{Rows: 1000} }

func (k *sink) Close() {
	if k.js != nil {
		k.js.Conn().Close()
		k.js = nil
	}
}

func (k *sink) Resume(ctx context.Context, logged connectors.Progress, end int64) (connectors.Progress, error) {
	k.Close()
	stream, err := k.connect(ctx)
	if err != nil {
		return logged, failure(err)
	}
	k.stored = connectors.Acks{}
	last := stream.CachedInfo().State.LastSeq
	if logged.Mark > 0 && logged.Next < end { // else nothing can have been sent
		if err := k.search(ctx, stream, uint64(logged.Mark), last); err != nil {
			return logged, failure(err)
		}
	}
	return k.after(logged, last), nil
}

func (k *sink) connect(ctx context.Context) (stream jetstream.Stream, err error) {
	// A batch bounds the messages that await their answers.
	if k.js, err = k.server.dial(jetstream.WithPublishAsyncMaxPending(math.MaxInt32)); err != nil {
		return nil, err
	}
	// The client leaves those waiting when its connection closes.
	closed := make(chan struct{})
	k.closed = closed
	k.js.Conn().SetClosedHandler(func(*nats.Conn) { close(closed) })
	k.stream, err = k.js.StreamNameBySubject(ctx, k.subject.filter)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, sqlerr.New(sqlerr.UndefinedObject, "no stream of JetStream takes the subject %q", k.subject.filter).
			WithHint("Create one: nats stream add NAME --subjects '%s'.", k.subject.filter)
	}
	if err != nil {
		return nil, err
	}
	return k.js.Stream(ctx, k.stream)
}

// search notes the sink's own rows among the messages that have some sequence numbers.
func (k *sink) search(ctx context.Context, stream jetstream.Stream, first, last uint64) error {
	for seq := first; seq <= last; {
		m, err := stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(k.subject.filter))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		}
		if err != nil {
			return err
		}
		if text, ours := strings.CutPrefix(m.Header.Get(jetstream.MsgIDHeader), k.label+"-"); ours {
			number, _ := strconv.ParseInt(text, 10, 64) // 0 is no row's
			k.stored[number] = true
		}
		seq = m.Sequence + 1
	}
	return nil
}

// after returns the position past the stored rows, of which none lies beyond a sequence
// number. The mark stays while there is one that follows a gap.
func (k *sink) after(at connectors.Progress, last uint64) connectors.Progress {
	at.Next = k.stored.Missing(at.Next)
	if k.stored.Forget(at.Next); len(k.stored) == 0 {
		at.Mark = int64(last) + 1
	}
	return at
}

// pending is a row that awaits its answer.
type pending struct {
	number int64
	jetstream.PubAckFuture
}

func (k *sink) Write(ctx context.Context, b connectors.Delivery) (connectors.Progress, error) {
	var sent []pending
	stopped := b.Each(func(number int64, rows *vec.Batch, i int) error {
		if k.stored[number] {
			return nil
		}
		answer, err := k.publish(number, rows, i)
		if err == nil {
			sent = append(sent, pending{number, answer})
		}
		return err
	})
	last, refused := uint64(b.Mark-1), error(nil)
	err := connectors.Within(ctx, k.server.timeout, func(ctx context.Context) error {
		for _, p := range sent {
			select {
			case ack := <-p.Ok():
				k.stored[p.number], last = true, max(last, ack.Sequence)
			case err := <-p.Err():
				if refused = publishFailure(err); !connectors.IsRefusal(refused) {
					return refused
				}
			case <-k.closed:
				return failure(cmp.Or(k.js.Conn().LastError(), nats.ErrConnectionClosed))
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	if err != nil {
		return b.Progress, err // Resume finds out what has arrived
	}
	return k.after(b.Progress, last), cmp.Or(publishFailure(stopped), refused)
}

func (k *sink) publish(number int64, rows *vec.Batch, i int) (jetstream.PubAckFuture, error) {
	subject, err := k.subject.of(&rows.Chunk, i)
	if err != nil {
		return nil, connectors.Refuse(err)
	}
	// The client's own retries would let later rows overtake.
	return k.js.PublishMsgAsync(&nats.Msg{Subject: subject, Data: k.payloads.Append(nil, rows, i)},
		jetstream.WithMsgID(connectors.IdempotencyKey(k.label, number)), jetstream.WithExpectStream(k.stream), jetstream.WithRetryAttempts(0))
}

// errTooLarge is JetStream's code for a message that exceeds its stream's max_msg_size.
const errTooLarge jetstream.ErrorCode = 10054

func publishFailure(err error) error {
	answer, answered := errors.AsType[*jetstream.APIError](err)
	switch {
	case errors.Is(err, nats.ErrMaxPayload), answered && answer.ErrorCode == errTooLarge:
		return connectors.Refuse(sqlerr.New(sqlerr.ProgramLimitExceeded, "the row is too large for NATS: %v", err))
	case answered:
		return sqlerr.New(sqlerr.ConnectionFailure, "JetStream refused: %s", answer.Description)
	}
	return failure(err)
}
