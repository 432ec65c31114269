package console

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/types"
)

// dataflow is what the page draws and the metrics report, as one role may see it.
// Times are in seconds since the epoch.
type dataflow struct {
	User        string   `json:"user"`
	Version     string   `json:"version"`
	Clock       float64  `json:"clock"`
	Connections int64    `json:"connections"`
	Objects     []object `json:"objects"`
}

// object is a row of objectsQuery. A nil field does not apply to its kind.
type object struct {
	Name     string   `json:"name"`
	Kind     string   `json:"kind"`
	Inputs   []string `json:"inputs"`
	RowsIn   float64  `json:"rowsIn"`
	RowsOut  float64  `json:"rowsOut"`
	Queued   float64  `json:"queued"`
	Rejected float64  `json:"rejected"`
	Rows     float64  `json:"rows"`
	Bytes    float64  `json:"bytes"`
	// Time is a query's now or a stream's frontier, and nil before the first event.
	Time   *float64 `json:"time"`
	Closed bool     `json:"closed"`
	Error  *string  `json:"error"`

	Status     *string  `json:"status"`
	WaitingFor *string  `json:"waitingFor"`
	StateRows  *float64 `json:"stateRows"`
	StateBytes *float64 `json:"stateBytes"`

	Events      *float64 `json:"events"`
	Waiting     *float64 `json:"waiting"`
	Subscribers *float64 `json:"subscribers"`
	// Units is how many of an integer time make a second.
	Units *float64 `json:"units"`

	Connector *string  `json:"connector"`
	State     *string  `json:"state"`
	Carried   *float64 `json:"carried"`
	Backlog   *float64 `json:"backlog"`
	Hits      *float64 `json:"hits"`
	Misses    *float64 `json:"misses"`
}

const (
	serverQuery  = `SELECT current_user AS user, extract(epoch FROM now()) AS clock, count(*) AS connections FROM pg_catalog.pg_stat_activity WHERE application_name <> '` + application + `'`
	objectsQuery = `
SELECT name, d.kind, d.inputs, d.rows_in AS "rowsIn", d.rows_out AS "rowsOut", d.queued, d.rows, d.bytes,
       greatest(d.rejected, q.rejected) AS rejected,
       extract(epoch FROM coalesce(q.now, s.frontier)) AS time,
       coalesce(s.closed, q.status = 'closed') AS closed,
       coalesce(q.error, c.last_error) AS error,
       q.status, q.waiting_for AS "waitingFor", q.state_rows AS "stateRows", q.state_bytes AS "stateBytes",
       s.events, s.waiting, s.subscribers, s.time_units_per_second AS units,
       c.connector, c.state, c.events AS carried, c.lag AS backlog, c.hits, c.misses
FROM freshet.dataflow d
LEFT JOIN freshet.queries q USING (name)
LEFT JOIN freshet.streams s USING (name)
LEFT JOIN freshet.connectors c USING (name)
ORDER BY name`
)

func (s *Server) serveDataflow(w http.ResponseWriter, r *http.Request) error {
	d, err := s.readDataflow(r)
	if err == nil {
		writeJSON(w, http.StatusOK, d)
	}
	return err
}

func (s *Server) readDataflow(r *http.Request) (*dataflow, error) {
	ctx, ses, done, err := s.open(r, noCopy{})
	if err != nil {
		return nil, err
	}
	defer done()
	objects, err := selectInto[object](ctx, ses, objectsQuery)
	if err != nil {
		return nil, err
	}
	server, err := selectInto[dataflow](ctx, ses, serverQuery)
	if err != nil {
		return nil, err
	}
	d := &server[0]
	d.Version, d.Objects = s.options.Version, objects
	return d, nil
}

// selectInto returns a query's rows as structs whose JSON names are those of its columns.
func selectInto[T any](ctx context.Context, ses *session.Session, query string) ([]T, error) {
	statements, err := ses.Parse(query)
	if err != nil {
		return nil, err
	}
	p, err := ses.Start(ctx, statements[0])
	if err != nil {
		return nil, err
	}
	all := []T{}
	for {
		rows, err := p.Next(ctx, 0)
		if rows == nil {
			return all, err
		}
		for i := range rows.N {
			var row T
			if err := json.Unmarshal(types.AppendJSONObject(nil, p.Columns(), rows.Row(nil, i), time.UTC), &row); err != nil {
				return nil, err
			}
			all = append(all, row)
		}
	}
}
