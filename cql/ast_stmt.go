package cql

// Insert is INSERT INTO. Source is nil for DEFAULT VALUES.
type Insert struct {
	Loc
	With       *With
	Table      ObjectName
	Alias      string
	Columns    []Ident
	Source     *Query
	OnConflict *OnConflict
	Returning  []SelectItem
}

// OnConflict is ON CONFLICT [(Columns) | ON CONSTRAINT Constraint], then
// DO UPDATE SET Set [WHERE Where], or DO NOTHING when Set is empty.
type OnConflict struct {
	Loc
	Columns    []Ident
	Constraint Ident
	Set        []Assignment
	Where      Expr
}

// Assignment is Column = Value. (a, b) = (x, y) arrives as two of them.
type Assignment struct {
	Loc
	Column string
	Value  Expr
}

// Update is UPDATE.
type Update struct {
	Loc
	With      *With
	Table     ObjectName
	Alias     string
	Set       []Assignment
	From      []TableExpr
	Where     Expr
	Returning []SelectItem
}

// Delete is DELETE FROM.
type Delete struct {
	Loc
	With      *With
	Table     ObjectName
	Alias     string
	Using     []TableExpr
	Where     Expr
	Returning []SelectItem
}

// Truncate is TRUNCATE Tables [CASCADE].
type Truncate struct {
	Loc
	Tables  []ObjectName
	Cascade bool
}

// Copy is COPY Table [(Columns)] FROM or TO, or COPY (Query) TO. The old option
// syntax arrives as the new: CSV HEADER is format "csv" and header "true", and
// FORCE NOT NULL a is force_not_null with a List.
type Copy struct {
	Loc
	Table   ObjectName
	Columns []Ident
	// Query is a *Query, *Subscribe, *Insert, *Update or *Delete, or nil.
	Query Statement
	From  bool
	// File is a string, or nil for STDIN and STDOUT.
	File    *Literal
	Options []Option
	Where   Expr
}

// Explain is EXPLAIN [ANALYZE] [VERBOSE], or EXPLAIN (options). Options holds
// those other than analyze and verbose.
type Explain struct {
	Loc
	Analyze, Verbose bool
	Options          []Option
	Statement        Statement
}

// QueryOf is VIEW Name, MATERIALIZED VIEW Name or STREAM Name, after EXPLAIN.
type QueryOf struct {
	Loc
	Kind ObjectKind
	Name ObjectName
}

// TransactionModes are the modes of BEGIN and SET TRANSACTION. [NOT] DEFERRABLE
// is dropped.
type TransactionModes struct {
	// Isolation is empty, or in lower case as SHOW gives it: "read committed".
	Isolation           string
	ReadOnly, ReadWrite bool
}

// Begin is BEGIN, or START TRANSACTION when Start is set.
type Begin struct {
	Loc
	Start bool
	Modes TransactionModes
}

// Commit is COMMIT or END [AND CHAIN].
type Commit struct {
	Loc
	Chain bool
}

// Rollback is ROLLBACK or ABORT [AND CHAIN], or ROLLBACK TO Savepoint.
type Rollback struct {
	Loc
	Chain     bool
	Savepoint string
}

// Savepoint is SAVEPOINT Name.
type Savepoint struct {
	Loc
	Name string
}

// Release is RELEASE [SAVEPOINT] Name.
type Release struct {
	Loc
	Name string
}

// SetTransaction is SET TRANSACTION Modes, or with Session,
// SET SESSION CHARACTERISTICS AS TRANSACTION Modes.
type SetTransaction struct {
	Loc
	Session bool
	Modes   TransactionModes
}

// Set is SET [LOCAL] Name = Values. Name is in lower case, and Values is empty
// for DEFAULT. TIME ZONE, NAMES, SCHEMA, ROLE and SESSION AUTHORIZATION arrive
// as timezone, client_encoding, search_path, role and session_authorization.
type Set struct {
	Loc
	Local  bool
	Name   string
	Values []string
}

// Reset is RESET Name, named as in [Set]. Name is "all" for RESET ALL.
type Reset struct {
	Loc
	Name string
}

