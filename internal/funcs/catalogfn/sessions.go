package catalogfn

import (
	"net/netip"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Setting is a row of pg_settings.
type Setting struct {
	Name, Value, Unit, Description, Context, Type, Default, Reset string
}

// Prepared is a row of pg_prepared_statements.
type Prepared struct {
	Name, Text string
	Params     []types.Type
	FromSQL    bool
}

// Cursor is a row of pg_cursors.
type Cursor struct {
	Name, Text           string
	Hold, Binary, Scroll bool
	Created              int64
}

// Backend is a row of pg_stat_activity. Times are in microseconds, and 0 for none.
type Backend struct {
	PID                                            int32
	User, Application, State, Query                string
	Client, Server                                 netip.AddrPort
	Start, TransactionStart, QueryStart, StateTime int64
	// Cancel ends the statement that it is running, and Terminate the session.
	Cancel, Terminate func()
}

func sessionRows(f func(Session, []types.Value, *vec.Chunk) error) func(*funcs.Site) funcs.Generator {
	return funcs.Rows(func(site *funcs.Site, in []types.Value, out *vec.Chunk) error {
		s, err := sessionOf(site.Env)
		if err != nil {
			return err
		}
		return f(s, in, out)
	})
}

// fields returns columns of one type.
func fields(t types.Type, names ...string) []types.Field {
	list := make([]types.Field, len(names))
	for i, name := range names {
		list[i] = types.Field{Name: name, Type: t}
	}
	return list
}

func registerSessions(r *funcs.Registry) {
	table := func(name string, in args, f func(Session, []types.Value, *vec.Chunk) error, columns ...[]types.Field) {
		r.Table(name, in, slices.Concat(columns...), sessionRows(f)).Is(funcs.Stable).OnNull()
	}
	table("pg_show_all_settings", nil, settingRows,
		fields(text, "name", "setting", "unit", "short_desc", "context", "vartype", "boot_val", "reset_val"))
	table("pg_prepared_statement", nil, preparedRows,
		fields(text, "name", "statement"), fields(types.ArrayOf(types.RegType), "parameter_types"), fields(boolean, "from_sql"))
	table("pg_cursor", nil, cursorRows,
		fields(text, "name", "statement"), fields(boolean, "is_holdable", "is_binary", "is_scrollable"), fields(types.TimestampTZ, "creation_time"))
	table("pg_stat_get_activity", args{integer}, activityRows,
		fields(integer, "pid", "client_port"), fields(text, "usename", "application_name", "client_addr", "state", "query"),
		fields(types.TimestampTZ, "backend_start", "xact_start", "query_start", "state_change"))

	r.Func("pg_cancel_backend", args{integer}, boolean, signal(func(b Backend) { b.Cancel() })).Is(funcs.Volatile)
	r.Func("pg_terminate_backend", args{integer}, boolean, signal(func(b Backend) { b.Terminate() })).Is(funcs.Volatile)
	r.Func("pg_postmaster_start_time", nil, types.TimestampTZ,
		withSession(func(s Session, _ []types.Value) (int64, error) { return s.Started(), nil })).Is(funcs.Stable)
	for end, of := range map[string]func(Backend) netip.AddrPort{
		"client": func(b Backend) netip.AddrPort { return b.Client },
		"server": func(b Backend) netip.AddrPort { return b.Server },
	} {
		r.Func("inet_"+end+"_addr", nil, text, own(func(b Backend) types.Value { return host(of(b)) })).Is(funcs.Stable)
		r.Func("inet_"+end+"_port", nil, integer, own(func(b Backend) types.Value { return port(of(b)) })).Is(funcs.Stable)
	}
	r.Func("pg_sleep", args{types.Float8}, types.Void, funcs.Try1(sleep)).Is(funcs.Volatile)
}

var str = types.TextValue

func optionalText(s string) types.Value { return types.Value{Null: s == "", Bytes: []byte(s)} }
func optionalWord(n int64) types.Value  { return types.Value{Null: n == 0, Word: n} }

func port(a netip.AddrPort) types.Value { return optionalWord(int64(a.Port())) }

func host(a netip.AddrPort) types.Value {
	return types.Value{Null: !a.IsValid(), Bytes: a.Addr().Unmap().AppendTo(nil)}
}

// own adapts a function of the caller's connection. Without one the result is null.
func own(f func(Backend) types.Value) funcs.Impl {
	return withSession(func(s Session, _ []types.Value) (types.Value, error) {
		for _, b := range s.Backends() {
			if b.PID == s.PID() {
				return f(b), nil
			}
		}
		return types.Null, nil
	})
}

func settingRows(s Session, _ []types.Value, out *vec.Chunk) error {
	for _, v := range s.Settings() {
		out.Append(str(v.Name), str(v.Value), optionalText(v.Unit), str(v.Description), str(v.Context), str(v.Type), str(v.Default), str(v.Reset))
	}
	return nil
}

func preparedRows(s Session, _ []types.Value, out *vec.Chunk) error {
	for _, p := range s.Prepared() {
		var params []byte
		for _, t := range p.Params {
			params = types.AppendArray(params, types.RegType, types.IntValue(int64(t.OID())))
		}
		out.Append(str(p.Name), str(p.Text), types.BytesValue(params), types.BoolValue(p.FromSQL))
	}
	return nil
}

func cursorRows(s Session, _ []types.Value, out *vec.Chunk) error {
	for _, c := range s.Cursors() {
		out.Append(str(c.Name), str(c.Text), types.BoolValue(c.Hold), types.BoolValue(c.Binary), types.BoolValue(c.Scroll), types.IntValue(c.Created))
	}
	return nil
}

// controls reports whether a session's user may watch and stop another session.
func controls(s Session, b Backend) bool {
	role, err := s.Catalog().Find(Role, s.User())
	return b.User == s.User() || err == nil && s.Catalog().Superuser(role)
}

func activityRows(s Session, in []types.Value, out *vec.Chunk) error {
	for _, b := range s.Backends() {
		if !in[0].Null && in[0].Word != int64(b.PID) {
			continue
		}
		if !controls(s, b) {
			b = Backend{PID: b.PID, User: b.User, Application: b.Application, Query: "<insufficient privilege>"}
		}
		out.Append(types.IntValue(int64(b.PID)), port(b.Client), str(b.User), str(b.Application), host(b.Client),
			optionalText(b.State), str(b.Query),
			optionalWord(b.Start), optionalWord(b.TransactionStart), optionalWord(b.QueryStart), optionalWord(b.StateTime))
	}
	return nil
}

func signal(send func(Backend)) funcs.Impl {
	return withSession(func(s Session, in []types.Value) (bool, error) {
		for _, b := range s.Backends() {
			if int64(b.PID) != in[0].Word {
				continue
			}
			if !controls(s, b) {
				return false, sqlerr.New(sqlerr.InsufficientPrivilege, "must be a superuser to stop another user's session")
			}
			send(b)
			return true, nil
		}
		return false, nil
	})
}

// longestSleep keeps a sleep within what a timer can count.
const longestSleep = 1e9

func sleep(c *funcs.Call, seconds float64) (int64, error) {
	if _, err := sessionOf(c.Env); err != nil {
		return 0, err
	}
	select {
	case <-time.After(time.Duration(min(seconds, longestSleep) * float64(time.Second))):
	case <-c.Env.Context.Done():
	}
	return 0, c.Env.Err()
}
