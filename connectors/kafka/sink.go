package kafka

import (
	"cmp"
	"context"
	"errors"
	"math"
	"regexp"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/connectors/template"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// keyHeader is the header that has a row's idempotency key.
const keyHeader = "idempotency-key"

// sink produces a record for each row, and waits for all the replicas that are in sync.
// A batch whose answer was lost is sent again.
type sink struct {
	cluster  *cluster
	topic    string
	key      template.Template // nil if records have none
	label    string
	payloads connectors.Payloads

	client *kgo.Client
	// taken are the rows that Kafka has acknowledged.
	taken connectors.Acks
}

var topicName = regexp.MustCompile(`^[\w.-]{1,249}$`)

// NewSink takes the options of a sink. It connects to nothing.
func NewSink(s *option.Set, o *catalog.Object, resolve option.Resolver) connectors.Sink {
	k := &sink{cluster: newCluster(s, resolve), label: o.Outlet.Label, payloads: connectors.NewPayloads(s, o.Fields(), "json", "csv"), taken: connectors.Acks{}}
	topic, ok := s.Need("topic", "alerts")
	if k.topic = topic.Value; ok && !topicName.MatchString(k.topic) {
		s.Fail(option.Invalid(topic, "the name of one topic"))
	}
	k.key = option.Read(s, "key", nil, func(given cql.Option) (template.Template, error) {
		if o.Column(given.Value) >= 0 {
			return template.Template{{Column: o.Column(given.Value)}}, nil
		}
		t, err := template.Parse(given, o.ColumnNames(), "the sink")
		if err != nil {
			return nil, err
		}
		if len(t) == 1 {
			return nil, option.Invalid(given, "a column, or a text that has columns in braces").Suggest(given.Value, o.ColumnNames())
		}
		return t, nil
	})
	return k
}

func (k *sink) Batching() connectors.Batching { return connectors.Batching{Rows: 10_000} }

func (k *sink) Close() {
	if k.client != nil {
		k.client.Close()
		k.client = nil
	}
}

func (k *sink) Resume(ctx context.Context, logged connectors.Progress, _ int64) (at connectors.Progress, err error) {
	k.Close()
	// A batch bounds what is buffered, and goes out when it is whole.
	k.client, err = k.cluster.dial(kgo.DefaultProduceTopic(k.topic), kgo.ManualFlushing(), kgo.MaxBufferedRecords(math.MaxInt32))
	if err == nil {
		err = connectors.Within(ctx, k.cluster.timeout, k.findTopic)
	}
	return logged, err
}

func (k *sink) findTopic(ctx context.Context) error {
	if err := k.client.Ping(ctx); err != nil { // it fails at once, where a request is tried again
		return failure(err)
	}
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &k.topic}}
	answer, err := request.RequestWith(ctx, k.client)
	if err == nil && len(answer.Topics) > 0 {
		err = kerr.ErrorForCode(answer.Topics[0].ErrorCode)
	}
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		return sqlerr.New(sqlerr.UndefinedObject, "Kafka has no topic %q", k.topic).WithHint("Create it first.")
	}
	return failure(err)
}

// outcome is what became of a row.
type outcome struct {
	number int64
	err    error
}

func (k *sink) Write(ctx context.Context, b connectors.Delivery) (connectors.Progress, error) {
	k.taken.Forget(b.Next)
	outcomes, sent := make(chan outcome, b.End-b.Next), 0
	err := b.Each(func(number int64, rows *vec.Batch, i int) error {
		if !k.taken[number] {
			sent++
			k.client.Produce(ctx, k.record(number, rows, i), func(_ *kgo.Record, err error) { outcomes <- outcome{number, err} })
		}
		return nil
	})
	if err == nil {
		err = connectors.Within(ctx, k.cluster.timeout, func(ctx context.Context) error { return k.collect(ctx, outcomes, sent) })
	}
	return connectors.Progress{Next: k.taken.Missing(b.Next)}, err
}

// collect waits for some outcomes. The client tries a record for ever once it may have
// arrived, so only ctx bounds that.
func (k *sink) collect(ctx context.Context, outcomes <-chan outcome, n int) error {
	if err := k.client.Flush(ctx); err != nil {
		return err
	}
	var failed, refused error
	for range n { // Flush does not wait for a record that was too large to buffer
		switch o := <-outcomes; {
		case o.err == nil:
			k.taken[o.number] = true
		case errors.Is(o.err, kerr.MessageTooLarge), errors.Is(o.err, kerr.RecordListTooLarge), errors.Is(o.err, kerr.InvalidRecord):
			refused = connectors.Refuse(sqlerr.New(sqlerr.DataException, "Kafka refused: %v", o.err))
		default:
			failed = cmp.Or(failed, failure(o.err))
		}
	}
	return cmp.Or(failed, refused)
}

func (k *sink) record(number int64, rows *vec.Batch, i int) *kgo.Record {
	r := &kgo.Record{
		Value:   k.payloads.Append(nil, rows, i),
		Headers: []kgo.RecordHeader{{Key: keyHeader, Value: []byte(connectors.IdempotencyKey(k.label, number))}},
	}
	if k.key != nil {
		r.Key = k.key.Append([]byte{}, &rows.Chunk, i, template.Verbatim)
	}
	return r
}
