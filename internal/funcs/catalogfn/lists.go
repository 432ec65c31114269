package catalogfn

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/keyword"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

func registerLists(r *funcs.Registry) {
	r.Table("pg_get_keywords", nil,
		slices.Concat(fields(text, "word"), fields(types.Byte, "catcode"), fields(boolean, "barelabel"), fields(text, "catdesc", "baredesc")),
		funcs.Rows(keywordRows))
	r.Table("pg_options_to_table", args{types.ArrayOf(text)}, fields(text, "option_name", "option_value"), funcs.Rows(optionRows))
	r.Table("pg_timezone_names", nil,
		slices.Concat(fields(text, "name", "abbrev"), fields(types.Interval, "utc_offset"), fields(boolean, "is_dst")),
		funcs.Rows(zoneRows)).Is(funcs.Stable)
}

func keywordRows(_ *funcs.Site, _ []types.Value, out *vec.Chunk) error {
	categories := map[keyword.Category]string{
		keyword.Unreserved: "unreserved", keyword.ColumnKeyword: "unreserved (cannot be function or type name)",
		keyword.FunctionKeyword: "reserved (can be function or type name)", keyword.Reserved: "reserved",
	}
	labels := map[bool]string{true: "can be bare label", false: "requires AS"}
	for _, k := range keyword.All() {
		out.Append(str(k.Word), str(string(k.Category)), types.BoolValue(k.BareLabel), str(categories[k.Category]), str(labels[k.BareLabel]))
	}
	return nil
}

func optionRows(_ *funcs.Site, in []types.Value, out *vec.Chunk) error {
	for option := range types.Elements(text, in[0].Bytes) {
		name, value, given := strings.Cut(option.Text(), "=")
		out.Append(str(name), types.Value{Null: !given, Bytes: []byte(value)})
	}
	return nil
}

// zones are those of the machine's database, because the one that Go embeds cannot be listed.
var zones = sync.OnceValue(func() []*time.Location {
	list := []*time.Location{time.UTC}
	_ = fs.WalkDir(os.DirFS("/usr/share/zoneinfo"), ".", func(name string, _ fs.DirEntry, _ error) error { // It skips errors.
		if unicode.IsUpper(rune(name[0])) && name != "UTC" {
			if zone, err := time.LoadLocation(name); err == nil {
				list = append(list, zone)
			}
		}
		return nil
	})
	return list
})

func zoneRows(s *funcs.Site, _ []types.Value, out *vec.Chunk) error {
	for _, zone := range zones() {
		now := time.UnixMicro(s.Env.Now).In(zone)
		abbreviation, seconds := now.Zone()
		offset := datetime.Interval{Micros: int64(seconds) * 1e6}
		out.Append(str(zone.String()), str(abbreviation), types.BytesValue(offset.Encode(nil)), types.BoolValue(now.IsDST()))
	}
	return nil
}
