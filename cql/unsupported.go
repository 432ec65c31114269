package cql

// Hints for what PostgreSQL has and Freshet lacks.
const (
	noXML         = "Freshet has no XML type. Use jsonb."
	noPolicies    = "Put the rows that a role may see in a view, and GRANT SELECT on that."
	noOwned       = "Use ALTER ... OWNER TO or DROP for each object. DROP ROLE revokes its privileges."
	noMaintenance = "Freshet needs no such maintenance."
	noNotify      = "Insert into a stream, and read it with SUBSCRIBE."
	noProcedures  = "Send the statements one by one. CREATE FUNCTION takes an SQL expression."
	noTriggers    = "React to events with CREATE STREAM ... AS, or with CREATE ROUTER."
	noSchemas     = "All objects live in schema public of database freshet."
	noTypes       = "Use a built-in type; jsonb holds structured values."
	noSequences   = "Supply the value yourself, or use DEFAULT gen_random_uuid()."
	noForeignData = "Read outside data with CREATE TABLE ... WITH (connector = ...), or with CREATE SOURCE."
	noExtensions  = "Only functions and aggregates can be added to Freshet."
	noForeignKeys = "Leave the constraint out, and join the tables where it matters."
	noTwoPhase    = "Freshet has no two-phase commit. Use COMMIT or ROLLBACK."
	noInheritance = "Declare each table with its own columns, and combine tables with a view."
)

// missingStatements is keyed by a statement's first word.
var missingStatements = map[string]string{
	"reassign": noOwned, "security": noPolicies,
	"vacuum": noMaintenance, "analyze": noMaintenance, "analyse": noMaintenance, "reindex": noMaintenance,
	"cluster": noMaintenance,
	"listen":  noNotify, "notify": noNotify, "do": noProcedures, "call": noProcedures,
	"import": noForeignData, "load": noExtensions,
	"merge": "Use INSERT ... ON CONFLICT.",
	"lock":  "Leave it out: each statement is atomic, and none waits for a lock.",
}

// missingObjects is keyed by the word after CREATE, ALTER, DROP or COMMENT ON.
var missingObjects = map[string]string{
	"policy": noPolicies, "owned": noOwned,
	"schema": noSchemas, "database": noSchemas, "tablespace": noSchemas,
	"trigger": noTriggers, "rule": noTriggers, "event": noTriggers, "constraint": noTriggers,
	"type": noTypes, "domain": noTypes, "sequence": noSequences,
	"procedure": noProcedures, "routine": noProcedures,
	"foreign": noForeignData, "server": noForeignData, "subscription": noForeignData,
	"extension": noExtensions, "language": noExtensions, "operator": noExtensions, "cast": noExtensions,
	"collation": noExtensions, "conversion": noExtensions, "transform": noExtensions, "access": noExtensions,
	"text": noExtensions, "statistics": noMaintenance,
	"publication": "Send changes out with CREATE SINK.",
	"system":      "The server is configured by its flags.",
	"recursive":   "Write the WITH clause in the view's query.",
}
