package cql

import (
	"math"
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

func (p *parser) begin() Statement {
	s := &Begin{Loc: p.loc(), Start: p.takeText() == "start"}
	if s.Start {
		p.expect("transaction")
	} else {
		p.acceptAny("work", "transaction")
	}
	if !p.atStatementEnd() {
		s.Modes = p.transactionModes()
	}
	return s
}

// transactionModes reads one or more modes, with or without commas.
func (p *parser) transactionModes() (m TransactionModes) {
	for more := true; more; more = p.accept(",") || !p.atStatementEnd() {
		switch {
		case p.accept("isolation", "level"):
			m.Isolation = expectPhrase(p, "serializable", "repeatable read", "read committed", "read uncommitted")
		case p.accept("read"):
			m.ReadOnly = p.expectAny("only", "write") == "only"
			m.ReadWrite = !m.ReadOnly
		case p.accept("deferrable"), p.accept("not", "deferrable"):
		default:
			p.fail("ISOLATION LEVEL, READ ONLY or READ WRITE")
		}
	}
	return m
}

// transactionEnd reads the words that start COMMIT or ROLLBACK.
func (p *parser) transactionEnd() Loc {
	p.refuse(noTwoPhase, p.tok.key, "prepared")
	loc := p.take()
	p.acceptAny("work", "transaction")
	return loc
}

func (p *parser) chain() bool {
	return !p.acceptSeq("and", "no", "chain") && p.accept("and", "chain")
}

func (p *parser) commit() Statement { return &Commit{Loc: p.transactionEnd(), Chain: p.chain()} }

func (p *parser) rollback() Statement {
	s := &Rollback{Loc: p.transactionEnd()}
	if p.accept("to") {
		s.Savepoint = p.savepointName()
	} else {
		s.Chain = p.chain()
	}
	return s
}

func (p *parser) savepointName() string {
	p.acceptBeforeName("savepoint")
	return p.name().Name
}

func (p *parser) savepoint() Statement { return &Savepoint{Loc: p.take(), Name: p.name().Name} }

func (p *parser) release() Statement { return &Release{Loc: p.take(), Name: p.savepointName()} }

// atAssignment reports whether the current word is the name in SET name = value,
// and so not a keyword.
func (p *parser) atAssignment() bool {
	next := p.peek(1).key
	return next == "=" || next == "to" || next == "."
}

func (p *parser) set() Statement {
	s := &Set{Loc: p.take()}
	if !p.atAssignment() && !p.isSeq("session", "authorization") && !p.isSeq("session", "characteristics") {
		s.Local = !p.accept("session") && p.accept("local")
	}
	if !p.atAssignment() {
		p.refuse("Each SELECT sees the latest point of the log.", "transaction", "snapshot")
		p.refuse("Constraints are checked at once.", "constraints")
		if session := p.acceptSeq("session", "characteristics", "as", "transaction"); session || p.accept("transaction") {
			return &SetTransaction{Loc: s.Loc, Session: session, Modes: p.transactionModes()}
		}
		if p.specialSetting(s) {
			return s
		}
	}
	s.Name = p.settingName()
	p.expectAny("=", "to")
	if !p.accept("default") {
		s.Values = commaList(p, p.plainValue)
	}
	return s
}

// specialSetting reads a form of SET that has neither = nor TO, if there is one.
func (p *parser) specialSetting(s *Set) bool {
	switch {
	case p.accept("time", "zone"):
		s.Name = "timezone"
		if p.accept("interval") {
			s.Values = []string{p.zoneOffset()}
			return true
		}
		if p.accept("local") {
			return true
		}
	case p.accept("names"):
		s.Name = "client_encoding"
		if p.atStatementEnd() {
			return true
		}
	case p.accept("schema"):
		s.Name = "search_path"
	case p.accept("role"):
		s.Name = "role"
	case p.accept("session", "authorization"):
		s.Name = "session_authorization"
	default:
		return false
	}
	if !p.accept("default") {
		s.Values = []string{p.plainValue()}
	}
	return true
}

// zoneOffset reads what follows SET TIME ZONE INTERVAL, and returns that zone's name.
func (p *parser) zoneOffset() string {
	loc, text := p.loc(), p.plainValue()
	written, _ := p.intervalFields()
	fields, _ := datetime.FieldsNamed(written.String())
	offset, err := datetime.ParseInterval([]byte(text), fields)
	if err == nil && offset.Months == 0 && offset.Days == 0 {
		if zone, err := datetime.FixedZone(offset.Micros / 1e6); err == nil {
			return zone.Name()
		}
	}
	p.errorAt(loc, sqlerr.InvalidParameterValue, "a time zone's interval must be hours and minutes, such as '-08:00'")
	return ""
}

func (p *parser) settingName() string {
	switch {
	case p.accept("all"):
		return "all"
	case p.acceptSeq("time", "zone"):
		return "timezone"
	case p.acceptSeq("transaction", "isolation", "level"):
		return "transaction_isolation"
	case p.acceptSeq("session", "authorization"):
		return "session_authorization"
	}
	name := []byte(strings.Join(p.dotted(p.name().Name), "."))
	for i, c := range name {
		name[i] = lower(c)
	}
	return string(name)
}

func (p *parser) reset() Statement { return &Reset{Loc: p.take(), Name: p.settingName()} }

// plural is the word for a kind after SHOW.
func (k ObjectKind) plural() string {
	if k == IndexObject {
		return "INDEXES"
	}
	return string(k) + "S"
}

func (p *parser) show() Statement {
	loc := p.take()
	if p.accept("create") {
		s := &ShowCreate{Loc: loc}
		if p.peek(1).isLabel() {
			s.Kind = expectPhrase(p, objectKinds...)
		}
		s.Name = p.routineName()
		return s
	}
	if p.accept("materialized", "views") {
		return &ShowObjects{Loc: loc, Kind: MaterializedViewObject}
	}
	name := p.settingName()
	for _, kind := range objectKinds {
		if strings.EqualFold(name, kind.plural()) {
			return &ShowObjects{Loc: loc, Kind: kind}
		}
	}
	return &Show{Loc: loc, Name: name}
}

func (p *parser) discard() Statement {
	s := &Discard{Loc: p.take(), What: "TEMP"}
	if !p.accept("temporary") {
		s.What = expectPhrase(p, "ALL", "PLANS", "SEQUENCES", "TEMP")
	}
	return s
}

func (p *parser) prepare() Statement {
	s := &Prepare{Loc: p.take()}
	if p.is("transaction") && p.peek(1).kind == stringToken {
		p.unsupported(s, "PREPARE TRANSACTION", noTwoPhase)
	}
	s.Name = p.name().Name
	if p.is("(") {
		s.Types = parenList(p, p.typeName)
	}
	p.expect("as")
	s.Statement = p.dataStatement()
	s.Params, p.params = p.params, 0
	return s
}

func (p *parser) execute() Statement {
	s := &Execute{Loc: p.take(), Name: p.name().Name}
	if p.is("(") {
		s.Args = parenList(p, p.expr)
	}
	return s
}

// nameOr reads a name, or a word that stands for every name and gives "".
func (p *parser) nameOr(all string) string {
	if p.accept(all) {
		return ""
	}
	return p.name().Name
}

func (p *parser) deallocate() Statement {
	loc := p.take()
	if p.is("prepare") && p.peek(1).isLabel() {
		p.next()
	}
	return &Deallocate{Loc: loc, Name: p.nameOr("all")}
}

func (p *parser) unlisten() Statement { return &Unlisten{Loc: p.take(), Channel: p.nameOr("*")} }

func (p *parser) declare() Statement {
	s := &Declare{Loc: p.take(), Name: p.name().Name}
	for !p.accept("cursor") {
		switch {
		case p.accept("binary"):
			s.Binary = true
		case p.accept("scroll"):
			s.Scroll = true
		case p.accept("no", "scroll"), p.acceptAny("insensitive", "asensitive"):
		default:
			p.fail("CURSOR")
		}
	}
	s.Hold = !p.accept("without", "hold") && p.accept("with", "hold")
	p.expect("for")
	if p.is("subscribe") {
		s.Query = p.subscribe()
	} else {
		s.Query = p.query()
	}
	return s
}

func (p *parser) fetch() Statement {
	s := &Fetch{Loc: p.loc(), Move: p.takeText() == "move", Direction: FetchForward, Count: 1}
	// A word that ends the statement is the cursor, whatever else it might mean.
	if next := p.peek(1); next.kind != endToken && next.key != ";" {
		p.fetchDirection(s)
	}
	p.acceptAny("from", "in")
	s.Cursor = p.name().Name
	return s
}

func (p *parser) fetchDirection(s *Fetch) {
	switch {
	case p.accept("next"):
	case p.accept("prior"):
		s.Direction = FetchBackward
	case p.accept("first"):
		s.Direction = FetchAbsolute
	case p.accept("last"):
		s.Direction, s.Count = FetchAbsolute, -1
	case p.accept("absolute"):
		s.Direction, s.Count = FetchAbsolute, p.integer(64)
	case p.accept("relative"):
		s.Direction, s.Count = FetchRelative, p.integer(64)
	default:
		backward := !p.accept("forward") && p.accept("backward")
		if s.All = p.accept("all"); s.All {
			s.Count = 0
		} else if p.atSignedNumber() {
			s.Count = p.integer(64)
		}
		if s.Count < 0 {
			backward, s.Count = !backward, -max(s.Count, -math.MaxInt64)
		}
		if backward {
			s.Direction = FetchBackward
		}
	}
}

func (p *parser) closeStatement() Statement {
	loc := p.take()
	if p.acceptBeforeName("stream") {
		return &CloseStream{Loc: loc, Stream: p.objectName()}
	}
	return &CloseCursor{Loc: loc, Name: p.nameOr("all")}
}
