package kafka

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
)

// consumer reads every partition of some topics. It joins no group, and commits nothing to Kafka.
//
// A position's mark is the topic's ID, which tells it from a later topic of the same name,
// and the leader epoch of the last record, by which the client finds a truncated log.
type consumer struct {
	*cluster
	topics []string
	start  option.Start
}

// NewConsumer takes the options of a source.
func NewConsumer(s *option.Set, t connectors.Target) connectors.Consumer {
	c := &consumer{cluster: newCluster(s, t.Resolve), start: option.SourceStart(s, t.Zone)}
	if o, ok := s.Need("topic", "orders"); ok {
		topics, err := option.List(o)
		s.Fail(err)
		c.topics = slices.Compact(slices.Sorted(slices.Values(topics)))
	}
	return c
}

const noEpoch = -1

func position(h home, offset int64, epoch int32) connectors.Position {
	return connectors.Position{Offset: offset, Mark: fmt.Sprintf("%x %d", h.topicID, epoch)}
}

func (c *consumer) Start(ctx context.Context) (map[string]connectors.Position, error) {
	client, err := c.dial(kgo.RequestRetries(1))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	positions := map[string]connectors.Position{}
	return positions, failure(connectors.Within(ctx, c.timeout, func(ctx context.Context) error {
		homes, err := locate(ctx, client, c.topics)
		if err != nil {
			return err
		}
		// The ends come first: a record that is written meanwhile is then after them.
		times := []int64{latest}
		if c.start == option.Earliest {
			times[0] = earliest
		} else if c.start != option.Latest {
			times = append(times, c.start.Time().UnixMilli())
		}
		for _, millis := range times {
			found, err := offsets(ctx, client, homes, millis)
			if err != nil {
				return err
			}
			for at, offset := range found {
				if offset >= 0 {
					positions[at.String()] = position(homes[at], offset, noEpoch)
				}
			}
		}
		return nil
	}))
}

// reader is one client's reading of the topics.
type reader struct {
	*consumer
	client     *kgo.Client
	from       map[string]connectors.Position
	partitions map[place]*partition
	batches    []connectors.Batch
}

type partition struct {
	home
	// batch is what has been read since the last delivery. It is due if it has news.
	batch connectors.Batch
	due   bool
	end   int64
	// moved is when it was last read, at its end or paused.
	moved  time.Time
	paused bool
}

const (
	maxRecords = 16384
	// stall is how long a partition may give nothing before the reason is looked for.
	stall = 10 * connectors.Poll
)

func (c *consumer) Consume(ctx context.Context, from map[string]connectors.Position, to connectors.Feed) error {
	// A transaction's markers take up offsets, so they are kept in order to reach the end.
	client, err := c.dial(kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchMaxWait(connectors.Poll), kgo.FetchMaxBytes(16<<20), kgo.RequestRetries(1))
	if err != nil {
		return err
	}
	defer client.Close()
	r := &reader{consumer: c, client: client, from: from, partitions: map[place]*partition{}}
	for err == nil {
		err = r.round(ctx, to)
	}
	return failure(err)
}

// round surveys the partitions, and then reads them until that is due again.
func (r *reader) round(ctx context.Context, to connectors.Feed) error {
	if err := connectors.Within(ctx, r.timeout, r.survey); err != nil {
		return err
	}
	if err := r.deliver(ctx, to); err != nil {
		return err
	}
	for until := time.Now().Add(connectors.Poll); time.Now().Before(until); {
		failed := r.poll(ctx, until)
		if err := cmp.Or(r.deliver(ctx, to), failed); err != nil {
			return err
		}
	}
	return nil
}

// survey finds the partitions, and where each ends.
func (r *reader) survey(ctx context.Context) error {
	homes, err := locate(ctx, r.client, r.topics)
	if err != nil {
		return err
	}
	ends, err := offsets(ctx, r.client, homes, latest)
	if err != nil {
		return err
	}
	var firsts map[place]int64
	for at, h := range homes {
		p := r.partitions[at]
		if p == nil {
			if firsts == nil {
				if firsts, err = offsets(ctx, r.client, homes, earliest); err != nil {
					return err
				}
			}
			p = r.add(at, h, firsts[at], ends[at])
		} else if replaced(p.topicID, h.topicID) {
			return fmt.Errorf("topic %q was created anew", at.topic)
		}
		next := &p.batch.Next
		if p.leader, p.end, p.due = h.leader, ends[at], true; p.paused || next.Offset >= p.end {
			p.moved = time.Now()
		} else if time.Since(p.moved) > stall {
			if next.Offset, err = skipEmpty(ctx, r.client, at, h, next.Offset); err != nil {
				return err
			}
			p.moved = time.Now()
		}
		if next.Offset >= p.end {
			p.batch.State = connectors.AtEnd
		}
	}
	return nil
}

func replaced(was, is [16]byte) bool { return was != is && was != [16]byte{} && is != [16]byte{} }

