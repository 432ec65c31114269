package cql

import "strings"

func (q *Query) format(p *printer) {
	p.with(q.With).node(q.Body)
	listClause(p, "ORDER BY ", q.OrderBy)
	if q.WithTies {
		p.clause("OFFSET ", q.Offset).line("FETCH FIRST ").parensIf(!isUnsignedInt(q.Limit), q.Limit).text(" ROWS WITH TIES")
		return
	}
	p.clause("LIMIT ", q.Limit).clause("OFFSET ", q.Offset)
}

// hasClauses reports whether q is more than its body.
func (q *Query) hasClauses() bool {
	return q.With != nil || q.OrderBy != nil || q.Limit != nil || q.Offset != nil
}

func (p *printer) with(w *With) *printer {
	if w != nil {
		p.node(w).line()
	}
	return p
}

func (w *With) format(p *printer) {
	list(p.text("WITH ").textIf(w.Recursive, "RECURSIVE "), "", w.CTEs, "")
}

func (c CTE) format(p *printer) {
	list(p.name(c.Name), " (", c.Columns, ")").text(" AS ").subquery(c.Query)
}

func (s *Select) format(p *printer) {
	p.text("SELECT").textIf(s.Distinct, " DISTINCT")
	list(p, " DISTINCT ON (", s.DistinctOn, ")")
	list(p, " ", s.Items, "")
	listClause(p, "FROM ", s.From)
	p.clause("WHERE ", s.Where)
	if s.GroupBy != nil {
		p.line("GROUP BY ").textIf(s.GroupDistinct, "DISTINCT ").groupItems(s.GroupBy, true)
	}
	p.clause("HAVING ", s.Having)
	listClause(p, "WINDOW ", s.Windows)
}

func (s SelectItem) format(p *printer) { p.node(s.Expr).optName(" AS ", s.Alias) }

func (w NamedWindow) format(p *printer) { p.name(w.Name).text(" AS ").node(w.Spec) }

func (v *Values) format(p *printer) {
	for i, row := range v.Rows {
		list(p.textIf(i == 0, "VALUES ").textIf(i > 0, ", "), "(", row, ")")
	}
}

func (s *SetOp) format(p *printer) {
	left, leftIsOp := s.Left.Body.(*SetOp)
	right, rightIsOp := s.Right.Body.(*SetOp)
	p.setOperand(s.Left, leftIsOp && s.Op == Intersect && left.Op != Intersect)
	p.line(string(s.Op)).textIf(s.All, " ALL").line()
	p.setOperand(s.Right, rightIsOp && (s.Op == Intersect || right.Op != Intersect))
}

func (p *printer) setOperand(q *Query, bindsLooser bool) {
	if bindsLooser || q.hasClauses() {
		p.subquery(q)
	} else {
		p.node(q)
	}
}

func (s *StreamOp) format(p *printer) {
	list(p.text(string(s.Op)).subquery(s.Query), " DIFFERENCE USING (", s.DifferenceUsing, ")")
}

func (a *Alias) format(p *printer) {
	p.text("AS").optName(" ", a.Name)
	for i, column := range a.Columns {
		p.textIf(i == 0, " (").textIf(i > 0, ", ").node(column)
		if a.Types != nil {
			p.text(" ").node(a.Types[i])
		}
	}
	p.textIf(a.Columns != nil, ")")
}

func (t *TableRef) format(p *printer) {
	opt(p.node(t.Name), " ", t.Alias)
	opt(p, " ", t.Sample)
}

func (s *TableSample) format(p *printer) {
	p.text("TABLESAMPLE " + QuoteIdent(s.Method) + " (").node(s.Percent).text(")")
}

func (t *DerivedTable) format(p *printer) {
	p.textIf(t.Lateral, "LATERAL ")
	if _, ok := t.Query.Body.(*StreamOp); ok && !t.Query.hasClauses() {
		p.node(t.Query)
	} else {
		p.subquery(t.Query)
	}
	opt(p, " ", t.Alias)
}

func (t *FuncTable) format(p *printer) {
	list(p.textIf(len(t.Beside) > 0, "ROWS FROM (").node(t.Call), ", ", t.Beside, ")")
	opt(p.textIf(t.Ordinality, " WITH ORDINALITY"), " ", t.Alias)
}

// tableOperand writes t where a join needs parentheses.
func (p *printer) tableOperand(t TableExpr) *printer { return p.parensIf(isBareJoin(t), t) }

func (j *Join) format(p *printer) {
	p.textIf(j.Alias != nil, "(").node(j.Left).indented(func() {
		p.line().textIf(j.Natural, "NATURAL ").textIf(j.Mode != "", string(j.Mode), " ")
		p.textIf(j.Kind != InnerJoin, string(j.Kind), " ").text("JOIN ").tableOperand(j.Right)
		opt(p, " LATEST BY ", j.LatestBy)
		list(p.optExpr(" ON ", j.On), " USING (", j.Using, ")").optName(" AS ", j.UsingAlias)
	})
	opt(p, ") ", j.Alias)
}

func (g *Gate) format(p *printer) {
	p.node(g.Data).indented(func() {
		p.line("GATED BY ").tableOperand(g.Control).optExpr(" ON ", g.On).optExpr(" WHEN ", g.When)
		opt(p, " LOCKOUT ", g.Lockout)
	})
}

func (w *Windowed) format(p *printer) {
	p.tableOperand(w.Source)
	for _, s := range w.Samplers {
		p.text(" ").node(s)
	}
	opt(p, " ", w.Window)
}

