package types

import (
	"bytes"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
)

// AppendJSON appends v, which may be null, as to_json shows it. A nil zone is
// UTC. For a jsonb value, pass the result through [jsonb.Parse].
func AppendJSON(dst []byte, t Type, v Value, zone *time.Location) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case t.HasElements():
		return appendJSONArray(dst, t.Elem(), v.Bytes, zone)
	}
	switch t.Kind {
	case KindBool:
		return strconv.AppendBool(dst, v.Bool())
	case KindInt2, KindInt4, KindInt8, KindJSON, KindJSONB:
		return AppendText(dst, t, v, zone)
	case KindFloat4, KindFloat8, KindNumeric:
		// NaN and the infinities, which end in a letter, become strings.
		if number := AppendText(dst, t, v, zone); number[len(number)-1] <= '9' {
			return number
		}
	case KindText, KindVarchar, KindUnknown:
		return jsonb.AppendString(dst, v.Bytes)
	case KindTimestamp:
		return append(datetime.AppendISOTimestamp(append(dst, '"'), v.Word), '"')
	case KindTimestampTZ:
		return append(datetime.AppendISOTimestampTZ(append(dst, '"'), v.Word, datetime.FromLocation(zone)), '"')
	case KindRecord:
		return appendJSONRecord(dst, t.Row, v.Bytes, zone)
	}
	start := len(dst)
	dst = AppendText(dst, t, v, zone)
	end := len(dst)
	dst = jsonb.AppendString(dst, dst[start:end])
	return append(dst[:start], dst[end:]...)
}

// AppendJSONObject appends a row as row_to_json shows it.
func AppendJSONObject(dst []byte, fields []Field, row []Value, zone *time.Location) []byte {
	dst = append(dst, '{')
	for i, f := range fields {
		dst = AppendJSON(appendJSONKey(dst, i, f.Name), f.Type, row[i], zone)
	}
	return append(dst, '}')
}

func appendJSONKey(dst []byte, i int, name string) []byte {
	if i > 0 {
		dst = append(dst, ',')
	}
	return append(jsonb.AppendString(dst, []byte(name)), ':')
}

func appendJSONArray(dst []byte, elem Type, array []byte, zone *time.Location) []byte {
	for dst = append(dst, '['); len(array) > 0; {
		var v Value
		v, array = CutElement(elem, array)
		if dst = AppendJSON(dst, elem, v, zone); len(array) > 0 {
			dst = append(dst, ',')
		}
	}
	return append(dst, ']')
}

func appendJSONRecord(dst []byte, shape *RowType, record []byte, zone *time.Location) []byte {
	dst = append(dst, '{')
	for i := 0; len(record) > 0; i++ {
		var f Field
		var v Value
		f.Type, v, record = cutField(record)
		if shape != nil && i < len(shape.Fields) {
			f.Name, f.Type.Row = shape.Fields[i].Name, shape.Fields[i].Type.Row
		} else {
			f.Name = "f" + strconv.Itoa(i+1)
		}
		dst = AppendJSON(appendJSONKey(dst, i, f.Name), f.Type, v, zone)
	}
	return append(dst, '}')
}

// FromJSON reads a valid JSON value as type t, as json_to_record does: null,
// or no bytes at all, is a null; an array fills an array; json and jsonb take
// the value whole; and all else reads what ->> would give. The result may use
// buf, which must not hold member, and may alias member.
func FromJSON(buf []byte, t Type, member []byte, zone *time.Location) (Value, error) {
	switch kind := jsonb.KindOf(member); {
	case kind == jsonb.Null:
		return Null, nil
	case kind == jsonb.Array && t.Array:
		return arrayFromJSON(buf[:0], t.Elem(), member, zone)
	case kind != jsonb.String || !t.Array && (t.Kind == KindJSON || t.Kind == KindJSONB):
		return Parse(buf, t, jsonb.Trim(member), zone)
	case bytes.IndexByte(member, '\\') < 0:
		return Parse(buf, t, jsonb.Unquote(jsonb.Trim(member)), zone)
	}
	text, err := jsonb.AppendText(buf[:0], member)
	if err != nil {
		return Value{}, err
	}
	return Parse(text[len(text):], t, text, zone)
}

func arrayFromJSON(dst []byte, elem Type, array []byte, zone *time.Location) (Value, error) {
	for e := range jsonb.Elements(array) {
		if jsonb.KindOf(e) == jsonb.Array && elem.Kind != KindJSON && elem.Kind != KindJSONB {
			return Value{}, ErrDimensions
		}
		v, err := FromJSON(spare(dst), elem, e, zone)
		if err != nil {
			return Value{}, err
		}
		dst = AppendArray(dst, elem, v)
	}
	return BytesValue(dst), nil
}
