package datetime

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on a machine that has no database of them

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Zone is a time zone. A nil *Zone is UTC. Zones never change, and may be shared.
type Zone struct {
	name string
	// rules is nil for a zone with one offset and one abbreviation. A zone with both
	// rules and an abbreviation is whatever that has meant under the rules.
	rules        *time.Location
	offset       int
	abbreviation string
}

// UTC is the zone of Coordinated Universal Time.
var UTC = &Zone{name: "UTC", abbreviation: "UTC"}

func (z *Zone) orUTC() *Zone {
	if z == nil {
		return UTC
	}
	return z
}

// Name returns the zone's name as SHOW TimeZone gives it. LoadZone takes it back.
func (z *Zone) Name() string { return z.orUTC().name }

// Fixed returns the zone's offset in microseconds, and whether it always has it.
func (z *Zone) Fixed() (micros int64, ok bool) {
	z = z.orUTC()
	return int64(z.offset) * MicrosPerSecond, z.rules == nil
}

// Offset returns the seconds by which the zone is ahead of UTC at an instant.
func (z *Zone) Offset(ts int64) int {
	if z == nil {
		return 0
	}
	_, offset := z.lookup(ts)
	return offset
}

func (z *Zone) lookup(ts int64) (abbreviation string, offset int) {
	if z.rules == nil {
		return z.abbreviation, z.offset
	}
	t := time.Unix(FloorDiv(ts, MicrosPerSecond), 0).In(z.rules)
	if z.abbreviation != "" {
		return z.abbreviation, z.lastMeaning(t)
	}
	return t.Zone()
}

// ToLocal returns what the zone's clocks show at an instant.
func (z *Zone) ToLocal(ts int64) int64 {
	if !IsFinite(ts) {
		return ts
	}
	return ts + int64(z.Offset(ts))*MicrosPerSecond
}

// ToUTC returns the instant at which the zone's clocks show a time. A time that
// they skip takes the offset from before the change, and one that they show
// twice takes the offset from after it.
func (z *Zone) ToUTC(local int64) int64 {
	if !IsFinite(local) {
		return local
	}
	if offset, ok := z.Fixed(); ok {
		return local - offset
	}
	before, after := z.Offset(local-MicrosPerDay), z.Offset(local+MicrosPerDay)
	if ts := local - int64(after)*MicrosPerSecond; before == after || z.Offset(ts) == after {
		return ts
	}
	return local - int64(before)*MicrosPerSecond
}

// maxZoneOffset is a week, in seconds.
const maxZoneOffset = 7 * secondsPerDay

var errZoneOffset = sqlerr.New(sqlerr.InvalidParameterValue, "time zone offset is out of range")

// Ahead is FixedZone for shifting times only. The zone has no name, and may be years ahead.
func Ahead(seconds int64) (*Zone, error) {
	if magnitude(seconds) > math.MaxInt32 {
		return nil, errZoneOffset
	}
	return &Zone{offset: int(seconds)}, nil
}

// FixedZone returns the zone that is always some seconds ahead of UTC.
func FixedZone(seconds int64) (*Zone, error) {
	if magnitude(seconds) >= maxZoneOffset {
		return nil, errZoneOffset
	}
	east := string(appendOffset(nil, int(seconds), false))
	westSign := "-"
	if seconds < 0 {
		westSign = "+"
	}
	return &Zone{name: "<" + east + ">" + westSign + east[1:], abbreviation: east, offset: int(seconds)}, nil
}

// LoadZone returns a zone as SET TIME ZONE reads it, in any letter case: a
// number of hours east of Greenwich, a name in the IANA database, an
// abbreviation, or a POSIX rule such as "UTC+3", whose offsets count westward.
func LoadZone(name string) (*Zone, error) {
	if hours, err := strconv.ParseFloat(name, 64); err == nil && math.Abs(hours) < math.MaxInt32 {
		return FixedZone(int64(hours * 3600))
	}
	lower := appendLower(nil, []byte(name))
	if z := findZone(lower); z != nil {
		return z, nil
	}
	if z := findAbbreviation(lower); z != nil {
		return z, nil
	}
	return nil, unknownZone(name)
}

// ZoneOf returns a zone as AT TIME ZONE reads it. It differs from LoadZone in
// that an abbreviation comes first, and a bare number is a POSIX offset.
func ZoneOf(name []byte) (*Zone, error) {
	var buf [48]byte
	lower := appendLower(buf[:0], name)
	if z := findAbbreviation(lower); z != nil {
		return z, nil
	}
	if z := findZone(lower); z != nil {
		return z, nil
	}
	return nil, unknownZone(string(name))
}

