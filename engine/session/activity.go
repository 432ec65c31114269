package session

import (
	"maps"
	"net/netip"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/activity"
	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
)

// Connection is what other sessions may see of a client's connection, and do to it.
type Connection struct {
	Client, Server netip.AddrPort
	// Cancel ends the statement that is running, and Terminate the connection. Any
	// goroutine may call them.
	Cancel, Terminate func()
}

// join lists the session in pg_stat_activity, if it has a connection.
func (s *Session) join(user string, c *Connection) {
	if c != nil {
		s.activity = s.core.Activity().Join(catalogfn.Backend{
			PID: s.pid, User: user, Client: c.Client, Server: c.Server, Start: s.core.Now() / 1000,
			Cancel: c.Cancel, Terminate: c.Terminate,
		})
	}
}

// Idle says that the session now waits for its client.
func (s *Session) Idle() {
	state := activity.Idle
	if s.failed {
		state = activity.IdleAborted
	} else if s.inBlock {
		state = activity.IdleInTransaction
	}
	s.activity.Wait(state, s.settings.Application(), s.core.Now()/1000)
}

var _ catalogfn.Session = facts{}

func (f facts) Catalog() catalogfn.Catalog    { return f.s.core.Listing() }
func (f facts) Backends() []catalogfn.Backend { return f.s.core.Activity().Backends() }
func (f facts) Started() int64                { return f.s.core.Started() / 1000 }
func (f facts) Settings() []catalogfn.Setting { return f.s.settings.Described() }

func (f facts) Prepared() []catalogfn.Prepared {
	var list []catalogfn.Prepared
	for _, name := range slices.Sorted(maps.Keys(f.s.statements)) {
		if st := f.s.statements[name]; name != "" {
			list = append(list, catalogfn.Prepared{Name: name, Text: st.source(), Params: st.params, FromSQL: st.text == "" && st.tree != nil})
		}
	}
	return list
}

func (f facts) Cursors() []catalogfn.Cursor {
	var list []catalogfn.Cursor
	for _, p := range f.s.portals {
		if p.name != "" {
			list = append(list, catalogfn.Cursor{
				Name: p.name, Text: p.stmt.source(), Hold: p.hold, Binary: p.Binary(0), Scroll: p.kept != nil, Created: p.env.Now,
			})
		}
	}
	return list
}

// source returns a statement's text, also if it was written within another.
func (st *Statement) source() string {
	if st.text == "" && st.tree != nil {
		return cql.Format(st.tree)
	}
	return st.text
}
