package cql

func (p *printer) create(c Create, kind ObjectKind) *printer {
	p.text("CREATE ").textIf(c.OrReplace, "OR REPLACE ").textIf(c.Temporary, "TEMPORARY ").text(string(kind))
	if p.textIf(c.IfNotExists, " IF NOT EXISTS"); c.Name.Name != "" {
		p.text(" ").node(c.Name)
	}
	return p
}

func (s *CreateRelation) format(p *printer) {
	p.create(s.Create, s.Kind)
	var elements []Node
	for _, column := range s.Columns {
		elements = append(elements, column)
	}
	for _, constraint := range s.Constraints {
		elements = append(elements, constraint)
	}
	if elements != nil {
		p.text(" ").block(func() {
			p.node(elements[0])
			for _, element := range elements[1:] {
				p.text(",").line().node(element)
			}
		})
	}
	p.textIf(elements == nil && s.Options == nil, " ()").withOptions(s.Options)
}

func (c ColumnDef) format(p *printer) {
	if p.name(c.Name).text(" ").node(c.Type).textIf(c.NotNull, " NOT NULL"); c.Default != nil {
		p.text(" DEFAULT ").narrow(c.Default)
	}
}

func (c Constraint) format(p *printer) { list(c.formatOnColumn(p), " (", c.Columns, ")") }

func (c Constraint) formatOnColumn(p *printer) *printer {
	p.optName("CONSTRAINT ", c.Name).textIf(c.Name != "", " ").text(string(c.Kind))
	return p.optExpr(" (", c.Check).textIf(c.Check != nil, ")")
}

func (s *CreateAs) format(p *printer) {
	list(p.create(s.Create, s.Kind), " (", s.Columns, ")").withOptions(s.Options).text(" AS").line().node(s.Query)
	if s.NoData {
		p.line("WITH NO DATA")
	}
}

func (s *CreateSource) format(p *printer) {
	if p.create(s.Create, SourceObject).text(" INTO ").node(s.Into).withOptions(s.Options); s.Query != nil {
		p.text(" AS").line().node(s.Query)
	}
}

func (s *CreateSink) format(p *printer) {
	p.create(s.Create, SinkObject).text(" FROM ").node(s.From).withOptions(s.Options)
}

func (s *CreateRouter) format(p *printer) {
	p.create(s.Create, RouterObject).withOptions(s.Options).text(" AS INSERT")
	if only := s.Branches[0]; only.When == nil && len(only.Targets) == 1 && only.Targets[0].Values == nil && only.Targets[0].Decode == nil {
		p.text(" ").node(only).line().node(s.Query)
		return
	}
	p.textIf(s.First, " FIRST").textIf(!s.First, " ALL").indented(func() {
		for _, branch := range s.Branches {
			p.line().node(branch)
		}
		if s.Else != nil {
			p.line("ELSE ").node(RouterBranch{Targets: s.Else})
		}
	})
	// VALUES would be taken for the last target's.
	p.line().parensIf(s.Query.With == nil && startsWithValues(s.Query), s.Query)
}

func startsWithValues(q *Query) bool {
	if op, ok := q.Body.(*SetOp); ok {
		return startsWithValues(op.Left)
	}
	_, ok := q.Body.(*Values)
	return ok
}

func (b RouterBranch) format(p *printer) {
	p.optExpr("WHEN ", b.When).textIf(b.When != nil, " THEN ")
	for i, target := range b.Targets {
		p.textIf(i > 0, " ").node(target)
	}
}

func (t RouterTarget) format(p *printer) {
	list(p.text("INTO ").node(t.Name), " (", t.Columns, ")")
	list(p, " VALUES (", t.Values, ")").optExpr(" DECODE ", t.Decode)
}

func (s *CreateFunction) format(p *printer) {
	list(p.create(s.Create, FunctionObject).text("("), "", s.Params, "").text(") RETURNS ").node(s.Returns)
	p.textIf(s.Strict, " STRICT").line("RETURN ").node(s.Body)
}

func (f FuncParam) format(p *printer) {
	p.optName("", f.Name).textIf(f.Name != "", " ").node(f.Type).optExpr(" DEFAULT ", f.Default)
}

func (s *CreateAggregate) format(p *printer) {
	list(p.create(s.Create, AggregateObject).text("("), "", s.Params, "").textIf(s.Params == nil, "*")
	list(p.text(") (stype = ").node(s.StateType), ", ", s.Options, "").text(")")
}

func (s *CreateIndex) format(p *printer) {
	kind := IndexObject
	if s.Unique {
		kind = "UNIQUE " + kind
	}
	list(p.create(s.Create, kind).text(" ON ").node(s.Table), " (", s.Keys, ")").optExpr(" WHERE ", s.Where)
}

func (r ObjectRef) format(p *printer) {
	list(p.node(r.Name).textIf(r.HasArgs, "("), "", r.Args, "").textIf(r.HasArgs, ")")
}

func (s *Drop) format(p *printer) {
	list(p.text("DROP ", string(s.Kind)).textIf(s.IfExists, " IF EXISTS"), " ", s.Objects, "").textIf(s.Cascade, " CASCADE")
}

func (s *Alter) format(p *printer) {
	list(p.text("ALTER ", string(s.Kind), " ").textIf(s.IfExists, "IF EXISTS ").node(s.Object), " ", s.Actions, "")
}

func (a *Rename) format(p *printer) {
	p.text("RENAME").optName(" COLUMN ", a.Column.Name).text(" TO ").node(a.To)
}

func (a *DropColumn) format(p *printer) {
	p.text("DROP COLUMN ").textIf(a.IfExists, "IF EXISTS ").node(a.Column)
}

func (a *AddColumn) format(p *printer) {
	p.text("ADD COLUMN ").textIf(a.IfNotExists, "IF NOT EXISTS ").node(a.Column)
	for _, c := range a.Constraints {
		c.formatOnColumn(p.text(" "))
	}
}

func (a *AddConstraint) format(p *printer) { p.text("ADD ").node(a.Constraint) }
func (a *SetOptions) format(p *printer)    { list(p, "SET (", a.Options, ")") }
func (a *ResetOptions) format(p *printer)  { list(p, "RESET (", a.Names, ")") }
func (a *SetPaused) format(p *printer)     { p.textIf(a.Paused, "PAUSE").textIf(!a.Paused, "RESUME") }

func (s *Comment) format(p *printer) {
	p.text("COMMENT ON ", string(s.Kind)).textIf(s.Kind == "", "COLUMN").text(" ").node(s.Object).optName(".", s.Column.Name)
	p.text(" IS ", QuoteString(s.Text))
}

func (s *ShowObjects) format(p *printer) { p.text("SHOW ", s.Kind.plural()) }

func (s *ShowCreate) format(p *printer) {
	p.text("SHOW CREATE ").textIf(s.Kind != "", string(s.Kind), " ").node(s.Name)
}
