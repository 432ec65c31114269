package nats

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// consumer reads one stream, which is one partition, through a JetStream consumer that
// lasts for one connection and takes no acknowledgements.
//
// A position's offset is the next sequence number. Its mark is the number and the time of
// the last message read, which show whether the stream has since used its numbers again.
type consumer struct {
	*server
	stream   string
	subjects []string
	start    option.Start
}

// NewConsumer takes the options of a source.
func NewConsumer(s *option.Set, t connectors.Target) connectors.Consumer {
	c := &consumer{server: newServer(s, t.Resolve), start: option.SourceStart(s, t.Zone)}
	stream, _ := s.Take("stream")
	subject, given := s.Take("subject")
	if c.stream = stream.Value; stream.Name == "" && subject.Name == "" {
		s.Need("subject", "orders.>")
	}
	if given {
		var err error
		c.subjects, err = option.List(subject)
		s.Fail(err)
	}
	return c
}

// connect is dial for a caller that may give up, which the client does not allow.
func (c *consumer) connect(ctx context.Context) (jetstream.JetStream, error) {
	type outcome struct {
		js  jetstream.JetStream
		err error
	}
	dialled := make(chan outcome)
	go func() {
		js, err := c.dial()
		select {
		case dialled <- outcome{js, err}:
		case <-ctx.Done():
			if err == nil {
				js.Conn().Close()
			}
		}
	}()
	select {
	case o := <-dialled:
		return o.js, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// storing returns the names of the streams that listen to a subject, or to a part of it.
func storing(ctx context.Context, js jetstream.JetStream, subject string) (names []string, _ error) {
	lister := js.StreamNames(ctx, jetstream.WithStreamListSubject(subject))
	for name := range lister.Name() {
		names = append(names, name)
	}
	return names, lister.Err()
}

// checkSubjects fails for a subject that a stream can never have. The server takes any.
func (c *consumer) checkSubjects(ctx context.Context, js jetstream.JetStream, stream jetstream.StreamConfig) error {
	if stream.Mirror != nil || len(stream.Sources) > 0 || stream.SubjectTransform != nil {
		return nil
	}
	for _, subject := range c.subjects {
		names, err := storing(ctx, js, subject)
		if err != nil {
			return err
		}
		if !slices.Contains(names, stream.Name) {
			return sqlerr.New(sqlerr.UndefinedObject, "JetStream stream %q does not store subject %q", stream.Name, subject).
				WithHint("Its subjects are %s.", strings.Join(stream.Subjects, ", "))
		}
	}
	return nil
}

// find returns the stream that has a name, or else the one that stores the subjects.
func (c *consumer) find(ctx context.Context, js jetstream.JetStream, name string) (jetstream.Stream, error) {
	if name == "" {
		var names []string
		for _, subject := range c.subjects {
			found, err := storing(ctx, js, subject)
			if err != nil {
				return nil, err
			}
			if names = append(names, found...); len(found) == 0 {
				return nil, sqlerr.New(sqlerr.UndefinedObject, "no JetStream stream stores subject %q", subject).
					WithHint("Create one first: nats stream add NAME --subjects '%s'.", subject)
			}
		}
		slices.Sort(names)
		if names = slices.Compact(names); len(names) > 1 {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the subjects are in several JetStream streams: %s", strings.Join(names, ", ")).
				WithHint("Name one with the option stream, and create a source for each.")
		}
		name = names[0]
	}
	stream, err := js.Stream(ctx, name)
	switch {
	case errors.Is(err, jetstream.ErrStreamNotFound), errors.Is(err, jetstream.ErrInvalidStreamName):
		return nil, sqlerr.New(sqlerr.UndefinedObject, "JetStream has no stream %q", name)
	case err == nil && stream.CachedInfo().Config.Retention != jetstream.LimitsPolicy:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "JetStream stream %q deletes messages once they are read", name).
			WithHint("A source needs limits retention, so that it can read again after a crash. Read a stream that copies this one.")
	}
	return stream, err
}

// open creates a JetStream consumer that begins as config says. The server deletes it
// soon after its connection has gone.
func (c *consumer) open(ctx context.Context, stream jetstream.Stream, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	config.Description, config.AckPolicy = "Freshet source", jetstream.AckNonePolicy
	config.MemoryStorage, config.Replicas, config.InactiveThreshold = true, 1, 30*time.Second
	if limit := stream.CachedInfo().Config.ConsumerLimits.InactiveThreshold; limit > 0 {
		config.InactiveThreshold = min(config.InactiveThreshold, limit)
	}
	if len(c.subjects) == 1 {
		config.FilterSubject = c.subjects[0]
	} else {
		config.FilterSubjects = c.subjects
	}
	created, err := stream.CreateConsumer(ctx, config)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.Code == 400 {
		err = sqlerr.New(sqlerr.InvalidParameterValue, "JetStream refused a consumer: %s", refusal.Description)
	}
	return created, err
}

// discard deletes a JetStream consumer at once, since a stream may allow only a few.
func discard(js jetstream.JetStream, consumer jetstream.Consumer) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	info := consumer.CachedInfo()
	_ = js.DeleteConsumer(ctx, info.Stream, info.Name) // it expires otherwise
}

