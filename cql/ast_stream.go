package cql

// Windowed is an item of FROM with brackets after it: any samplers, then at
// most one window. An alias belongs to Source, on whichever side of the brackets
// it was written.
type Windowed struct {
	Loc
	Source   TableExpr
	Samplers []*Sampler
	Window   *Window // nil when there are only samplers
}

// WindowKind says which fields of a [Window] apply.
type WindowKind uint8

// The kinds of window.
const (
	// NowWindow is [NOW].
	NowWindow WindowKind = iota
	// UnboundedWindow is [RANGE UNBOUNDED] or [ROWS UNBOUNDED].
	UnboundedWindow
	// RangeWindow is [RANGE Range], then either ON On, or SLIDE Slide with Offset,
	// ClosedRight, TimeZone and Fill. With Rows above zero it is
	// [PARTITION BY … ROWS Rows RANGE Range [SLIDE …]].
	RangeWindow
	// RowsWindow is [[PARTITION BY …] ROWS Rows [SLIDE RowSlide]].
	RowsWindow
	// CalendarWindow is [CurrentHour] and its like: Period, with On, Offset and TimeZone.
	CalendarWindow
	// SessionWindow is [[PARTITION BY …] SESSION Range].
	SessionWindow
)

// Window is a stream's window. The parser refuses counts that are not positive;
// whoever converts a [Duration] checks its sign.
type Window struct {
	Loc
	Kind                 WindowKind
	PartitionBy          []Expr
	Rows, RowSlide       int64 // 0 when left out
	Range, Slide, Offset *Duration
	Period               Unit // Hour, Day, Month or Year
	On                   *ColumnRef
	TimeZone             *Literal // a string
	ClosedRight, Fill    bool
}

// SamplerKind says which fields of a [Sampler] apply.
type SamplerKind uint8

// The kinds of sampler.
const (
	SkipSampler      SamplerKind = iota // [SKIP Rows ROWS]; Rows may be 0
	EveryRowsSampler                    // [EVERY Rows ROWS [KEEP LAST]]
	EveryTimeSampler                    // [EVERY Every]
	KeepLastSampler                     // [KEEP LAST]
)

// Sampler thins a stream.
type Sampler struct {
	Loc
	Kind        SamplerKind
	PartitionBy []Expr
	Rows        int64
	Every       *Duration
	KeepLast    bool // EveryRowsSampler only
}

// DurationKind says how a [Duration] was written.
type DurationKind uint8

// The spellings of a duration.
const (
	CountDuration    DurationKind = iota // 5 SECONDS: Text is the number
	IntervalDuration                     // INTERVAL '2 0:0' DAY TO MINUTE, or the quoted text alone
	NumberDuration                       // a bare number, in [RANGE 5 ON col] only
)

// Duration is a length of time, or of a numeric column's values.
type Duration struct {
	Loc
	Kind   DurationKind
	Text   string         // a number may have a sign, a point and an exponent
	Unit   Unit           // CountDuration: Nanosecond to Day
	Fields IntervalFields // IntervalDuration
}

// MatchRecognize is Source MATCH_RECOGNIZE (…) [alias]. In Measures and Define,
// PREV, FIRST, LAST, CLASSIFIER and the like are ordinary calls, and a pattern
// variable qualifies a [ColumnRef].
type MatchRecognize struct {
	Loc
	Source          TableExpr
	PartitionBy     []Expr
	OrderBy         []OrderItem
	Measures        []SelectItem
	Rows            RowsPerMatch
	Skip            AfterMatch
	SkipTo          Ident // the variable of SkipToFirst and SkipToLast
	Pattern         Pattern
	Within          *Duration
	IncludeTimeouts bool
	Subsets         []Subset
	Define          []Definition
	Alias           *Alias
}

// RowsPerMatch says which rows a match gives.
type RowsPerMatch uint8