// add begins to read a partition, at its position if it still has that.
func (r *reader) add(at place, h home, first, end int64) *partition {
	p := &partition{home: h, moved: time.Now(), batch: connectors.Batch{Partition: at.String()}}
	stored, known := r.from[at.String()]
	var id string
	var topicID [16]byte
	epoch, kept, offset := int32(noEpoch), int32(noEpoch), first
	if _, err := fmt.Sscan(stored.Mark, &id, &epoch); err == nil && len(id) == 2*len(topicID) {
		_, _ = hex.Decode(topicID[:], []byte(id)) // position wrote it
	}
	switch {
	case !known:
	case replaced(topicID, h.topicID):
		p.batch.Gap = fmt.Sprintf("topic %q was created anew, so partition %d is read from its start", at.topic, at.number)
	case stored.Offset < first:
		p.batch.Gap = fmt.Sprintf("Kafka removed offsets %d to %d of %s before they were read", stored.Offset, first-1, at)
	case stored.Offset > end && epoch == noEpoch:
		p.batch.Gap, offset = truncated(at, stored.Offset, end), end
	default:
		offset, kept = stored.Offset, epoch
	}
	p.batch.Next, r.partitions[at] = position(h, offset, kept), p
	r.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{at.topic: {at.number: kgo.NewOffset().At(offset).WithEpoch(kept)}})
	return p
}

func truncated(at place, read, end int64) string {
	return fmt.Sprintf("Kafka lost offsets %d to %d of %s after they were read, so reading goes on from %d", end, read-1, at, end)
}

// poll waits until a time for records.
func (r *reader) poll(ctx context.Context, until time.Time) error {
	limited, cancel := context.WithDeadline(ctx, until)
	defer cancel()
	fetches := r.client.PollRecords(limited, maxRecords)
	for _, failed := range fetches.Errors() {
		if errors.Is(failed.Err, context.DeadlineExceeded) {
			continue
		}
		at := place{failed.Topic, failed.Partition}
		p := r.partitions[at]
		switch loss, lost := errors.AsType[*kgo.ErrDataLoss](failed.Err); {
		case p == nil:
		case lost:
			p.batch.Gap, p.batch.Next, p.due = truncated(at, loss.ConsumedTo, loss.ResetTo), position(p.home, loss.ResetTo, noEpoch), true
		case errors.Is(failed.Err, kerr.OffsetOutOfRange): // the epoch was no help, so the next attempt goes by the log's bounds
			p.batch.Next, p.due = position(p.home, p.batch.Next.Offset, noEpoch), true
		}
		return fmt.Errorf("%s: %w", at, failed.Err)
	}
	fetches.EachPartition(func(f kgo.FetchTopicPartition) {
		if p := r.partitions[place{f.Topic, f.Partition}]; p != nil && len(f.Records) > 0 {
			p.take(f.Records)
			p.end = max(p.end, f.LastStableOffset)
		}
	})
	return ctx.Err()
}

func (p *partition) take(records []*kgo.Record) {
	for _, record := range records {
		if record.Attrs.IsControl() {
			continue
		}
		m := connectors.Message{Topic: record.Topic, Partition: record.Partition, Offset: record.Offset, Key: record.Key, Payload: record.Value}
		if record.Timestamp.UnixMilli() > 0 {
			m.Time = record.Timestamp.UnixNano()
		}
		for _, h := range record.Headers {
			m.Headers = append(m.Headers, connectors.Header{Name: h.Key, Value: string(h.Value)})
		}
		p.batch.Messages = append(p.batch.Messages, m)
	}
	last := records[len(records)-1]
	p.batch.Next, p.due, p.moved = position(p.home, last.Offset+1, last.LeaderEpoch), true, time.Now()
}

// deliver commits the batches that are due, and then pauses the partitions that are ahead.
func (r *reader) deliver(ctx context.Context, to connectors.Feed) error {
	r.batches = r.batches[:0]
	for _, p := range r.partitions {
		if b := &p.batch; p.due {
			b.Lag = max(0, p.end-b.Next.Offset)
			r.batches = append(r.batches, *b)
			b.Messages, b.State, b.Gap, p.due = nil, connectors.Behind, "", false
		}
	}
	if len(r.batches) == 0 {
		return nil
	}
	slices.SortFunc(r.batches, func(a, b connectors.Batch) int { return strings.Compare(a.Partition, b.Partition) })
	if err := to.Deliver(ctx, r.batches...); err != nil {
		return err
	}
	clear(r.batches)
	for at, p := range r.partitions {
		switch ahead := to.Ahead(p.batch.Partition); {
		case ahead == p.paused:
		case ahead:
			r.client.PauseFetchPartitions(map[string][]int32{at.topic: {at.number}})
			p.paused = true
		default:
			r.client.ResumeFetchPartitions(map[string][]int32{at.topic: {at.number}})
			p.paused = false
		}
	}
	return nil
}
