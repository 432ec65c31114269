package cql

import "strings"

func (s *Insert) format(p *printer) {
	list(p.with(s.With).text("INSERT INTO ").node(s.Table).optName(" AS ", s.Alias), " (", s.Columns, ")")
	if s.Source == nil {
		p.text(" DEFAULT VALUES")
	} else {
		p.line().node(s.Source)
	}
	if s.OnConflict != nil {
		p.line().node(s.OnConflict)
	}
	listClause(p, "RETURNING ", s.Returning)
}

func (c *OnConflict) format(p *printer) {
	list(p.text("ON CONFLICT"), " (", c.Columns, ")").optName(" ON CONSTRAINT ", c.Constraint.Name)
	list(p, " DO UPDATE SET ", c.Set, "").textIf(c.Set == nil, " DO NOTHING").optExpr(" WHERE ", c.Where)
}

func (a Assignment) format(p *printer) { p.name(a.Column).text(" = ").node(a.Value) }

func (s *Update) format(p *printer) {
	p.with(s.With).text("UPDATE ").node(s.Table).optName(" AS ", s.Alias)
	listClause(p, "SET ", s.Set)
	listClause(p, "FROM ", s.From)
	listClause(p.clause("WHERE ", s.Where), "RETURNING ", s.Returning)
}

func (s *Delete) format(p *printer) {
	p.with(s.With).text("DELETE FROM ").node(s.Table).optName(" AS ", s.Alias)
	listClause(p, "USING ", s.Using)
	listClause(p.clause("WHERE ", s.Where), "RETURNING ", s.Returning)
}

func (s *Truncate) format(p *printer) {
	list(p, "TRUNCATE TABLE ", s.Tables, "").textIf(s.Cascade, " CASCADE")
}

func (s *Copy) format(p *printer) {
	if p.text("COPY "); s.Query != nil {
		p.subquery(s.Query)
	} else {
		list(p.node(s.Table), " (", s.Columns, ")")
	}
	direction, stdio := " TO ", "STDOUT"
	if s.From {
		direction, stdio = " FROM ", "STDIN"
	}
	opt(p.text(direction).textIf(s.File == nil, stdio), "", s.File)
	p.utilityOptions(s.Options).optExpr(" WHERE ", s.Where)
}

func (s *Explain) format(p *printer) {
	p.text("EXPLAIN")
	if s.Options == nil {
		p.textIf(s.Analyze, " ANALYZE").textIf(s.Verbose, " VERBOSE")
	} else {
		var flags []Option
		if s.Analyze {
			flags = append(flags, flagOption(0, "analyze"))
		}
		if s.Verbose {
			flags = append(flags, flagOption(0, "verbose"))
		}
		p.utilityOptions(append(flags, s.Options...))
	}
	p.text(" ").node(s.Statement)
}

func (s *QueryOf) format(p *printer) { p.text(string(s.Kind), " ").node(&s.Name) }

func (s *Skipped) format(p *printer) { p.text("/* ", s.Tag, " */") }

func (p *printer) modes(m TransactionModes) {
	p.textIf(m.Isolation != "", " ISOLATION LEVEL ", strings.ToUpper(m.Isolation))
	p.textIf(m.ReadOnly, " READ ONLY").textIf(m.ReadWrite, " READ WRITE")
}

func (s *Begin) format(p *printer) {
	p.textIf(s.Start, "START TRANSACTION").textIf(!s.Start, "BEGIN").modes(s.Modes)
}

func (s *Commit) format(p *printer) { p.text("COMMIT").textIf(s.Chain, " AND CHAIN") }

func (s *Rollback) format(p *printer) {
	p.text("ROLLBACK").textIf(s.Chain, " AND CHAIN").optName(" TO SAVEPOINT ", s.Savepoint)
}

func (s *Savepoint) format(p *printer) { p.text("SAVEPOINT ").name(s.Name) }
func (s *Release) format(p *printer)   { p.text("RELEASE SAVEPOINT ").name(s.Name) }

func (s *SetTransaction) format(p *printer) {
	p.text("SET ").textIf(s.Session, "SESSION CHARACTERISTICS AS ").text("TRANSACTION").modes(s.Modes)
	p.textIf(s.Modes == TransactionModes{}, " NOT DEFERRABLE")
}

func (s *Set) format(p *printer) {
	p.text("SET ").textIf(s.Local, "LOCAL ").dottedText(s.Name).text(" = ").textIf(s.Values == nil, "DEFAULT")
	for i, value := range s.Values {
		p.textIf(i > 0, ", ").text(QuoteString(value))
	}
}

func (p *printer) setting(name string) {
	if name == "all" {
		p.text("ALL")
	} else {
		p.dottedText(name)
	}
}

func (s *Reset) format(p *printer)   { p.text("RESET ").setting(s.Name) }
func (s *Show) format(p *printer)    { p.text("SHOW ").setting(s.Name) }
func (s *Discard) format(p *printer) { p.text("DISCARD ", s.What) }

func (s *Prepare) format(p *printer) {
	list(p.text("PREPARE ").name(s.Name), " (", s.Types, ")").text(" AS").line().node(s.Statement)
}

func (s *Execute) format(p *printer) { list(p.text("EXECUTE ").name(s.Name), " (", s.Args, ")") }

func (p *printer) nameOr(name, all string) { p.optName("", name).textIf(name == "", all) }

func (s *Deallocate) format(p *printer)  { p.text("DEALLOCATE ").nameOr(s.Name, "ALL") }
func (s *CloseCursor) format(p *printer) { p.text("CLOSE ").nameOr(s.Name, "ALL") }
func (s *Unlisten) format(p *printer)    { p.text("UNLISTEN ").nameOr(s.Channel, "*") }

func (s *Declare) format(p *printer) {
	p.text("DECLARE ").name(s.Name).textIf(s.Binary, " BINARY").textIf(s.Scroll, " SCROLL").text(" CURSOR")
	p.textIf(s.Hold, " WITH HOLD").text(" FOR").line().node(s.Query)
}

func (s *Fetch) format(p *printer) {
	if p.textIf(s.Move, "MOVE ").textIf(!s.Move, "FETCH ").text(string(s.Direction), " ").textIf(s.All, "ALL"); !s.All {
		p.number(s.Count)
	}
	p.text(" FROM ").name(s.Cursor)
}

func (s *Subscribe) format(p *printer) {
	if p.text("SUBSCRIBE "); s.Query != nil {
		p.node(s.Query)
	} else {
		p.node(s.Name)
	}
	p.withOptions(s.Options)
}

func (s *AdvanceStream) format(p *printer) {
	p.text("ADVANCE STREAM ").node(s.Stream).optExpr(" TO ", s.To)
}

func (s *AdvanceClock) format(p *printer) {
	p.text("ADVANCE CLOCK").optExpr(" TO ", s.To).optExpr(" BY ", s.By)
}

func (s *CloseStream) format(p *printer)  { p.text("CLOSE STREAM ").node(s.Stream) }
func (*Checkpoint) format(p *printer)     { p.text("CHECKPOINT") }
func (s *Backup) format(p *printer)       { p.text("BACKUP TO " + QuoteString(s.Path)) }
func (s *RefreshTable) format(p *printer) { p.text("REFRESH TABLE ").node(s.Table) }

func (s *Replay) format(p *printer) {
	list(p, "REPLAY ", s.Inputs, "").textIf(s.AsJSON, " AS JSON").optExpr(" SPEED ", s.Speed)
}

func (in ReplayInput) format(p *printer) {
	p.node(in.Source).optExpr(" BY ", in.By).text(" INTO ").node(in.Into)
}
