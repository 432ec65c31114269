// Package builtin lists the connectors, and makes the one that the option
// connector names. It is not API.
package builtin

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/file"
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/generator"
	"github.com/freshet-sql/freshet/connectors/kafka"
	"github.com/freshet-sql/freshet/connectors/mqtt"
	"github.com/freshet-sql/freshet/connectors/nats"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// consumers are the connectors of sources. The generator is no Consumer.
var consumers = map[string]func(*option.Set, connectors.Target) connectors.Consumer{
	"file":      file.NewConsumer,
	"generator": nil,
	"kafka":     kafka.NewConsumer,
	"mqtt":      mqtt.NewConsumer,
	"nats":      nats.NewConsumer,
}

// Broker reports whether a source reads from a message broker.
func Broker(o *catalog.Object) bool {
	return o.Kind == catalog.Source && slices.Contains([]string{"kafka", "mqtt", "nats"}, o.Connector())
}

// Source is the connector of a source: a Generator or a Consumer.
type Source struct {
	Generator connectors.Source
	Consumer  connectors.Consumer
	// Format is that of messages, if the source has no query. If it has, Payload is their type.
	Format  format.Options
	Payload types.Type
	// IdleAfter is how long a partition that is at its end holds the frontier.
	IdleAfter time.Duration
	// Redact takes the source's secrets out of an error.
	Redact func(error) error
}

// NewSource checks the options of a source. It connects to nothing. With detached,
// the variables that they name need not be set.
func NewSource(o *catalog.Object, t connectors.Target, detached bool) (*Source, error) {
	named := *o
	named.Detached = detached
	newConsumer, s, err := choose(&named, consumers)
	if err != nil {
		return nil, err
	}
	source := &Source{Redact: s.Redact}
	if newConsumer == nil {
		if t.Queried {
			return nil, sqlerr.Unsupported("a generator with a query", "Feed a stream, and derive another from it with CREATE STREAM ... AS.")
		}
		source.Generator, err = generator.New(slices.DeleteFunc(slices.Clone(o.Options), func(o cql.Option) bool { return o.Name == "connector" }), t.Stream)
		return source, err
	}
	source.Consumer = newConsumer(s, t)
	source.IdleAfter = time.Duration(option.Read(s, "idle_after", int64(time.Second), option.Duration))
	if source.Format = format.Defaults(format.JSON); t.Queried {
		source.Payload = option.Read(s, "format", types.JSONB, payloadType)
	} else if Broker(o) {
		source.Format = messageFormat(s)
	}
	return source, s.Finish()
}

func payloadType(o cql.Option) (types.Type, error) {
	word, err := option.OneOf(o, "json", "text", "bytes")
	if err != nil {
		err = sqlerr.From(err).WithHint("In a source with a query, it gives the column payload its type: jsonb, text or bytea.")
	}
	return map[string]types.Type{"json": types.JSONB, "text": types.Text, "bytes": types.Bytea}[word], err
}

func messageFormat(s *option.Set) format.Options {
	kind := option.Read(s, "format", "json", func(o cql.Option) (string, error) {
		word, err := option.OneOf(o, "json", "csv")
		if err != nil {
			err = sqlerr.From(err).WithHint("With AS SELECT ... FROM message, a source also reads 'text' and 'bytes'.")
		}
		return word, err
	})
	if kind != "csv" {
		return format.Defaults(format.JSON)
	}
	f := format.Defaults(format.CSV)
	if option.Read(s, "header", false, option.Bool) {
		f.Header = format.HeaderLine
	}
	f.Delimiter = option.Read(s, "delimiter", f.Delimiter, func(o cql.Option) (byte, error) {
		if len(o.Value) != 1 || slices.Contains([]byte("\"\r\n"), o.Value[0]) {
			return 0, option.Invalid(o, "one character, other than a quote or a line break")
		}
		return o.Value[0], nil
	})
	return f
}
