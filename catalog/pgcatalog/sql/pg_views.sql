-- The columns of pg_catalog's views. A view that has no query in pg_queries.sql is empty. Stored queries hold these
-- oids, so they never change.

CREATE TABLE pg_catalog.pg_available_extension_versions (name name, version text, installed bool, superuser bool,
  trusted bool, relocatable bool, schema name, requires name[], comment text) WITH (oid = 13000);
CREATE TABLE pg_catalog.pg_available_extensions (name name, default_version text, installed_version text, comment text)
  WITH (oid = 13001);
CREATE TABLE pg_catalog.pg_backend_memory_contexts (name text, ident text, parent text, level int4, total_bytes int8,
  total_nblocks int8, free_bytes int8, free_chunks int8, used_bytes int8) WITH (oid = 13002);
CREATE TABLE pg_catalog.pg_config (name text, setting text) WITH (oid = 13003);
CREATE TABLE pg_catalog.pg_cursors (name text, statement text, is_holdable bool, is_binary bool, is_scrollable bool,
  creation_time timestamptz) WITH (oid = 13004);
CREATE TABLE pg_catalog.pg_file_settings (sourcefile text, sourceline int4, seqno int4, name text, setting text,
  applied bool, error text) WITH (oid = 13005);
CREATE TABLE pg_catalog.pg_group (groname name, grosysid oid, grolist oid[]) WITH (oid = 13006);
CREATE TABLE pg_catalog.pg_hba_file_rules (line_number int4, type text, database text[], user_name text[], address text,
  netmask text, auth_method text, options text[], error text) WITH (oid = 13007);
CREATE TABLE pg_catalog.pg_ident_file_mappings (line_number int4, map_name text, sys_name text, pg_username text,
  error text) WITH (oid = 13008);
CREATE TABLE pg_catalog.pg_indexes (schemaname name, tablename name, indexname name, tablespace name, indexdef text)
  WITH (oid = 13009);
CREATE TABLE pg_catalog.pg_locks (locktype text, database oid, relation oid, page int4, tuple int2, virtualxid text,
  transactionid oid, classid oid, objid oid, objsubid int2, virtualtransaction text, pid int4, mode text, granted bool,
  fastpath bool, waitstart timestamptz) WITH (oid = 13010);
CREATE TABLE pg_catalog.pg_matviews (schemaname name, matviewname name, matviewowner name, tablespace name,
  hasindexes bool, ispopulated bool, definition text) WITH (oid = 13011);
CREATE TABLE pg_catalog.pg_policies (schemaname name, tablename name, policyname name, permissive text, roles name[],
  cmd text, qual text, with_check text) WITH (oid = 13012);
CREATE TABLE pg_catalog.pg_prepared_statements (name text, statement text, prepare_time timestamptz,
  parameter_types regtype[], from_sql bool, generic_plans int8, custom_plans int8) WITH (oid = 13013);
CREATE TABLE pg_catalog.pg_prepared_xacts (transaction oid, gid text, prepared timestamptz, owner name, database name)
  WITH (oid = 13014);
CREATE TABLE pg_catalog.pg_publication_tables (pubname name, schemaname name, tablename name, attnames name[],
  rowfilter text) WITH (oid = 13015);
CREATE TABLE pg_catalog.pg_replication_origin_status (local_id oid, external_id text, remote_lsn text, local_lsn text)
  WITH (oid = 13016);
CREATE TABLE pg_catalog.pg_replication_slots (slot_name name, plugin name, slot_type text, datoid oid, database name,
  temporary bool, active bool, active_pid int4, xmin oid, catalog_xmin oid, restart_lsn text, confirmed_flush_lsn text,
  wal_status text, safe_wal_size int8, two_phase bool) WITH (oid = 13017);
CREATE TABLE pg_catalog.pg_roles (rolname name, rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool,
  rolcanlogin bool, rolreplication bool, rolconnlimit int4, rolpassword text, rolvaliduntil timestamptz,
  rolbypassrls bool, rolconfig text[], oid oid) WITH (oid = 13018);
