package option

import (
	"math"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// Start is where a new source begins: Earliest, Latest, or the first message that was
// published at or after a time, in microseconds since the Unix epoch.
type Start int64

// The starts that are no time.
const (
	Earliest Start = math.MinInt64
	Latest   Start = math.MaxInt64
)

// Time returns the time of any other start.
func (s Start) Time() time.Time { return time.UnixMicro(int64(s)) }

// SourceStart takes the option start. A time that names no zone is in the given one.
func SourceStart(s *Set, zone string) Start {
	return Read(s, "start", Earliest, func(o cql.Option) (Start, error) {
		switch strings.ToLower(o.Value) {
		case "earliest":
			return Earliest, nil
		case "latest":
			return Latest, nil
		}
		z, err := datetime.LoadZone(zone)
		if err != nil {
			return 0, err
		}
		v, err := types.Parse(nil, types.TimestampTZ, []byte(o.Value), z.Location())
		if err != nil || v.Word < 0 || v.Word > math.MaxInt64/1000 {
			return 0, Invalid(o, "'earliest', 'latest' or a time from 1970 to 2261")
		}
		return Start(v.Word), nil
	})
}
