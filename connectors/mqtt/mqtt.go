// Package mqtt reads from a broker of MQTT 3.1.1. It is not API.
//
// MQTT has no offsets. A source is a persistent session that subscribes at QoS 1, and
// acknowledges a message only once it is durable. So a crash loses nothing that the
// broker keeps, and repeats what had been committed but not yet acknowledged.
package mqtt

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	exampleURL = "mqtt://host:1883"
	// session is the one partition. Its offset counts messages, and its mark is the client's ID.
	session = "session"
	// maxID is the longest client ID that every broker must accept.
	maxID = 23
)

type consumer struct {
	url                      string
	user, password, clientID string
	tls                      *tls.Config
	filters                  map[string]byte
	timeout                  time.Duration
}

// NewConsumer takes the options of a source.
func NewConsumer(s *option.Set, t connectors.Target) connectors.Consumer {
	c := &consumer{tls: option.TLS(s, t.Resolve), filters: map[string]byte{}, timeout: option.Read(s, "timeout", 10*time.Second, option.Timeout)}
	user, _ := s.Take("user")
	password, _ := s.Take("password")
	id, _ := s.Take("client_id")
	c.user, c.password, c.clientID = user.Value, password.Value, id.Value
	if o, ok := s.Need("url", exampleURL); ok {
		s.Fail(c.setURL(o))
	}
	if o, ok := s.Need("topic", "sensors/#"); ok {
		filters, err := option.List(o)
		s.Fail(err)
		for _, filter := range filters {
			if c.filters[filter] = 1; !validFilter(filter) {
				s.Fail(option.Invalid(o, "topic filters, in which + is a whole level and # is the last"))
			}
		}
	}
	return c
}

func (c *consumer) setURL(o cql.Option) error {
	secure := map[string]string{"mqtt": "mqtts", "tcp": "mqtts", "mqtts": "mqtts", "ssl": "mqtts", "tls": "mqtts", "ws": "wss", "wss": "wss"}
	u, err := url.Parse(o.Value)
	if err != nil || u.Hostname() == "" || secure[u.Scheme] == "" {
		return sqlerr.New(sqlerr.InvalidParameterValue, `option "url" is not an MQTT URL`).At(o.ValueLoc.Pos()).
			WithHint("Write %s, or mqtts://, ws:// or wss://. A password with special characters can go in the option password.", exampleURL)
	}
	if c.tls != nil || u.Scheme == "ssl" || u.Scheme == "tls" {
		u.Scheme = secure[u.Scheme]
	}
	if port := map[string]string{"mqtt": "1883", "tcp": "1883", "mqtts": "8883"}[u.Scheme]; port != "" && u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), port)
	}
	c.url = u.String()
	return nil
}

func validFilter(filter string) bool {
	levels := strings.Split(strings.TrimSuffix("/"+filter, "/#"), "/")
	return !slices.ContainsFunc(levels, func(level string) bool { return level != "+" && strings.ContainsAny(level, "+#") })
}

// connection is one connection of a session.
type connection struct {
	paho.Client
	inbox *connectors.Inbox[paho.Message]
	// resumed is set if the broker still had the session.
	resumed bool
}

// connect resumes a session or, with clean, ends it.
func (c *consumer) connect(ctx context.Context, id string, clean bool) (*connection, error) {
	conn := &connection{inbox: connectors.NewInbox[paho.Message]()}
	conn.Client = paho.NewClient(paho.NewClientOptions().AddBroker(c.url).SetTLSConfig(c.tls).SetProtocolVersion(4).
		SetClientID(id).SetUsername(c.user).SetPassword(c.password).SetCleanSession(clean).
		SetAutoReconnect(false).SetAutoAckDisabled(true).SetOrderMatters(true).
		SetConnectTimeout(c.timeout).SetKeepAlive(max(c.timeout/2, 5*time.Second)).SetPingTimeout(c.timeout).
		SetDefaultPublishHandler(func(_ paho.Client, m paho.Message) { conn.inbox.Put(m, len(m.Payload())) }).
		SetConnectionLostHandler(func(_ paho.Client, err error) { conn.inbox.Fail(err) }))
	token := conn.Connect()
	if err := c.await(ctx, token); err != nil {
		conn.close()
		return nil, err
	}
	connected, ok := token.(*paho.ConnectToken)
	conn.resumed = ok && connected.SessionPresent()
	return conn, nil
}

