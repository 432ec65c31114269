// Package kafkaserver starts franz-go's kfake for tests, which speaks Kafka's protocol
// from within the process. It is not API.
package kafkaserver

import (
	"net/netip"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// Server is one broker, which keeps its port and its topics across restarts.
type Server struct {
	// Cluster is nil while it is stopped.
	Cluster *kfake.Cluster
	// Addr is its host and port.
	Addr string

	t       testing.TB
	options []kfake.Opt
}

// Start starts a broker, with options such as kfake.SeedTopics. It ends with the test.
func Start(t testing.TB, options ...kfake.Opt) *Server {
	t.Helper()
	s := &Server{t: t, options: append(options, kfake.NumBrokers(1), kfake.DataDir(t.TempDir()))}
	t.Cleanup(s.Stop)
	s.Start()
	s.Addr = s.Cluster.ListenAddrs()[0]
	s.options = append(s.options, kfake.Ports(int(netip.MustParseAddrPort(s.Addr).Port())))
	return s
}

// Start starts a broker that was stopped.
func (s *Server) Start() {
	s.t.Helper()
	cluster, err := kfake.NewCluster(s.options...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Cluster = cluster
}

// Stop ends the broker, and drops its connections.
func (s *Server) Stop() {
	if s.Cluster != nil {
		s.Cluster.Close()
		s.Cluster = nil
	}
}

// Connect returns a client that ends with the test.
func (s *Server) Connect(options ...kgo.Opt) *kgo.Client {
	s.t.Helper()
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(s.Addr))...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(client.Close)
	return client
}