CREATE TABLE pg_catalog.pg_rules (schemaname name, tablename name, rulename name, definition text) WITH (oid = 13019);
CREATE TABLE pg_catalog.pg_seclabels (objoid oid, classoid oid, objsubid int4, objtype text, objnamespace oid,
  objname text, provider text, label text) WITH (oid = 13020);
CREATE TABLE pg_catalog.pg_sequences (schemaname name, sequencename name, sequenceowner name, data_type regtype,
  start_value int8, min_value int8, max_value int8, increment_by int8, cycle bool, cache_size int8, last_value int8)
  WITH (oid = 13021);
CREATE TABLE pg_catalog.pg_settings (name text, setting text, unit text, category text, short_desc text,
  extra_desc text, context text, vartype text, source text, min_val text, max_val text, enumvals text[], boot_val text,
  reset_val text, sourcefile text, sourceline int4, pending_restart bool) WITH (oid = 13022);
CREATE TABLE pg_catalog.pg_shadow (usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool,
  usebypassrls bool, passwd text, valuntil timestamptz, useconfig text[]) WITH (oid = 13023);
CREATE TABLE pg_catalog.pg_shmem_allocations (name text, off int8, size int8, allocated_size int8) WITH (oid = 13024);
CREATE TABLE pg_catalog.pg_stat_activity (datid oid, datname name, pid int4, leader_pid int4, usesysid oid,
  usename name, application_name text, client_addr text, client_hostname text, client_port int4,
  backend_start timestamptz, xact_start timestamptz, query_start timestamptz, state_change timestamptz,
  wait_event_type text, wait_event text, state text, backend_xid oid, backend_xmin oid, query_id int8, query text,
  backend_type text) WITH (oid = 13025);
CREATE TABLE pg_catalog.pg_stat_all_indexes (relid oid, indexrelid oid, schemaname name, relname name,
  indexrelname name, idx_scan int8, idx_tup_read int8, idx_tup_fetch int8) WITH (oid = 13026);
CREATE TABLE pg_catalog.pg_stat_all_tables (relid oid, schemaname name, relname name, seq_scan int8, seq_tup_read int8,
  idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8, n_tup_hot_upd int8,
  n_live_tup int8, n_dead_tup int8, n_mod_since_analyze int8, n_ins_since_vacuum int8, last_vacuum timestamptz,
  last_autovacuum timestamptz, last_analyze timestamptz, last_autoanalyze timestamptz, vacuum_count int8,
  autovacuum_count int8, analyze_count int8, autoanalyze_count int8) WITH (oid = 13027);
CREATE TABLE pg_catalog.pg_stat_archiver (archived_count int8, last_archived_wal text, last_archived_time timestamptz,
  failed_count int8, last_failed_wal text, last_failed_time timestamptz, stats_reset timestamptz) WITH (oid = 13028);
CREATE TABLE pg_catalog.pg_stat_bgwriter (checkpoints_timed int8, checkpoints_req int8, checkpoint_write_time float8,
  checkpoint_sync_time float8, buffers_checkpoint int8, buffers_clean int8, maxwritten_clean int8, buffers_backend int8,
  buffers_backend_fsync int8, buffers_alloc int8, stats_reset timestamptz) WITH (oid = 13029);
CREATE TABLE pg_catalog.pg_stat_database (datid oid, datname name, numbackends int4, xact_commit int8,
  xact_rollback int8, blks_read int8, blks_hit int8, tup_returned int8, tup_fetched int8, tup_inserted int8,
  tup_updated int8, tup_deleted int8, conflicts int8, temp_files int8, temp_bytes int8, deadlocks int8,
  checksum_failures int8, checksum_last_failure timestamptz, blk_read_time float8, blk_write_time float8,
  session_time float8, active_time float8, idle_in_transaction_time float8, sessions int8, sessions_abandoned int8,
  sessions_fatal int8, sessions_killed int8, stats_reset timestamptz) WITH (oid = 13030);
CREATE TABLE pg_catalog.pg_stat_database_conflicts (datid oid, datname name, confl_tablespace int8, confl_lock int8,
  confl_snapshot int8, confl_bufferpin int8, confl_deadlock int8) WITH (oid = 13031);
