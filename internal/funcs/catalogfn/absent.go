package catalogfn

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// registerAbsent adds the functions about what Freshet has none of: triggers,
// partitions, sequences, statistics, locks, replicas and so on. Clients call them beside
// the others, and each answers as PostgreSQL does where there is no such thing.
func registerAbsent(r *funcs.Registry) {
	for _, name := range []string{
		"pg_get_partkeydef", "pg_get_partition_constraintdef", "pg_get_statisticsobjdef", "pg_get_statisticsobjdef_columns",
		"pg_get_function_sqlbody", "pg_relation_filepath",
	} {
		constant(r, name, args{oid}, text, types.Null)
	}
	for _, word := range []string{"conversion", "opclass", "opfamily", "statistics_obj", "ts_config", "ts_dict", "ts_parser", "ts_template"} {
		constant(r, "pg_"+word+"_is_visible", args{oid}, boolean, types.Null)
	}
	constant(r, "pg_get_triggerdef", args{oid, boolean}, text, types.Null).Defaults(no)
	constant(r, "pg_get_statisticsobjdef_expressions", args{oid}, types.ArrayOf(text), types.Null)
	constant(r, "pg_get_serial_sequence", args{text, text}, text, types.Null)
	constant(r, "pg_get_function_arg_default", args{oid, integer}, text, types.Null)
	constant(r, "shobj_description", args{oid, types.Name}, text, types.Null)
	constant(r, "pg_partition_root", args{types.RegClass}, types.RegClass, types.Null)
	constant(r, "pg_tablespace_location", args{oid}, text, types.TextValue(""))
	constant(r, "pg_relation_is_publishable", args{types.RegClass}, boolean, no)
	constant(r, "pg_is_other_temp_schema", args{oid}, boolean, no)
	constant(r, "pg_my_temp_schema", nil, oid, types.IntValue(0))
	constant(r, "pg_is_in_recovery", nil, boolean, no)
	constant(r, "pg_advisory_unlock_all", nil, types.Void, types.IntValue(0))
	constant(r, "pg_blocking_pids", args{integer}, types.ArrayOf(integer), types.BytesValue(nil))
	constant(r, "pg_stat_get_numscans", args{oid}, types.Int8, types.IntValue(0))
	constant(r, "pg_indexam_has_property", args{oid, text}, boolean, no)
	constant(r, "pg_index_column_has_property", args{types.RegClass, integer, text}, boolean, no)

	none := funcs.Rows(func(*funcs.Site, []types.Value, *vec.Chunk) error { return nil })
	r.Set("pg_listening_channels", nil, text, none)
	relid := types.Field{Name: "relid", Type: types.RegClass}
	r.Table("pg_partition_ancestors", args{types.RegClass}, []types.Field{relid}, none)
	r.Table("pg_partition_tree", args{types.RegClass}, []types.Field{
		relid, {Name: "parentrelid", Type: types.RegClass}, {Name: "isleaf", Type: boolean}, {Name: "level", Type: integer},
	}, none)
	r.Table("pg_available_extensions", nil, []types.Field{
		{Name: "name", Type: types.Name}, {Name: "default_version", Type: text}, {Name: "comment", Type: text},
	}, none)
}
