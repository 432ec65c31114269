-- The tables of pg_catalog, with the columns and oids that they have in PostgreSQL 15. Where Freshet lacks a column's
-- type, a transaction ID is an oid and anything else is text. A table that no Go function fills is empty.

CREATE TABLE pg_catalog.pg_aggregate (aggfnoid regproc NOT NULL, aggkind "char" NOT NULL,
  aggnumdirectargs int2 NOT NULL, aggtransfn regproc NOT NULL, aggfinalfn regproc NOT NULL,
  aggcombinefn regproc NOT NULL, aggserialfn regproc NOT NULL, aggdeserialfn regproc NOT NULL,
  aggmtransfn regproc NOT NULL, aggminvtransfn regproc NOT NULL, aggmfinalfn regproc NOT NULL,
  aggfinalextra bool NOT NULL, aggmfinalextra bool NOT NULL, aggfinalmodify "char" NOT NULL,
  aggmfinalmodify "char" NOT NULL, aggsortop oid NOT NULL, aggtranstype oid NOT NULL, aggtransspace int4 NOT NULL,
  aggmtranstype oid NOT NULL, aggmtransspace int4 NOT NULL, agginitval text, aggminitval text) WITH (oid = 2600);
CREATE TABLE pg_catalog.pg_am (oid oid NOT NULL, amname name NOT NULL, amhandler regproc NOT NULL,
  amtype "char" NOT NULL) WITH (oid = 2601);
CREATE TABLE pg_catalog.pg_amop (oid oid NOT NULL, amopfamily oid NOT NULL, amoplefttype oid NOT NULL,
  amoprighttype oid NOT NULL, amopstrategy int2 NOT NULL, amoppurpose "char" NOT NULL, amopopr oid NOT NULL,
  amopmethod oid NOT NULL, amopsortfamily oid NOT NULL) WITH (oid = 2602);
CREATE TABLE pg_catalog.pg_amproc (oid oid NOT NULL, amprocfamily oid NOT NULL, amproclefttype oid NOT NULL,
  amprocrighttype oid NOT NULL, amprocnum int2 NOT NULL, amproc regproc NOT NULL) WITH (oid = 2603);
CREATE TABLE pg_catalog.pg_attrdef (oid oid NOT NULL, adrelid oid NOT NULL, adnum int2 NOT NULL, adbin text NOT NULL)
  WITH (oid = 2604);
CREATE TABLE pg_catalog.pg_attribute (attrelid oid NOT NULL, attname name NOT NULL, atttypid oid NOT NULL,
  attstattarget int4 NOT NULL, attlen int2 NOT NULL, attnum int2 NOT NULL, attndims int4 NOT NULL,
  attcacheoff int4 NOT NULL, atttypmod int4 NOT NULL, attbyval bool NOT NULL, attalign "char" NOT NULL,
  attstorage "char" NOT NULL, attcompression "char" NOT NULL, attnotnull bool NOT NULL, atthasdef bool NOT NULL,
  atthasmissing bool NOT NULL, attidentity "char" NOT NULL, attgenerated "char" NOT NULL, attisdropped bool NOT NULL,
  attislocal bool NOT NULL, attinhcount int4 NOT NULL, attcollation oid NOT NULL, attacl text[], attoptions text[],
  attfdwoptions text[], attmissingval text) WITH (oid = 1249);
CREATE TABLE pg_catalog.pg_auth_members (roleid oid NOT NULL, member oid NOT NULL, grantor oid NOT NULL,
  admin_option bool NOT NULL) WITH (oid = 1261);
CREATE TABLE pg_catalog.pg_authid (oid oid NOT NULL, rolname name NOT NULL, rolsuper bool NOT NULL,
  rolinherit bool NOT NULL, rolcreaterole bool NOT NULL, rolcreatedb bool NOT NULL, rolcanlogin bool NOT NULL,
  rolreplication bool NOT NULL, rolbypassrls bool NOT NULL, rolconnlimit int4 NOT NULL, rolpassword text,
  rolvaliduntil timestamptz) WITH (oid = 1260);
CREATE TABLE pg_catalog.pg_cast (oid oid NOT NULL, castsource oid NOT NULL, casttarget oid NOT NULL,
  castfunc oid NOT NULL, castcontext "char" NOT NULL, castmethod "char" NOT NULL) WITH (oid = 2605);
