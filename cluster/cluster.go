// Package cluster runs many engines on NATS JetStream, which holds their logs, their
// checkpoints and their leases, and carries their requests. It decides which node runs
// which engine. What engines ask of each other is left to package core. It is not API.
//
// A cluster has a home engine and one for each partition. Each runs on the node that holds
// its lease, and is only a cache of its log. Every node also has a front, for its sessions.
package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/secret"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// The names of what a cluster keeps in its NATS account.
const (
	leaseBucket = "FRESHET_LEASES"
	fileBucket  = "FRESHET_FILES"
	logStreams  = "FRESHET_LOG_"
	logSubjects = "freshet.log."
	callSubject = "freshet.call."
)

const (
	// format is that of logs and requests. Nodes of another refuse to join.
	format = 1
	// attempt bounds one request of NATS, and pause is the wait before the next.
	attempt, pause = 2 * time.Second, 100 * time.Millisecond
	// patience is how long a part of the cluster may be silent before a statement fails.
	patience = 30 * time.Second
	// maxPiece bounds a message, so that none holds the others up.
	maxPiece = 512 << 10
	// checkpointBytes is less than one server's, since a failover replays the logs of many engines.
	checkpointBytes = 8 << 20
)

// Options say how a node joins.
type Options struct {
	// URL names one or more NATS servers, with commas between them.
	URL string
	// Name is what freshet.partitions calls the node.
	Name string
	// Engine has the clock, the files and the logger of all the node's engines.
	Engine core.Options
}

// Node is one member of a cluster.
type Node struct {
	options  Options
	id       string
	log      *slog.Logger
	conn     *nats.Conn
	js       jetstream.JetStream
	replicas int
	leases   jetstream.KeyValue
	files    jetstream.ObjectStore
	front    *core.Core

	// life ends when the node starts to leave.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// owned are the engines whose leases it holds or is about to take.
	owned map[int]*owned
	// others is how many engines each of the other nodes has, and heard when that was read.
	others []int
	heard  time.Time
	// steady is since when it has reached NATS without a break.
	steady time.Time
}

// Join returns once the node can serve sessions.
func Join(ctx context.Context, o Options) (*Node, error) {
	n := &Node{options: o, id: rand.Text(), log: o.Engine.Logger, owned: map[int]*owned{}}
	if err := n.connect(ctx); err != nil {
		if n.conn != nil {
			n.conn.Close()
		}
		return nil, fmt.Errorf("cannot join the cluster at %s: %w", secret.Option("url", o.URL), err)
	}
	front := n.engineOptions(flow.Front, 0)
	front.Cluster.Partitions = n.partitionRows
	var err error
	if n.front, err = core.Open(front); err != nil {
		n.conn.Close()
		return nil, err
	}
	n.life, n.end = context.WithCancel(context.Background())
	n.running.Go(n.balance)
	if err := n.front.CatchUp(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// Engine returns the one that the node's sessions run on.
func (n *Node) Engine() *core.Core { return n.front }

// Close checkpoints the node's engines and gives them up, so that others take them at once.
func (n *Node) Close() error {
	err := n.front.Close()
	n.end()
	n.running.Wait()
	n.conn.Close()
	return err
}

func (n *Node) connect(ctx context.Context) (err error) {
	// Nothing is buffered for a later connection: whoever sent it knows better whether to try again.
	n.conn, err = nats.Connect(n.options.URL, nats.Name("freshet "+n.options.Name), nats.Timeout(attempt),
		nats.MaxReconnects(-1), nats.ReconnectWait(pause), nats.ReconnectBufSize(-1), nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(time.Second), nats.MaxPingsOutstanding(3), nats.FlusherTimeout(2*attempt),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { n.log.Warn("NATS reports an error", "error", err) }))
	if err != nil {
		return err
	}
	if n.js, err = jetstream.New(n.conn); err != nil {
		return err
	}
	if n.replicas = 3; n.conn.ConnectedClusterName() == "" {
		n.replicas = 1
		n.log.Warn("NATS is a single server, so the cluster's data has no replicas")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return retry(ctx, n.prepare)
}

// prepare makes the buckets, unless they are there, and checks that the node is like the others.
func (n *Node) prepare(ctx context.Context) (err error) {
	if n.leases, err = n.js.KeyValue(ctx, leaseBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		n.leases, err = n.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{Bucket: leaseBucket, Replicas: n.replicas})
	}
	if errors.Is(err, jetstream.ErrJetStreamNotEnabled) || errors.Is(err, nats.ErrNoResponders) && n.replicas == 1 {
		return final{errors.New("the server has no JetStream; start it with --jetstream")}
	} else if err != nil {
		return err
	}
	if n.files, err = n.js.ObjectStore(ctx, fileBucket); errors.Is(err, jetstream.ErrBucketNotFound) {
		n.files, err = n.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: fileBucket, Replicas: n.replicas})
	}
	if err != nil {
		return err
	}
	own := fmt.Sprintf("format %d and the %s clock", format, map[bool]string{true: "manual", false: "real"}[n.options.Engine.ManualClock])
	if _, err = n.leases.Update(ctx, "kind", []byte(own), 0); !conflict(err) {
		return err
	}
	kind, err := n.leases.Get(ctx, "kind")
	if err == nil && string(kind.Value()) != own {
		return final{fmt.Errorf("it has %s, and this node has %s", kind.Value(), own)}
	}
	return err
}

