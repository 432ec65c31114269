package console

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// guard keeps other sites' pages from using a browser to reach the server.
func (s *Server) guard(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		var err *sqlerr.Error
		switch {
		case !s.knownAs(r.Host):
			err = sqlerr.New(sqlerr.InsufficientPrivilege, "this server does not answer to the name %q", r.Host).
				WithHint("Use localhost or 127.0.0.1. A server with a password and an --http address beyond loopback answers to any name.")
		case foreign(r):
			err = sqlerr.New(sqlerr.InsufficientPrivilege, "a page of another origin may not use this server")
		default:
			next.ServeHTTP(w, r)
			return
		}
		s.options.Log.Warn("refused an HTTP request", "client", r.RemoteAddr, "host", r.Host, "origin", r.Header.Get("Origin"))
		writeError(w, http.StatusForbidden, err)
	}
}

// knownAs reports whether to answer to a Host. A site can point its own name at
// 127.0.0.1, and its pages are then of the server's origin. Only where every role
// needs a password does that gain it nothing.
func (s *Server) knownAs(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	return !access.Exposed(net.JoinHostPort(name, "0")) || access.Exposed(s.address.String()) && access.Guarded(s.core.Catalog().Roles())
}

// foreign reports whether a browser sent a request for a page of another origin.
// Programs send neither header.
func foreign(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin":
		return false
	case "same-site", "cross-site":
		return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Mode") != "navigate"
	}
	return !ownOrigin(r)
}

func ownOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host) || strings.EqualFold(origin, "https://"+r.Host)
}

// proxied reports whether a request shows that it came through a reverse proxy, so
// that its loopback address is not its sender's.
func proxied(r *http.Request) bool {
	return r.Header.Get("Forwarded") != "" || r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("X-Real-IP") != "" || !ownOrigin(r)
}