CREATE TABLE pg_catalog.pg_class (oid oid NOT NULL, relname name NOT NULL, relnamespace oid NOT NULL,
  reltype oid NOT NULL, reloftype oid NOT NULL, relowner oid NOT NULL, relam oid NOT NULL, relfilenode oid NOT NULL,
  reltablespace oid NOT NULL, relpages int4 NOT NULL, reltuples float4 NOT NULL, relallvisible int4 NOT NULL,
  reltoastrelid oid NOT NULL, relhasindex bool NOT NULL, relisshared bool NOT NULL, relpersistence "char" NOT NULL,
  relkind "char" NOT NULL, relnatts int2 NOT NULL, relchecks int2 NOT NULL, relhasrules bool NOT NULL,
  relhastriggers bool NOT NULL, relhassubclass bool NOT NULL, relrowsecurity bool NOT NULL,
  relforcerowsecurity bool NOT NULL, relispopulated bool NOT NULL, relreplident "char" NOT NULL,
  relispartition bool NOT NULL, relrewrite oid NOT NULL, relfrozenxid oid NOT NULL, relminmxid oid NOT NULL,
  relacl text[], reloptions text[], relpartbound text) WITH (oid = 1259);
CREATE TABLE pg_catalog.pg_collation (oid oid NOT NULL, collname name NOT NULL, collnamespace oid NOT NULL,
  collowner oid NOT NULL, collprovider "char" NOT NULL, collisdeterministic bool NOT NULL, collencoding int4 NOT NULL,
  collcollate text, collctype text, colliculocale text, collversion text) WITH (oid = 3456);
CREATE TABLE pg_catalog.pg_constraint (oid oid NOT NULL, conname name NOT NULL, connamespace oid NOT NULL,
  contype "char" NOT NULL, condeferrable bool NOT NULL, condeferred bool NOT NULL, convalidated bool NOT NULL,
  conrelid oid NOT NULL, contypid oid NOT NULL, conindid oid NOT NULL, conparentid oid NOT NULL, confrelid oid NOT NULL,
  confupdtype "char" NOT NULL, confdeltype "char" NOT NULL, confmatchtype "char" NOT NULL, conislocal bool NOT NULL,
  coninhcount int4 NOT NULL, connoinherit bool NOT NULL, conkey int2[], confkey int2[], conpfeqop oid[],
  conppeqop oid[], conffeqop oid[], confdelsetcols int2[], conexclop oid[], conbin text) WITH (oid = 2606);
CREATE TABLE pg_catalog.pg_conversion (oid oid NOT NULL, conname name NOT NULL, connamespace oid NOT NULL,
  conowner oid NOT NULL, conforencoding int4 NOT NULL, contoencoding int4 NOT NULL, conproc regproc NOT NULL,
  condefault bool NOT NULL) WITH (oid = 2607);
CREATE TABLE pg_catalog.pg_database (oid oid NOT NULL, datname name NOT NULL, datdba oid NOT NULL,
  encoding int4 NOT NULL, datlocprovider "char" NOT NULL, datistemplate bool NOT NULL, datallowconn bool NOT NULL,
  datconnlimit int4 NOT NULL, datfrozenxid oid NOT NULL, datminmxid oid NOT NULL, dattablespace oid NOT NULL,
  datcollate text NOT NULL, datctype text NOT NULL, daticulocale text, datcollversion text, datacl text[])
  WITH (oid = 1262);
CREATE TABLE pg_catalog.pg_db_role_setting (setdatabase oid NOT NULL, setrole oid NOT NULL, setconfig text[])
  WITH (oid = 2964);
CREATE TABLE pg_catalog.pg_default_acl (oid oid NOT NULL, defaclrole oid NOT NULL, defaclnamespace oid NOT NULL,
  defaclobjtype "char" NOT NULL, defaclacl text[] NOT NULL) WITH (oid = 826);
CREATE TABLE pg_catalog.pg_depend (classid oid NOT NULL, objid oid NOT NULL, objsubid int4 NOT NULL,
  refclassid oid NOT NULL, refobjid oid NOT NULL, refobjsubid int4 NOT NULL, deptype "char" NOT NULL) WITH (oid = 2608);
