package datetime

import (
	"sync"
	"sync/atomic"
	"time"
)

// located maps each *time.Location in use to its *Zone, since callers convert
// once for each value. It is emptied whenever it has taken maxLoaded more.
var (
	located      sync.Map
	locatedCount atomic.Int64
)

// FromLocation returns the zone that follows loc's rules. A nil loc is UTC.
func FromLocation(loc *time.Location) *Zone {
	if loc == nil || loc == time.UTC {
		return nil
	}
	known, _ := located.Load(loc)
	if z, ok := known.(*Zone); ok {
		return z
	}
	if locatedCount.Add(1)%maxLoaded == 0 {
		located.Clear()
	}
	z := zoneWithRules(loc)
	located.Store(loc, z)
	return z
}

// zoneWithRules recognizes rules that never change, which are quicker to apply.
func zoneWithRules(rules *time.Location) *Zone {
	at := time.Unix(0, 0).In(rules)
	if start, end := at.ZoneBounds(); !start.IsZero() || !end.IsZero() {
		return &Zone{name: rules.String(), rules: rules}
	}
	abbreviation, offset := at.Zone()
	if m := posixRule.FindStringSubmatch(abbreviation); m != nil && m[1] != "" {
		abbreviation = unbracket(m[1])
	}
	return &Zone{name: rules.String(), abbreviation: abbreviation, offset: offset}
}

// Location returns z's rules in the standard library's form, under z's name.
func (z *Zone) Location() *time.Location {
	switch z = z.orUTC(); {
	case z == UTC:
		return time.UTC
	case z.rules != nil:
		return z.rules
	}
	return time.FixedZone(z.name, z.offset)
}
