// Package redis looks up rows in Redis: a hash with a field for each column, or a
// string that holds a JSON object. It is not API.
package redis

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/connectors/template"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

const exampleURL = "redis://:${PASSWORD}@host:6379/0"

// silence stops the client from printing the failures that it also returns.
var silence = sync.OnceFunc(logging.Disable)

// lookup sends a batch's commands as one pipeline.
type lookup struct {
	client  *redis.Client
	name    template.Template
	format  string
	columns []types.Field
	key     []int
}

// NewLookup takes the options of a cache. It connects when it is first asked.
func NewLookup(s *option.Set, cache *catalog.Object) connectors.Lookup {
	l := &lookup{client: newClient(s), columns: cache.Fields(), key: cache.Key}
	l.format = option.Read(s, "format", "hash", func(o cql.Option) (string, error) { return option.OneOf(o, "hash", "json") })
	if o, ok := s.Need("key", exampleKey(cache)); ok {
		var err error
		l.name, err = parseKey(o, cache)
		s.Fail(err)
	}
	return l
}

func newClient(s *option.Set) *redis.Client {
	url, ok := s.Need("url", exampleURL)
	password, _ := s.Take("password")
	if !ok {
		return nil
	}
	o, err := redis.ParseURL(url.Value)
	if err != nil {
		// The parser's message may quote any part of the URL.
		s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "url" is not a Redis URL`).At(url.ValueLoc.Pos()).
			WithHint("Write %s, or rediss:// for TLS. A password with special characters can go in the option password.", exampleURL))
		return nil
	}
	silence()
	o.Password = cmp.Or(password.Value, o.Password)
	// The caller decides how long to wait and when to try again.
	o.ContextTimeoutEnabled, o.ReadTimeout, o.WriteTimeout, o.MaxRetries, o.DialerRetries = true, -1, -1, -1, 1
	o.Protocol, o.DisableIdentity, o.MinIdleConns = 2, true, 0
	return redis.NewClient(o)
}

func (l *lookup) Close() {
	if l.client != nil {
		_ = l.client.Close() // nothing was written
	}
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New(sqlerr.UnableToConnect, "cannot reach Redis: %v", err)
}

func (l *lookup) Check(ctx context.Context) error { return failure(l.client.Ping(ctx).Err()) }

func (l *lookup) Fetch(ctx context.Context, keys *vec.Chunk) ([]connectors.Answer, error) {
	pipeline := l.client.Pipeline()
	for i := range keys.N {
		if name := string(l.name.Append(nil, keys, i, template.Verbatim)); l.format == "json" {
			pipeline.Get(ctx, name)
		} else {
			pipeline.HGetAll(ctx, name)
		}
	}
	// Only these two errors are about a key. Any other, such as LOADING, is about the
	// server, and need not have been given to each command.
	aboutKey := func(err error) bool { return errors.Is(err, redis.Nil) || redis.HasErrorPrefix(err, "WRONGTYPE") }
	commands, err := pipeline.Exec(ctx)
	if err != nil && !aboutKey(err) {
		return nil, failure(err)
	}
	answers := make([]connectors.Answer, keys.N)
	for i, command := range commands {
		switch a, err := &answers[i], command.Err(); {
		case err == nil:
			a.Row, a.Invalid = l.decode(command, keys, i)
		case !aboutKey(err):
			return nil, failure(err)
		case !errors.Is(err, redis.Nil):
			a.Invalid = sqlerr.New(sqlerr.DatatypeMismatch, "the Redis key holds another kind of value than format '%s' reads", l.format)
		}
	}
	return answers, nil
}

// decode returns the row of key i, or nil. A column that has no field is null.
func (l *lookup) decode(command redis.Cmder, keys *vec.Chunk, i int) (row []types.Value, err error) {
	var field func(types.Field) (types.Value, error)
	switch command := command.(type) {
	case *redis.MapStringStringCmd:
		if len(command.Val()) == 0 {
			return nil, nil // Redis has no empty hash
		}
		field = func(c types.Field) (types.Value, error) { return hashField(command.Val(), c) }
	case *redis.StringCmd:
		object := bytes.TrimSpace([]byte(command.Val()))
		if !json.Valid(object) || object[0] != '{' || types.CheckText(object) != nil {
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "the value is not a JSON object")
		}
		field = func(c types.Field) (types.Value, error) { return jsonField(object, c) }
	}
	row = make([]types.Value, len(l.columns))
	for c, column := range l.columns {
		if k := slices.Index(l.key, c); k >= 0 {
			if row[c], err = types.Fit(nil, column.Type, keys.Cols[k].Value(i), false); err != nil {
				return nil, nil // no row of this cache can have that key
			}
			row[c] = row[c].Clone()
		} else if row[c], err = field(column); err != nil {
			return nil, err
		}
	}
	return row, nil
}

func hashField(hash map[string]string, c types.Field) (types.Value, error) {
	text, ok := hash[c.Name]
	switch {
	case !ok:
		return types.Null, nil
	case c.Type == types.Bytea:
		return types.TextValue(text), nil
	}
	return connectors.ParseValue(c, []byte(text))
}

func jsonField(object []byte, c types.Field) (types.Value, error) {
	v, err := types.FromJSON(nil, c.Type, jsonb.Field(object, []byte(c.Name), false), nil)
	if err != nil {
		return types.Null, connectors.InColumn(c, err)
	}
	return v.Clone(), nil
}