CREATE TABLE pg_catalog.pg_description (objoid oid NOT NULL, classoid oid NOT NULL, objsubid int4 NOT NULL,
  description text NOT NULL) WITH (oid = 2609);
CREATE TABLE pg_catalog.pg_enum (oid oid NOT NULL, enumtypid oid NOT NULL, enumsortorder float4 NOT NULL,
  enumlabel name NOT NULL) WITH (oid = 3501);
CREATE TABLE pg_catalog.pg_event_trigger (oid oid NOT NULL, evtname name NOT NULL, evtevent name NOT NULL,
  evtowner oid NOT NULL, evtfoid oid NOT NULL, evtenabled "char" NOT NULL, evttags text[]) WITH (oid = 3466);
CREATE TABLE pg_catalog.pg_extension (oid oid NOT NULL, extname name NOT NULL, extowner oid NOT NULL,
  extnamespace oid NOT NULL, extrelocatable bool NOT NULL, extversion text NOT NULL, extconfig oid[],
  extcondition text[]) WITH (oid = 3079);
CREATE TABLE pg_catalog.pg_foreign_data_wrapper (oid oid NOT NULL, fdwname name NOT NULL, fdwowner oid NOT NULL,
  fdwhandler oid NOT NULL, fdwvalidator oid NOT NULL, fdwacl text[], fdwoptions text[]) WITH (oid = 2328);
CREATE TABLE pg_catalog.pg_foreign_server (oid oid NOT NULL, srvname name NOT NULL, srvowner oid NOT NULL,
  srvfdw oid NOT NULL, srvtype text, srvversion text, srvacl text[], srvoptions text[]) WITH (oid = 1417);
CREATE TABLE pg_catalog.pg_foreign_table (ftrelid oid NOT NULL, ftserver oid NOT NULL, ftoptions text[])
  WITH (oid = 3118);
CREATE TABLE pg_catalog.pg_index (indexrelid oid NOT NULL, indrelid oid NOT NULL, indnatts int2 NOT NULL,
  indnkeyatts int2 NOT NULL, indisunique bool NOT NULL, indnullsnotdistinct bool NOT NULL, indisprimary bool NOT NULL,
  indisexclusion bool NOT NULL, indimmediate bool NOT NULL, indisclustered bool NOT NULL, indisvalid bool NOT NULL,
  indcheckxmin bool NOT NULL, indisready bool NOT NULL, indislive bool NOT NULL, indisreplident bool NOT NULL,
  indkey int2vector NOT NULL, indcollation oidvector NOT NULL, indclass oidvector NOT NULL,
  indoption int2vector NOT NULL, indexprs text, indpred text) WITH (oid = 2610);
CREATE TABLE pg_catalog.pg_inherits (inhrelid oid NOT NULL, inhparent oid NOT NULL, inhseqno int4 NOT NULL,
  inhdetachpending bool NOT NULL) WITH (oid = 2611);
CREATE TABLE pg_catalog.pg_init_privs (objoid oid NOT NULL, classoid oid NOT NULL, objsubid int4 NOT NULL,
  privtype "char" NOT NULL, initprivs text[] NOT NULL) WITH (oid = 3394);
CREATE TABLE pg_catalog.pg_language (oid oid NOT NULL, lanname name NOT NULL, lanowner oid NOT NULL,
  lanispl bool NOT NULL, lanpltrusted bool NOT NULL, lanplcallfoid oid NOT NULL, laninline oid NOT NULL,
  lanvalidator oid NOT NULL, lanacl text[]) WITH (oid = 2612);
CREATE TABLE pg_catalog.pg_largeobject (loid oid NOT NULL, pageno int4 NOT NULL, data bytea NOT NULL) WITH (oid = 2613);
CREATE TABLE pg_catalog.pg_largeobject_metadata (oid oid NOT NULL, lomowner oid NOT NULL, lomacl text[])
  WITH (oid = 2995);
CREATE TABLE pg_catalog.pg_namespace (oid oid NOT NULL, nspname name NOT NULL, nspowner oid NOT NULL, nspacl text[])
  WITH (oid = 2615);