CREATE TABLE pg_catalog.pg_stat_gssapi (pid int4, gss_authenticated bool, principal text, encrypted bool)
  WITH (oid = 13032);
CREATE TABLE pg_catalog.pg_stat_progress_analyze (pid int4, datid oid, datname name, relid oid, phase text,
  sample_blks_total int8, sample_blks_scanned int8, ext_stats_total int8, ext_stats_computed int8,
  child_tables_total int8, child_tables_done int8, current_child_table_relid oid) WITH (oid = 13033);
CREATE TABLE pg_catalog.pg_stat_progress_basebackup (pid int4, phase text, backup_total int8, backup_streamed int8,
  tablespaces_total int8, tablespaces_streamed int8) WITH (oid = 13034);
CREATE TABLE pg_catalog.pg_stat_progress_cluster (pid int4, datid oid, datname name, relid oid, command text,
  phase text, cluster_index_relid oid, heap_tuples_scanned int8, heap_tuples_written int8, heap_blks_total int8,
  heap_blks_scanned int8, index_rebuild_count int8) WITH (oid = 13035);
CREATE TABLE pg_catalog.pg_stat_progress_copy (pid int4, datid oid, datname name, relid oid, command text, type text,
  bytes_processed int8, bytes_total int8, tuples_processed int8, tuples_excluded int8) WITH (oid = 13036);
CREATE TABLE pg_catalog.pg_stat_progress_create_index (pid int4, datid oid, datname name, relid oid, index_relid oid,
  command text, phase text, lockers_total int8, lockers_done int8, current_locker_pid int8, blocks_total int8,
  blocks_done int8, tuples_total int8, tuples_done int8, partitions_total int8, partitions_done int8)
  WITH (oid = 13037);
CREATE TABLE pg_catalog.pg_stat_progress_vacuum (pid int4, datid oid, datname name, relid oid, phase text,
  heap_blks_total int8, heap_blks_scanned int8, heap_blks_vacuumed int8, index_vacuum_count int8, max_dead_tuples int8,
  num_dead_tuples int8) WITH (oid = 13038);
CREATE TABLE pg_catalog.pg_stat_recovery_prefetch (stats_reset timestamptz, prefetch int8, hit int8, skip_init int8,
  skip_new int8, skip_fpw int8, skip_rep int8, wal_distance int4, block_distance int4, io_depth int4)
  WITH (oid = 13039);
CREATE TABLE pg_catalog.pg_stat_replication (pid int4, usesysid oid, usename name, application_name text,
  client_addr text, client_hostname text, client_port int4, backend_start timestamptz, backend_xmin oid, state text,
  sent_lsn text, write_lsn text, flush_lsn text, replay_lsn text, write_lag interval, flush_lag interval,
  replay_lag interval, sync_priority int4, sync_state text, reply_time timestamptz) WITH (oid = 13040);
CREATE TABLE pg_catalog.pg_stat_replication_slots (slot_name text, spill_txns int8, spill_count int8, spill_bytes int8,
  stream_txns int8, stream_count int8, stream_bytes int8, total_txns int8, total_bytes int8, stats_reset timestamptz)
  WITH (oid = 13041);
CREATE TABLE pg_catalog.pg_stat_slru (name text, blks_zeroed int8, blks_hit int8, blks_read int8, blks_written int8,
  blks_exists int8, flushes int8, truncates int8, stats_reset timestamptz) WITH (oid = 13042);
CREATE TABLE pg_catalog.pg_stat_ssl (pid int4, ssl bool, version text, cipher text, bits int4, client_dn text,
  client_serial numeric, issuer_dn text) WITH (oid = 13043);
CREATE TABLE pg_catalog.pg_stat_subscription (subid oid, subname name, pid int4, relid oid, received_lsn text,
  last_msg_send_time timestamptz, last_msg_receipt_time timestamptz, latest_end_lsn text, latest_end_time timestamptz)
  WITH (oid = 13044);
CREATE TABLE pg_catalog.pg_stat_subscription_stats (subid oid, subname name, apply_error_count int8,
  sync_error_count int8, stats_reset timestamptz) WITH (oid = 13045);
