package cql

import "github.com/freshet-sql/freshet/internal/sqlerr"

func (p *parser) objectRef(kind ObjectKind) ObjectRef {
	ref := ObjectRef{Loc: p.loc()}
	if kind != FunctionObject && kind != AggregateObject {
		ref.Name = p.relationName()
		return ref
	}
	ref.Name = p.routineName()
	if ref.HasArgs = p.is("("); ref.HasArgs {
		for _, param := range p.funcParams() {
			ref.Args = append(ref.Args, param.Type)
		}
	}
	return ref
}

func (p *parser) drop() Statement {
	s := &Drop{Loc: p.take()}
	if p.atRoleKind() {
		return p.dropRole(s.Loc)
	}
	if s.Kind = p.objectKind(s.Loc, "DROP"); s.Kind == IndexObject {
		p.accept("concurrently")
	}
	s.IfExists = p.acceptSeq("if", "exists")
	s.Objects = commaList(p, func() ObjectRef { return p.objectRef(s.Kind) })
	s.Cascade = p.cascade()
	return s
}

func (p *parser) alter() Statement {
	s := &Alter{Loc: p.take()}
	if p.atRoleKind() {
		return p.alterRole(s.Loc)
	}
	if p.accept("default", "privileges") {
		return p.defaultPrivileges(s.Loc)
	}
	s.Kind = p.objectKind(s.Loc, "ALTER")
	s.IfExists = p.acceptSeq("if", "exists")
	s.Object = p.objectRef(s.Kind)
	switch {
	case p.is("rename"):
		s.Actions = []AlterAction{p.rename()}
	case p.isSeq("owner", "to"):
		owner := &SetOwner{Loc: p.take()}
		p.next()
		owner.Role, s.Actions = p.roleName(), []AlterAction{owner}
	case (s.Kind == SourceObject || s.Kind == SinkObject) && p.isAny("pause", "resume"),
		(s.Kind == MaterializedViewObject || s.Kind == StreamObject || s.Kind == RouterObject) && p.is("resume"):
		s.Actions = []AlterAction{&SetPaused{Loc: p.loc(), Paused: p.takeText() == "pause"}}
	default:
		s.Actions = commaList(p, p.alterAction)
	}
	return s
}

func (p *parser) rename() AlterAction {
	r := &Rename{Loc: p.take()}
	p.refuse(recreate, "constraint")
	if !p.is("to") {
		p.accept("column")
		r.Column = p.name()
	}
	p.expect("to")
	r.To = p.name()
	return r
}

const recreate = "ALTER can RENAME, ADD COLUMN, DROP COLUMN and SET (options). For other changes, create the object anew."

func (p *parser) alterAction() AlterAction {
	loc := p.loc()
	switch {
	case p.accept("add"):
		if p.atTableConstraint() {
			return &AddConstraint{Loc: loc, Constraint: p.tableConstraint()}
		}
		p.accept("column")
		add := &AddColumn{Loc: loc, IfNotExists: p.ifNotExists()}
		add.Column, add.Constraints = p.columnDef()
		return add
	case !p.isSeq("drop", "constraint") && p.accept("drop"):
		p.accept("column")
		drop := &DropColumn{Loc: loc, IfExists: p.acceptSeq("if", "exists"), Column: p.name()}
		p.cascade()
		return drop
	case p.isSeq("set", "("):
		return &SetOptions{Loc: p.take(), Options: p.namedOptions()}
	case p.accept("reset"):
		return &ResetOptions{Loc: loc, Names: parenList(p, p.label)}
	}
	switch p.tok.key {
	case "owner":
		p.unsupported(loc, "OWNER among other changes", "Write ALTER ... OWNER TO role as a statement of its own.")
	case "drop", "alter", "set", "enable", "disable", "validate", "attach", "detach", "inherit", "no", "cluster", "replica", "force":
		p.unsupported(loc, "this form of ALTER ... "+spell(p.tok.key), recreate)
	}
	p.fail("RENAME, ADD COLUMN or SET (options), or PAUSE or RESUME for a source or a sink")
	return nil
}

func (p *parser) comment() Statement {
	s := &Comment{Loc: p.take()}
	p.expect("on")
	if p.accept("column") {
		ref := p.columnRef()
		last := len(ref.Parts) - 1
		if last == 0 {
			p.errorAt(ref, sqlerr.SyntaxError, "column name must be qualified")
		}
		s.Object = ObjectRef{Loc: ref.Loc, Name: p.qualify(ref.Loc, ref.Parts[:last])}
		s.Column = Ident{Loc: ref.Loc, Name: ref.Parts[last]}
	} else {
		s.Kind = p.objectKind(s.Loc, "COMMENT ON")
		s.Object = p.objectRef(s.Kind)
	}
	p.expect("is")
	if !p.accept("null") {
		s.Text = p.stringLiteral().Text
	}
	return s
}