CREATE TABLE pg_catalog.pg_opclass (oid oid NOT NULL, opcmethod oid NOT NULL, opcname name NOT NULL,
  opcnamespace oid NOT NULL, opcowner oid NOT NULL, opcfamily oid NOT NULL, opcintype oid NOT NULL,
  opcdefault bool NOT NULL, opckeytype oid NOT NULL) WITH (oid = 2616);
CREATE TABLE pg_catalog.pg_operator (oid oid NOT NULL, oprname name NOT NULL, oprnamespace oid NOT NULL,
  oprowner oid NOT NULL, oprkind "char" NOT NULL, oprcanmerge bool NOT NULL, oprcanhash bool NOT NULL,
  oprleft oid NOT NULL, oprright oid NOT NULL, oprresult oid NOT NULL, oprcom oid NOT NULL, oprnegate oid NOT NULL,
  oprcode regproc NOT NULL, oprrest regproc NOT NULL, oprjoin regproc NOT NULL) WITH (oid = 2617);
CREATE TABLE pg_catalog.pg_opfamily (oid oid NOT NULL, opfmethod oid NOT NULL, opfname name NOT NULL,
  opfnamespace oid NOT NULL, opfowner oid NOT NULL) WITH (oid = 2753);
CREATE TABLE pg_catalog.pg_parameter_acl (oid oid NOT NULL, parname text NOT NULL, paracl text[]) WITH (oid = 6243);
CREATE TABLE pg_catalog.pg_partitioned_table (partrelid oid NOT NULL, partstrat "char" NOT NULL,
  partnatts int2 NOT NULL, partdefid oid NOT NULL, partattrs int2vector NOT NULL, partclass oidvector NOT NULL,
  partcollation oidvector NOT NULL, partexprs text) WITH (oid = 3350);
CREATE TABLE pg_catalog.pg_policy (oid oid NOT NULL, polname name NOT NULL, polrelid oid NOT NULL,
  polcmd "char" NOT NULL, polpermissive bool NOT NULL, polroles oid[] NOT NULL, polqual text, polwithcheck text)
  WITH (oid = 3256);
CREATE TABLE pg_catalog.pg_proc (oid oid NOT NULL, proname name NOT NULL, pronamespace oid NOT NULL,
  proowner oid NOT NULL, prolang oid NOT NULL, procost float4 NOT NULL, prorows float4 NOT NULL,
  provariadic oid NOT NULL, prosupport regproc NOT NULL, prokind "char" NOT NULL, prosecdef bool NOT NULL,
  proleakproof bool NOT NULL, proisstrict bool NOT NULL, proretset bool NOT NULL, provolatile "char" NOT NULL,
  proparallel "char" NOT NULL, pronargs int2 NOT NULL, pronargdefaults int2 NOT NULL, prorettype oid NOT NULL,
  proargtypes oidvector NOT NULL, proallargtypes oid[], proargmodes "char"[], proargnames text[], proargdefaults text,
  protrftypes oid[], prosrc text NOT NULL, probin text, prosqlbody text, proconfig text[], proacl text[])
  WITH (oid = 1255);
CREATE TABLE pg_catalog.pg_publication (oid oid NOT NULL, pubname name NOT NULL, pubowner oid NOT NULL,
  puballtables bool NOT NULL, pubinsert bool NOT NULL, pubupdate bool NOT NULL, pubdelete bool NOT NULL,
  pubtruncate bool NOT NULL, pubviaroot bool NOT NULL) WITH (oid = 6104);
CREATE TABLE pg_catalog.pg_publication_namespace (oid oid NOT NULL, pnpubid oid NOT NULL, pnnspid oid NOT NULL)
  WITH (oid = 6237);
CREATE TABLE pg_catalog.pg_publication_rel (oid oid NOT NULL, prpubid oid NOT NULL, prrelid oid NOT NULL, prqual text,
  prattrs int2vector) WITH (oid = 6106);
CREATE TABLE pg_catalog.pg_range (rngtypid oid NOT NULL, rngsubtype oid NOT NULL, rngmultitypid oid NOT NULL,
  rngcollation oid NOT NULL, rngsubopc oid NOT NULL, rngcanonical regproc NOT NULL, rngsubdiff regproc NOT NULL)
  WITH (oid = 3541);
