package datetime

import (
	"strings"
	"time"
)

// standardAbbreviations lists the abbreviations that PostgreSQL takes by
// default, by their minutes east of Greenwich.
var standardAbbreviations = map[int]string{
	-600: "hst taht",
	-570: "mart",
	-540: "akst gamt",
	-480: "pst",
	-420: "mst",
	-360: "cst galt",
	-300: "act cot est pet",
	-240: "amt ast bot",
	-210: "nft nst",
	-180: "bra brt gft pmst uyt wgt",
	-120: "fnt",
	-60:  "azot egt",
	0:    "gmt uct ut utc wet z zulu",
	60:   "cet met mez wat",
	120:  "eet ist sast",
	180:  "eat fet msk",
	210:  "irt",
	240:  "mut ret sct",
	270:  "aft",
	300:  "mvt pkt tft tjt uzt",
	345:  "npt",
	360:  "almt bdt btt xjt",
	390:  "mmt",
	420:  "cxt ict wast",
	480:  "awst bnt bort cct hkt myt pht",
	525:  "acwst",
	540:  "jayt jst kst pwt",
	570:  "acst cast",
	600:  "aest chut ddut ligt mpt pgt trut yapt",
	630:  "lhst",
	660:  "pont vut",
	720:  "fjt gilt mht nzst nzt tvt wakt wft",
	765:  "chast",
	780:  "tot",
}

// daylightAbbreviations is the same for daylight saving time.
var daylightAbbreviations = map[int]string{
	-480: "akdt",
	-420: "pdt",
	-360: "mdt",
	-300: "cdt",
	-240: "edt",
	-180: "adt clst pyst",
	-150: "ndt",
	-120: "brst pmdt uyst wgst",
	-60:  "fnst",
	0:    "azost egst",
	60:   "bst wetdst",
	120:  "bdst cest cetdst mest mesz metdst",
	180:  "eest eetdst idt",
	240:  "msd",
	300:  "must",
	360:  "kgst pkst uzst yekst",
	420:  "almst",
	480:  "wadt",
	540:  "awsst ulast wdt",
	600:  "kdt",
	630:  "acdt acsst cadt sadt",
	660:  "aedt aesst",
	780:  "fjst nzdt",
	825:  "chadt",
}

// abbreviations holds a zone of fixed offset for each name in lower case.
var abbreviations = func() map[string]*Zone {
	m := map[string]*Zone{}
	for _, table := range []map[int]string{standardAbbreviations, daylightAbbreviations} {
		for minutes, names := range table {
			for name := range strings.FieldsSeq(names) {
				upper := strings.ToUpper(name)
				m[name] = &Zone{name: upper, abbreviation: upper, offset: minutes * 60}
			}
		}
	}
	return m
}()

// regional has the abbreviations whose offsets have changed over the years, and the zones that they follow.
var regional = map[string]string{
	"amst": "asia/yerevan", "anast": "asia/anadyr", "anat": "asia/anadyr", "arst": "america/argentina/buenos_aires",
	"art": "america/argentina/buenos_aires", "azst": "asia/baku", "azt": "asia/baku", "ckt": "pacific/rarotonga",
	"clt": "america/santiago", "davt": "antarctica/davis", "easst": "pacific/easter", "east": "pacific/easter",
	"fkst": "atlantic/stanley", "fkt": "atlantic/stanley", "gest": "asia/tbilisi", "get": "asia/tbilisi",
	"gyt": "america/guyana", "iot": "indian/chagos", "irkst": "asia/irkutsk", "irkt": "asia/irkutsk",
	"kgt": "asia/bishkek", "kost": "pacific/kosrae", "krast": "asia/krasnoyarsk", "krat": "asia/krasnoyarsk",
	"lhdt": "australia/lord_howe", "lint": "pacific/kiritimati", "lkt": "asia/colombo", "magst": "asia/magadan",
	"magt": "asia/magadan", "mawt": "antarctica/mawson", "msk": "europe/moscow", "novst": "asia/novosibirsk",
	"novt": "asia/novosibirsk", "nut": "pacific/niue", "omsst": "asia/omsk", "omst": "asia/omsk",
	"petst": "asia/kamchatka", "pett": "asia/kamchatka", "pyt": "america/asuncion", "sgt": "asia/singapore",
	"tkt": "pacific/fakaofo", "tmt": "asia/ashgabat", "ulat": "asia/ulaanbaatar", "vet": "america/caracas",
	"vlast": "asia/vladivostok", "vlat": "asia/vladivostok", "volt": "europe/volgograd", "yakst": "asia/yakutsk",
	"yakt": "asia/yakutsk", "yekt": "asia/yekaterinburg",
}

// findAbbreviation returns the zone of an abbreviation in lower case, or nil.
func findAbbreviation(lower []byte) *Zone {
	fixed, region := abbreviations[string(lower)], regional[string(lower)]
	if region == "" {
		return fixed
	}
	z := findZone([]byte(region))
	if z == nil || fixed == nil {
		return z
	}
	// The database still uses this one, for only a part of the year.
	return &Zone{name: fixed.name, rules: z.rules, offset: fixed.offset, abbreviation: fixed.abbreviation}
}

// lastMeaning returns the offset that the zone's abbreviation last had at a time, or else its usual one.
func (z *Zone) lastMeaning(t time.Time) int {
	for {
		if name, offset := t.Zone(); name == z.abbreviation {
			return offset
		}
		start, _ := t.ZoneBounds()
		if start.IsZero() {
			return z.offset
		}
		t = start.Add(-time.Second)
	}
}

// Region returns the zone that an abbreviation follows, or else z itself.
func (z *Zone) Region() *Zone {
	if z == nil || z.rules == nil || z.abbreviation == "" {
		return z
	}
	return findZone([]byte(regional[strings.ToLower(z.abbreviation)]))
}