func (n *Node) engineOptions(role flow.Role, partition int) core.Options {
	o := n.options.Engine
	o.CheckpointBytes = cmp.Or(o.CheckpointBytes, checkpointBytes)
	o.Cluster = &core.Cluster{Role: role, Partition: partition, Call: n.call, Session: openSession}
	return o
}

// openSession stands in, at the home engine, for a session that another node has let in.
func openSession(c *core.Core, user, role string) (*funcs.Env, func(), error) {
	o := session.Options{User: user}
	if role != "" {
		o.Settings = map[string]string{"role": role}
	}
	s, err := session.New(c, o)
	if err != nil {
		return nil, nil, err
	}
	return s.Env(), s.Close, nil
}

// piece returns how many bytes a message may carry. NATS sends a stored one back in base64.
func (n *Node) piece() int { return min(int(n.conn.MaxPayload())/2, maxPiece) }

// nameOf returns an engine's part in the names of streams, subjects and keys.
func nameOf(engine int) string {
	if engine == core.HomeEngine {
		return "home"
	}
	return fmt.Sprint(engine)
}

func describe(engine int) string {
	if engine == core.HomeEngine {
		return "the home engine"
	}
	return "partition " + nameOf(engine)
}

func streamOf(engine int) string { return logStreams + strings.ToUpper(nameOf(engine)) }

// final is an error that another attempt would only repeat.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// retry makes attempts until one succeeds or ctx ends.
func retry(ctx context.Context, try func(context.Context) error) error {
	return retryFor(ctx, attempt, try)
}

// retryFor gives the first attempt some time, and each that follows a quarter more.
func retryFor(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	for ctx.Err() == nil {
		own, cancel := context.WithTimeout(ctx, limit)
		err := try(own)
		if own.Err() != nil {
			limit += limit / 4
		}
		cancel()
		if f, ok := errors.AsType[final](err); ok {
			return f.error
		} else if err == nil {
			return nil
		}
		if !sleep(ctx, pause) && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
			return sqlerr.New(sqlerr.IOError, "NATS did not answer in time: %v", err)
		}
	}
	return context.Cause(ctx)
}

// sleep reports false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// conflict reports whether a write failed because something else had been written first.
func conflict(err error) bool {
	e, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (e.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || e.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// subjects returns what follows a prefix in the subjects that a stream has messages of.
func (n *Node) subjects(ctx context.Context, name, prefix string) (rest []string, err error) {
	stream, err := n.js.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(prefix+">"))
	if err != nil {
		return nil, err
	}
	for subject := range info.State.Subjects {
		rest = append(rest, strings.TrimPrefix(subject, prefix))
	}
	return rest, nil
}

// purge removes a subject's messages. A bucket's own deletions leave a marker for ever.
func (n *Node) purge(ctx context.Context, name, subject string) error {
	stream, err := n.js.Stream(ctx, name)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(subject))
}
