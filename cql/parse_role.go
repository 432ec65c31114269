package cql

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	noAttribute  = "A role has LOGIN, SUPERUSER and a PASSWORD, and the privileges that GRANT gives it."
	noDelegation = "Only an object's owner grants privileges on it, and only a superuser grants roles."
)

// atRoleKind reports whether the token is a word for a role after CREATE, ALTER or DROP.
func (p *parser) atRoleKind() bool { return p.isAny("role", "user", "group") }

func (p *parser) roleName() Ident {
	if p.isAny(CurrentUser, SessionUser) {
		return Ident{Loc: p.loc(), Name: p.takeText()}
	}
	if p.is("current_role") {
		return Ident{Loc: p.take(), Name: CurrentUser}
	}
	return p.name()
}

func (p *parser) roleNames() []Ident { return commaList(p, p.roleName) }

func (p *parser) createRole(loc Loc) Statement {
	user := p.takeText() == "user"
	s := &CreateRole{Loc: loc, Name: p.roleName()}
	for p.accept("with"); !p.atStatementEnd(); {
		if p.acceptSeq("in", "role") || p.acceptSeq("in", "group") {
			s.In = append(s.In, p.roleNames()...)
		} else {
			p.roleOption(&s.Options)
		}
	}
	if user && s.Options.Login == nil {
		s.Options.Login = new(true)
	}
	return s
}

func (p *parser) alterRole(loc Loc) Statement {
	p.next()
	s := &AlterRole{Loc: loc, Name: p.roleName()}
	if p.accept("rename", "to") {
		s.To = p.roleName()
		return s
	}
	if p.isAny("set", "reset", "in") {
		p.unsupported(p.loc(), "a setting for a role", "Give it when connecting, as in options=-cstatement_timeout=5s.")
	}
	for p.accept("with"); !p.atStatementEnd(); {
		p.roleOption(&s.Options)
	}
	return s
}

// roleOption reads an attribute. It passes over those that every role has.
func (p *parser) roleOption(o *RoleOptions) {
	switch loc := p.loc(); {
	case p.isAny("login", "nologin"):
		setOnce(p, loc, &o.Login, p.takeText() == "login")
	case p.isAny("superuser", "nosuperuser"):
		setOnce(p, loc, &o.Superuser, p.takeText() == "superuser")
	case p.peek(1).kind == errorToken:
		p.failUnquoted()
	case p.isSeq("encrypted", "password"):
		p.next()
	case p.accept("password"):
		setOnce(p, loc, &o.Password, p.password())
	case p.acceptAny("inherit", "nocreatedb", "nocreaterole", "noreplication", "nobypassrls"):
	case p.acceptSeq("connection", "limit"):
		if p.integer(32) != -1 {
			p.unsupported(loc, "CONNECTION LIMIT", noAttribute)
		}
	case p.isAny("noinherit", "createdb", "createrole", "replication", "bypassrls", "valid", "admin", "role"):
		p.unsupported(loc, "role attribute "+spell(p.tok.key), noAttribute)
	case p.tok.kind == wordToken && o.Password == nil && p.peek(1).kind != stringToken && p.peek(1).key != "by":
		p.fail("LOGIN, SUPERUSER or PASSWORD")
	default:
		p.failUnquoted()
	}
}

func setOnce[T any](p *parser, loc Loc, option **T, value T) {
	if *option != nil {
		p.errorAt(loc, sqlerr.SyntaxError, "conflicting or redundant options")
	}
	*option = &value
}

func (p *parser) password() string {
	if p.accept("null") {
		return ""
	}
	if p.tok.kind != stringToken {
		p.failUnquoted()
	}
	return p.takeText()
}

// failUnquoted reports a syntax error without the token, which may be a password.
func (p *parser) failUnquoted() {
	p.raise(sqlerr.New(sqlerr.SyntaxError, "syntax error in the attributes of a role").
		WithHint("Write them as in LOGIN PASSWORD 'text', with the password in single quotes."))
}

