package catalog

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Connector returns the name of the connector through which o reaches an outside
// system, or "".
func (o *Object) Connector() string {
	for _, option := range o.Options {
		if option.Name == "connector" {
			return strings.ToLower(option.Value)
		}
	}
	return ""
}

// Attached reports whether o is a table or a cache whose rows an outside system decides.
func (o *Object) Attached() bool {
	return (o.Kind == Cache || o.Kind == Table && o.Connector() != "") && !o.Detached
}

// Written returns o as statements that write see it: a cache is then a table.
func (o *Object) Written() *Object {
	if o.Kind != Cache {
		return o
	}
	table := *o
	table.Kind = Table
	return &table
}

// Unattached returns the error for writing to o, if it is attached.
func (o *Object) Unattached() error {
	if !o.Attached() {
		return nil
	}
	return sqlerr.New(sqlerr.WrongObjectType, "cannot write to %q, whose rows come from connector %q", o.Name, o.Connector()).
		WithHint("Change the data where it lives. Under freshet test --init, connectors are detached and it takes writes.")
}
