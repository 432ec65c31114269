package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/freshet-sql/freshet/console"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/core/access"
)

const defaultHTTP = "127.0.0.1:8433"

// listenHTTP opens the address of --http, and returns nil for off. A port that nobody
// asked for does not keep a second server on the machine from starting.
func listenHTTP(address string, log *slog.Logger) (net.Listener, error) {
	if address == "off" {
		return nil, nil
	}
	if _, _, err := net.SplitHostPort(cmp.Or(address, defaultHTTP)); err != nil {
		return nil, fmt.Errorf("--http takes a host and a port, such as %s, or off; not %q", defaultHTTP, address)
	}
	listener, err := net.Listen("tcp", cmp.Or(address, defaultHTTP))
	switch {
	case !errors.Is(err, errAddressInUse):
		return listener, err
	case address != "":
		return nil, inUse(address, "--http")
	}
	log.Warn(defaultHTTP + " is in use, so the console takes a free port; choose one with --http")
	return net.Listen("tcp", "127.0.0.1:0")
}

// startConsole serves HTTP by the rules of the wire: beyond loopback it takes a
// password, and uses TLS if there is a certificate.
func startConsole(engine *core.Core, listener net.Listener, address string, g guard, log *slog.Logger) (*console.Server, error) {
	o := console.Options{Log: log, Version: version()}
	if err := access.MayListen(engine.Catalog().Roles(), address); err != nil {
		return nil, fmt.Errorf("--http: %w", err)
	}
	if access.Exposed(address) {
		if o.TLS = g.tls; g.tls == nil {
			log.Warn("serving HTTP beyond loopback without TLS, so passwords cross the network in the clear; give --tls-cert and --tls-key")
		}
	}
	return console.Start(engine, listener, o), nil
}