func (c *consumer) await(ctx context.Context, token paho.Token) error {
	return connectors.Within(ctx, c.timeout, func(ctx context.Context) error {
		select {
		case <-token.Done():
			return token.Error()
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

// close leaves what has not been acknowledged with the broker.
func (conn *connection) close() {
	conn.inbox.Fail(context.Canceled)
	if conn.IsConnectionOpen() {
		// A request that changes nothing, whose answer shows that the acknowledgements have arrived.
		conn.Unsubscribe("freshet/none").WaitTimeout(time.Second)
	}
	conn.Disconnect(250)
}

func (c *consumer) subscribe(ctx context.Context, conn *connection) error {
	token := conn.SubscribeMultiple(c.filters, nil)
	if err := c.await(ctx, token); err != nil {
		return err
	}
	if subscribed, ok := token.(*paho.SubscribeToken); ok {
		for filter, qos := range subscribed.Result() {
			if qos == 0 || qos > 2 {
				return sqlerr.New(sqlerr.InsufficientPrivilege, "the MQTT broker refused a subscription to %q at QoS 1", filter)
			}
		}
	}
	return nil
}

// Start makes the session, so that the broker keeps whatever is published from now on.
func (c *consumer) Start(ctx context.Context) (map[string]connectors.Position, error) {
	id := c.clientID
	if id == "" {
		id = ("freshet" + rand.Text())[:maxID]
	}
	conn, err := c.connect(ctx, id, false)
	if err != nil {
		return nil, failure(err)
	}
	defer conn.close()
	conn.inbox.Fail(context.Canceled)
	return map[string]connectors.Position{session: {Mark: id}}, failure(c.subscribe(ctx, conn))
}

// Drop ends the session, for which the broker would otherwise go on queueing.
func (c *consumer) Drop(ctx context.Context, at map[string]connectors.Position) error {
	conn, err := c.connect(ctx, at[session].Mark, true)
	if err == nil {
		conn.close()
	}
	return failure(err)
}

func (c *consumer) Consume(ctx context.Context, from map[string]connectors.Position, to connectors.Feed) error {
	b := connectors.Batch{Partition: session, Next: from[session], Lag: connectors.UnknownLag}
	conn, err := c.connect(ctx, b.Next.Mark, false)
	if err != nil {
		return failure(err)
	}
	defer conn.close()
	if !conn.resumed {
		b.Gap = "the MQTT broker has lost the session, and with it whatever was published while the source was away"
	}
	// The answer comes behind the messages that have queued up, so those are read meanwhile.
	subscribed := make(chan struct{})
	ctx, cancel := context.WithCancel(ctx)
	defer func() { cancel(); <-subscribed }()
	go func() {
		defer close(subscribed)
		if err := c.subscribe(ctx, conn); err != nil {
			conn.inbox.Fail(err)
		}
	}()
	for taken := []paho.Message(nil); ; {
		if err := to.Deliver(ctx, b); err != nil {
			return err
		}
		for _, m := range taken {
			m.Ack()
		}
		if taken, err = conn.inbox.Take(ctx, connectors.Poll); err != nil {
			return failure(err)
		}
		fill(&b, taken)
		select {
		case <-subscribed:
			if len(taken) == 0 {
				b.State, b.Lag = connectors.AtEnd, 0
			}
		default:
		}
	}
}

// fill makes the batch of some messages. A retained one is left out: it is no news, and
// is sent again with every subscription.
func fill(b *connectors.Batch, taken []paho.Message) {
	clear(b.Messages)
	b.Messages, b.Gap, b.State, b.Lag = b.Messages[:0], "", connectors.Behind, connectors.UnknownLag
	now := time.Now().UnixNano()
	for _, m := range taken {
		if !m.Retained() {
			b.Messages = append(b.Messages, connectors.Message{Topic: m.Topic(), Offset: b.Next.Offset, Time: now, Payload: m.Payload()})
			b.Next.Offset++
		}
	}
}

// failure gives an error of the client its SQLSTATE.
func failure(err error) error {
	var known *sqlerr.Error
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.Is(err, packets.ErrorRefusedNotAuthorised), errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword):
		return sqlerr.New(sqlerr.InvalidAuthorization, "the MQTT broker refused the sign-in: %v", err).WithHint("Check the options user and password.")
	}
	return sqlerr.New(sqlerr.UnableToConnect, "cannot reach the MQTT broker: %v", err)
}
