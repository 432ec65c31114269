package cql

func (s *CreateRole) format(p *printer) {
	list(p.text("CREATE ROLE ").node(s.Name).roleOptions(s.Options), " IN ROLE ", s.In, "")
}

func (s *AlterRole) format(p *printer) {
	p.text("ALTER ROLE ").node(s.Name).optName(" RENAME TO ", s.To.Name).roleOptions(s.Options)
}

func (p *printer) roleOptions(o RoleOptions) *printer {
	if o.Superuser != nil {
		p.text(" ").textIf(!*o.Superuser, "NO").text("SUPERUSER")
	}
	if o.Login != nil {
		p.text(" ").textIf(!*o.Login, "NO").text("LOGIN")
	}
	if o.Password != nil {
		p.text(" PASSWORD ", QuoteString(*o.Password))
	}
	return p
}

func (s *DropRole) format(p *printer) {
	list(p.text("DROP ROLE").textIf(s.IfExists, " IF EXISTS"), " ", s.Names, "")
}

func (s *Grant) format(p *printer) {
	objects := s.Objects
	if s.On == OnNewRelations {
		list(p.text("ALTER DEFAULT PRIVILEGES"), " FOR ROLE ", s.Creators, "")
		list(p, " IN SCHEMA ", objects, "").text(" ")
		objects = nil
	}
	p.grantVerb(s.Revoke).textIf(s.Privileges == nil, "ALL")
	for i, privilege := range s.Privileges {
		if p.textIf(i > 0, ", "); PrivilegeWord(privilege.Name) {
			p.text(spell(privilege.Name))
		} else {
			p.node(privilege)
		}
	}
	list(p.text(" ON ", string(s.On)), " ", objects, "").grantees(s.Revoke, s.Roles)
}

func (s *GrantRole) format(p *printer) {
	list(p.grantVerb(s.Revoke), "", s.Groups, "").grantees(s.Revoke, s.Members)
}

func (p *printer) grantVerb(revoke bool) *printer {
	return p.textIf(revoke, "REVOKE ").textIf(!revoke, "GRANT ")
}

func (p *printer) grantees(revoke bool, roles []Ident) {
	list(p.textIf(revoke, " FROM").textIf(!revoke, " TO"), " ", roles, "")
}

func (a *SetOwner) format(p *printer) { p.text("OWNER TO ").node(a.Role) }