func since(t time.Time) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &t}
}

func mark(sequence uint64, t time.Time) string { return fmt.Sprint(sequence, t.UnixNano()) }

func (c *consumer) Start(ctx context.Context) (map[string]connectors.Position, error) {
	js, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer js.Conn().Close()
	stream, err := c.find(ctx, js, c.stream)
	if err == nil && c.stream != "" {
		err = c.checkSubjects(ctx, js, stream.CachedInfo().Config)
	}
	if err != nil {
		return nil, failure(err)
	}
	config := jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverNewPolicy}
	if c.start != option.Earliest && c.start != option.Latest {
		config = since(c.start.Time())
	}
	trial, err := c.open(ctx, stream, config)
	if err != nil {
		return nil, failure(err)
	}
	defer discard(js, trial)
	info := stream.CachedInfo()
	at := connectors.Position{Offset: int64(trial.CachedInfo().Delivered.Stream) + 1}
	switch {
	case c.start == option.Earliest:
		at.Offset = int64(max(info.State.FirstSeq, 1))
	case c.start == option.Latest && info.State.Msgs > 0:
		at.Mark = mark(info.State.LastSeq, info.State.LastTime)
	}
	return map[string]connectors.Position{info.Config.Name: at}, nil
}

func (c *consumer) Consume(ctx context.Context, from map[string]connectors.Position, to connectors.Feed) error {
	js, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer js.Conn().Close()
	r := &reader{timeout: c.timeout, inbox: connectors.NewInbox[jetstream.Msg]()}
	for name, at := range from { // there is one
		r.batch.Partition, r.batch.Next = name, at
	}
	stream, err := c.find(ctx, js, r.batch.Partition)
	if err != nil {
		return failure(err)
	}
	if r.consumer, err = c.resume(ctx, stream, &r.batch); err != nil {
		return failure(err)
	}
	defer discard(js, r.consumer)
	stored := stream.CachedInfo().Config.Subjects
	r.whole = len(c.subjects) == 0 || len(stored) > 0 && !slices.ContainsFunc(stored, func(s string) bool { return !slices.Contains(c.subjects, s) })
	return failure(r.run(ctx, js.Conn(), to))
}

// resume opens a JetStream consumer at a batch's position, which it corrects if the
// stream no longer has that.
func (c *consumer) resume(ctx context.Context, stream jetstream.Stream, b *connectors.Batch) (jetstream.Consumer, error) {
	state := stream.CachedInfo().State
	var last uint64
	var nanos int64
	reused := int64(state.LastSeq) < b.Next.Offset-1
	if _, err := fmt.Sscan(b.Next.Mark, &last, &nanos); err == nil && !reused {
		m, err := stream.GetMsg(ctx, last)
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, err
		}
		reused = err == nil && m.Time.UnixNano() != nanos
	}
	if reused {
		opened, err := c.open(ctx, stream, since(time.Unix(0, nanos+1)))
		if err == nil {
			b.Gap = fmt.Sprintf("JetStream stream %q was created anew, or has lost its last messages; reading goes on by time, after offset %d",
				b.Partition, b.Next.Offset-1)
			b.Next = connectors.Position{Offset: int64(opened.CachedInfo().Delivered.Stream) + 1}
		}
		return opened, err
	}
	if first := int64(state.FirstSeq); first > b.Next.Offset {
		b.Gap, b.Next.Offset = removed(b.Partition, first-b.Next.Offset, b.Next.Offset, first), first
	}
	return c.open(ctx, stream, jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: uint64(b.Next.Offset)})
}

func removed(stream string, count, from, to int64) string {
	return fmt.Sprintf("JetStream stream %q removed %d messages from offset %d to %d before they were read", stream, count, from, to-1)
}
