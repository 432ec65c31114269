package main

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/freshet-sql/freshet/cluster"
	"github.com/freshet-sql/freshet/engine/core"
)

// checkCluster refuses the flags that do not go with --cluster.
func (f serveFlags) checkCluster() error {
	switch {
	case f.cluster == "":
	case f.data != "" || f.memory:
		return errors.New("a cluster keeps its data in NATS, so --cluster takes neither --data nor --memory; FRESHET_DATA and FRESHET_MEMORY count too")
	case f.maxMemory != "":
		return errors.New("--max-memory is not supported in a cluster")
	}
	return nil
}

// openEngine returns the engine that sessions run on, and what closes it.
func (f serveFlags) openEngine(ctx context.Context, o core.Options, address net.Addr) (*core.Core, func() error, error) {
	if f.cluster == "" {
		engine, err := core.Open(o)
		return engine, func() error { return engine.Close() }, err
	}
	node, err := cluster.Join(ctx, cluster.Options{URL: f.cluster, Name: nodeName(address), Engine: o})
	if err != nil {
		return nil, nil, err
	}
	return node.Engine(), node.Close, nil
}

// nodeName returns where clients find a node.
func nodeName(address net.Addr) string {
	host, port, err := net.SplitHostPort(address.String())
	if name, _ := os.Hostname(); err == nil && name != "" && net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort(name, port)
	}
	return address.String()
}
