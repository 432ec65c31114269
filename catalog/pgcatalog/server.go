package pgcatalog

import "github.com/freshet-sql/freshet/catalog"

// The oids of what there is but one of. Those that PostgreSQL fixes are its own.
const (
	ownerOID        = int64(catalog.Admin)
	databaseOID     = 5
	systemOID       = 11
	publicOID       = 2200
	heapOID         = 2
	btreeOID        = 403
	internalOID     = 12
	sqlOID          = 14
	tablespaceOID   = 1663
	defaultCollated = 100
	cCollated       = 950
	utf8Encoding    = 6
)

// The oids of the tables that other tables refer to.
const (
	classTable      = 1259
	constraintTable = 2606
	namespaceTable  = 2615
	routineTable    = 1255
	ruleTable       = 2618
)

type named struct {
	oid  int64
	name string
}

var (
	namespaces  = []named{{systemOID, systemSchema}, {publicOID, catalog.Public}, {12998, "freshet"}, {12999, informationSchema}}
	databases   = []named{{databaseOID, catalog.Database}}
	tablespaces = []named{{tablespaceOID, "pg_default"}}
	languages   = []named{{internalOID, "internal"}, {sqlOID, "sql"}}
	collations  = []named{{defaultCollated, "default"}, {cCollated, "C"}, {951, "POSIX"}, {962, "ucs_basic"}}
)

// oidOf returns the oid that has a name, or 0.
func oidOf(list []named, name string) int64 {
	for _, n := range list {
		if n.name == name {
			return n.oid
		}
	}
	return 0
}

func nameOf(list []named, oid int64) (string, bool) {
	for _, n := range list {
		if n.oid == oid {
			return n.name, true
		}
	}
	return "", false
}

func (l *Listing) namespaceRows(add func(row)) {
	for _, n := range namespaces {
		r := row{"oid": num(n.oid), "nspname": text(n.name), "nspowner": owner}
		if n.name == catalog.Public {
			r["nspacl"] = l.accessList(catalog.OnSchema, catalog.Admin, "UC")
		}
		add(r)
	}
}

func (*Listing) databaseRows(add func(row)) {
	add(row{
		"oid": num(databaseOID), "datname": text(catalog.Database), "datdba": owner, "encoding": num(utf8Encoding),
		"datlocprovider": text("c"), "datallowconn": yes, "datconnlimit": num(-1), "dattablespace": num(tablespaceOID),
		"datcollate": text("C"), "datctype": text("C.UTF-8"),
	})
}

func (*Listing) tablespaceRows(add func(row)) {
	for _, t := range tablespaces {
		add(row{"oid": num(t.oid), "spcname": text(t.name), "spcowner": owner})
	}
}

func (*Listing) languageRows(add func(row)) {
	for _, l := range languages {
		add(row{"oid": num(l.oid), "lanname": text(l.name), "lanowner": owner, "lanpltrusted": flag(l.oid != internalOID)})
	}
}

func (*Listing) methodRows(add func(row)) {
	add(row{"oid": num(heapOID), "amname": text("heap"), "amtype": text("t")})
	add(row{"oid": num(btreeOID), "amname": text("btree"), "amtype": text("i")})
}

func (*Listing) collationRows(add func(row)) {
	for _, c := range collations {
		r := row{
			"oid": num(c.oid), "collname": text(c.name), "collnamespace": num(systemOID), "collowner": owner,
			"collprovider": text("d"), "collisdeterministic": yes, "collencoding": num(-1),
		}
		if c.oid != defaultCollated {
			r["collprovider"], r["collcollate"], r["collctype"] = text("c"), text("C"), text("C")
		}
		add(r)
	}
}
