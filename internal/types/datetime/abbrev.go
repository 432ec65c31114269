package datetime

import "strings"

// standardAbbreviations lists the abbreviations that PostgreSQL takes by
// default, by their minutes east of Greenwich. Each has one offset here, also
// where its region has changed offsets over the years.
var standardAbbreviations = map[int]string{
	-660: "nut",
	-600: "ckt hst taht",
	-570: "mart",
	-540: "akst gamt",
	-480: "pst",
	-420: "mst",
	-360: "cst galt east",
	-300: "act cot est pet",
	-240: "amt ast bot gyt vet clt pyt",
	-210: "nft nst",
	-180: "arst art bra brt fkst fkt gft pmst uyt wgt",
	-120: "fnt",
	-60:  "azot egt",
	0:    "gmt uct ut utc wet z zulu",
	60:   "cet met mez wat",
	120:  "eet ist sast",
	180:  "eat fet msk volt",
	210:  "irt",
	240:  "amst azst azt gest get mut ret sct",
	270:  "aft",
	300:  "mawt mvt pkt tft tjt tmt uzt yekt",
	330:  "lkt",
	345:  "npt",
	360:  "almt bdt btt iot kgt omsst omst xjt",
	390:  "mmt",
	420:  "cxt davt ict krast krat novst novt wast",
	480:  "awst bnt bort cct hkt irkst irkt myt pht sgt ulat",
	525:  "acwst",
	540:  "jayt jst kst pwt yakst yakt",
	570:  "acst cast",
	600:  "aest chut ddut ligt mpt pgt trut vlast vlat yapt",
	630:  "lhst",
	660:  "kost magst magt pont vut",
	720:  "anast anat fjt gilt mht nzst nzt petst pett tvt wakt wft",
	765:  "chast",
	780:  "tkt tot",
	840:  "lint",
}

// daylightAbbreviations is the same for daylight saving time.
var daylightAbbreviations = map[int]string{
	-480: "akdt",
	-420: "pdt",
	-360: "mdt",
	-300: "cdt easst",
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
	660:  "aedt aesst lhdt",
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
