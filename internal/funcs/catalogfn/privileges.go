package catalogfn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	tablePrivileges  = "SELECT INSERT UPDATE DELETE TRUNCATE REFERENCES TRIGGER"
	columnPrivileges = "SELECT INSERT UPDATE REFERENCES"
)

// inquiry is a function that asks whether a role has a privilege on an object. The
// role may be left out, and it and the object are each given by name or by oid.
type inquiry struct {
	name       string
	class      Class
	privileges string
}

var inquiries = []inquiry{
	{"has_table_privilege", Relation, tablePrivileges},
	{"has_any_column_privilege", Relation, columnPrivileges},
	{"has_sequence_privilege", "sequence", "USAGE SELECT UPDATE"},
	{"has_schema_privilege", Schema, "USAGE CREATE"},
	{"has_database_privilege", Database, "CONNECT CREATE TEMP TEMPORARY"},
	{"has_function_privilege", Procedure, "EXECUTE"},
	{"has_type_privilege", Type, "USAGE"},
	{"has_language_privilege", Language, "USAGE"},
	{"has_tablespace_privilege", Tablespace, "CREATE"},
	{"has_server_privilege", "server", "USAGE"},
	{"has_foreign_data_wrapper_privilege", "foreign-data wrapper", "USAGE"},
	{"pg_has_role", Role, "USAGE MEMBER"},
}

func registerPrivileges(r *funcs.Registry) {
	for _, role := range []args{nil, {types.Name}, {oid}} {
		for _, object := range []types.Type{text, oid} {
			for _, q := range inquiries {
				q.register(r, role, args{object})
			}
			for _, column := range []types.Type{text, types.Int2} {
				inquiry{"has_column_privilege", Relation, columnPrivileges}.register(r, role, args{object, column})
			}
		}
	}
	ask(r, "acldefault", args{types.Byte, oid}, types.ArrayOf(text), defaultACL)
	r.Table("aclexplode", args{types.ArrayOf(text)}, []types.Field{
		{Name: "grantor", Type: oid}, {Name: "grantee", Type: oid}, {Name: "privilege_type", Type: text}, {Name: "is_grantable", Type: boolean},
	}, sessionRows(explodeACL)).Is(funcs.Stable)
}

func (q inquiry) register(r *funcs.Registry, roleType, objectTypes args) {
	r.Func(q.name, slices.Concat(roleType, objectTypes, args{text}), boolean, withSession(func(s Session, in []types.Value) (bool, error) {
		c, who, as := s.Catalog(), types.TextValue(s.User()), types.Name
		if roleType != nil {
			who, as, in = in[0], roleType[0], in[1:]
		}
		var role int64 // none stands for what everyone may do
		var err error
		if as == oid || who.Text() != "public" {
			if role, err = identify(c, Role, as, who); err != nil {
				return false, err
			}
		}
		object, err := identify(c, q.class, objectTypes[0], in[0])
		if err == nil && len(objectTypes) > 1 {
			err = checkColumn(c, object, objectTypes[1], in[1])
		}
		if err != nil {
			return false, err
		}
		return q.answer(c, role, object, in[len(in)-1].Text())
	})).Is(funcs.Stable)
}

// identify returns the oid of an object that is given by name or by oid. An unknown
// name is an error, and an unknown oid makes the result null.
func identify(c Catalog, class Class, t types.Type, v types.Value) (int64, error) {
	if t != oid {
		return c.Find(class, v.Text())
	}
	if _, exists := c.Name(class, v.Word); !exists {
		return 0, funcs.ErrNull
	}
	return v.Word, nil
}

func checkColumn(c Catalog, relation int64, t types.Type, column types.Value) error {
	switch names := c.Columns(relation); {
	case t == text && !slices.Contains(names, column.Text()):
		name, _ := c.Name(Relation, relation)
		return sqlerr.New(sqlerr.UndefinedColumn, "column %q of relation %q does not exist", column.Text(), name)
	case t != text && (column.Word < 1 || column.Word > int64(len(names))):
		return funcs.ErrNull
	}
	return nil
}

// answer reports whether a role has any privilege of a list.
func (q inquiry) answer(c Catalog, role, object int64, list string) (held bool, err error) {
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		privilege, option, _ := strings.Cut(strings.ToUpper(item), " WITH ")
		switch {
		case !slices.Contains(strings.Fields(q.privileges), privilege) || option != "" && option != "GRANT OPTION" && option != "ADMIN OPTION":
			return false, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized privilege type: %q", item)
		case option != "" && !c.Superuser(role):
		case q.class == Role:
			held = held || c.Member(role, object)
		default:
			held = held || c.Holds(role, privilege, object)
		}
	}
	return held, nil
}

// An access list is an array of text, each item "grantee=letters/grantor".
var (
	letterNames = map[rune]string{
		'a': "INSERT", 'r': "SELECT", 'w': "UPDATE", 'd': "DELETE", 'D': "TRUNCATE", 'x': "REFERENCES", 't': "TRIGGER",
		'X': "EXECUTE", 'U': "USAGE", 'C': "CREATE", 'T': "TEMPORARY", 'c': "CONNECT",
	}
	// defaultLetters has, by kind of object, what everyone may do and what the owner may.
	defaultLetters = map[string][2]string{
		"r": {"", "arwdDxt"}, "s": {"", "rwU"}, "d": {"Tc", "CTc"}, "f": {"X", "X"}, "l": {"U", "U"}, "L": {"", "rw"},
		"n": {"", "UC"}, "t": {"", "C"}, "F": {"", "U"}, "S": {"", "U"}, "T": {"U", "U"},
	}
)

func defaultACL(c Catalog, in []types.Value) ([]byte, error) {
	name, _ := c.Name(Role, in[1].Word)
	owner := keyword.Quote(cmp.Or(name, fmt.Sprint(in[1].Word)))
	var list []byte
	for i, grantee := range []string{"", owner} {
		if letters := defaultLetters[in[0].Text()][i]; letters != "" {
			list = types.AppendArray(list, text, types.TextValue(grantee+"="+letters+"/"+owner))
		}
	}
	return list, nil
}

func explodeACL(s Session, in []types.Value, out *vec.Chunk) error {
	for item := range types.Elements(text, in[0].Bytes) {
		grantee, rest, _ := strings.Cut(item.Text(), "=")
		letters, grantor, _ := strings.Cut(rest, "/")
		from, err := s.Catalog().ObjectID(types.KindRegRole, grantor)
		var to int64
		if err == nil && grantee != "" {
			to, err = s.Catalog().ObjectID(types.KindRegRole, grantee)
		}
		if err != nil {
			return err
		}
		for i, letter := range letters {
			if name := letterNames[letter]; name != "" {
				out.Append(types.IntValue(from), types.IntValue(to), types.TextValue(name), types.BoolValue(strings.HasPrefix(letters[i+1:], "*")))
			}
		}
	}
	return nil
}
