// Package engine runs Freshet inside a Go program, with the SQL of the server and
// no network between. It is the module's only API: its sub-packages are not.
//
// [Open] starts an [Engine], and [Engine.Connect] gives a [Conn] for each goroutine
// that uses it. [Conn.Exec] runs statements, [Conn.Query] reads an answer,
// [Conn.Subscribe] follows one as it changes, and [Conn.Append] adds a batch of
// events from Go slices.
//
// # Values
//
// Arguments, the elements of a [Column] and the destinations of [Rows.Scan] are of
// these Go types, or of types defined from them:
//
//	boolean                        bool
//	smallint, integer, bigint      any integer type that the value fits
//	real, double precision         float64, float32
//	bytea                          []byte
//	date, timestamp, timestamptz   time.Time; a timestamp is in UTC
//	interval                       time.Duration, if it has no months
//	an array                       a slice
//	any type                       string, as PostgreSQL writes and reads it
//
// A null is nil, so scan what may be null into a pointer to a pointer.
// [database/sql.Scanner] and [database/sql/driver.Valuer] are honoured.
//
// # Memory and errors
//
// The engine keeps nothing that it is given, and all that it returns is the
// caller's. Every error is an [*Error].
package engine

import (
	"github.com/freshet-sql/freshet/engine/core"
)

// Options say how an engine runs. The zero Options follow the real clock and
// touch no file.
type Options struct {
	// Data is the folder in which the engine keeps everything, and which it makes if
	// need be. One engine at a time may have it open. Without it, nothing is saved.
	Data string
	// ManualClock starts the clock at 2000-01-01 00:00:00 UTC, from where only
	// ADVANCE CLOCK moves it.
	ManualClock bool
	// Files is the directory under which SQL may read and write files.
	Files string
	// Functions are Go functions and aggregates that SQL may call.
	Functions []Function
}

// Engine is one database. It is safe for concurrent use.
type Engine struct {
	core *core.Core
}

// Open starts an engine, which must be closed.
func Open(o Options) (e *Engine, err error) {
	options := core.Options{Data: o.Data, ManualClock: o.ManualClock}
	if options.Native, err = native(o.Functions); err != nil {
		return nil, exported(err)
	}
	if o.Files != "" {
		if options.Files, err = core.FilesUnder(o.Files); err != nil {
			return nil, exported(err)
		}
	}
	c, err := core.Open(options)
	if err != nil {
		return nil, exported(err)
	}
	return &Engine{core: c}, nil
}

// Close stops the engine's sources and its clock, and writes a checkpoint if it has
// a folder. Subscriptions and later statements fail with SQLSTATE 57P01. Closing it
// again does nothing.
func (e *Engine) Close() error { return exported(e.core.Close()) }
