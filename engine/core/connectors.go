package core

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// connectorsRelation is freshet.connectors: a row for each object that has a connector.
func (c *Core) connectorsRelation() SystemRelation {
	return SystemRelation{
		Schema: "freshet", Name: "connectors", Rows: c.connectorRows, locked: true,
		Columns: []catalog.Column{
			{Name: "name", Type: types.Text},
			{Name: "kind", Type: types.Text},
			{Name: "connector", Type: types.Text},
			{Name: "state", Type: types.Text},
			{Name: "last_refresh", Type: types.TimestampTZ},
			{Name: "hits", Type: types.Int8},
			{Name: "misses", Type: types.Int8},
			{Name: "hit_rate", Type: types.Float8},
			{Name: "waiting", Type: types.Int8},
			{Name: "events", Type: types.Int8},
			{Name: "lag", Type: types.Int8},
			{Name: "last_error", Type: types.Text},
			{Name: "last_error_at", Type: types.TimestampTZ},
		},
	}
}

func (c *Core) connectorRows(cat *catalog.Catalog, out *vec.Chunk) {
	for _, o := range cat.Objects() {
		if o.Connector() == "" {
			continue
		}
		state, status := c.connectorState(o)
		refreshed, hits, misses, rate, waiting := types.Null, types.Null, types.Null, types.Null, types.Null
		if o.Kind == catalog.Table && status.Succeeded != 0 {
			refreshed = timeValue(status.Succeeded)
		}
		if o.Kind == catalog.Cache {
			waiting = types.IntValue(c.state.WaitingAt(o.ID))
		}
		if l := c.link(o.ID); l != nil && l.cache != nil {
			h, m := l.cache.Counts()
			if hits, misses = types.IntValue(h), types.IntValue(m); h+m > 0 {
				rate = types.FloatValue(float64(h) / float64(h+m))
			}
		}
		events, lag := types.Null, types.Null
		if o.Kind == catalog.Sink && !o.Detached {
			sent, unsent := c.sinkCounts(o.ID)
			events, lag = types.IntValue(sent), types.IntValue(unsent)
		}
		if o.Kind == catalog.Source {
			events, lag = c.sourceCounts(o.ID)
		}
		failure, failed := types.Null, types.Null
		if status.Err != nil {
			failure, failed = types.TextValue(status.Err.Message), timeValue(status.Failed)
		}
		out.Append(types.TextValue(o.Name), types.TextValue(o.Kind.String()), types.TextValue(o.Connector()), types.TextValue(state),
			refreshed, hits, misses, rate, waiting, events, lag, failure, failed)
	}
}

func (c *Core) connectorState(o *catalog.Object) (string, connectors.Status) {
	var status connectors.Status
	finished := false
	if l := c.link(o.ID); l != nil {
		status = l.health.Status()
	} else if s := c.runningSource(o.ID); s != nil {
		status, finished = s.health.Status(), s.finished.Load()
	}
	switch {
	case c.options.Detached:
		return "detached", status
	case o.Paused:
		return "paused", status
	case finished:
		return "finished", status
	case status.Failing:
		return "failing", status
	}
	return "ok", status
}

// outage returns why a query that waits for o is not getting on, or null.
func (c *Core) outage(o *catalog.Object) types.Value {
	if l := c.link(o.ID); l != nil && l.health.Status().Failing {
		return types.TextValue(l.health.Status().Err.Message)
	}
	return types.Null
}

// sourceCounts returns how many events a source has added, and how far behind it is. The lock is held.
func (c *Core) sourceCounts(id catalog.ID) (events, lag types.Value) {
	events, lag = types.Null, types.Null
	if s := c.runningSource(id); s != nil {
		events = types.IntValue(s.generated.Load())
		if n := s.lag.Load(); n != connectors.UnknownLag {
			lag = types.IntValue(n)
		}
	}
	if read := c.state.Source(id); read != nil {
		events = types.IntValue(read.Events)
	}
	return events, lag
}

// runningSource returns a source that has been started, or nil.
func (c *Core) runningSource(id catalog.ID) *source {
	c.links.mu.Lock()
	defer c.links.mu.Unlock()
	return c.sources[id]
}

// setSource records a source, or none. The DDL lock is held.
func (c *Core) setSource(id catalog.ID, s *source) {
	c.links.mu.Lock()
	defer c.links.mu.Unlock()
	if c.sources[id] = s; s == nil {
		delete(c.sources, id)
	}
}
