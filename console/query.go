package console

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"
	"unicode/utf16"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/session"
	fn "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// maxRows is how much of a one-shot result the page is sent.
	maxRows = 10_000
	// writeTimeout ends a run whose reader has stopped reading.
	writeTimeout = time.Minute
)

// script is what the page asks to have run.
type script struct {
	SQL string `json:"sql"`
	// Watch subscribes to the last statement, if that is a query.
	Watch bool `json:"watch"`
}

// message is one line of the answer, and has one of its parts. A statement gives
// Result and Rows if it has rows, and then Tag or Error.
type message struct {
	Result *result     `json:"result,omitempty"`
	Rows   [][]*string `json:"rows,omitempty"`
	Notice *problem    `json:"notice,omitempty"`
	Tag    string      `json:"tag,omitempty"`
	// Cut goes with Tag, if rows were left out.
	Cut   bool     `json:"cut,omitempty"`
	Error *problem `json:"error,omitempty"`
	// Offset goes with Error, and counts UTF-16 units from 0, as JavaScript does.
	Offset *int `json:"offset,omitempty"`
}

type result struct {
	Columns []column `json:"columns"`
	// Live is set for a subscription, and Changes if its rows may also leave.
	Live    bool `json:"live"`
	Changes bool `json:"changes"`
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// run is a script at work, which answers in JSON Lines as it goes.
type run struct {
	noCopy
	script
	w       http.ResponseWriter
	session *session.Session
	// start is where the statement that is running begins.
	start int
}

func (s *Server) serveQuery(w http.ResponseWriter, r *http.Request) error {
	q := &run{w: w}
	ctx, ses, done, err := s.open(r, q)
	if err != nil {
		return err
	}
	defer done()
	// Only once the body has been read to its end is a client that leaves noticed.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		return bodyError(err)
	}
	if err := json.Unmarshal(body, &q.script); err != nil {
		return bodyError(err)
	}
	q.session = ses
	w.Header().Set("Content-Type", "application/x-ndjson")
	if err := q.all(ctx); err != nil {
		e := sqlerr.From(err)
		at := q.start
		if e.Position > 0 && e.Position <= len(q.SQL)+1 {
			at = e.Position - 1
		}
		_ = q.send(message{Error: errorProblem(e), Offset: new(len(utf16.Encode([]rune(q.SQL[:at]))))}) // Nobody is left to tell.
	}
	return nil
}

func (q *run) all(ctx context.Context) error {
	for statements := q.session.Script(q.SQL); ; {
		parsed, err := statements.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		q.start = parsed.Start
		switch stmt := parsed.Statement.(type) {
		case *cql.Query:
			if q.Watch && q.endsWith(parsed) {
				parsed.Statement = &cql.Subscribe{Query: stmt}
			}
		case *cql.Subscribe:
			if !q.endsWith(parsed) {
				return sqlerr.Unsupported("a statement after SUBSCRIBE", "Put SUBSCRIBE last. It goes on while you run other statements.")
			}
		}
		if err := q.statement(ctx, parsed); err != nil {
			return err
		}
	}
	if q.session.Status() != 'I' {
		q.Notice(sqlerr.Notice{Warning: true, Code: sqlerr.Warning, Message: "the transaction is rolled back", Hint: "Each run has its own session, so end it with COMMIT."})
	}
	return nil
}

func (q *run) endsWith(parsed cql.Parsed) bool {
	_, err := q.session.Script(q.SQL[parsed.End:]).Next()
	return errors.Is(err, io.EOF)
}

func (q *run) statement(ctx context.Context, parsed cql.Parsed) error {
	p, err := q.session.Start(ctx, session.NewStatement(q.SQL, parsed))
	if err != nil {
		return err
	}
	cut := false
	if p.Columns() != nil {
		_, query := parsed.Statement.(*cql.Query)
		if cut, err = q.rows(ctx, p, query); err != nil {
			return err
		}
	}
	tag := p.Tag()
	if err := q.session.Sync(ctx); err != nil {
		return err
	}
	return q.send(message{Tag: tag, Cut: cut})
}

// rows sends a result, and reports whether it left some out. Only a statement that
// does nothing but read is stopped then.
func (q *run) rows(ctx context.Context, p *session.Portal, onlyReads bool) (cut bool, _ error) {
	head := &result{Columns: []column{}, Live: p.Live(), Changes: p.Changes()}
	for _, c := range p.Columns() {
		head.Columns = append(head.Columns, column{Name: c.Name, Type: c.Type.Base().String()})
	}
	err := q.send(message{Result: head})
	for room := maxRows; err == nil && (!cut || !onlyReads); {
		var rows *vec.Chunk
		if rows, err = p.Next(ctx, 0); rows == nil {
			break
		}
		n := rows.N
		if !head.Live {
			n = min(n, room)
			room, cut = room-n, n < rows.N
		}
		if n > 0 {
			err = q.send(message{Rows: q.texts(p, rows, n)})
		}
	}
	return cut, err
}

// texts returns the first n rows as psql would show them, with nil for a null.
func (q *run) texts(p *session.Portal, rows *vec.Chunk, n int) [][]*string {
	env, texts := q.session.Env(), make([][]*string, n)
	var buf []byte
	for i := range texts {
		texts[i] = make([]*string, len(p.Columns()))
		for j, c := range p.Columns() {
			if v := rows.Cols[j].Value(i); !v.Null {
				buf = fn.AppendText(buf[:0], c.Type, v, env)
				texts[i][j] = new(string(buf))
			}
		}
	}
	return texts
}

func (q *run) send(m message) error {
	control := http.NewResponseController(q.w)
	err := errors.Join(control.SetWriteDeadline(time.Now().Add(writeTimeout)), json.NewEncoder(q.w).Encode(m), control.Flush())
	// Under HTTP/2 a deadline fires also when nothing is being written.
	return errors.Join(err, control.SetWriteDeadline(time.Time{}))
}

// Notice implements session.Client.
func (q *run) Notice(n sqlerr.Notice) {
	_ = q.send(message{Notice: noticeProblem(n)}) // The statement's next message fails too.
}
