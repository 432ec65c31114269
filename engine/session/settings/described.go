package settings

import (
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
)

// Application returns the client's name for itself.
func (s *Settings) Application() string { return s.now.current.get("application_name") }

// Described returns the settings as pg_settings shows them.
func (s *Settings) Described() []catalogfn.Setting {
	all := s.All()
	list := make([]catalogfn.Setting, len(all))
	for i, name := range names {
		d := known[name]
		row := catalogfn.Setting{
			Name: d.name, Value: all[i].Value, Description: d.description, Context: "user", Type: "string",
			Default: d.initial, Reset: s.initial.get(name),
		}
		if d.accept == nil {
			row.Context = "internal"
		}
		if _, err := strconv.Atoi(d.initial); err == nil {
			row.Type = "integer"
		} else if d.initial == on || d.initial == off {
			row.Type = "bool"
		}
		if strings.HasSuffix(name, "_timeout") {
			row.Unit, row.Value, row.Reset = "ms", milliseconds(row.Value), milliseconds(row.Reset)
		}
		list[i] = row
	}
	return list
}

// milliseconds returns a timeout, as SHOW gives it, without a unit.
func milliseconds(shown string) string {
	var d time.Duration
	_, _ = timeout(func(_ *Values, parsed time.Duration) { d = parsed })(nil, "", shown) // It was accepted before.
	return strconv.FormatInt(d.Milliseconds(), 10)
}