func (p *parser) dropRole(loc Loc) Statement {
	p.next()
	return &DropRole{Loc: loc, IfExists: p.acceptSeq("if", "exists"), Names: p.roleNames()}
}

// grant reads GRANT or REVOKE, of privileges or of roles.
func (p *parser) grant() Statement {
	s := p.granted(p.loc())
	if s.Privileges != nil && !p.is("on") {
		if PrivilegeWord(s.Privileges[0].Name) {
			p.fail("ON")
		}
		return &GrantRole{Loc: s.Loc, Revoke: s.Revoke, Groups: s.Privileges, Members: p.grantees(s.Revoke)}
	}
	p.expect("on")
	s.On = p.grantTarget()
	s.Objects = commaList(p, p.objectName)
	s.Roles = p.grantees(s.Revoke)
	return s
}

// PrivilegeWord reports whether a word in lower case names one of PostgreSQL's privileges.
func PrivilegeWord(word string) bool {
	return slices.Contains(strings.Fields("select insert update delete truncate references trigger create connect temp temporary usage execute"), word)
}

// granted reads from GRANT or REVOKE to the end of what is granted.
func (p *parser) granted(loc Loc) *Grant {
	s := &Grant{Loc: loc, Revoke: p.expectAny("grant", "revoke") == "revoke"}
	p.refuse(noDelegation, "grant", "option")
	p.refuse(noDelegation, "admin", "option")
	if p.accept("all") {
		p.accept("privileges")
	} else {
		s.Privileges = commaList(p, p.label)
	}
	if p.is("(") {
		p.unsupported(p.loc(), "a privilege on columns", "Grant it on a view of those columns.")
	}
	return s
}

func (p *parser) grantTarget() GrantTarget {
	switch {
	case p.accept("all"):
		if !p.acceptAny("tables", "streams", "views") {
			p.refuseGrantOn("functions", "routines", "procedures", "sequences")
			p.fail("TABLES")
		}
		p.expect("in", "schema")
		return OnAllRelations
	case p.acceptBeforeName("schema"):
		return OnSchemas
	case p.acceptBeforeName("database"):
		return OnDatabases
	case p.peek(1).isName():
		p.refuseGrantOn("function", "routine", "procedure", "sequence", "type", "domain", "language")
		_ = p.acceptAny("table", "stream", "view", "cache") || p.accept("materialized", "view")
	}
	return OnRelations
}

func (p *parser) refuseGrantOn(kinds ...string) {
	if slices.Contains(kinds, p.tok.key) {
		p.unsupported(p.loc(), "a privilege on "+spell(p.tok.key), "Leave it out: every role may use functions and types, and there are no sequences.")
	}
}

func (p *parser) grantees(revoke bool) []Ident {
	if revoke {
		p.expect("from")
	} else {
		p.expect("to")
	}
	p.accept("group")
	names := p.roleNames()
	if p.refuse(noDelegation, "with", "grant", "option"); revoke {
		p.cascade()
	}
	p.refuse(noDelegation, "with", "admin", "option")
	return names
}

// defaultPrivileges starts after ALTER DEFAULT PRIVILEGES.
func (p *parser) defaultPrivileges(loc Loc) Statement {
	var creators []Ident
	var schemas []ObjectName
	for !p.isAny("grant", "revoke") {
		if p.accept("in", "schema") {
			schemas = commaList(p, p.objectName)
		} else if p.accept("for") && p.acceptAny("role", "user") {
			creators = p.roleNames()
		} else {
			p.fail("FOR ROLE, IN SCHEMA, GRANT or REVOKE")
		}
	}
	s := p.granted(loc)
	p.expect("on")
	p.refuseGrantOn("functions", "routines", "sequences", "types", "schemas")
	p.expect("tables")
	s.On, s.Objects, s.Creators, s.Roles = OnNewRelations, schemas, creators, p.grantees(s.Revoke)
	return s
}
