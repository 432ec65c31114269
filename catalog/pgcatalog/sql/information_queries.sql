-- The queries of information_schema's views. Each names the columns that are not null, in any order;
-- information_views.sql has them all. A user sees the relations that they may read or write.

CREATE VIEW information_schema.information_schema_catalog_name AS SELECT current_database() AS catalog_name;

CREATE VIEW information_schema.schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, pg_get_userbyid(nspowner) AS schema_owner
FROM pg_namespace;

CREATE VIEW information_schema.tables AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE relkind WHEN 'r' THEN 'BASE TABLE' ELSE 'VIEW' END AS table_type,
  CASE WHEN pg_relation_is_updatable(c.oid, false) & 8 = 8 THEN 'YES' ELSE 'NO' END AS is_insertable_into,
  'NO' AS is_typed
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'v') AND has_table_privilege(c.oid, 'SELECT, INSERT, UPDATE, DELETE');

CREATE VIEW information_schema.views AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  pg_get_viewdef(c.oid) AS view_definition, 'NONE' AS check_option, 'NO' AS is_updatable, 'NO' AS is_insertable_into,
  'NO' AS is_trigger_updatable, 'NO' AS is_trigger_deletable, 'NO' AS is_trigger_insertable_into
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind = 'v' AND has_table_privilege(c.oid, 'SELECT');

CREATE VIEW information_schema.columns AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name,
  attnum AS ordinal_position, adbin AS column_default, CASE WHEN attnotnull THEN 'NO' ELSE 'YES' END AS is_nullable,
  CASE typcategory WHEN 'A' THEN 'ARRAY' ELSE format_type(atttypid, NULL) END AS data_type,
  _pg_char_max_length(atttypid, atttypmod) AS character_maximum_length,
  _pg_char_octet_length(atttypid, atttypmod) AS character_octet_length,
  _pg_numeric_precision(atttypid, atttypmod) AS numeric_precision,
  _pg_numeric_precision_radix(atttypid, atttypmod) AS numeric_precision_radix,
  _pg_numeric_scale(atttypid, atttypmod) AS numeric_scale,
  _pg_datetime_precision(atttypid, atttypmod) AS datetime_precision,
  _pg_interval_type(atttypid, atttypmod) AS interval_type,
  current_database() AS udt_catalog, 'pg_catalog' AS udt_schema, typname AS udt_name, attnum AS dtd_identifier,
  'NO' AS is_self_referencing, 'NO' AS is_identity, 'NO' AS identity_cycle, 'NEVER' AS is_generated,
  CASE WHEN pg_relation_is_updatable(c.oid, false) & 4 = 4 THEN 'YES' ELSE 'NO' END AS is_updatable
FROM pg_attribute
JOIN pg_class c ON c.oid = attrelid
JOIN pg_namespace n ON n.oid = relnamespace
JOIN pg_type t ON t.oid = atttypid
LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
WHERE relkind IN ('r', 'v') AND has_table_privilege(c.oid, 'SELECT, INSERT, UPDATE, DELETE');

CREATE VIEW information_schema.element_types AS
SELECT table_catalog AS object_catalog, table_schema AS object_schema, table_name AS object_name, 'TABLE' AS object_type,
  dtd_identifier AS collection_type_identifier, format_type(e.oid, NULL) AS data_type, udt_catalog, udt_schema,
  e.typname AS udt_name, 'a' || dtd_identifier AS dtd_identifier
FROM information_schema.columns
JOIN pg_type a ON a.typname = udt_name
JOIN pg_type e ON e.oid = a.typelem;

CREATE VIEW information_schema.table_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
  CASE contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' ELSE 'CHECK' END AS constraint_type,
  'NO' AS is_deferrable, 'NO' AS initially_deferred, 'YES' AS enforced,
  CASE contype WHEN 'u' THEN 'YES' END AS nulls_distinct
FROM pg_constraint
JOIN pg_class c ON c.oid = conrelid
JOIN pg_namespace n ON n.oid = connamespace;

CREATE VIEW information_schema.check_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  '((' || conbin || '))' AS check_clause
FROM pg_constraint JOIN pg_namespace n ON n.oid = connamespace WHERE contype = 'c';

CREATE VIEW information_schema.key_column_usage AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name,
  array_position(conkey, attnum) AS ordinal_position
FROM pg_constraint
JOIN pg_class c ON c.oid = conrelid
JOIN pg_namespace n ON n.oid = connamespace
JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
WHERE contype <> 'c';

CREATE VIEW information_schema.constraint_column_usage AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
  current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name
FROM pg_constraint
JOIN pg_class c ON c.oid = conrelid
JOIN pg_namespace n ON n.oid = connamespace
JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey);

CREATE VIEW information_schema.constraint_table_usage AS
SELECT table_catalog, table_schema, table_name, constraint_catalog, constraint_schema, constraint_name
FROM information_schema.table_constraints WHERE constraint_type <> 'CHECK';

