package unpack

import (
	"encoding/hex"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The columns of message.
const (
	topicColumn = iota
	partitionColumn
	offsetColumn
	keyColumn
	headersColumn
	publishedColumn
	payloadColumn
)

// messageObject returns the table message, which is in no catalog.
func messageObject(payload types.Type) *catalog.Object {
	return &catalog.Object{Name: "message", Kind: catalog.Table, Columns: []catalog.Column{
		topicColumn:     {Name: "topic", Type: types.Text},
		partitionColumn: {Name: "partition", Type: types.Int4},
		offsetColumn:    {Name: "offset", Type: types.Int8},
		keyColumn:       {Name: "key", Type: types.Text},
		headersColumn:   {Name: "headers", Type: types.JSONB},
		publishedColumn: {Name: "published", Type: types.TimestampTZ},
		payloadColumn:   {Name: "payload", Type: payload},
	}}
}

// messageTable holds the columns of some messages that a query reads. As an exec.Store
// and its Reader, it gives those from lo to hi.
type messageTable struct {
	ordinals []int
	rows     *vec.Chunk
	lo, hi   int

	batch        vec.Batch
	parsed, text []byte
}

// add appends a message, unless its payload is not of the given type.
func (t *messageTable) add(m *connectors.Message, payloadType types.Type) (err error) {
	payload := types.Value{Bytes: m.Payload}
	switch {
	case m.Payload == nil:
		payload = types.Null
	case payloadType != types.Bytea:
		if err = types.CheckText(m.Payload); err == nil && payloadType == types.JSONB {
			payload.Bytes, err = jsonb.Parse(t.parsed[:0], m.Payload)
			t.parsed = payload.Bytes
		}
	}
	if err != nil {
		return err
	}
	for i, ordinal := range t.ordinals {
		if ordinal == payloadColumn {
			t.rows.Cols[i].Append(payload)
		} else {
			t.rows.Cols[i].Append(t.value(m, ordinal))
		}
	}
	t.rows.N++
	return nil
}

func (t *messageTable) value(m *connectors.Message, column int) types.Value {
	switch {
	case column == topicColumn:
		t.text = append(t.text[:0], m.Topic...)
		return types.Value{Bytes: asText(t.text)}
	case column == partitionColumn:
		return types.IntValue(int64(m.Partition))
	case column == offsetColumn:
		return types.IntValue(m.Offset)
	case column == keyColumn && m.Key != nil:
		return types.Value{Bytes: asText(m.Key)}
	case column == publishedColumn && m.Time != 0:
		return types.IntValue(m.Time / int64(time.Microsecond))
	case column == headersColumn:
		t.text = t.text[:0]
		for _, h := range m.Headers {
			t.text = appendMember(t.text, h.Name, []byte(h.Value))
		}
		return types.Value{Bytes: object(t.text)}
	}
	return types.Null
}

func (t *messageTable) Open(*catalog.Object, []int, int64) (exec.Reader, error) {
	return messageReader{t}, nil
}

func (t *messageTable) Progress(*catalog.Object) (exec.Progress, error) {
	return messageReader{t}.Progress(), nil
}

type messageReader struct{ *messageTable }

func (r messageReader) Next() (*vec.Batch, error) {
	if r.lo == r.hi {
		return nil, nil
	}
	end := min(r.hi, r.lo+vec.ChunkRows)
	r.batch.View(r.rows, r.lo, end)
	r.lo = end
	return &r.batch, nil
}

func (messageReader) Progress() exec.Progress { return exec.Progress{Time: vec.Dawn} }
func (messageReader) Close()                  {}

// asText returns bytes as they are if they are text, and otherwise as bytea shows them.
func asText(b []byte) []byte {
	if types.CheckText(b) == nil {
		return b
	}
	return hex.AppendEncode([]byte(`\x`), b)
}

// appendMember appends a comma and a member of a JSON object.
func appendMember(dst []byte, name string, value []byte) []byte {
	dst = jsonb.AppendString(append(dst, ','), asText([]byte(name)))
	return jsonb.AppendString(append(dst, ':'), asText(value))
}

func appendNumber(dst []byte, name string, n int64) []byte {
	return strconv.AppendInt(append(dst, `,"`+name+`":`...), n, 10)
}

// object returns the jsonb of members that each follow a comma.
func object(members []byte) []byte {
	text := append(append([]byte{'{'}, members[min(1, len(members)):]...), '}')
	data, err := jsonb.Parse(nil, text)
	if err != nil {
		return []byte("{}") // it is too large
	}
	return data
}

// maxShown is how much of a payload a reject keeps.
const maxShown = 1 << 20

func appendPayload(dst []byte, offset int64, payload []byte) []byte {
	if len(payload) > maxShown {
		dst, payload = appendNumber(dst, "size", int64(len(payload))), payload[:maxShown]
	}
	return appendMember(appendNumber(dst, "offset", offset), "payload", payload)
}

// messageData returns what freshet.rejects keeps of a message.
func messageData(m *connectors.Message) []byte {
	members := appendNumber(appendMember(nil, "topic", []byte(m.Topic)), "partition", int64(m.Partition))
	if m.Key != nil {
		members = appendMember(members, "key", m.Key)
	}
	return object(appendPayload(members, m.Offset, m.Payload))
}

// recordData is messageData for a record of a file.
func recordData(path string, offset int64, text []byte) []byte {
	return object(appendPayload(appendMember(nil, "topic", []byte(path)), offset, text))
}
