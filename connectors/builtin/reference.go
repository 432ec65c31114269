package builtin

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/cache"
	"github.com/freshet-sql/freshet/connectors/file"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/connectors/postgres"
	"github.com/freshet-sql/freshet/connectors/redis"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Resolver says where a path leads, if it may be used.
type Resolver = option.Resolver

var tables = map[string]func(*option.Set, Resolver) connectors.Table{
	"file":     file.NewTable,
	"postgres": func(s *option.Set, _ Resolver) connectors.Table { return postgres.NewTable(s) },
}

var lookups = map[string]func(*option.Set, *catalog.Object) connectors.Lookup{
	"postgres": postgres.NewLookup,
	"redis":    redis.NewLookup,
}

// choose returns the one of some connectors that an object names, and its other options.
func choose[T any](o *catalog.Object, among map[string]T) (T, *option.Set, error) {
	names := slices.Sorted(maps.Keys(among))
	hint := "The connectors of a " + o.Kind.String() + " are: " + strings.Join(names, ", ") + "."
	s := option.NewSet("this "+o.Kind.String(), o.Options, o.Detached)
	named, _ := s.Take("connector")
	chosen, ok := among[o.Connector()]
	switch {
	case ok:
		return chosen, s, nil
	case named.Name == "":
		return chosen, nil, sqlerr.New(sqlerr.InvalidParameterValue, `a %s needs the option "connector"`, o.Kind).WithHint("%s", hint)
	}
	return chosen, nil, sqlerr.Unsupported("a "+o.Kind.String()+" with connector "+cql.QuoteString(o.Connector()), hint).
		Suggest(o.Connector(), names).At(named.ValueLoc.Pos())
}

// Table is the connector of a table. Its errors hold no secret.
type Table struct {
	// Refresh is the period of readings in nanoseconds, or 0 if there is none.
	Refresh int64

	table   connectors.Table
	options *option.Set
	timeout time.Duration
}

// NewTable checks the options of a table. It connects to nothing.
func NewTable(o *catalog.Object, resolve Resolver) (*Table, error) {
	newTable, s, err := choose(o, tables)
	if err != nil {
		return nil, err
	}
	t := &Table{table: newTable(s, resolve), options: s, timeout: option.Read(s, "timeout", time.Minute, option.Timeout)}
	t.Refresh = int64(option.Read(s, "refresh", 0, option.Timeout))
	return t, s.Finish()
}

// Describe implements connectors.Table.
func (t *Table) Describe(ctx context.Context) (fields []types.Field, err error) {
	err = connectors.Within(ctx, t.timeout, func(ctx context.Context) (err error) {
		fields, err = t.table.Describe(ctx)
		return err
	})
	return fields, t.options.Redact(err)
}

// Read implements connectors.Table.
func (t *Table) Read(ctx context.Context, columns []types.Field) (rows *vec.Chunk, err error) {
	err = connectors.Within(ctx, t.timeout, func(ctx context.Context) (err error) {
		rows, err = t.table.Read(ctx, columns)
		return err
	})
	return rows, t.options.Redact(err)
}

// NewCache checks the options of a cache, which must be closed. It connects to nothing.
func NewCache(o *catalog.Object) (*cache.Cache, error) {
	newLookup, s, err := choose(o, lookups)
	if err != nil {
		return nil, err
	}
	c := cache.New(s, o, discreet{newLookup(s, o), s})
	if err := s.Finish(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// discreet is a lookup whose errors hold no secret.
type discreet struct {
	connectors.Lookup
	options *option.Set
}

func (d discreet) Check(ctx context.Context) error { return d.options.Redact(d.Lookup.Check(ctx)) }

func (d discreet) Fetch(ctx context.Context, keys *vec.Chunk) ([]connectors.Answer, error) {
	answers, err := d.Lookup.Fetch(ctx, keys)
	return answers, d.options.Redact(err)
}
