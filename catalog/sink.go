package catalog

// Outlet says what a sink sends. The sink's columns are those of the rows that it sends.
type Outlet struct {
	// From is a stream, a materialized view or a table, or 0 if only routers write to the sink.
	From ID
	// Label tells the sink from any other, of this server or not, where its rows arrive.
	Label string
	Shape Shape
	// Past is set if the sink starts with the rows that From has. Of a stream, they are
	// the retained events that are numbered above After.
	Past  bool
	After int64
}

// Shape says how a sink's rows stand to those of what it reads.
type Shape uint8

// The shapes. Stored data holds these numbers.
const (
	// Events are rows that are only added.
	Events Shape = iota
	// Changes are the rows that a relation loses and gains, after a column that says which.
	Changes
	// Mirror is a copy of a relation, from which rows are deleted too.
	Mirror
)
