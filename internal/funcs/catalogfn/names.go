package catalogfn

import (
	"cmp"
	"fmt"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// RegClasses has the class that each reg type names.
var RegClasses = map[types.Kind]Class{
	types.KindRegClass: Relation, types.KindRegType: Type, types.KindRegProc: Function, types.KindRegNamespace: Schema,
	types.KindRegRole: Role, types.KindRegProcedure: Procedure, types.KindRegOperator: Operator,
}

// tableClasses has the class that each table of pg_catalog lists.
var tableClasses = map[string]Class{
	"pg_class": Relation, "pg_type": Type, "pg_proc": Procedure, "pg_operator": Operator, "pg_namespace": Schema, "pg_authid": Role,
	"pg_database": Database, "pg_tablespace": Tablespace, "pg_language": Language, "pg_collation": Collation,
}

// identityRow says what an object is, given the oid of its table, its own, and a column's number or 0.
func identityRow(s Session, in []types.Value, out *vec.Chunk) error {
	c := s.Catalog()
	table, _ := c.Name(Relation, in[0].Word)
	class := tableClasses[table]
	if class == "" {
		return sqlerr.Unsupported("identifying an object of "+cmp.Or(table, "this class"), "Join to the catalog by oid.")
	}
	id, exists := c.Identify(class, in[1].Word, in[2].Word)
	out.Append(str(id.Type), optionalText(id.Schema), optionalText(id.Name), types.Value{Null: !exists, Bytes: []byte(id.Text)})
	return nil
}

func registerNames(r *funcs.Registry) {
	r.Table("pg_identify_object", args{oid, oid, integer}, fields(text, "type", "schema", "name", "identity"), sessionRows(identityRow)).
		Is(funcs.Stable)
	for kind := range RegClasses {
		t := types.Type{Kind: kind}
		ask(r, "to_"+t.Name(), args{text}, t, func(c Catalog, in []types.Value) (int64, error) {
			found, err := c.ObjectID(kind, in[0].Text())
			if err != nil {
				return 0, funcs.ErrNull
			}
			return found, nil
		})
	}
	for word, class := range map[string]Class{
		"table": Relation, "type": Type, "function": Function, "operator": Operator, "collation": Collation,
	} {
		ask(r, "pg_"+word+"_is_visible", args{oid}, boolean, func(c Catalog, in []types.Value) (bool, error) {
			if _, exists := c.Name(class, in[0].Word); !exists {
				return false, funcs.ErrNull
			}
			return c.Visible(class, in[0].Word), nil
		})
	}
	ask(r, "pg_get_userbyid", args{oid}, types.Name, func(c Catalog, in []types.Value) (string, error) {
		if name, ok := c.Name(Role, in[0].Word); ok {
			return name, nil
		}
		return fmt.Sprintf("unknown (OID=%d)", in[0].Word), nil
	})
	askText(r, "col_description", args{oid, integer}, func(c Catalog, in []types.Value) string { return c.Comment(in[0].Word, in[1].Word) })
	askText(r, "obj_description", args{oid, types.Name}, func(c Catalog, in []types.Value) string {
		if _, exists := c.Name(tableClasses[in[1].Text()], in[0].Word); !exists {
			return ""
		}
		return c.Comment(in[0].Word, 0)
	})
	askText(r, "obj_description", args{oid}, func(c Catalog, in []types.Value) string { return c.Comment(in[0].Word, 0) })
}

func registerDefinitions(r *funcs.Registry) {
	view := func(c Catalog, in []types.Value) string { return c.ViewDefinition(in[0].Word) }
	askText(r, "pg_get_viewdef", args{oid, boolean}, view).Defaults(no)
	askText(r, "pg_get_viewdef", args{oid, integer}, view)
	ask(r, "pg_get_viewdef", args{text, boolean}, text, func(c Catalog, in []types.Value) (string, error) {
		found, err := c.Find(Relation, in[0].Text())
		if err != nil {
			return "", err
		}
		return orNull(c.ViewDefinition(found))
	}).Defaults(no)
	askText(r, "pg_get_ruledef", args{oid, boolean}, func(c Catalog, in []types.Value) string { return c.RuleDefinition(in[0].Word) }).Defaults(no)
	askText(r, "pg_get_constraintdef", args{oid, boolean}, func(c Catalog, in []types.Value) string {
		return c.ConstraintDefinition(in[0].Word, in[1].Bool())
	}).Defaults(no)
	askText(r, "pg_get_indexdef", args{oid, integer, boolean}, indexDefinition).Defaults(types.IntValue(0), no)
	// The catalogs hold expressions as text already.
	r.Func("pg_get_expr", args{text, oid, boolean}, text, funcs.Pure1(func(expr []byte) []byte { return expr })).Defaults(no)
	for name, part := range map[string]func(Routine) string{
		"pg_get_functiondef":                 func(f Routine) string { return f.Definition },
		"pg_get_function_arguments":          func(f Routine) string { return f.Arguments },
		"pg_get_function_identity_arguments": func(f Routine) string { return f.Identity },
		"pg_get_function_result":             func(f Routine) string { return f.Result },
	} {
		ask(r, name, args{oid}, text, func(c Catalog, in []types.Value) (string, error) {
			if f, ok := c.Routine(in[0].Word); ok {
				return part(f), nil
			}
			return "", funcs.ErrNull
		})
	}
	ask(r, "pg_relation_is_updatable", args{types.RegClass, boolean}, integer, func(c Catalog, in []types.Value) (int64, error) {
		const insertBit, updateAndDeleteBits = 8, 4 | 16
		insert, update := c.Writable(in[0].Word)
		return funcs.Bit(insert)*insertBit + funcs.Bit(update)*updateAndDeleteBits, nil
	})
}

// indexDefinition gives a whole index, or with a number one of its columns.
func indexDefinition(c Catalog, in []types.Value) string {
	whole, columns, n := c.IndexDefinition(in[0].Word, in[2].Bool()), c.Columns(in[0].Word), in[1].Word
	switch {
	case whole == "" || n == 0:
		return whole
	case n < 0 || n > int64(len(columns)):
		return ""
	}
	return keyword.Quote(columns[n-1])
}