CREATE TABLE pg_catalog.pg_stat_sys_indexes (relid oid, indexrelid oid, schemaname name, relname name,
  indexrelname name, idx_scan int8, idx_tup_read int8, idx_tup_fetch int8) WITH (oid = 13046);
CREATE TABLE pg_catalog.pg_stat_sys_tables (relid oid, schemaname name, relname name, seq_scan int8, seq_tup_read int8,
  idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8, n_tup_hot_upd int8,
  n_live_tup int8, n_dead_tup int8, n_mod_since_analyze int8, n_ins_since_vacuum int8, last_vacuum timestamptz,
  last_autovacuum timestamptz, last_analyze timestamptz, last_autoanalyze timestamptz, vacuum_count int8,
  autovacuum_count int8, analyze_count int8, autoanalyze_count int8) WITH (oid = 13047);
CREATE TABLE pg_catalog.pg_stat_user_functions (funcid oid, schemaname name, funcname name, calls int8,
  total_time float8, self_time float8) WITH (oid = 13048);
CREATE TABLE pg_catalog.pg_stat_user_indexes (relid oid, indexrelid oid, schemaname name, relname name,
  indexrelname name, idx_scan int8, idx_tup_read int8, idx_tup_fetch int8) WITH (oid = 13049);
CREATE TABLE pg_catalog.pg_stat_user_tables (relid oid, schemaname name, relname name, seq_scan int8, seq_tup_read int8,
  idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8, n_tup_hot_upd int8,
  n_live_tup int8, n_dead_tup int8, n_mod_since_analyze int8, n_ins_since_vacuum int8, last_vacuum timestamptz,
  last_autovacuum timestamptz, last_analyze timestamptz, last_autoanalyze timestamptz, vacuum_count int8,
  autovacuum_count int8, analyze_count int8, autoanalyze_count int8) WITH (oid = 13050);
CREATE TABLE pg_catalog.pg_stat_wal (wal_records int8, wal_fpi int8, wal_bytes numeric, wal_buffers_full int8,
  wal_write int8, wal_sync int8, wal_write_time float8, wal_sync_time float8, stats_reset timestamptz)
  WITH (oid = 13051);
CREATE TABLE pg_catalog.pg_stat_wal_receiver (pid int4, status text, receive_start_lsn text, receive_start_tli int4,
  written_lsn text, flushed_lsn text, received_tli int4, last_msg_send_time timestamptz,
  last_msg_receipt_time timestamptz, latest_end_lsn text, latest_end_time timestamptz, slot_name text, sender_host text,
  sender_port int4, conninfo text) WITH (oid = 13052);
CREATE TABLE pg_catalog.pg_stat_xact_all_tables (relid oid, schemaname name, relname name, seq_scan int8,
  seq_tup_read int8, idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8,
  n_tup_hot_upd int8) WITH (oid = 13053);
CREATE TABLE pg_catalog.pg_stat_xact_sys_tables (relid oid, schemaname name, relname name, seq_scan int8,
  seq_tup_read int8, idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8,
  n_tup_hot_upd int8) WITH (oid = 13054);
CREATE TABLE pg_catalog.pg_stat_xact_user_functions (funcid oid, schemaname name, funcname name, calls int8,
  total_time float8, self_time float8) WITH (oid = 13055);
CREATE TABLE pg_catalog.pg_stat_xact_user_tables (relid oid, schemaname name, relname name, seq_scan int8,
  seq_tup_read int8, idx_scan int8, idx_tup_fetch int8, n_tup_ins int8, n_tup_upd int8, n_tup_del int8,
  n_tup_hot_upd int8) WITH (oid = 13056);
CREATE TABLE pg_catalog.pg_statio_all_indexes (relid oid, indexrelid oid, schemaname name, relname name,
  indexrelname name, idx_blks_read int8, idx_blks_hit int8) WITH (oid = 13057);
CREATE TABLE pg_catalog.pg_statio_all_sequences (relid oid, schemaname name, relname name, blks_read int8,
  blks_hit int8) WITH (oid = 13058);
