// Package types defines Freshet's SQL types and how a value of each is held,
// compared, read and written.
//
// A value is either a 64-bit word or a run of bytes, so code that only moves
// values has two cases whatever the type:
//
//	boolean                  word: 0 or 1
//	integers, oid, reg*      word: the number
//	real, double precision   word: the bits of a float64 (a real is rounded to float32 first)
//	date                     word: days since 1970-01-01
//	time                     word: microseconds since midnight
//	timestamp, timestamptz   word: microseconds since 1970-01-01 00:00 UTC
//	text types, json, bytea  bytes: as written
//	uuid                     bytes: 16
//	jsonb, jsonpath          bytes: its canonical text
//	numeric, interval        bytes: see packages numeric and datetime
//	arrays, records          bytes: see AppendArray and AppendRecord
//
// The infinite dates and timestamps are the least and greatest words.
package types

// Kind is a type without its modifier.
type Kind uint8

// The kinds. Stored data holds these numbers, so new ones go at the end.
const (
	// KindUnknown is a literal or parameter whose type its use will decide.
	KindUnknown Kind = iota
	KindBool
	KindInt2
	KindInt4
	KindInt8
	KindFloat4
	KindFloat8
	KindNumeric
	KindText
	KindVarchar
	KindChar // char(n), blank-padded
	KindBytea
	KindDate
	KindTime
	KindTimestamp
	KindTimestampTZ
	KindInterval
	KindUUID
	KindJSON
	KindJSONB
	KindRecord
	KindVoid
	KindName
	KindByte // "char", one byte of text
	KindOID
	KindRegClass
	KindRegType
	KindRegProc
	KindRegNamespace
	KindRegRole
	KindInt2Vector // held as an array of smallint; subscripts start at 0
	KindOIDVector  // held as an array of oid; subscripts start at 0
	KindRegProcedure
	KindRegOperator
	KindJSONPath
)

// Type is a SQL type. Types compare with ==.
type Type struct {
	Kind Kind
	// Array makes this a one-dimensional array of the type otherwise described.
	Array bool
	// Mod is PostgreSQL's type modifier plus one, so that zero means none.
	Mod int32
	// Row describes a record's fields, where they are known.
	Row *RowType
}

// RowType is the shape of a record.
type RowType struct {
	Fields []Field
}

// Field is a named and typed part of a row.
type Field struct {
	Name   string
	Type   Type
	Origin Origin
}

// Origin is the relation's column that a result's column shows unchanged: the oid
// of the one, and the number of the other from 1. It is zero if there is none.
type Origin struct {
	Relation uint32
	Column   uint16
}

// The types without modifiers.
var (
	Unknown      = Type{Kind: KindUnknown}
	Bool         = Type{Kind: KindBool}
	Int2         = Type{Kind: KindInt2}
	Int4         = Type{Kind: KindInt4}
	Int8         = Type{Kind: KindInt8}
	Float4       = Type{Kind: KindFloat4}
	Float8       = Type{Kind: KindFloat8}
	Numeric      = Type{Kind: KindNumeric}
	Text         = Type{Kind: KindText}
	Varchar      = Type{Kind: KindVarchar}
	Char         = Type{Kind: KindChar}
	Bytea        = Type{Kind: KindBytea}
	Date         = Type{Kind: KindDate}
	Time         = Type{Kind: KindTime}
	Timestamp    = Type{Kind: KindTimestamp}
	TimestampTZ  = Type{Kind: KindTimestampTZ}
	Interval     = Type{Kind: KindInterval}
	UUID         = Type{Kind: KindUUID}
	JSON         = Type{Kind: KindJSON}
	JSONB        = Type{Kind: KindJSONB}
	JSONPath     = Type{Kind: KindJSONPath}
	Record       = Type{Kind: KindRecord}
	Void         = Type{Kind: KindVoid}
	Name         = Type{Kind: KindName}
	Byte         = Type{Kind: KindByte}
	OID          = Type{Kind: KindOID}
	RegClass     = Type{Kind: KindRegClass}
	RegType      = Type{Kind: KindRegType}
	RegProc      = Type{Kind: KindRegProc}
	RegNamespace = Type{Kind: KindRegNamespace}
	RegRole      = Type{Kind: KindRegRole}
	RegProcedure = Type{Kind: KindRegProcedure}
	RegOperator  = Type{Kind: KindRegOperator}
	Int2Vector   = Type{Kind: KindInt2Vector}
	OIDVector    = Type{Kind: KindOIDVector}
)

const bytesKinds uint64 = 1<<KindUnknown | 1<<KindNumeric | 1<<KindText | 1<<KindVarchar | 1<<KindChar |
	1<<KindBytea | 1<<KindInterval | 1<<KindUUID | 1<<KindJSON | 1<<KindJSONB | 1<<KindRecord |
	1<<KindName | 1<<KindByte | 1<<KindInt2Vector | 1<<KindOIDVector | 1<<KindJSONPath

// IsBytes reports whether values of t are runs of bytes and not words.
func (t Type) IsBytes() bool { return t.Array || bytesKinds>>t.Kind&1 != 0 }

// IsInteger reports whether t is smallint, integer or bigint.
func (t Type) IsInteger() bool { return !t.Array && t.Kind >= KindInt2 && t.Kind <= KindInt8 }

// IsFloat reports whether t is real or double precision.
func (t Type) IsFloat() bool { return !t.Array && (t.Kind == KindFloat4 || t.Kind == KindFloat8) }

// Base returns t without its modifier.
func (t Type) Base() Type {
	t.Mod = 0
	return t
}

// ArrayOf returns the type of an array of t.
func ArrayOf(t Type) Type {
	t.Array = true
	return t
}

// HasElements reports whether values of t are held as arrays, as those of
// int2vector and oidvector also are.
func (t Type) HasElements() bool {
	return t.Array || t.Kind == KindInt2Vector || t.Kind == KindOIDVector
}

// Elem returns the type of an array's elements.
func (t Type) Elem() Type {
	switch {
	case t.Array:
		t.Array = false
	case t.Kind == KindInt2Vector:
		return Int2
	case t.Kind == KindOIDVector:
		return OID
	}
	return t
}

// LowerBound returns the subscript of an array's first element.
func (t Type) LowerBound() int {
	if !t.Array && t.HasElements() {
		return 0
	}
	return 1
}

// Of returns the types of fields.
func Of(fields []Field) []Type {
	ts := make([]Type, len(fields))
	for i, f := range fields {
		ts[i] = f.Type
	}
	return ts
}