func unknownZone(name string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "time zone %q not recognized", name).
		WithHint("Use a name such as 'Europe/Paris' or 'UTC'.")
}

// loaded remembers zones by their names in lower case. It stops growing at
// maxLoaded, since POSIX rules can be made up without end.
var loaded = struct {
	sync.RWMutex
	zones map[string]*Zone
}{zones: map[string]*Zone{"utc": UTC}}

const (
	maxLoaded   = 2048
	maxZoneName = 255
)

// findZone returns the zone of a name or a POSIX rule in lower case, or nil.
func findZone(lower []byte) *Zone {
	loaded.RLock()
	z := loaded.zones[string(lower)]
	loaded.RUnlock()
	if z != nil || len(lower) > maxZoneName {
		return z
	}
	name := string(lower)
	if z = databaseZone(name); z == nil {
		z = posixZone(strings.ToUpper(name))
	}
	loaded.Lock()
	defer loaded.Unlock()
	if z != nil && len(loaded.zones) < maxLoaded {
		loaded.zones[name] = z
	}
	return z
}

var (
	// A name has no dot and no leading slash, so it cannot leave the database.
	zoneName = regexp.MustCompile(`^[a-z][a-z0-9_+-]*(/[a-z][a-z0-9_+-]*){0,2}$`)
	letters  = regexp.MustCompile(`[a-z]+`)
)

// oddWords are the words of zones' names that are not simply capitalized.
var oddWords = strings.Fields(`ACT BajaNorte BajaSur CDT CET CHAT CST ComodRivadavia DeNoronha DumontDUrville
	EDT EET EST EasterIsland GB GMT HST IN LHI MDT MET MST McMurdo NSW NZ PDT PRC PST ROC ROK SU UCT US UTC WET
	au es of`)

func databaseZone(lower string) *Zone {
	if !zoneName.MatchString(lower) || lower == "local" || lower == "localtime" {
		return nil
	}
	name := letters.ReplaceAllStringFunc(lower, func(word string) string {
		for _, odd := range oddWords {
			if strings.EqualFold(odd, word) {
				return odd
			}
		}
		return strings.ToUpper(word[:1]) + word[1:]
	})
	rules, err := time.LoadLocation(name)
	if err != nil {
		return nil
	}
	return zoneWithRules(rules)
}

const (
	posixOffset = `[+-]?\d{1,3}(?::[0-5]?\d){0,2}`
	posixChange = `,(?:M(?:1[0-2]|[1-9])\.[1-5]\.[0-6]|J?\d{1,3})(?:/` + posixOffset + `)?`
)

// posixRule captures the standard name and offset, the daylight name, and the rest.
var posixRule = regexp.MustCompile(`^(<[^>]*>|[^\d,+<-]*)(` + posixOffset + `)` +
	`(?:(<[^>]+>|[^\d,+<:-]+)((?:` + posixOffset + `)?(?:` + posixChange + posixChange + `)?))?$`)

func posixZone(rule string) *Zone {
	m := posixRule.FindStringSubmatch(rule)
	if m == nil {
		return nil
	}
	west, unit := 0, 3600
	for part := range strings.SplitSeq(strings.TrimLeft(m[2], "+-"), ":") {
		n, _ := strconv.Atoi(part) // the pattern admits only digits
		west, unit = west+n*unit, unit/60
	}
	if west >= maxZoneOffset {
		return nil
	}
	if m[2][0] == '-' {
		west = -west
	}
	standard, daylight := unbracket(m[1]), unbracket(m[3])
	if daylight == "" {
		return &Zone{name: rule, abbreviation: standard, offset: -west}
	}
	rules, err := time.LoadLocationFromTZData(rule, zoneFile(fmt.Sprintf("<%s>%s<%s>%s", standard, m[2], daylight, m[4])))
	if err != nil {
		return nil
	}
	return &Zone{name: rule, rules: rules}
}

func unbracket(name string) string { return strings.Trim(name, "<>") }

// zoneFile returns a TZif file (RFC 8536) with no transitions and a POSIX rule
// as its footer, which is the only way to hand such a rule to package time.
func zoneFile(rule string) []byte {
	const headerSize, oneType = 44, 6 + 1
	block := make([]byte, headerSize+oneType)
	copy(block, "TZif2")
	block[39], block[43] = 1, 1 // one local time type, and one byte of names
	return fmt.Appendf(nil, "%s%s\n%s\n", block, block, rule)
}
