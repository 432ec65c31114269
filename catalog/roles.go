package catalog

import (
	"cmp"
	"slices"
	"strings"
)

// RoleID identifies a role for its whole life. It is also the role's oid.
type RoleID int32

// The roles that no statement creates. Stored data holds these numbers.
const (
	// Nobody holds nothing, not even what Everyone does.
	Nobody RoleID = -1
	// Everyone is PUBLIC.
	Everyone RoleID = 0
	// Admin is the superuser that has the database's name.
	Admin RoleID = 10
	// ReadAll is pg_read_all_data, whose members may read every relation.
	ReadAll RoleID = 6181
)

// Role is a user or a group.
type Role struct {
	ID               RoleID
	Name             string
	Superuser, Login bool
	// Verifier is what checks its password, and is empty if it has none.
	Verifier string
	// MemberOf are the roles whose privileges and objects it shares.
	MemberOf []RoleID
}

// Privilege is a set of things that a role may do to an object.
type Privilege uint16

// The privileges. Stored data holds these numbers.
const (
	Insert Privilege = 1 << iota
	Select
	Update
	Delete
	Truncate
	// Create is held on the schema.
	Create

	// OnRelations are all those that are held on a relation.
	OnRelations = Insert | Select | Update | Delete | Truncate
)

var privilegeNames = []string{"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "CREATE"}

// PrivilegeNamed returns the privilege that has a name in any case, or 0.
func PrivilegeNamed(name string) Privilege {
	if i := slices.Index(privilegeNames, strings.ToUpper(name)); i >= 0 {
		return 1 << i
	}
	return 0
}

// String returns the privileges as GRANT lists them.
func (p Privilege) String() string {
	var names []string
	for i, name := range privilegeNames {
		if p&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// OnSchema stands for schema public in a Grant.
const OnSchema ID = 0

// Grant is what one role has been granted on one object.
type Grant struct {
	On         ID
	To         RoleID
	Privileges Privilege
}

// Default is what a role is granted on each relation that another creates.
type Default struct {
	Creator, To RoleID
	Privileges  Privilege
}

// Roles says who there is, and who may do what. Once in a catalog it never changes.
type Roles struct {
	// List is in order of ID, and Grants in order of object and then of role.
	List     []Role
	Grants   []Grant
	Defaults []Default
	// Next is an ID that no role has ever had.
	Next RoleID
}

var firstRoles = &Roles{
	List: []Role{{ID: Admin, Name: Database, Superuser: true, Login: true}, {ID: ReadAll, Name: "pg_read_all_data"}},
	Next: RoleID(FirstUserID),
}

// Roles returns the roles and their privileges.
func (c *Catalog) Roles() *Roles { return cmp.Or(c.roles, firstRoles) }

// WithRoles returns a catalog that has other roles.
func (c *Catalog) WithRoles(r *Roles) *Catalog {
	next := *c
	next.roles = r
	return &next
}

// OwnerID returns the role that may alter and drop o, and grant privileges on it.
func (o *Object) OwnerID() RoleID { return cmp.Or(o.Owner, Admin) }

// Relation reports whether o has rows, and so takes grants.
func (o *Object) Relation() bool { return o.Kind >= Stream && o.Kind <= Cache }

// Clone returns a copy of r that may be changed.
func (r *Roles) Clone() *Roles {
	c := &Roles{List: slices.Clone(r.List), Grants: slices.Clone(r.Grants), Defaults: slices.Clone(r.Defaults), Next: r.Next}
	for i := range c.List {
		c.List[i].MemberOf = slices.Clone(c.List[i].MemberOf)
	}
	return c
}

// ByID returns the role that has an ID, or nil.
func (r *Roles) ByID(id RoleID) *Role {
	if i, found := slices.BinarySearchFunc(r.List, id, func(role Role, id RoleID) int { return cmp.Compare(role.ID, id) }); found {
		return &r.List[i]
	}
	return nil
}

// Named returns the role that has a name, or nil.
func (r *Roles) Named(name string) *Role {
	if i := slices.IndexFunc(r.List, func(role Role) bool { return role.Name == name }); i >= 0 {
		return &r.List[i]
	}
	return nil
}

// Superuser reports whether a role is exempt from all checks. Its members are not.
func (r *Roles) Superuser(id RoleID) bool {
	role := r.ByID(id)
	return role != nil && role.Superuser
}

// Groups returns a role, those that it has been granted by any path, and Everyone.
// It returns nothing for a role that does not exist.
func (r *Roles) Groups(id RoleID) []RoleID {
	if id != Everyone && r.ByID(id) == nil {
		return nil
	}
	groups := []RoleID{Everyone, id}
	for i := 1; i < len(groups) && id != Everyone; i++ {
		for _, group := range r.ByID(groups[i]).MemberOf {
			if !slices.Contains(groups, group) {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

// ActsFor reports whether a role may do what another may: it is that role, a member
// of it, or a superuser.
func (r *Roles) ActsFor(id, other RoleID) bool {
	return r.Superuser(id) || slices.Contains(r.Groups(id), other)
}

// Holds reports whether a role has a privilege on a relation, or with a nil one on
// the schema. The server's relations are never written, and everyone may read them
// but for its streams, which hold the rows of others.
func (r *Roles) Holds(id RoleID, p Privilege, o *Object) bool {
	on := OnSchema
	if o != nil {
		on = o.ID
	}
	if o != nil && o.System() && (p != Select || o.Kind != Stream) {
		return p == Select
	}
	return r.Superuser(id) || slices.ContainsFunc(r.Groups(id), func(group RoleID) bool {
		i, granted := r.find(on, group)
		return granted && r.Grants[i].Privileges&p == p || o != nil && (group == o.OwnerID() || group == ReadAll && p == Select)
	})
}

func (r *Roles) find(on ID, to RoleID) (int, bool) {
	return slices.BinarySearchFunc(r.Grants, Grant{On: on, To: to}, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.On, b.On), cmp.Compare(a.To, b.To))
	})
}

// GrantsOn returns what has been granted on an object.
func (r *Roles) GrantsOn(on ID) []Grant {
	from, _ := r.find(on, Everyone)
	to, _ := r.find(on+1, Everyone)
	return r.Grants[from:to]
}

// Grant changes a clone: it gives some privileges, and takes others.
func (r *Roles) Grant(on ID, to RoleID, give, take Privilege) {
	i, found := r.find(on, to)
	if !found {
		r.Grants = slices.Insert(r.Grants, i, Grant{On: on, To: to})
	}
	if r.Grants[i].Privileges = r.Grants[i].Privileges&^take | give; r.Grants[i].Privileges == 0 {
		r.Grants = slices.Delete(r.Grants, i, i+1)
	}
}

// Creating returns the roles with the default grants on a new object.
func (r *Roles) Creating(o *Object) *Roles {
	next := r
	for _, d := range r.Defaults {
		if d.Creator == o.OwnerID() && o.Relation() {
			next = next.Clone()
			next.Grant(o.ID, d.To, d.Privileges, 0)
		}
	}
	return next
}

// Dropping returns the roles without the grants on some objects.
func (r *Roles) Dropping(ids []ID) *Roles {
	next := *r
	next.Grants = slices.DeleteFunc(slices.Clone(r.Grants), func(g Grant) bool { return slices.Contains(ids, g.On) })
	return &next
}
