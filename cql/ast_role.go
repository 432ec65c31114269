package cql

// These stand among the names of roles for the keywords that they spell. No role
// can have one for its name.
const (
	PublicRole  = "public"
	CurrentUser = "current_user"
	SessionUser = "session_user"
)

// RoleOptions are the attributes that a statement gives a role. Those that it
// leaves out are nil.
type RoleOptions struct {
	Superuser, Login *bool
	// Password is empty for PASSWORD NULL.
	Password *string
}

// CreateRole is CREATE ROLE Name options [IN ROLE In]. CREATE USER arrives with LOGIN.
type CreateRole struct {
	Loc
	Name    Ident
	Options RoleOptions
	In      []Ident
}

// AlterRole is ALTER ROLE Name options, or ALTER ROLE Name RENAME TO To.
type AlterRole struct {
	Loc
	Name, To Ident
	Options  RoleOptions
}

// DropRole is DROP ROLE [IF EXISTS] Names.
type DropRole struct {
	Loc
	IfExists bool
	Names    []Ident
}

// GrantTarget says what a [Grant] is on.
type GrantTarget string

// The targets of GRANT.
const (
	// OnRelations is also what ON STREAM, ON VIEW and their like arrive as.
	OnRelations    GrantTarget = "TABLE"
	OnAllRelations GrantTarget = "ALL TABLES IN SCHEMA"
	OnSchemas      GrantTarget = "SCHEMA"
	OnDatabases    GrantTarget = "DATABASE"
	// OnNewRelations is ALTER DEFAULT PRIVILEGES, whose Objects are schemas.
	OnNewRelations GrantTarget = "TABLES"
)

// Grant is GRANT Privileges ON On Objects TO Roles, or REVOKE. Privileges is nil for ALL.
type Grant struct {
	Loc
	Revoke     bool
	Privileges []Ident
	On         GrantTarget
	Objects    []ObjectName
	Roles      []Ident
	// Creators is FOR ROLE in ALTER DEFAULT PRIVILEGES.
	Creators []Ident
}

// GrantRole is GRANT Groups TO Members, or REVOKE.
type GrantRole struct {
	Loc
	Revoke          bool
	Groups, Members []Ident
}

// SetOwner is OWNER TO Role.
type SetOwner struct {
	Loc
	Role Ident
}

func (*CreateRole) statement() {}
func (*AlterRole) statement()  {}
func (*DropRole) statement()   {}
func (*Grant) statement()      {}
func (*GrantRole) statement()  {}
func (*SetOwner) alterAction() {}
