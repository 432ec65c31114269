package settings

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/cql"
)

// The names of the settings that statements other than SET change.
const (
	Isolation = "transaction_isolation"
	ReadOnly  = "transaction_read_only"
	// Default, before one of those, names what each transaction starts with.
	Default = "default_"
)

// ReadCommitted is the one isolation level that Freshet has.
const ReadCommitted = "read committed"

const (
	deferrable  = "transaction_deferrable"
	isSuperuser = "is_superuser"
	sessionUser = "session_authorization"
	on, off     = "on", "off"
)

type definition struct {
	name, initial, description string
	// accept is nil for a setting that cannot be changed.
	accept   acceptor
	reported bool
}

const unused = "Accepted for PostgreSQL's clients, and without effect."

var isolation = oneOf("serializable", "repeatable read", ReadCommitted, "read uncommitted")

var definitions = []definition{
	{"application_name", "", "The client's name for itself.", anything, true},
	{"array_nulls", on, "NULL in an array literal is a null.", only(boolean, on), false},
	{"bytea_output", "hex", "How bytea is written.", only(oneOf("hex", "escape"), "hex"), false},
	{"check_function_bodies", on, unused, boolean, false},
	{"client_encoding", "UTF8", "The encoding of text on the connection.", encoding, true},
	{"client_min_messages", "notice", "The least level of the messages that are sent.", messageLevel, false},
	{"DateStyle", "ISO, MDY", "How dates are written and read.", dateStyle, true},
	{"default_table_access_method", "heap", unused, anything, false},
	{"default_tablespace", "", unused, anything, false},
	{Default + deferrable, off, unused, boolean, false},
	{Default + Isolation, ReadCommitted, "The isolation level that transactions ask for.", isolation, false},
	{Default + ReadOnly, off, "Whether transactions start read-only.", readOnlyByDefault, true},
	{"dialect", "postgres", "The grammar of statements.", dialect, false},
	{"enable_seqscan", on, unused, boolean, false},
	{"escape_string_warning", on, unused, boolean, false},
	{"extra_float_digits", "1", "Above zero, floats are written with the fewest digits that read back exactly.", floatDigits, false},
	{"idle_in_transaction_session_timeout", "0", "How long a transaction may wait for its next statement.",
		timeout(func(v *Values, d time.Duration) { v.IdleInTransactionTimeout = d }), false},
	{"idle_session_timeout", "0", "How long a session may wait for its next transaction.",
		timeout(func(v *Values, d time.Duration) { v.IdleTimeout = d }), false},
	{"in_hot_standby", off, "Whether the server is a replica.", nil, true},
	{"integer_datetimes", on, "Times are held as integers.", nil, true},
	{"IntervalStyle", "postgres", "How intervals are written.",
		only(oneOf("postgres", "postgres_verbose", "sql_standard", "iso_8601"), "postgres"), true},
	{isSuperuser, on, "Whether the user was a superuser when it signed in.", nil, true},
	{"jit", off, unused, boolean, false},
	{"lc_collate", "C", "Text sorts by its bytes.", nil, false},
	{"lc_ctype", "C.UTF-8", "Letter case follows Unicode.", nil, false},
	{"lc_messages", "C", unused, anything, false},
	{"lc_monetary", "C", "The locale of currency in to_char.", locale, false},
	{"lc_numeric", "C", "The locale of numbers in to_char.", locale, false},
	{"lc_time", "C", "The locale of dates in to_char.", locale, false},
	{"lock_timeout", "0", unused, timeout(func(*Values, time.Duration) {}), false},
	{"max_identifier_length", "63", "The most bytes in a name.", nil, false},
	{"max_index_keys", "32", "The most columns that clients should expect in a key.", nil, false},
	{"password_encryption", "scram-sha-256", "How passwords are stored.", only(oneOf("md5", "scram-sha-256"), "scram-sha-256"), false},
	{Role, NoRole, "The current role.", role, false},
	{"row_security", on, unused, boolean, false},
	{"search_path", "public", "Without effect: names are found in pg_catalog, then in public.", anything, false},
	{"server_encoding", "UTF8", "The encoding of stored text.", nil, true},
	{"server_version", "15.0", "The version of PostgreSQL that clients should assume.", nil, true},
	{"server_version_num", "150000", "The same, as a number.", nil, false},
	{sessionUser, "", "The session's user.", sameUser, true},
	{"standard_conforming_strings", on, "A backslash in a plain string is itself.", only(boolean, on), true},
	{"statement_timeout", "0", "How long a statement may run.",
		timeout(func(v *Values, d time.Duration) { v.StatementTimeout = d }), false},
	{"synchronize_seqscans", on, unused, boolean, false},
	{"synchronous_commit", on, "Whether a commit waits until its writes are on disk.", synchronous, false},
	{"TimeZone", "UTC", "The zone in which timestamptz is written and read.", zone, true},
	{deferrable, off, unused, boolean, false},
	{Isolation, ReadCommitted, "The isolation level that the transaction asked for.", isolation, false},
	{ReadOnly, off, "Whether the transaction is read-only.", boolean, false},
	{"work_mem", "4MB", unused, anything, false},
	{"xmloption", "content", unused, oneOf("content", "document"), false},
}

// known has the definitions by name in lower case, and names has those in order.
var known, names = func() (map[string]definition, []string) {
	byName := map[string]definition{}
	for _, d := range definitions {
		byName[strings.ToLower(d.name)] = d
	}
	return byName, slices.Sorted(maps.Keys(byName))
}()

// Join returns the one value that the items after SET name = make, and reports
// whether the setting takes that many.
func Join(name string, items []string) (string, bool) {
	if name == "search_path" {
		items = slices.Clone(items)
		for i, schema := range items {
			items[i] = cql.QuoteIdent(schema)
		}
	}
	return strings.Join(items, ", "), len(items) == 1 || name == "search_path" || name == "datestyle"
}

// Role is the setting that SET ROLE changes, and NoRole its value for the session's user.
const (
	Role   = "role"
	NoRole = "none"
)
