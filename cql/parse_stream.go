package cql

func (p *parser) subscribe() Statement {
	s := &Subscribe{Loc: p.take()}
	if p.is("(") || p.atQuery() {
		s.Query = p.query()
	} else {
		if p.tok.key == "to" {
			p.failHint("Write SUBSCRIBE name, without TO.")
		}
		s.Name = p.objectName()
	}
	s.Options = p.optWithOptions()
	return s
}

func (p *parser) advance() Statement {
	loc := p.take()
	if p.expectAny("stream", "clock") == "stream" {
		return &AdvanceStream{Loc: loc, Stream: p.objectName(), To: p.requiredExpr("to")}
	}
	if p.expectAny("to", "by") == "to" {
		return &AdvanceClock{Loc: loc, To: p.expr()}
	}
	if !p.tok.isNumber() || p.peek(1).kind != wordToken {
		return &AdvanceClock{Loc: loc, By: p.expr()}
	}
	d := p.duration()
	text := &Literal{Loc: d.Loc, Kind: StringLiteral, Text: d.Text + " " + string(d.Unit) + "s"}
	return &AdvanceClock{Loc: loc, By: &Cast{Loc: d.Loc, X: text, Type: &TypeName{Loc: d.Loc, Name: "interval"}}}
}

func (p *parser) checkpoint() Statement { return &Checkpoint{Loc: p.take()} }

func (p *parser) backup() Statement {
	loc := p.take()
	p.expect("to")
	return &Backup{Loc: loc, Path: p.stringLiteral().Text}
}

func (p *parser) refresh() Statement {
	p.refuse("A materialized view is always up to date.", "refresh", "materialized", "view")
	loc := p.take()
	p.expect("table")
	return &RefreshTable{Loc: loc, Table: p.objectName()}
}

func (p *parser) replay() Statement {
	s := &Replay{Loc: p.take(), Inputs: commaList(p, p.replayInput)}
	last := len(s.Inputs) - 1
	if s.Inputs[last].Into.Name == "" {
		p.fail("INTO")
	}
	for i := last - 1; i >= 0; i-- {
		if s.Inputs[i].Into.Name == "" {
			s.Inputs[i].Into = s.Inputs[i+1].Into
		}
	}
	s.AsJSON = p.accept("as", "json")
	s.Speed = p.exprAfter("speed")
	return s
}

func (p *parser) replayInput() ReplayInput {
	in := ReplayInput{Loc: p.loc(), Source: p.tableSource()}
	if isBareJoin(in.Source) {
		p.unsupported(in, "a join as an input of REPLAY", "Put the join in a subquery.")
	}
	if !p.is("by") {
		if alias := p.optAlias(false); alias != nil {
			in.Source = withAlias(in.Source, alias)
		}
	}
	in.By = p.requiredExpr("by")
	if p.accept("into") {
		in.Into = p.objectName()
	}
	return in
}

// createRouter starts after the router's name.
func (p *parser) createRouter(s *CreateRouter) Statement {
	s.Options = p.optWithOptions()
	p.expect("as", "insert")
	if loc := p.loc(); p.is("into") {
		target := p.routerTargetName()
		if p.accept("decode") {
			target.Decode = p.expr()
		}
		s.Branches = []RouterBranch{{Loc: loc, Targets: []RouterTarget{target}}}
	} else {
		s.First = p.expectAny("all", "first", "into") == "first"
		p.routerBranches(s)
	}
	s.Query = p.query()
	return s
}

func (p *parser) routerBranches(s *CreateRouter) {
	if !s.First && p.is("into") {
		s.Branches = []RouterBranch{{Loc: p.loc(), Targets: p.routerTargets()}}
		return
	}
	for len(s.Branches) == 0 || p.is("when") {
		b := RouterBranch{Loc: p.loc(), When: p.requiredExpr("when")}
		p.expect("then")
		b.Targets = p.routerTargets()
		s.Branches = append(s.Branches, b)
	}
	if p.accept("else") {
		s.Else = p.routerTargets()
	}
}

func (p *parser) routerTargets() (targets []RouterTarget) {
	for len(targets) == 0 || p.is("into") {
		t := p.routerTargetName()
		if p.accept("values") {
			t.Values = parenList(p, p.expr)
		} else {
			t.Decode = p.exprAfter("decode")
		}
		targets = append(targets, t)
	}
	return targets
}

func (p *parser) routerTargetName() RouterTarget {
	loc := p.loc()
	p.expect("into")
	return RouterTarget{Loc: loc, Name: p.objectName(), Columns: p.optColumnsBeforeQuery()}
}
