package file

import (
	"slices"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// member is what the objects of a sample have under one name.
type member struct {
	name string
	// values are the scalars, strings without their quotes.
	values, strings []value
	nested          bool
}

// describeJSON makes a column of each member, or finds the given columns among them.
func (f *File) describeJSON(sample sample) error {
	f.format.Layout = format.LayoutOf(sample.text)
	objects := format.Objects(sample.text, f.format.Layout, f.format.Recode)
	members, err := membersOf(objects, f.settings.columns == nil)
	if err != nil {
		return err
	}
	if f.settings.columns != nil {
		return f.findMembers(members)
	}
	if len(members) == 0 {
		if i := slices.IndexFunc(objects, func(o format.Record) bool { return o.Broken }); i >= 0 {
			return sqlerr.From(format.CheckObject([]byte(objects[i].Fields[0]))).WithWhere("%s, line %d", f.format.Name, f.lineOf(objects[i].Line))
		}
		return errEmpty
	}
	names, values := make([]string, len(members)), make([][]value, len(members))
	for i, m := range members {
		names[i], values[i] = m.name, m.values
	}
	f.nameColumns(names)
	for i, m := range members {
		f.stored[i].Type = m.inferredType()
	}
	f.format.Stranger = func(name string) error {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "member %q is in none of the first objects, so it has no column", name).
			WithHint("Give the columns that you want: columns => %s.", cql.QuoteString(columnList(append(slices.Clip(f.stored), types.Field{Name: format.ColumnName(name), Type: types.Text}))))
	}
	if err := f.typeColumns(values, false); err != nil {
		return err
	}
	for i, name := range names {
		f.format.Columns[i].Member = name
	}
	return nil
}

// membersOf lists the members of objects, in the order in which they first come.
func membersOf(objects []format.Record, limited bool) ([]*member, error) {
	var members []*member
	byName := map[string]*member{}
	for _, o := range objects {
		if o.Broken {
			continue
		}
		for key, text := range jsonb.Members([]byte(o.Fields[0])) {
			m := byName[string(jsonb.Unquote(key))]
			if m == nil {
				m = &member{name: string(jsonb.Unquote(key))}
				if members, byName[m.name] = append(members, m), m; limited && len(members) > maxColumns {
					return nil, checkWidth(len(members))
				}
			}
			m.add(text, o.Line)
		}
	}
	return members, nil
}

func (m *member) add(text []byte, line int) {
	switch jsonb.KindOf(text) {
	case jsonb.Null:
	case jsonb.Array, jsonb.Object:
		m.nested = true
	case jsonb.String:
		if v := (value{string(jsonb.Unquote(text)), line}); !isMissing(v.text) {
			m.values, m.strings = append(m.values, v), append(m.strings, v)
		}
	default:
		m.values = append(m.values, value{string(text), line})
	}
}

// inferredType returns Unknown if the type depends on what the values look like. A
// number or a boolean that is always in quotes was meant as text.
func (m *member) inferredType() types.Type {
	switch {
	case m.nested:
		return types.JSONB
	case len(m.strings) < len(m.values) || len(m.strings) > 0 && looksLikeTime(m.strings[0].text):
		return types.Unknown
	}
	return types.Text
}

// findMembers takes the given columns, of which an object may lack any.
func (f *File) findMembers(members []*member) error {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	given := f.settings.columns
	found := findNames(given, names)
	if len(members) > 0 && slices.Max(found) < 0 && !f.settings.lenient {
		return sqlerr.New(sqlerr.BadCopyFileFormat, "the objects have no member that is named like a column").
			WithDetail("The first member is %q, and the first column is %q.", names[0], given[0].Name).
			WithHint("Members are found by name. One that is nested can be read from a jsonb column.")
	}
	f.stored = slices.Clone(given)
	values := make([][]value, len(given))
	for i, m := range found {
		if f.positions = append(f.positions, i); m >= 0 {
			values[i] = members[m].strings
		}
	}
	if err := f.typeColumns(values, false); err != nil {
		return err
	}
	for i, m := range found {
		if m >= 0 && format.ColumnName(names[m]) != format.ColumnName(given[i].Name) {
			f.format.Columns[i].Member = names[m]
		}
	}
	return nil
}