func (w *Window) format(p *printer) {
	list(p.text("["), "PARTITION BY ", w.PartitionBy, " ")
	switch w.Kind {
	case NowWindow:
		p.text("NOW")
	case UnboundedWindow:
		p.text("RANGE UNBOUNDED")
	case RowsWindow:
		if p.text("ROWS ").number(w.Rows); w.RowSlide > 0 {
			p.text(" SLIDE ").number(w.RowSlide)
		}
	case RangeWindow:
		if w.Rows > 0 {
			p.text("ROWS ").number(w.Rows).text(" ")
		}
		p.text("RANGE ").node(w.Range)
	case CalendarWindow:
		p.text("Current", strings.ToUpper(string(w.Period[:1])), string(w.Period[1:]))
	case SessionWindow:
		p.text("SESSION ").node(w.Range)
	}
	opt(p, " ON ", w.On)
	opt(p, " SLIDE ", w.Slide)
	opt(p, " OFFSET ", w.Offset)
	opt(p.textIf(w.ClosedRight, " CLOSED RIGHT"), " TIME ZONE ", w.TimeZone)
	p.textIf(w.Fill, " FILL").text("]")
}

func (s *Sampler) format(p *printer) {
	list(p.text("["), "PARTITION BY ", s.PartitionBy, " ")
	switch s.Kind {
	case SkipSampler:
		p.text("SKIP ").number(s.Rows).text(" ROWS")
	case EveryRowsSampler:
		p.text("EVERY ").number(s.Rows).text(" ROWS").textIf(s.KeepLast, " KEEP LAST")
	case EveryTimeSampler:
		p.text("EVERY ").node(s.Every)
	case KeepLastSampler:
		p.text("KEEP LAST")
	}
	p.text("]")
}

func (d *Duration) format(p *printer) {
	switch d.Kind {
	case CountDuration:
		p.text(d.Text, " ", strings.ToUpper(string(d.Unit))).textIf(d.Text != "1", "S")
	case IntervalDuration:
		p.text("INTERVAL ", QuoteString(d.Text)).intervalFields(d.Fields)
	case NumberDuration:
		p.text(d.Text)
	}
}

var rowsPerMatchWords = [...]string{
	OneRowPerMatch:       "ONE ROW PER MATCH",
	AllRowsPerMatch:      "ALL ROWS PER MATCH",
	AllRowsOmitEmpty:     "ALL ROWS PER MATCH OMIT EMPTY MATCHES",
	AllRowsWithUnmatched: "ALL ROWS PER MATCH WITH UNMATCHED ROWS",
}

var afterMatchWords = [...]string{
	SkipPastLastRow: "PAST LAST ROW", SkipToNextRow: "TO NEXT ROW", SkipToFirst: "TO FIRST", SkipToLast: "TO LAST",
}

func (m *MatchRecognize) format(p *printer) {
	p.tableOperand(m.Source).text(" MATCH_RECOGNIZE ").block(func() {
		if m.PartitionBy != nil {
			list(p, "PARTITION BY ", m.PartitionBy, "").line()
		}
		if m.OrderBy != nil {
			list(p, "ORDER BY ", m.OrderBy, "").line()
		}
		if m.Measures != nil {
			list(p, "MEASURES ", m.Measures, "").line()
		}
		p.text(rowsPerMatchWords[m.Rows])
		p.line("AFTER MATCH SKIP ", afterMatchWords[m.Skip]).optName(" ", m.SkipTo.Name)
		opt(p.line("PATTERN ").parens(m.Pattern), " WITHIN ", m.Within)
		p.textIf(m.IncludeTimeouts, " INCLUDE TIMEOUTS")
		listClause(p, "SUBSET ", m.Subsets)
		listClause(p, "DEFINE ", m.Define)
	})
	opt(p, " ", m.Alias)
}

func (s Subset) format(p *printer) { list(p.name(s.Name), " = (", s.Vars, ")") }

func (d Definition) format(p *printer) { p.name(d.Name).text(" AS ").node(d.Cond) }

func (v *PatternVar) format(p *printer) { p.nameAvoiding(v.Name, "permute") }

func (s *PatternSeq) format(p *printer) {
	for i, item := range s.Items {
		_, isSeq := item.(*PatternSeq)
		_, isAlt := item.(*PatternAlt)
		p.textIf(i > 0, " ").parensIf(isSeq || isAlt, item)
	}
}

func (a *PatternAlt) format(p *printer) {
	for i, item := range a.Items {
		seq, isSeq := item.(*PatternSeq)
		_, isAlt := item.(*PatternAlt)
		p.textIf(i > 0, " | ").parensIf(isAlt || isSeq && len(seq.Items) == 0, item)
	}
}

func (r *PatternRepeat) format(p *printer) {
	_, isVar := r.X.(*PatternVar)
	p.parensIf(!isVar, r.X)
	switch {
	case r.Min == 0 && r.Max < 0:
		p.text("*")
	case r.Min == 1 && r.Max < 0:
		p.text("+")
	case r.Min == 0 && r.Max == 1:
		p.text("?")
	case r.Max < 0:
		p.text("{").number(int64(r.Min)).text(",}")
	case r.Min == r.Max:
		p.text("{").number(int64(r.Min)).text("}")
	default:
		p.text("{").number(int64(r.Min)).text(",").number(int64(r.Max)).text("}")
	}
	p.textIf(r.Reluctant, "?")
}
