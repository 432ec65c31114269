-- The queries of pg_catalog's views. Each names the columns that are not null, in any order; pg_views.sql has them all.

CREATE VIEW pg_catalog.pg_roles AS
SELECT oid, rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
  rolbypassrls, '********' AS rolpassword
FROM pg_authid;

CREATE VIEW pg_catalog.pg_user AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper, rolreplication AS userepl,
  rolbypassrls AS usebypassrls, rolpassword AS passwd
FROM pg_roles WHERE rolcanlogin;

CREATE VIEW pg_catalog.pg_shadow AS SELECT * FROM pg_user;

CREATE VIEW pg_catalog.pg_group AS
SELECT rolname AS groname, oid AS grosysid, ARRAY(SELECT member FROM pg_auth_members WHERE roleid = r.oid) AS grolist
FROM pg_authid r WHERE NOT rolcanlogin;

CREATE VIEW pg_catalog.pg_tables AS
SELECT nspname AS schemaname, relname AS tablename, pg_get_userbyid(relowner) AS tableowner, relhasindex AS hasindexes,
  relhasrules AS hasrules, relhastriggers AS hastriggers, relrowsecurity AS rowsecurity
FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r';

CREATE VIEW pg_catalog.pg_views AS
SELECT nspname AS schemaname, relname AS viewname, pg_get_userbyid(relowner) AS viewowner,
  pg_get_viewdef(c.oid) AS definition
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'v';

CREATE VIEW pg_catalog.pg_indexes AS
SELECT schemaname, relname AS tablename, indexrelname AS indexname, pg_get_indexdef(indexrelid) AS indexdef
FROM pg_stat_all_indexes;

CREATE VIEW pg_catalog.pg_settings AS
SELECT name, setting, unit, 'Client Connection Defaults' AS category, short_desc, context, vartype, boot_val, reset_val,
  CASE WHEN setting <> reset_val THEN 'session' WHEN setting <> boot_val THEN 'client' ELSE 'default' END AS source,
  false AS pending_restart
FROM pg_show_all_settings();

CREATE VIEW pg_catalog.pg_prepared_statements AS SELECT name, statement, parameter_types, from_sql FROM pg_prepared_statement();

CREATE VIEW pg_catalog.pg_cursors AS
SELECT name, statement, is_holdable, is_binary, is_scrollable, creation_time FROM pg_cursor();

CREATE VIEW pg_catalog.pg_timezone_names AS SELECT * FROM pg_timezone_names();

CREATE VIEW pg_catalog.pg_stat_activity AS
SELECT d.oid AS datid, datname, pid, to_regrole(quote_ident(usename)) AS usesysid, usename, application_name, client_addr,
  client_port, backend_start, xact_start, query_start, state_change, state, query, 'client backend' AS backend_type
FROM pg_stat_get_activity(NULL), pg_database d;

CREATE VIEW pg_catalog.pg_stat_database AS
SELECT oid AS datid, datname, (SELECT count(*) FROM pg_stat_get_activity(NULL)) AS numbackends FROM pg_database;

CREATE VIEW pg_catalog.pg_stat_all_tables AS
SELECT c.oid AS relid, nspname AS schemaname, relname, pg_stat_get_live_tuples(c.oid) AS n_live_tup, 0 AS n_dead_tup
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind = 'r';

CREATE VIEW pg_catalog.pg_stat_all_indexes AS
SELECT t.oid AS relid, indexrelid, nspname AS schemaname, t.relname, i.relname AS indexrelname
FROM pg_index
JOIN pg_class t ON t.oid = indrelid
JOIN pg_class i ON i.oid = indexrelid
JOIN pg_namespace n ON n.oid = t.relnamespace;

CREATE VIEW pg_catalog.pg_statio_all_tables AS SELECT relid, schemaname, relname FROM pg_stat_all_tables;
CREATE VIEW pg_catalog.pg_statio_all_indexes AS SELECT relid, indexrelid, schemaname, relname, indexrelname FROM pg_stat_all_indexes;

CREATE VIEW pg_catalog.pg_stat_user_tables AS SELECT * FROM pg_stat_all_tables WHERE schemaname = 'public';
CREATE VIEW pg_catalog.pg_stat_sys_tables AS SELECT * FROM pg_stat_all_tables WHERE schemaname <> 'public';
CREATE VIEW pg_catalog.pg_statio_user_tables AS SELECT * FROM pg_statio_all_tables WHERE schemaname = 'public';
CREATE VIEW pg_catalog.pg_statio_sys_tables AS SELECT * FROM pg_statio_all_tables WHERE schemaname <> 'public';
CREATE VIEW pg_catalog.pg_stat_user_indexes AS SELECT * FROM pg_stat_all_indexes;
CREATE VIEW pg_catalog.pg_statio_user_indexes AS SELECT * FROM pg_statio_all_indexes;
