package pgcatalog

import (
	"fmt"
	"hash/fnv"
	"sync"
	"sync/atomic"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/funcs"
)

// Engine is what a catalog does not say of the engine that it belongs to.
type Engine struct {
	// Size returns what an object holds now.
	Size func(catalog.ID) (rows, bytes int64)
	// WindowFunctions are those that are called with OVER alone.
	WindowFunctions func() []funcs.Signature
}

// Lister makes the listings of one engine. It is safe for concurrent use.
type Lister struct {
	engine  Engine
	builtin func() *routines
	last    atomic.Pointer[Listing]
}

// NewLister returns the lister of an engine.
func NewLister(e Engine) *Lister {
	return &Lister{engine: e, builtin: sync.OnceValue(func() *routines { return builtinRoutines(e.WindowFunctions()) })}
}

// Listing is a catalog in PostgreSQL's terms. It fills the tables of pg_catalog,
// and answers the functions that look things up in them.
type Listing struct {
	*Lister
	cat *catalog.Catalog
	// relations are the objects that have rows.
	relations []*catalog.Object
	parts     []*part
	partByOID map[int64]*part
	routines  func() *routines
}

// part is what PostgreSQL has as an object of its own, and Freshet within another.
type part struct {
	oid  int64
	kind partKind
	of   *catalog.Object
	name string
	// at is its place among the uniques, the checks or the columns.
	at int
	// index is the oid of a key's index.
	index int64
}

type partKind uint8

// A part's oid follows from these numbers.
const (
	indexPart partKind = iota
	keyPart
	checkPart
	defaultPart
	rulePart
)

// Parts take their oids from a range that objects never reach, and that clients
// can still read as a signed integer.
const firstPartOID, partOIDs = 1 << 30, 1 << 30

// At returns the listing of a catalog.
func (r *Lister) At(cat *catalog.Catalog) *Listing {
	if l := r.last.Load(); l != nil && l.cat == cat {
		return l
	}
	l := &Listing{Lister: r, cat: cat, partByOID: map[int64]*part{}}
	l.routines = sync.OnceValue(func() *routines { return r.builtin().with(cat) })
	for _, o := range cat.Objects() {
		if relationKind(o) != "" {
			l.relations = append(l.relations, o)
			l.addParts(o)
		}
	}
	r.last.Store(l)
	return l
}

func (l *Listing) addParts(o *catalog.Object) {
	add := func(kind partKind, name string, at int) *part {
		p := &part{kind: kind, of: o, name: name, at: at}
		p.oid = freeOID(l.partByOID, firstPartOID, partOIDs, fmt.Sprint(o.ID, kind, name))
		l.parts, l.partByOID[p.oid] = append(l.parts, p), p
		return p
	}
	for i, u := range o.Uniques {
		index := add(indexPart, u.Name, i)
		add(keyPart, u.Name, i).index = index.oid
	}
	for i, c := range o.Checks {
		add(checkPart, c.Name, i)
	}
	for i, c := range o.Columns {
		if c.Default != nil {
			add(defaultPart, fmt.Sprint(i), i)
		}
	}
	if o.Query != nil {
		add(rulePart, "_RETURN", 0)
	}
}

// freeOID returns the oid in a range that a key hashes to, or the next that is not
// taken. So an oid needs no storing, and does not move when others come and go.
func freeOID[T any](taken map[int64]*T, first, count int64, key string) int64 {
	h := fnv.New32a()
	_, _ = h.Write([]byte(key)) // It never fails.
	n := int64(h.Sum32()) % count
	for taken[first+n] != nil {
		n = (n + 1) % count
	}
	return first + n
}

// part returns the part that has an oid, if it is of the given kind.
func (l *Listing) part(oid int64, kind partKind) *part {
	if p := l.partByOID[oid]; p != nil && p.kind == kind {
		return p
	}
	return nil
}

func (l *Listing) partsOf(kind partKind) []*part {
	var list []*part
	for _, p := range l.parts {
		if p.kind == kind {
			list = append(list, p)
		}
	}
	return list
}

// columns returns the places of the columns of a key or of its index.
func (p *part) columns() []int { return p.of.Uniques[p.at].Columns }

func (p *part) primary() bool { return p.at == 0 && p.of.Key != nil }

// object returns the object that has an oid, or nil.
func (l *Listing) object(oid int64) *catalog.Object { return l.cat.ByID(catalog.ID(oid)) }

// relationKind returns an object's relkind, which is empty if it has no rows.
func relationKind(o *catalog.Object) string {
	switch o.Kind {
	case catalog.View, catalog.MaterializedView:
		return "v"
	case catalog.Table, catalog.Stream, catalog.Cache:
		if o.ID >= firstViewID && (o.Schema == systemSchema || o.Schema == informationSchema) {
			return "v"
		}
		return "r"
	}
	return ""
}
