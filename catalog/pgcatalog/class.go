package pgcatalog

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/secret"
	"github.com/freshet-sql/freshet/internal/types"
)

func namespaceOf(o *catalog.Object) types.Value { return num(oidOf(namespaces, o.Schema)) }

// class returns what the pg_class rows of a relation and of its indexes share.
func class(o *catalog.Object, oid int64, name, kind string, columns int) row {
	return row{
		"oid": num(oid), "relname": text(name), "relnamespace": namespaceOf(o), "relowner": ownerOf(o),
		"reltuples": types.FloatValue(-1), "relpersistence": text("p"), "relkind": text(kind),
		"relnatts": num(columns), "relispopulated": yes, "relreplident": text(pick(kind == "r", "d", "n")),
	}
}

func (l *Listing) classRows(add func(row)) {
	for _, o := range l.relations {
		kind := relationKind(o)
		r := class(o, int64(o.ID), o.Name, kind, len(o.Columns))
		r["relam"], r["relhasrules"] = num(pick(kind == "r", heapOID, 0)), flag(kind == "v")
		r["relacl"] = l.accessList(o.ID, o.OwnerID(), "arwdDxt")
		r["relhasindex"], r["relchecks"] = flag(len(o.Uniques) > 0), num(len(o.Checks))
		// The options of anything else may hold another system's password.
		if o.Kind == catalog.Stream || o.Query != nil {
			r["reloptions"] = optionalArray(types.Text, o.Options, func(o cql.Option) types.Value { return text(o.Name + "=" + secret.Option(o.Name, o.Value)) })
		}
		add(r)
	}
	for _, p := range l.partsOf(indexPart) {
		r := class(p.of, p.oid, p.name, "i", len(p.columns()))
		r["relam"] = num(btreeOID)
		add(r)
	}
}

func attribute(relation int64, at int, c catalog.Column) row {
	t := c.Type
	return row{
		"attrelid": num(relation), "attname": text(c.Name), "atttypid": num(t.OID()), "attstattarget": num(-1),
		"attlen": num(t.Size()), "attnum": num(at + 1), "attndims": num(pick(t.Array, 1, 0)), "attcacheoff": num(-1),
		"atttypmod": num(t.Modifier()), "attbyval": flag(byValue(t)), "attalign": alignment(t), "attstorage": storage(t),
		"attnotnull": flag(c.NotNull), "atthasdef": flag(c.Default != nil), "attislocal": yes, "attcollation": collation(t),
	}
}

func (l *Listing) attributeRows(add func(row)) {
	for _, o := range l.relations {
		for i, c := range o.Columns {
			add(attribute(int64(o.ID), i, c))
		}
	}
	for _, p := range l.partsOf(indexPart) {
		for i, at := range p.columns() {
			add(attribute(p.oid, i, catalog.Column{Name: p.of.Columns[at].Name, Type: p.of.Columns[at].Type}))
		}
	}
}

// Where PostgreSQL keeps an expression's tree, as in adbin and conbin, there is its text.
func (l *Listing) defaultRows(add func(row)) {
	for _, p := range l.partsOf(defaultPart) {
		add(row{"oid": num(p.oid), "adrelid": num(p.of.ID), "adnum": num(p.at + 1), "adbin": text(cql.Format(p.of.Columns[p.at].Default))})
	}
}

func columnNumbers(places []int) types.Value {
	return array(types.Int2, places, func(at int) types.Value { return num(at + 1) })
}

func (l *Listing) indexRows(add func(row)) {
	zero := func(int) types.Value { return num(0) }
	for _, p := range l.partsOf(indexPart) {
		columns := p.columns()
		add(row{
			"indexrelid": num(p.oid), "indrelid": num(p.of.ID), "indnatts": num(len(columns)), "indnkeyatts": num(len(columns)),
			"indisunique": yes, "indisprimary": flag(p.primary()), "indimmediate": yes, "indisvalid": yes, "indisready": yes,
			"indislive": yes, "indkey": columnNumbers(columns), "indclass": array(types.OID, columns, zero),
			"indoption":    array(types.Int2, columns, zero),
			"indcollation": array(types.OID, columns, func(at int) types.Value { return collation(p.of.Columns[at].Type) }),
		})
	}
}