// The forms of … PER MATCH.
const (
	OneRowPerMatch       RowsPerMatch = iota
	AllRowsPerMatch                   // also with SHOW EMPTY MATCHES
	AllRowsOmitEmpty                  // ALL ROWS PER MATCH OMIT EMPTY MATCHES
	AllRowsWithUnmatched              // ALL ROWS PER MATCH WITH UNMATCHED ROWS
)

// AfterMatch says where matching resumes.
type AfterMatch uint8

// The forms of AFTER MATCH SKIP.
const (
	SkipPastLastRow AfterMatch = iota
	SkipToNextRow
	SkipToFirst
	SkipToLast // also SKIP TO variable
)

// Subset is an entry of SUBSET: name = (variables).
type Subset struct {
	Loc
	Name string
	Vars []Ident
}

// Definition is an entry of DEFINE: name AS condition.
type Definition struct {
	Loc
	Name string
	Cond Expr
}

// Pattern is a row pattern: a [*PatternVar], [*PatternSeq], [*PatternAlt] or
// [*PatternRepeat]. Parentheses leave no trace.
type Pattern interface {
	Node
	pattern()
}

// PatternVar matches one row.
type PatternVar struct {
	Loc
	Name string
}

// PatternSeq matches its items one after another. With none, it is ().
type PatternSeq struct {
	Loc
	Items []Pattern
}

// PatternAlt matches one of its items, and prefers the earlier.
type PatternAlt struct {
	Loc
	Items []Pattern
}

// PatternRepeat is X with a quantifier. Max is -1 when there is no upper bound.
type PatternRepeat struct {
	Loc
	X         Pattern
	Min, Max  int
	Reluctant bool
}

func (*PatternVar) pattern()    {}
func (*PatternSeq) pattern()    {}
func (*PatternAlt) pattern()    {}
func (*PatternRepeat) pattern() {}

// Subscribe is SUBSCRIBE query | name [WITH (…)]. Query is nil when a Name is given.
type Subscribe struct {
	Loc
	Name    ObjectName
	Query   *Query
	Options []Option
}

// AdvanceStream is ADVANCE STREAM Stream TO To.
type AdvanceStream struct {
	Loc
	Stream ObjectName
	To     Expr
}

// AdvanceClock is ADVANCE CLOCK TO To, or ADVANCE CLOCK BY By. BY 5 SECONDS
// arrives as an interval literal.
type AdvanceClock struct {
	Loc
	To, By Expr
}

// CloseStream is CLOSE STREAM Stream.
type CloseStream struct {
	Loc
	Stream ObjectName
}

// Checkpoint is CHECKPOINT.
type Checkpoint struct{ Loc }

// Backup is BACKUP TO 'Path'.
type Backup struct {
	Loc
	Path string
}

// RefreshTable is REFRESH TABLE Table.
type RefreshTable struct {
	Loc
	Table ObjectName
}

// Replay is REPLAY input, … [AS JSON] [SPEED Speed].
type Replay struct {
	Loc
	Inputs []ReplayInput
	AsJSON bool
	Speed  Expr
}

// ReplayInput is Source BY By INTO Into. Into is always set: an input without
// an INTO of its own has the next one's.
type ReplayInput struct {
	Loc
	Source TableExpr // a *TableRef, *FuncTable or *DerivedTable
	By     Expr
	Into   ObjectName
}

// CreateRouter is CREATE ROUTER Name AS INSERT ALL | FIRST branches Query. The
// form INSERT INTO t query arrives as INSERT ALL with one unconditional branch.
type CreateRouter struct {
	Loc
	Create
	Options  []Option
	First    bool
	Branches []RouterBranch
	// Else takes the rows for which no WHEN held.
	Else  []RouterTarget
	Query *Query
}

// RouterBranch is WHEN When THEN targets. When is nil for targets that take
// every row; such a branch is the router's only one.
type RouterBranch struct {
	Loc
	When    Expr
	Targets []RouterTarget
}

// RouterTarget is INTO Name [(Columns)] [VALUES (Values) | DECODE Decode].
type RouterTarget struct {
	Loc
	Name    ObjectName
	Columns []Ident
	Values  []Expr
	Decode  Expr
}