CREATE VIEW information_schema.view_table_usage AS
SELECT current_database() AS view_catalog, 'public' AS view_schema, v.relname AS view_name,
  current_database() AS table_catalog, nspname AS table_schema, t.relname AS table_name
FROM pg_rewrite r
JOIN pg_depend ON objid = r.oid AND deptype = 'n'
JOIN pg_class v ON v.oid = ev_class
JOIN pg_class t ON t.oid = refobjid
JOIN pg_namespace n ON n.oid = t.relnamespace;

CREATE VIEW information_schema.table_privileges AS
SELECT pg_get_userbyid(relowner) AS grantor, rolname AS grantee, current_database() AS table_catalog,
  nspname AS table_schema, relname AS table_name, privilege_type,
  CASE WHEN rolsuper THEN 'YES' ELSE 'NO' END AS is_grantable,
  CASE privilege_type WHEN 'SELECT' THEN 'YES' ELSE 'NO' END AS with_hierarchy
FROM pg_class c
JOIN pg_namespace n ON n.oid = relnamespace
CROSS JOIN pg_authid r
CROSS JOIN unnest('{INSERT,SELECT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER}'::text[]) AS privilege_type
WHERE relkind IN ('r', 'v') AND rolname !~ '^pg_' AND pg_has_role(r.oid, 'USAGE') AND has_table_privilege(r.oid, c.oid, privilege_type);

CREATE VIEW information_schema.column_privileges AS
SELECT grantor, grantee, table_catalog, table_schema, table_name, column_name, privilege_type, is_grantable
FROM information_schema.table_privileges JOIN information_schema.columns USING (table_catalog, table_schema, table_name)
WHERE privilege_type IN ('INSERT', 'SELECT', 'UPDATE', 'REFERENCES');

CREATE VIEW information_schema.role_table_grants AS SELECT * FROM information_schema.table_privileges;
CREATE VIEW information_schema.role_column_grants AS SELECT * FROM information_schema.column_privileges;

CREATE VIEW information_schema.enabled_roles AS SELECT rolname AS role_name FROM pg_authid WHERE pg_has_role(oid, 'USAGE');

CREATE VIEW information_schema.applicable_roles AS
SELECT pg_get_userbyid(member) AS grantee, pg_get_userbyid(roleid) AS role_name, 'NO' AS is_grantable
FROM pg_auth_members WHERE pg_has_role(member, 'USAGE');

CREATE VIEW information_schema.routines AS
SELECT current_database() AS specific_catalog, nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
  current_database() AS routine_catalog, nspname AS routine_schema, proname AS routine_name,
  CASE prokind WHEN 'f' THEN 'FUNCTION' END AS routine_type,
  CASE typcategory WHEN 'A' THEN 'ARRAY' ELSE format_type(prorettype, NULL) END AS data_type,
  current_database() AS type_udt_catalog, 'pg_catalog' AS type_udt_schema, typname AS type_udt_name, 0 AS dtd_identifier,
  CASE lanname WHEN 'sql' THEN 'SQL' ELSE 'EXTERNAL' END AS routine_body, prosrc AS routine_definition,
  upper(lanname) AS external_language, 'GENERAL' AS parameter_style,
  CASE provolatile WHEN 'i' THEN 'YES' ELSE 'NO' END AS is_deterministic,
  CASE WHEN proisstrict THEN 'YES' ELSE 'NO' END AS is_null_call, 'INVOKER' AS security_type
FROM pg_proc p
JOIN pg_namespace n ON n.oid = pronamespace
JOIN pg_language l ON l.oid = prolang
JOIN pg_type t ON t.oid = prorettype;

CREATE VIEW information_schema.parameters AS
SELECT current_database() AS specific_catalog, nspname AS specific_schema, proname || '_' || p.oid AS specific_name,
  place AS ordinal_position, 'IN' AS parameter_mode, 'NO' AS is_result, 'NO' AS as_locator,
  proargnames[place] AS parameter_name,
  CASE typcategory WHEN 'A' THEN 'ARRAY' ELSE format_type(t.oid, NULL) END AS data_type,
  current_database() AS udt_catalog, 'pg_catalog' AS udt_schema, typname AS udt_name, place AS dtd_identifier
FROM pg_proc p
JOIN pg_namespace n ON n.oid = pronamespace
CROSS JOIN unnest(proargtypes) WITH ORDINALITY AS a (type, place)
JOIN pg_type t ON t.oid = a.type;

CREATE VIEW information_schema.character_sets AS
SELECT 'UTF8' AS character_set_name, 'UCS' AS character_repertoire, 'UTF8' AS form_of_use,
  current_database() AS default_collate_catalog, 'pg_catalog' AS default_collate_schema, 'C' AS default_collate_name;

CREATE VIEW information_schema.collations AS
SELECT current_database() AS collation_catalog, 'pg_catalog' AS collation_schema, collname AS collation_name,
  'NO PAD' AS pad_attribute
FROM pg_collation;