func constraint(p *part, kind string, columns []int) row {
	return row{
		"oid": num(p.oid), "conname": text(p.name), "connamespace": namespaceOf(p.of), "contype": text(kind),
		"convalidated": yes, "conrelid": num(p.of.ID), "conindid": num(p.index), "confupdtype": text(" "),
		"confdeltype": text(" "), "confmatchtype": text(" "), "conislocal": yes, "connoinherit": flag(p.kind == keyPart),
		"conkey": columnNumbers(columns),
	}
}

func (l *Listing) constraintRows(add func(row)) {
	for _, p := range l.partsOf(keyPart) {
		add(constraint(p, pick(p.primary(), "p", "u"), p.columns()))
	}
	for _, p := range l.partsOf(checkPart) {
		cond := p.of.Checks[p.at].Cond
		r := constraint(p, "c", columnsIn(cond, p.of))
		r["conbin"] = text(cql.Format(cond))
		add(r)
	}
}

// columnsIn returns the places of the columns that an expression reads.
func columnsIn(x cql.Expr, o *catalog.Object) []int {
	var places []int
	cql.Inspect(x, func(n cql.Node) bool {
		if ref, ok := n.(*cql.ColumnRef); ok && !ref.Star {
			if at := o.Column(ref.Parts[len(ref.Parts)-1]); at >= 0 && !slices.Contains(places, at) {
				places = append(places, at)
			}
		}
		return true
	})
	return places
}

func (l *Listing) ruleRows(add func(row)) {
	for _, p := range l.partsOf(rulePart) {
		add(row{
			"oid": num(p.oid), "rulename": text(p.name), "ev_class": num(p.of.ID), "ev_type": text("1"),
			"ev_enabled": text("O"), "is_instead": yes, "ev_qual": text("<>"),
		})
	}
}

// A query depends on what it reads by way of its rule, as a view does in PostgreSQL.
func (l *Listing) dependencyRows(add func(row)) {
	depends := func(table int, oid int64, onTable int, on int64, column int, kind string) {
		add(row{
			"classid": num(table), "objid": num(oid), "refclassid": num(onTable), "refobjid": num(on),
			"refobjsubid": num(column), "deptype": text(kind),
		})
	}
	for _, o := range l.relations {
		if !o.System() {
			depends(classTable, int64(o.ID), namespaceTable, publicOID, 0, "n")
		}
	}
	for _, p := range l.partsOf(keyPart) {
		depends(classTable, p.index, constraintTable, p.oid, 0, "i")
		for _, at := range p.columns() {
			depends(constraintTable, p.oid, classTable, int64(p.of.ID), at+1, "a")
		}
	}
	for _, p := range l.partsOf(rulePart) {
		depends(ruleTable, p.oid, classTable, int64(p.of.ID), 0, "i")
		read := map[catalog.ID]bool{}
		for _, ref := range p.of.Query.Refs {
			if l.cat.ByID(ref.ID) != nil {
				read[ref.ID] = true
			}
		}
		for _, id := range slices.Sorted(maps.Keys(read)) {
			depends(ruleTable, p.oid, pick(l.cat.ByID(id).Routine == nil, classTable, routineTable), int64(id), 0, "n")
		}
	}
}

func (l *Listing) descriptionRows(add func(row)) {
	for _, o := range l.cat.Objects() {
		table := pick(o.Routine == nil, classTable, routineTable)
		for column := range len(o.Columns) + 1 {
			if comment := l.Comment(int64(o.ID), int64(column)); comment != "" {
				add(row{"objoid": num(o.ID), "classoid": num(table), "objsubid": num(column), "description": text(comment)})
			}
		}
	}
}
