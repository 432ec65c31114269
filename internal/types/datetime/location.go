package datetime

import (
	"sync/atomic"
	"time"
)

// lastLocated spares a run of calls for one location from allocating.
var lastLocated atomic.Pointer[Zone]

// FromLocation returns the zone that follows loc's rules. A nil loc is UTC.
func FromLocation(loc *time.Location) *Zone {
	if loc == nil || loc == time.UTC {
		return nil
	}
	z := lastLocated.Load()
	if z == nil || z.rules != loc {
		z = &Zone{name: loc.String(), rules: loc}
		lastLocated.Store(z)
	}
	return z
}

// Location returns z's rules in the standard library's form.
func (z *Zone) Location() *time.Location {
	switch z = z.orUTC(); {
	case z == UTC:
		return time.UTC
	case z.rules != nil:
		return z.rules
	}
	return time.FixedZone(z.abbreviation, z.offset)
}