CREATE TABLE pg_catalog.pg_replication_origin (roident oid NOT NULL, roname text NOT NULL) WITH (oid = 6000);
CREATE TABLE pg_catalog.pg_rewrite (oid oid NOT NULL, rulename name NOT NULL, ev_class oid NOT NULL,
  ev_type "char" NOT NULL, ev_enabled "char" NOT NULL, is_instead bool NOT NULL, ev_qual text NOT NULL,
  ev_action text NOT NULL) WITH (oid = 2618);
CREATE TABLE pg_catalog.pg_seclabel (objoid oid NOT NULL, classoid oid NOT NULL, objsubid int4 NOT NULL,
  provider text NOT NULL, label text NOT NULL) WITH (oid = 3596);
CREATE TABLE pg_catalog.pg_sequence (seqrelid oid NOT NULL, seqtypid oid NOT NULL, seqstart int8 NOT NULL,
  seqincrement int8 NOT NULL, seqmax int8 NOT NULL, seqmin int8 NOT NULL, seqcache int8 NOT NULL,
  seqcycle bool NOT NULL) WITH (oid = 2224);
CREATE TABLE pg_catalog.pg_shdepend (dbid oid NOT NULL, classid oid NOT NULL, objid oid NOT NULL,
  objsubid int4 NOT NULL, refclassid oid NOT NULL, refobjid oid NOT NULL, deptype "char" NOT NULL) WITH (oid = 1214);
CREATE TABLE pg_catalog.pg_shdescription (objoid oid NOT NULL, classoid oid NOT NULL, description text NOT NULL)
  WITH (oid = 2396);
CREATE TABLE pg_catalog.pg_shseclabel (objoid oid NOT NULL, classoid oid NOT NULL, provider text NOT NULL,
  label text NOT NULL) WITH (oid = 3592);
CREATE TABLE pg_catalog.pg_statistic (starelid oid NOT NULL, staattnum int2 NOT NULL, stainherit bool NOT NULL,
  stanullfrac float4 NOT NULL, stawidth int4 NOT NULL, stadistinct float4 NOT NULL, stakind1 int2 NOT NULL,
  stakind2 int2 NOT NULL, stakind3 int2 NOT NULL, stakind4 int2 NOT NULL, stakind5 int2 NOT NULL, staop1 oid NOT NULL,
  staop2 oid NOT NULL, staop3 oid NOT NULL, staop4 oid NOT NULL, staop5 oid NOT NULL, stacoll1 oid NOT NULL,
  stacoll2 oid NOT NULL, stacoll3 oid NOT NULL, stacoll4 oid NOT NULL, stacoll5 oid NOT NULL, stanumbers1 float4[],
  stanumbers2 float4[], stanumbers3 float4[], stanumbers4 float4[], stanumbers5 float4[], stavalues1 text,
  stavalues2 text, stavalues3 text, stavalues4 text, stavalues5 text) WITH (oid = 2619);
CREATE TABLE pg_catalog.pg_statistic_ext (oid oid NOT NULL, stxrelid oid NOT NULL, stxname name NOT NULL,
  stxnamespace oid NOT NULL, stxowner oid NOT NULL, stxstattarget int4 NOT NULL, stxkeys int2vector NOT NULL,
  stxkind "char"[] NOT NULL, stxexprs text) WITH (oid = 3381);
CREATE TABLE pg_catalog.pg_statistic_ext_data (stxoid oid NOT NULL, stxdinherit bool NOT NULL, stxdndistinct text,
  stxddependencies text, stxdmcv text, stxdexpr text[]) WITH (oid = 3429);
CREATE TABLE pg_catalog.pg_subscription (oid oid NOT NULL, subdbid oid NOT NULL, subskiplsn text NOT NULL,
  subname name NOT NULL, subowner oid NOT NULL, subenabled bool NOT NULL, subbinary bool NOT NULL,
  substream bool NOT NULL, subtwophasestate "char" NOT NULL, subdisableonerr bool NOT NULL, subconninfo text NOT NULL,
  subslotname name, subsynccommit text NOT NULL, subpublications text[] NOT NULL) WITH (oid = 6100);
