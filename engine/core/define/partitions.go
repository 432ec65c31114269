package define

import (
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const defaultPartitions, maxPartitions = 16, 256

// Partitioning returns how a stream's options say to spread it over a cluster, or nil.
func Partitioning(s *catalog.Object) (*catalog.Spread, error) {
	by, count := find(s.Options, "partition_by"), find(s.Options, "partitions")
	if by < 0 {
		if count < 0 {
			return nil, nil
		}
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "option \"partitions\" needs option \"partition_by\"").At(s.Options[count].Pos()).
			WithHint("Name the column whose value decides an event's partition.")
	}
	name := s.Options[by]
	spread := &catalog.Spread{Partitions: defaultPartitions, Keys: []int{timeColumnOf(s, name.Value)}, Origins: s.Origins}
	if spread.Keys[0] < 0 {
		return nil, sqlerr.New(sqlerr.UndefinedColumn, "partition column %q does not exist", name.Value).At(name.ValueLoc.Pos()).
			WithHint("Name one of the columns %s.", strings.Join(s.ColumnNames(), ", ")).Suggest(name.Value, s.ColumnNames())
	}
	if count < 0 {
		return spread, nil
	}
	n, err := option.Int(s.Options[count], 1, maxPartitions)
	spread.Partitions = int(n)
	return spread, err
}
