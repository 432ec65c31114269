package datetime

import (
	"archive/zip"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// What PostgreSQL answers for each spelling and function is replayed by the
// tests of package builtin. These check the properties that it cannot speak to.

func mustZone(t testing.TB, name string) *Zone {
	t.Helper()
	z, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

// anySize returns numbers of every magnitude up to some bits, zero often.
func anySize(rng *rand.Rand, bits int) int64 {
	if rng.IntN(3) == 0 {
		return 0
	}
	return signed(rng.Uint64(), 1+rng.IntN(bits))
}

func TestCivilAgreesWithPackageTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		days := anySize(rng, 32)
		want := time.Unix(days*secondsPerDay, 0).UTC()
		year, month, day := Civil(days)
		isoYear, week := isoWeek(days)
		wantISOYear, wantWeek := want.ISOWeek()
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || Days(year, month, day) != days ||
			isoYear != wantISOYear || week != wantWeek || weekday(days) != int(want.Weekday()) {
			t.Fatalf("day %d is %d-%d-%d in week %d of %d, want %v", days, year, month, day, week, isoYear, want)
		}
	}
}

func TestTimestampTextReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	stamps := []int64{MinTimestamp, EndTimestamp - 1, Infinity, NegInfinity}
	for range 2000 {
		stamps = append(stamps, anySize(rng, 58))
	}
	for _, name := range []string{"UTC", "Europe/Amsterdam", "America/St_Johns", "-9.5", "14"} {
		z := mustZone(t, name)
		for _, ts := range stamps {
			// A leading space takes the text off the quick path.
			for _, text := range [][]byte{AppendTimestampTZ(nil, ts, z), AppendISOTimestampTZ([]byte(" "), ts, z)} {
				if got, err := ParseTimestampTZ(text, Context{}); got != ts || err != nil {
					t.Fatalf("%q read as %d, %v; want %d", text, got, err, ts)
				}
			}
		}
	}
}

func TestIntervalForms(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	intervals := []Interval{{math.MaxInt32, math.MaxInt32, math.MaxInt64}, {math.MinInt32, math.MinInt32, math.MinInt64}}
	for range 5000 {
		intervals = append(intervals, Interval{int32(anySize(rng, 32)), int32(anySize(rng, 32)), anySize(rng, 64)})
	}
	for _, iv := range intervals {
		if got := DecodeInterval(iv.Encode(nil)); got != iv {
			t.Fatalf("%v decoded as %v", iv, got)
		}
		if got, err := ParseInterval(AppendInterval(nil, iv), 0); got != iv || err != nil {
			t.Fatalf("%s read as %v, %v", AppendInterval(nil, iv), got, err)
		}
		canonical := iv.Canonical()
		if canonical.Compare(iv) != 0 {
			t.Fatalf("%v is not equal to its canonical form %v", iv, canonical)
		}
		alias, err := iv.Add(Interval{Months: 1, Days: -31, Micros: MicrosPerDay})
		if err == nil && alias.Canonical() != canonical {
			t.Fatalf("the equal %v and %v have different canonical forms", iv, alias)
		}
	}
	for _, iv := range []Interval{{}, {Micros: -1}, {Days: 400, Micros: MicrosPerDay - 1}, {Months: 18, Days: -3}} {
		if n := len(iv.Encode(nil)); n > 7 {
			t.Errorf("%v takes %d bytes, more than a vector's word holds", iv, n)
		}
	}
}

func TestWordsThatNeedTheClock(t *testing.T) {
	z := mustZone(t, "Asia/Tokyo")
	now := Days(2024, 2, 28)*MicrosPerDay + 20*MicrosPerHour
	for text, want := range map[string]string{
		"now": "2024-02-29 05:00:00+09", "today": "2024-02-29 00:00:00+09",
		"Tomorrow 9:30": "2024-03-01 09:30:00+09", "yesterday": "2024-02-28 00:00:00+09",
	} {
		ts, err := ParseTimestampTZ([]byte(text), Context{Zone: z, Now: now, HasNow: true})
		if got := string(AppendTimestampTZ(nil, ts, z)); got != want || err != nil {
			t.Errorf("%s is %s, %v; want %s", text, got, err, want)
		}
		if _, err := ParseDate([]byte(text), Context{}); err == nil || sqlerr.From(err).Code != sqlerr.FeatureNotSupported {
			t.Errorf("%s without a clock: %v", text, err)
		}
	}
}

