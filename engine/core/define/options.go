// Package define turns DDL statements into catalog objects. It decides what a
// definition may say, and needs no rows to do so. It is not API.
package define

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// Known fails for the first option that is not among names.
func Known(options []cql.Option, names ...string) error {
	for _, o := range options {
		if slices.Contains(names, o.Name) {
			continue
		}
		err := sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized option %q", o.Name).At(o.Pos())
		if len(names) > 0 {
			err = err.WithHint("The options are %s.", strings.Join(names, ", "))
		}
		return err.Suggest(o.Name, names)
	}
	return nil
}

// choice returns the place of an option's value among those that it may have.
func choice(o cql.Option, values ...string) (int, error) {
	word, err := option.OneOf(o, values...)
	return max(slices.Index(values, word), 0), err
}

// limit reads an option that is a duration, or 'none'.
func limit(o cql.Option, none int64) (int64, error) {
	if strings.EqualFold(o.Value, "none") {
		return none, nil
	}
	return option.Duration(o)
}

func retention(o cql.Option, p *catalog.Policy) error {
	p.RetainBytes, p.RetainFor = catalog.NoLimit, catalog.NoLimit
	if n, ok := option.Size(o); ok {
		p.RetainBytes = n
		return nil
	}
	d, err := option.Duration(o)
	_, notNumber := strconv.ParseFloat(o.Value, 64)
	switch {
	case err != nil || d != 0 && notNumber == nil:
		return option.Invalid(o, "a size such as '1 GB', a duration such as '7 days', or '0'")
	case d == 0:
		p.RetainBytes = 0
	default:
		p.RetainFor = d
	}
	return nil
}

func defaultPolicy() *catalog.Policy {
	return &catalog.Policy{MaxAhead: catalog.ByClock, RetainBytes: 1 << 30, RetainFor: catalog.NoLimit}
}

var (
	// TimeOptions are those that say how the events of a file are timed.
	TimeOptions   = []string{"time", "time_unit", "lateness"}
	streamOptions = append(slices.Clip(TimeOptions), "on_late", "max_ahead", "idle_timeout", "retention", "partition_by", "partitions")
)

// Stream gives a stream that is written to, or a file that is read as one, the
// timing and the policy that its options say.
func Stream(s *catalog.Object) error {
	if err := Known(s.Options, streamOptions...); err != nil {
		return err
	}
	s.Timing = &catalog.Timing{Column: -1, Unit: int64(time.Millisecond), Type: types.TimestampTZ, Sparse: true}
	s.Policy, s.Origins = defaultPolicy(), []catalog.ID{catalog.Arrival}
	for _, o := range s.Options {
		if err := streamOption(s, o); err != nil {
			return err
		}
	}
	if _, err := Partitioning(s); err != nil {
		return err
	}
	if s.Timing.Column >= 0 {
		s.Timing.Sparse, s.Origins = order.Unit(s) > 1, []catalog.ID{s.ID}
		return nil
	}
	for _, o := range s.Options {
		if o.Name == "lateness" && s.Policy.Lateness > 0 || o.Name == "idle_timeout" && s.Policy.IdleTimeout > 0 {
			return sqlerr.New(sqlerr.InvalidParameterValue, "option %q needs a stream that runs on event time", o.Name).
				At(o.Pos()).WithHint("Name the column that holds each event's time: WITH (time = 'ts').")
		}
	}
	return nil
}

func streamOption(s *catalog.Object, o cql.Option) (err error) {
	var i int
	switch p := s.Policy; o.Name {
	case "time":
		err = timeColumn(s, o)
	case "time_unit":
		i, err = choice(o, "s", "ms", "us", "ns")
		s.Timing.Unit = int64([]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}[i])
	case "lateness":
		p.Lateness, err = option.Duration(o)
	case "on_late":
		i, err = choice(o, "error", "reject")
		p.RejectLate = i == 1
	case "max_ahead":
		p.MaxAhead, err = limit(o, catalog.NoLimit)
	case "idle_timeout":
		p.IdleTimeout, err = limit(o, 0)
	case "retention":
		err = retention(o, p)
	}
	return err
}

// timeColumnOf returns the place of the column that option time names, or -1.
func timeColumnOf(s *catalog.Object, name string) int {
	if i := s.Column(name); i >= 0 {
		return i
	}
	// The name may have been folded, in a statement or in a file's header.
	return s.Column(strings.ReplaceAll(strings.ToLower(name), " ", "_"))
}

func timeColumn(s *catalog.Object, o cql.Option) error {
	i := timeColumnOf(s, o.Value)
	if i < 0 {
		return sqlerr.New(sqlerr.UndefinedColumn, "time column %q does not exist", o.Value).At(o.ValueLoc.Pos()).
			WithHint("The columns are %s.", strings.Join(s.ColumnNames(), ", ")).Suggest(o.Value, s.ColumnNames())
	}
	s.Timing.Column = i
	switch t := s.Columns[i].Type.Base(); {
	case t == types.TimestampTZ:
	case t == types.Timestamp || t == types.Date || t == types.Time || t.IsInteger():
		s.Timing.Type = types.Timestamp
	default:
		return sqlerr.New(sqlerr.DatatypeMismatch, "time column %q has type %s", s.Columns[i].Name, t).At(o.ValueLoc.Pos()).
			WithHint("A time column is a timestamp, a timestamptz, a date, a time, or an integer that counts time_unit.")
	}
	return nil
}

// queryOptions reads the options of a view or a derived stream.
func queryOptions(v *catalog.Object) error {
	var names []string
	switch v.Kind {
	case catalog.MaterializedView:
		names = []string{"history"}
	case catalog.Stream:
		names, v.Policy = []string{"history", "retention"}, defaultPolicy()
	}
	if err := Known(v.Options, names...); err != nil {
		return err
	}
	for _, o := range v.Options {
		var err error
		if o.Name == "retention" {
			err = retention(o, v.Policy)
		} else {
			v.Query.History, err = History(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// History reads the option that says what a new query makes of the past.
func History(o cql.Option) (catalog.History, error) {
	i, err := choice(o, "partial", "none")
	return catalog.PartialHistory + catalog.History(i), err
}

func tableOptions(t *catalog.Object) error {
	if i := find(t.Options, "connector"); i >= 0 {
		return sqlerr.Unsupported("a connector for a table that has rows of its own", "Write CREATE TABLE name [(columns)] WITH (connector = ...), with no AS.").
			At(t.Options[i].Pos())
	}
	if i := find(t.Options, "time"); i >= 0 {
		return sqlerr.New(sqlerr.InvalidParameterValue, "a table has no option \"time\"").At(t.Options[i].Pos()).
			WithHint("Events belong in a stream: CREATE STREAM.")
	}
	return Known(t.Options)
}

func find(options []cql.Option, name string) int {
	return slices.IndexFunc(options, func(o cql.Option) bool { return o.Name == name })
}
