// Package console serves an engine over HTTP: the web page, POST /streams/NAME,
// /metrics and /healthz. It decides which requests a browser may make, and how rows
// and errors look as JSON. Each request runs SQL in a session of the role that signed
// it, so what that role may see and do is left to package session.
//
// The package is not API. Its routes are, except those under /api/ and /assets/,
// which belong to the page.
package console

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = 5 * time.Minute
	idleTimeout   = 2 * time.Minute
	// farewell is how long cancelled requests get to answer when the server stops.
	farewell = 2 * time.Second
)

var errShutdown = sqlerr.New(sqlerr.AdminShutdown, "the server is shutting down")

// Options configures a Server. The zero value is ready to use.
type Options struct {
	// Log receives internal errors and refused requests. Nil discards them.
	Log *slog.Logger
	// Version is shown on the page and in the metrics.
	Version string
	// TLS, if set, is required of every client.
	TLS *tls.Config
}

// Server serves one engine to the HTTP clients of one listener.
type Server struct {
	core    *core.Core
	options Options
	address net.Addr
	http    *http.Server
	end     context.CancelCauseFunc
	stopped chan struct{}

	process  *prometheus.Registry
	requests *prometheus.CounterVec
	// sessions counts those that are open, and opened all that there have been.
	sessions, opened atomic.Int32
}

// Start serves c to the clients of l until Close.
func Start(c *core.Core, l net.Listener, o Options) *Server {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	life, end := context.WithCancelCause(context.Background())
	s := &Server{core: c, options: o, address: l.Addr(), end: end, stopped: make(chan struct{})}
	s.registerProcess()
	s.http = &http.Server{
		Handler:           s.guard(s.routes()),
		BaseContext:       func(net.Listener) context.Context { return life },
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
		TLSConfig:         o.TLS.Clone(),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout,
	}
	serve := s.http.Serve
	if o.TLS != nil {
		serve = func(l net.Listener) error { return s.http.ServeTLS(l, "", "") }
	}
	go func() {
		defer close(s.stopped)
		if err := serve(l); !errors.Is(err, http.ErrServerClosed) {
			o.Log.Error("stopped serving HTTP", "error", err)
		}
	}()
	return s
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, h := range map[string]handler{
		"GET /{$}":             servePage,
		"GET /assets/":         serveAsset,
		"GET /healthz":         s.serveHealth,
		"GET /metrics":         s.serveMetrics,
		"POST /streams/{name}": s.serveIngest,
		"GET /api/dataflow":    s.serveDataflow,
		"POST /api/query":      s.serveQuery,
	} {
		mux.Handle(pattern, s.counted(pattern, s.answering(h)))
	}
	return mux
}

// URL returns the address of the page.
func (s *Server) URL() string {
	u := url.URL{Scheme: "http", Host: s.address.String()}
	if s.options.TLS != nil {
		u.Scheme = "https"
	}
	if ip := net.ParseIP(u.Hostname()); ip.IsUnspecified() {
		u.Host = "localhost:" + u.Port()
	}
	return u.String()
}

// Close closes the listener, cancels the requests that are running, and waits for
// them. The engine stays open.
func (s *Server) Close() {
	s.end(errShutdown)
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close() // It could only fail to close the listener again.
	}
	<-s.stopped
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) error {
	if err := s.core.Health(); err != nil {
		writeError(w, http.StatusServiceUnavailable, sqlerr.New(sqlerr.From(err).Code, "the engine has stopped, and the server must be restarted"))
		return nil
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
	return nil
}
