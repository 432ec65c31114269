// Package postgres reads tables, looks up rows and writes rows in PostgreSQL. Values
// travel as text in both directions, so any type there can fill a column that reads
// its text here. It is not API.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

const exampleURL = "postgres://user:${PASSWORD}@host:5432/database"

// settings make the text of a value the same on every server.
const settings = `SET client_encoding = 'UTF8'; SET datestyle = 'ISO'; SET intervalstyle = 'postgres'; SET timezone = 'UTC';
	SET extra_float_digits = 3; SET bytea_output = 'hex'`

// server reads the options url and password. It returns nil if it cannot.
func server(s *option.Set) *pgxpool.Config {
	url, ok := s.Need("url", exampleURL)
	password, _ := s.Take("password")
	if !ok {
		return nil
	}
	config, err := pgxpool.ParseConfig(url.Value)
	if err != nil || url.Value == "" {
		// The parser's message may quote any part of the URL.
		s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "url" is not a PostgreSQL connection string`).At(url.ValueLoc.Pos()).
			WithHint("Write %s. A password with special characters can go in the option password.", exampleURL))
		return nil
	}
	c := config.ConnConfig
	c.Password = cmp.Or(password.Value, c.Password)
	c.RuntimeParams["application_name"] = cmp.Or(c.RuntimeParams["application_name"], "freshet")
	c.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, settings).Close() }
	return config
}

const namePart = `[\pL_][\pL\d_$]*|"(?:[^"]|"")+"`

var tableName = regexp.MustCompile(`^(?:(` + namePart + `)\.)?(` + namePart + `)$`)

// relation reads the option table or query, as an item of FROM that is called t.
func relation(s *option.Set) string {
	query, _ := s.Take("query")
	if query.Name != "" {
		if table, _ := s.Take("table"); table.Name != "" {
			s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `options "table" and "query" cannot both be given`).At(query.Pos()))
		}
		return "(" + strings.TrimRight(query.Value, "; \t\r\n") + "\n) AS t"
	}
	return tableOption(s) + " AS t"
}

// tableOption reads the option table, and returns the name quoted for SQL.
func tableOption(s *option.Set) string {
	table, ok := s.Need("table", "public.sensors")
	parts := tableName.FindStringSubmatch(table.Value)
	if parts == nil {
		if ok {
			s.Fail(option.Invalid(table, `a table's name, such as 'sensors' or 'plant."Sensors"'`))
		}
		return ""
	}
	var name pgx.Identifier
	for _, part := range parts[1:] {
		if strings.HasPrefix(part, `"`) {
			name = append(name, strings.ReplaceAll(part[1:len(part)-1], `""`, `"`))
		} else if part != "" {
			name = append(name, strings.ToLower(part))
		}
	}
	return name.Sanitize()
}

func column(name string) string { return pgx.Identifier{"t", name}.Sanitize() }

func selectList(columns []types.Field) string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = column(c.Name)
	}
	return strings.Join(list, ", ")
}

// describe returns the columns of a query. One whose type Freshet lacks is Unknown.
func describe(ctx context.Context, conn *pgconn.PgConn, sql string) ([]types.Field, error) {
	description, err := conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, failure(err)
	}
	fields := make([]types.Field, len(description.Fields))
	for i, f := range description.Fields {
		fields[i].Name = f.Name
		// The reg types are numbers here, and names there.
		if t, ok := types.FromOID(f.DataTypeOID); ok && t.Kind <= types.KindJSONB {
			fields[i].Type = t.WithModifier(f.TypeModifier)
		}
	}
	return fields, nil
}

func parseRow(dst []types.Value, columns []types.Field, texts [][]byte) ([]types.Value, error) {
	for i, text := range texts {
		v := types.Null
		if text != nil {
			var err error
			if v, err = connectors.ParseValue(columns[i], text); err != nil {
				return nil, err
			}
		}
		dst = append(dst, v)
	}
	return dst, nil
}

// failure keeps the SQLSTATE of a statement's error. That of a connection's is
// replaced, since a client would take it to be about its own connection.
func failure(err error) error {
	if err == nil {
		return nil
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	e, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case refused && !connecting && e.SeverityUnlocalized == "ERROR":
		return &sqlerr.Error{Code: sqlerr.Code(e.Code), Message: "PostgreSQL: " + e.Message, Detail: e.Detail, Hint: e.Hint}
	case refused:
		return sqlerr.New(sqlerr.UnableToConnect, "cannot reach PostgreSQL: %s", e.Message)
	}
	// The driver gives a line for each address, with TLS and without.
	text := err.Error()
	return sqlerr.New(sqlerr.UnableToConnect, "cannot reach PostgreSQL: %s", strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:]))
}
