package nats

import (
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/connectors/template"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// subject is where a sink publishes each row. A value stays within its token.
type subject struct {
	template template.Template
	// filter matches whatever the template gives.
	filter string
}

// maxSubject leaves room for the rest of a line. A server hangs up on one that is longer
// than its max_control_line, which is 4096 by default.
const maxSubject = 3900

func parseSubject(o cql.Option, columns []string) (subject, error) {
	t, err := template.Parse(o, columns, "the sink")
	if err != nil {
		return subject{}, err
	}
	const value = "\x00"
	var pattern strings.Builder
	for _, p := range t {
		if pattern.WriteString(p.Text); p.Column >= 0 {
			pattern.WriteString(value)
		}
	}
	tokens := strings.Split(pattern.String(), ".")
	for i, token := range tokens {
		if token == "" || strings.ContainsAny(token, "*> \t\r\n") || len(o.Value) > maxSubject {
			return subject{}, option.Invalid(o, "words with dots between them, and no space or wildcard")
		}
		if strings.Contains(token, value) {
			tokens[i] = "*"
		}
	}
	return subject{t, strings.Join(tokens, ".")}, nil
}

func (s subject) of(rows *vec.Chunk, i int) (string, error) {
	text := s.template.Append(nil, rows, i, appendEscaped)
	if len(text) > maxSubject {
		return "", sqlerr.New(sqlerr.ProgramLimitExceeded, "the row's subject is longer than %d bytes", maxSubject)
	}
	return string(text), nil
}

// appendEscaped writes the bytes that mean something in a subject as %XX. A token cannot
// be empty, so an empty text is %, and a null is %00, which no text can hold.
func appendEscaped(dst, text []byte) []byte {
	switch {
	case text == nil:
		return append(dst, "%00"...)
	case len(text) == 0:
		return append(dst, '%')
	}
	for _, b := range text {
		if b <= ' ' || strings.IndexByte(".*>%$\x7f", b) >= 0 {
			dst = fmt.Appendf(dst, "%%%02X", b)
		} else {
			dst = append(dst, b)
		}
	}
	return dst
}