CREATE TABLE pg_catalog.pg_subscription_rel (srsubid oid NOT NULL, srrelid oid NOT NULL, srsubstate "char" NOT NULL,
  srsublsn text) WITH (oid = 6102);
CREATE TABLE pg_catalog.pg_tablespace (oid oid NOT NULL, spcname name NOT NULL, spcowner oid NOT NULL, spcacl text[],
  spcoptions text[]) WITH (oid = 1213);
CREATE TABLE pg_catalog.pg_transform (oid oid NOT NULL, trftype oid NOT NULL, trflang oid NOT NULL,
  trffromsql regproc NOT NULL, trftosql regproc NOT NULL) WITH (oid = 3576);
CREATE TABLE pg_catalog.pg_trigger (oid oid NOT NULL, tgrelid oid NOT NULL, tgparentid oid NOT NULL,
  tgname name NOT NULL, tgfoid oid NOT NULL, tgtype int2 NOT NULL, tgenabled "char" NOT NULL,
  tgisinternal bool NOT NULL, tgconstrrelid oid NOT NULL, tgconstrindid oid NOT NULL, tgconstraint oid NOT NULL,
  tgdeferrable bool NOT NULL, tginitdeferred bool NOT NULL, tgnargs int2 NOT NULL, tgattr int2vector NOT NULL,
  tgargs bytea NOT NULL, tgqual text, tgoldtable name, tgnewtable name) WITH (oid = 2620);
CREATE TABLE pg_catalog.pg_ts_config (oid oid NOT NULL, cfgname name NOT NULL, cfgnamespace oid NOT NULL,
  cfgowner oid NOT NULL, cfgparser oid NOT NULL) WITH (oid = 3602);
CREATE TABLE pg_catalog.pg_ts_config_map (mapcfg oid NOT NULL, maptokentype int4 NOT NULL, mapseqno int4 NOT NULL,
  mapdict oid NOT NULL) WITH (oid = 3603);
CREATE TABLE pg_catalog.pg_ts_dict (oid oid NOT NULL, dictname name NOT NULL, dictnamespace oid NOT NULL,
  dictowner oid NOT NULL, dicttemplate oid NOT NULL, dictinitoption text) WITH (oid = 3600);
CREATE TABLE pg_catalog.pg_ts_parser (oid oid NOT NULL, prsname name NOT NULL, prsnamespace oid NOT NULL,
  prsstart regproc NOT NULL, prstoken regproc NOT NULL, prsend regproc NOT NULL, prsheadline regproc NOT NULL,
  prslextype regproc NOT NULL) WITH (oid = 3601);
CREATE TABLE pg_catalog.pg_ts_template (oid oid NOT NULL, tmplname name NOT NULL, tmplnamespace oid NOT NULL,
  tmplinit regproc NOT NULL, tmpllexize regproc NOT NULL) WITH (oid = 3764);
CREATE TABLE pg_catalog.pg_type (oid oid NOT NULL, typname name NOT NULL, typnamespace oid NOT NULL,
  typowner oid NOT NULL, typlen int2 NOT NULL, typbyval bool NOT NULL, typtype "char" NOT NULL,
  typcategory "char" NOT NULL, typispreferred bool NOT NULL, typisdefined bool NOT NULL, typdelim "char" NOT NULL,
  typrelid oid NOT NULL, typsubscript regproc NOT NULL, typelem oid NOT NULL, typarray oid NOT NULL,
  typinput regproc NOT NULL, typoutput regproc NOT NULL, typreceive regproc NOT NULL, typsend regproc NOT NULL,
  typmodin regproc NOT NULL, typmodout regproc NOT NULL, typanalyze regproc NOT NULL, typalign "char" NOT NULL,
  typstorage "char" NOT NULL, typnotnull bool NOT NULL, typbasetype oid NOT NULL, typtypmod int4 NOT NULL,
  typndims int4 NOT NULL, typcollation oid NOT NULL, typdefaultbin text, typdefault text, typacl text[])
  WITH (oid = 1247);
CREATE TABLE pg_catalog.pg_user_mapping (oid oid NOT NULL, umuser oid NOT NULL, umserver oid NOT NULL, umoptions text[])
  WITH (oid = 1418);
