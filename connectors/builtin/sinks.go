package builtin

import (
	"math"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/filesink"
	"github.com/freshet-sql/freshet/connectors/kafka"
	"github.com/freshet-sql/freshet/connectors/nats"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/connectors/postgres"
	"github.com/freshet-sql/freshet/connectors/webhook"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/vec"
)

var sinks = map[string]func(*option.Set, *catalog.Object, Resolver) connectors.Sink{
	"file":     filesink.New,
	"kafka":    kafka.NewSink,
	"nats":     nats.NewSink,
	"postgres": postgres.NewSink,
	"webhook":  webhook.NewSink,
}

// Mirrors reports whether the connector of a sink can delete rows as well as add them.
func Mirrors(o *catalog.Object) bool { return o.Connector() == "postgres" }

// Sink is the connector of a sink, with the options that every sink has. Its errors
// may hold a secret until they have been through Redact.
type Sink struct {
	connectors.Sink
	Batching connectors.Batching
	// Rejects is set if a row that is refused is left out, and not tried again.
	Rejects bool

	options *option.Set
}

// NewSink checks the options of a sink, which must be closed. It connects to nothing.
func NewSink(o *catalog.Object, resolve Resolver) (*Sink, error) {
	create, s, err := choose(o, sinks)
	if err != nil {
		return nil, err
	}
	s.Take("start") // these two have had their effect
	s.Take("after")
	sink := &Sink{Sink: create(s, o, resolve), options: s}
	sink.Batching = readBatching(s, sink.Sink.Batching())
	sink.Rejects = option.Read(s, "on_error", "reject", func(o cql.Option) (string, error) { return option.OneOf(o, "reject", "retry") }) == "reject"
	if err := s.Finish(); err != nil {
		sink.Close()
		return nil, err
	}
	return sink, nil
}

func readBatching(s *option.Set, b connectors.Batching) connectors.Batching {
	rows := option.Read(s, "batch_rows", 0, func(o cql.Option) (int64, error) { return option.Int(o, 1, math.MaxInt32) })
	b.Window = int64(option.Read(s, "batch_window", 0, option.Timeout))
	// A system's own interval would cut short the batches that were asked for.
	if b.Window > 0 || rows > 0 && b.Interval > 0 {
		b.Interval = vec.Never
	}
	if b.Interval = option.Read(s, "batch_interval", b.Interval, option.Duration); rows > 0 {
		b.Rows = rows
	}
	return b
}

// Publish implements connectors.Stager, for any sink.
func (s *Sink) Publish() error {
	if stager, ok := s.Sink.(connectors.Stager); ok {
		return stager.Publish()
	}
	return nil
}

// Redact returns err without secrets.
func (s *Sink) Redact(err error) error { return s.options.Redact(err) }
