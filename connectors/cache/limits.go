package cache

import (
	"time"

	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
)

// limits are the options that every cache has.
type limits struct {
	ttl, missTTL int64
	timeout      time.Duration
	// size counts keys, or else bytes.
	size    int64
	inBytes bool
}

func readLimits(s *option.Set) limits {
	l := limits{size: 100_000, ttl: option.Read(s, "ttl", int64(time.Minute), option.Duration)}
	l.missTTL = option.Read(s, "miss_ttl", min(l.ttl, int64(10*time.Second)), option.Duration)
	l.timeout = option.Read(s, "timeout", 5*time.Second, option.Timeout)
	if o, ok := s.Take("max_size"); ok {
		s.Fail(l.readSize(o))
	}
	return l
}

func (l *limits) readSize(o cql.Option) error {
	n, inBytes := option.Size(o)
	if !inBytes {
		n, _ = option.Int(o, 1, 1<<62) // a mistake gives 0
	}
	if n <= 0 {
		return option.Invalid(o, "a number of keys such as 100000, or a size such as '64 MB'")
	}
	l.size, l.inBytes = n, inBytes
	return nil
}

// entryBytes and valueBytes are about what an entry and each of its values take.
const entryBytes, valueBytes = 160, 10

func (l *limits) cost(row []types.Value) int64 {
	if !l.inBytes {
		return 1
	}
	n := entryBytes
	for _, v := range row {
		n += valueBytes + len(v.Bytes)
	}
	return int64(n)
}

// counters returns how many keys' popularity to follow. Ristretto asks for ten
// times as many as are kept, at about three bytes each, all allocated at once.
func (l *limits) counters() int64 {
	keys := l.size
	if l.inBytes {
		keys /= entryBytes
	}
	return 10 * min(max(keys, 100), 1<<20)
}