func TestLoadZone(t *testing.T) {
	july := Days(2024, 7, 1) * MicrosPerDay
	for _, c := range []struct {
		text, name string
		minutes    int
	}{
		{"utc", "UTC", 0}, {"EUROPE/PARIS", "Europe/Paris", 120}, {"cet", "CET", 120}, {"pst", "PST", -480},
		{"5.5", "<+05:30>-05:30", 330}, {"-7", "<-07>+07", -420}, {"+05:30", "+05:30", -330},
		{"utc+3", "UTC+3", -180}, {"AAA-1BBB,M3.5.0,M10.5.0/3", "AAA-1BBB,M3.5.0,M10.5.0/3", 120},
	} {
		z := mustZone(t, c.text)
		for _, z := range []*Zone{z, FromLocation(z.Location()), mustZone(t, z.Location().String())} {
			if z.Name() != c.name || z.Offset(july) != c.minutes*60 {
				t.Errorf("%s is %s at %d s, want %s at %d min", c.text, z.Name(), z.Offset(july), c.name, c.minutes)
			}
		}
	}
	for _, name := range []string{"", "Local", "localtime", "Europe", "Europe/../UTC", "/UTC", "zone.tab", "NaN", "200", "Mars/Phobos"} {
		if _, err := LoadZone(name); err == nil || sqlerr.From(err).Code != sqlerr.InvalidParameterValue {
			t.Errorf("LoadZone(%q): %v", name, err)
		}
	}
}

func TestEveryZoneLoadsInLowerCase(t *testing.T) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	database, err := zip.OpenReader(filepath.Join(strings.TrimSpace(string(root)), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = database.Close() }()
	for _, file := range database.File {
		if got := mustZone(t, strings.ToLower(file.Name)).Name(); got != file.Name {
			t.Errorf("%s is named %s", file.Name, got)
		}
	}
}

func TestGapsAndOverlaps(t *testing.T) {
	z := mustZone(t, "America/New_York")
	for text, want := range map[string]string{
		"2024-03-10 01:59:59": "2024-03-10 01:59:59-05", "2024-03-10 02:00:00": "2024-03-10 03:00:00-04",
		"2024-03-10 03:00:00": "2024-03-10 03:00:00-04", "2024-11-03 00:59:59": "2024-11-03 00:59:59-04",
		"2024-11-03 01:00:00": "2024-11-03 01:00:00-05", "2024-11-03 02:00:00": "2024-11-03 02:00:00-05",
	} {
		ts, err := ParseTimestampTZ([]byte(text), Context{Zone: z})
		if got := string(AppendTimestampTZ(nil, ts, z)); got != want || err != nil {
			t.Errorf("%s is %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestJumbledTextIsRefusedOrInRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	jumble := func(pieces string) (text []byte) {
		list := strings.Split(pieces, "|")
		for range rng.IntN(8) {
			text = append(text, list[rng.IntN(len(list))]...)
		}
		return text
	}
	for range 30000 {
		text := jumble("2024-01-02|12:30:00|1|07|366|2147483647|99999999999999999999| | |-|+|:|.|,|/|T|P|D|e|j|jan|pm|bc|day|ago|utc|é|\xff")
		template := Compile(string(jumble(`YYYY|Y,YYY|CC|MM|DDD|J|IW|WW|HH|US|FF2|TZH|TZM|Mon|RM|AM|FM|FX|th| |-|"|\|é`)))
		ts, err := ParseTimestampTZ(text, Context{})
		days, dateErr := ParseDate(text, Context{})
		micros, timeErr := ParseTime(text, Context{})
		scanned, scanErr := template.ParseTimestamp(text, nil)
		if err == nil && CheckTimestamp(ts) != nil || dateErr == nil && CheckDate(days) != nil ||
			timeErr == nil && uint64(micros) > MicrosPerDay || scanErr == nil && !inRange(scanned) {
			t.Fatalf("%q gave %d, %d, %d and %d", text, ts, days, micros, scanned)
		}
		iv, _ := ParseInterval(text, 0)
		_, _ = template.AppendInterval(template.AppendTimestamp(nil, scanned, UTC), iv)
	}
}

func TestUsualTextAllocatesNothing(t *testing.T) {
	c := Context{Zone: mustZone(t, "Europe/Paris")}
	buf := make([]byte, 0, 64)
	for _, s := range []string{"2024-01-02 03:04:05.678", "2024-01-02T03:04:05+05:30", "Jan 2, 2024 3:04 PM", "1/2/2024 03:04 EST"} {
		text := []byte(s)
		if n := testing.AllocsPerRun(10, func() {
			ts, _ := ParseTimestampTZ(text, c)
			buf = AppendTimestampTZ(buf[:0], ts, c.Zone)
		}); n != 0 {
			t.Errorf("%s: %v allocations", s, n)
		}
	}
}

func BenchmarkParseTimestamp(b *testing.B) {
	text := []byte("2024-01-02 03:04:05.678901")
	for b.Loop() {
		if _, err := ParseTimestamp(text, Context{}); err != nil {
			b.Fatal(err)
		}
	}
}