// Show is SHOW Name, named as in [Set]. Name is "all" for SHOW ALL, and
// transaction_isolation for SHOW TRANSACTION ISOLATION LEVEL.
type Show struct {
	Loc
	Name string
}

// Discard is DISCARD What: "ALL", "PLANS", "SEQUENCES" or "TEMP".
type Discard struct {
	Loc
	What string
}

// Prepare is PREPARE Name [(Types)] AS Statement.
type Prepare struct {
	Loc
	Name      string
	Types     []*TypeName
	Statement Statement
	// Params is the highest n of any $n in Statement.
	Params int
}

// Execute is EXECUTE Name [(Args)].
type Execute struct {
	Loc
	Name string
	Args []Expr
}

// Deallocate is DEALLOCATE Name. Name is empty for ALL.
type Deallocate struct {
	Loc
	Name string
}

// Declare is DECLARE Name [BINARY] [SCROLL] CURSOR [WITH HOLD] FOR Query.
type Declare struct {
	Loc
	Name                 string
	Binary, Scroll, Hold bool
	// Query is a *Query or a *Subscribe.
	Query Statement
}

// FetchDirection says how [Fetch] counts.
type FetchDirection string

// The directions of FETCH and MOVE.
const (
	FetchForward  FetchDirection = "FORWARD"
	FetchBackward FetchDirection = "BACKWARD"
	FetchAbsolute FetchDirection = "ABSOLUTE"
	FetchRelative FetchDirection = "RELATIVE"
)

// Fetch is FETCH, or MOVE. NEXT is FORWARD 1, PRIOR is BACKWARD 1, FIRST is
// ABSOLUTE 1, LAST is ABSOLUTE -1, and FORWARD -n is BACKWARD n.
type Fetch struct {
	Loc
	Move      bool
	Direction FetchDirection
	Count     int64 // 0 when All is set
	All       bool
	Cursor    string
}

// CloseCursor is CLOSE Name. Name is empty for ALL.
type CloseCursor struct {
	Loc
	Name string
}

// Unlisten is UNLISTEN Channel, which connection pools send to reset a session.
// Channel is empty for *.
type Unlisten struct {
	Loc
	Channel string
}

// Skipped is a statement of MySQL's that has nothing to do here, such as LOCK
// TABLES. It has a Warning if its author may have counted on it.
type Skipped struct {
	Loc
	Tag, Warning string
}

func (*Skipped) statement()         {}
func (*Query) statement()           {}
func (*Insert) statement()          {}
func (*Update) statement()          {}
func (*Delete) statement()          {}
func (*Truncate) statement()        {}
func (*Copy) statement()            {}
func (*Explain) statement()         {}
func (*QueryOf) statement()         {}
func (*Begin) statement()           {}
func (*Commit) statement()          {}
func (*Rollback) statement()        {}
func (*Savepoint) statement()       {}
func (*Release) statement()         {}
func (*SetTransaction) statement()  {}
func (*Set) statement()             {}
func (*Reset) statement()           {}
func (*Show) statement()            {}
func (*Discard) statement()         {}
func (*Prepare) statement()         {}
func (*Execute) statement()         {}
func (*Deallocate) statement()      {}
func (*Declare) statement()         {}
func (*Fetch) statement()           {}
func (*CloseCursor) statement()     {}
func (*Unlisten) statement()        {}
func (*Subscribe) statement()       {}
func (*AdvanceStream) statement()   {}
func (*AdvanceClock) statement()    {}
func (*CloseStream) statement()     {}
func (*Checkpoint) statement()      {}
func (*Backup) statement()          {}
func (*RefreshTable) statement()    {}
func (*Replay) statement()          {}
func (*CreateRouter) statement()    {}
func (*CreateRelation) statement()  {}
func (*CreateAs) statement()        {}
func (*CreateSource) statement()    {}
func (*CreateSink) statement()      {}
func (*CreateFunction) statement()  {}
func (*CreateAggregate) statement() {}
func (*CreateIndex) statement()     {}
func (*Drop) statement()            {}
func (*Alter) statement()           {}
func (*Comment) statement()         {}
func (*ShowObjects) statement()     {}
func (*ShowCreate) statement()      {}
