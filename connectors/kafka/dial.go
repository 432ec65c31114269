// Package kafka reads and writes Kafka's topics. It is not API.
package kafka

import (
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// cluster is how to reach and sign in to Kafka.
type cluster struct {
	options []kgo.Opt
	// timeout bounds a connection's start. Callers bound their requests by it.
	timeout time.Duration
}

// newCluster takes the options brokers, user, password, sasl, timeout and those of TLS.
func newCluster(s *option.Set, resolve option.Resolver) *cluster {
	c := &cluster{timeout: option.Read(s, "timeout", 10*time.Second, option.Timeout)}
	c.options = []kgo.Opt{kgo.ClientID("freshet"), kgo.DialTimeout(c.timeout), kgo.DisableClientMetrics()}
	if o, ok := s.Need("brokers", "host:9092"); ok {
		brokers, err := option.List(o)
		if err != nil || kgo.ValidateOpts(kgo.SeedBrokers(brokers...)) != nil {
			s.Fail(option.Invalid(o, "host:port, or several with commas between them"))
		}
		c.options = append(c.options, kgo.SeedBrokers(brokers...))
	}
	user, _ := s.Take("user")
	password, _ := s.Take("password")
	method := option.Read(s, "sasl", "plain", func(o cql.Option) (string, error) {
		return option.OneOf(o, "plain", "scram-sha-256", "scram-sha-512")
	})
	if user.Name != "" {
		c.options = append(c.options, kgo.SASL(mechanism(method, user.Value, password.Value)))
	}
	if config := option.TLS(s, resolve); config != nil {
		c.options = append(c.options, kgo.DialTLSConfig(config))
	}
	return c
}

func mechanism(method, user, password string) sasl.Mechanism {
	switch method {
	case "scram-sha-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case "scram-sha-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	}
	return plain.Auth{User: user, Pass: password}.AsMechanism()
}

// dial returns a client, which the caller closes. It connects when it is first used.
func (c *cluster) dial(more ...kgo.Opt) (*kgo.Client, error) {
	client, err := kgo.NewClient(append(more, c.options...)...)
	return client, failure(err)
}

// failure gives an error of the client its SQLSTATE.
func failure(err error) error {
	var known *sqlerr.Error
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.Is(err, kerr.SaslAuthenticationFailed), errors.Is(err, kerr.UnsupportedSaslMechanism):
		return sqlerr.New(sqlerr.InvalidAuthorization, "Kafka refused the sign-in: %v", err).WithHint("Check the options user, password and sasl.")
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return sqlerr.New(sqlerr.InsufficientPrivilege, "Kafka refused: %v", err)
	}
	return sqlerr.New(sqlerr.UnableToConnect, "cannot reach Kafka: %v", err)
}