CREATE TABLE pg_catalog.pg_statio_all_tables (relid oid, schemaname name, relname name, heap_blks_read int8,
  heap_blks_hit int8, idx_blks_read int8, idx_blks_hit int8, toast_blks_read int8, toast_blks_hit int8,
  tidx_blks_read int8, tidx_blks_hit int8) WITH (oid = 13059);
CREATE TABLE pg_catalog.pg_statio_sys_indexes (relid oid, indexrelid oid, schemaname name, relname name,
  indexrelname name, idx_blks_read int8, idx_blks_hit int8) WITH (oid = 13060);
CREATE TABLE pg_catalog.pg_statio_sys_sequences (relid oid, schemaname name, relname name, blks_read int8,
  blks_hit int8) WITH (oid = 13061);
CREATE TABLE pg_catalog.pg_statio_sys_tables (relid oid, schemaname name, relname name, heap_blks_read int8,
  heap_blks_hit int8, idx_blks_read int8, idx_blks_hit int8, toast_blks_read int8, toast_blks_hit int8,
  tidx_blks_read int8, tidx_blks_hit int8) WITH (oid = 13062);
CREATE TABLE pg_catalog.pg_statio_user_indexes (relid oid, indexrelid oid, schemaname name, relname name,
  indexrelname name, idx_blks_read int8, idx_blks_hit int8) WITH (oid = 13063);
CREATE TABLE pg_catalog.pg_statio_user_sequences (relid oid, schemaname name, relname name, blks_read int8,
  blks_hit int8) WITH (oid = 13064);
CREATE TABLE pg_catalog.pg_statio_user_tables (relid oid, schemaname name, relname name, heap_blks_read int8,
  heap_blks_hit int8, idx_blks_read int8, idx_blks_hit int8, toast_blks_read int8, toast_blks_hit int8,
  tidx_blks_read int8, tidx_blks_hit int8) WITH (oid = 13065);
CREATE TABLE pg_catalog.pg_stats (schemaname name, tablename name, attname name, inherited bool, null_frac float4,
  avg_width int4, n_distinct float4, most_common_vals text, most_common_freqs float4[], histogram_bounds text,
  correlation float4, most_common_elems text, most_common_elem_freqs float4[], elem_count_histogram float4[])
  WITH (oid = 13066);
CREATE TABLE pg_catalog.pg_stats_ext (schemaname name, tablename name, statistics_schemaname name, statistics_name name,
  statistics_owner name, attnames name[], exprs text[], kinds "char"[], inherited bool, n_distinct text,
  dependencies text, most_common_vals text[], most_common_val_nulls bool[], most_common_freqs float8[],
  most_common_base_freqs float8[]) WITH (oid = 13067);
CREATE TABLE pg_catalog.pg_stats_ext_exprs (schemaname name, tablename name, statistics_schemaname name,
  statistics_name name, statistics_owner name, expr text, inherited bool, null_frac float4, avg_width int4,
  n_distinct float4, most_common_vals text, most_common_freqs float4[], histogram_bounds text, correlation float4,
  most_common_elems text, most_common_elem_freqs float4[], elem_count_histogram float4[]) WITH (oid = 13068);
CREATE TABLE pg_catalog.pg_tables (schemaname name, tablename name, tableowner name, tablespace name, hasindexes bool,
  hasrules bool, hastriggers bool, rowsecurity bool) WITH (oid = 13069);
CREATE TABLE pg_catalog.pg_timezone_abbrevs (abbrev text, utc_offset interval, is_dst bool) WITH (oid = 13070);
CREATE TABLE pg_catalog.pg_timezone_names (name text, abbrev text, utc_offset interval, is_dst bool) WITH (oid = 13071);
CREATE TABLE pg_catalog.pg_user (usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool,
  usebypassrls bool, passwd text, valuntil timestamptz, useconfig text[]) WITH (oid = 13072);
CREATE TABLE pg_catalog.pg_user_mappings (umid oid, srvid oid, srvname name, umuser oid, usename name, umoptions text[])
  WITH (oid = 13073);
CREATE TABLE pg_catalog.pg_views (schemaname name, viewname name, viewowner name, definition text) WITH (oid = 13074);
