package session

import (
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/session/settings"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// assign runs SET.
func (s *Session) assign(stmt *cql.Set) error {
	if stmt.Local && !s.inBlock {
		s.warn(sqlerr.NoActiveSQLTransaction, "SET LOCAL can only be used in transaction blocks")
	}
	if len(stmt.Values) == 0 {
		return s.settings.Reset(stmt.Name, stmt.Local)
	}
	value, ok := settings.Join(stmt.Name, stmt.Values)
	if !ok {
		return sqlerr.New(sqlerr.InvalidParameterValue, "SET %s takes only one argument", stmt.Name)
	}
	return s.set(stmt.Name, value, stmt.Local)
}

// set changes a setting. Tools ask for isolation levels that they do not depend on,
// so a stricter one than Freshet has gets a warning and not an error.
func (s *Session) set(name, value string, local bool) error {
	if strings.EqualFold(name, settings.Role) {
		if err := s.permitRole(value); err != nil {
			return err
		}
	}
	if err := s.settings.Set(name, value, local); err != nil {
		return err
	}
	level := strings.ToLower(value)
	if strings.TrimPrefix(strings.ToLower(name), settings.Default) == settings.Isolation && !strings.HasPrefix(level, "read ") {
		s.notify(sqlerr.Notice{
			Warning: true, Code: sqlerr.Warning,
			Message: "isolation level " + level + " runs as " + settings.ReadCommitted,
			Detail:  "Each statement sees all that was committed before it began.",
		})
	}
	return nil
}

func (s *Session) reset(name string) error {
	if name != "all" {
		return s.settings.Reset(name, false)
	}
	s.settings.ResetAll()
	return nil
}

// discard runs DISCARD. A session keeps no plans, sequences or temporary tables.
func (s *Session) discard(what string) error {
	if what != "ALL" {
		return nil
	}
	if err := s.needNoBlock("DISCARD ALL"); err != nil {
		return err
	}
	s.closePortals(func(*Portal) bool { return true })
	clear(s.statements)
	s.settings.ResetAll()
	return nil
}
