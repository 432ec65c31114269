package cql

import (
	"maps"
	"slices"
)

// statements maps a statement's first word to its production. Queries and the
// statements that may follow WITH are left to dataStatement.
var statements = map[string]func(*parser) Statement{
	"create": (*parser).create, "drop": (*parser).drop, "alter": (*parser).alter, "comment": (*parser).comment,
	"truncate": (*parser).truncate, "copy": (*parser).copyStatement,
	"begin": (*parser).begin, "start": (*parser).begin, "commit": (*parser).commit, "end": (*parser).commit,
	"rollback": (*parser).rollback, "abort": (*parser).rollback,
	"savepoint": (*parser).savepoint, "release": (*parser).release,
	"set": (*parser).set, "reset": (*parser).reset, "show": (*parser).show, "discard": (*parser).discard,
	"prepare": (*parser).prepare, "execute": (*parser).execute, "deallocate": (*parser).deallocate,
	"declare": (*parser).declare, "fetch": (*parser).fetch, "move": (*parser).fetch, "close": (*parser).closeStatement,
	"unlisten": (*parser).unlisten, "advance": (*parser).advance, "refresh": (*parser).refresh, "replay": (*parser).replay,
	"checkpoint": (*parser).checkpoint, "backup": (*parser).backup, "grant": (*parser).grant, "revoke": (*parser).grant,
}

func (p *parser) statement() Statement {
	if p.is("explain") {
		return p.explain()
	}
	if production, ok := statements[p.tok.key]; ok {
		return production(p)
	}
	if hint, ok := missingStatements[p.tok.key]; ok {
		p.refuse(hint, p.tok.key)
	}
	if !p.isAny("insert", "select", "(", "with", "update", "delete", "values", "table", "subscribe",
		"istream", "dstream", "rstream", "changes") {
		p.tried = append(p.tried, slices.Collect(maps.Keys(statements))...)
		p.fail("a statement")
	}
	return p.dataStatement()
}

// dataStatement reads a query, SUBSCRIBE, INSERT, UPDATE or DELETE.
func (p *parser) dataStatement() Statement {
	if p.is("subscribe") {
		return p.subscribe()
	}
	loc, with := p.loc(), p.optWith()
	switch {
	case p.accept("insert", "into"):
		return p.insert(loc, with)
	case p.accept("update"):
		return p.update(loc, with)
	case p.accept("delete", "from"):
		return p.deleteFrom(loc, with)
	}
	return p.queryAfter(with)
}

func (p *parser) explain() Statement {
	e := &Explain{Loc: p.take()}
	if p.is("(") && !p.atParenQuery() {
		for _, o := range p.utilityOptions() {
			switch o.Name {
			case "analyze", "analyse":
				e.Analyze = p.boolOption(o)
			case "verbose":
				e.Verbose = p.boolOption(o)
			default:
				e.Options = append(e.Options, o)
			}
		}
	} else {
		e.Analyze, e.Verbose = p.acceptAny("analyze", "analyse"), p.accept("verbose")
	}
	switch {
	case p.is("create"):
		e.Statement = p.create()
	case p.is("execute"):
		e.Statement = p.execute()
	case p.is("declare"):
		e.Statement = p.declare()
	case p.isAny("stream", "view", "materialized"):
		loc := p.loc()
		e.Statement = &QueryOf{Loc: loc, Kind: p.objectKind(loc, "EXPLAIN"), Name: p.objectName()}
	default:
		e.Statement = p.dataStatement()
	}
	return e
}
