package core

import (
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/access"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Snapshot is what a plan scans, as of one point of the log. It is an exec.Store,
// and reading it holds nothing up.
type Snapshot struct {
	*flow.Pins
	core    *Core
	notices []sqlerr.Notice
	reader  catalog.RoleID
	// elsewhere is nil on a single server.
	elsewhere *elsewhere
}

// Notices returns what the reader should be told.
func (s *Snapshot) Notices() []sqlerr.Notice { return s.notices }

// Close lets go of the pinned rows.
func (s *Snapshot) Close() {
	if s.Pins = nil; s.elsewhere != nil {
		s.elsewhere.close()
	}
}

// still is what readers are shown, so that they need not wait, while a long entry is
// applied. owed is as in Core.
type still struct {
	*flow.Still
	owed int64
}

// long reports whether the transaction's entry will take milliseconds to apply.
func (t *Txn) long() bool {
	const fewBatches = 16
	return len(t.events) > fewBatches || slices.ContainsFunc(t.events, func(e *events) bool { return e.staged != nil })
}

// readHere is Read for what this engine holds.
func (t *Txn) readHere(p *plan.Plan) (*Snapshot, error) {
	c, scanned := t.core, flow.Scanned(p)
	s := &Snapshot{core: c, reader: access.Server.Role}
	if still := c.still.Load(); still != nil && !t.Dirty() {
		if s.Pins = still.Pin(p, scanned); s.Pins != nil {
			for _, o := range scanned {
				if _, ok := t.seen[o.ID]; !ok && o.Kind == catalog.Table {
					t.seen[o.ID] = still.Version(o.ID)
				}
			}
			return s, c.log.Sync(still.owed)
		}
	}
	var cat *catalog.Catalog
	var drafted []catalog.ID // tables whose pinned rows already show the transaction's changes
	err := c.locked(func() (err error) {
		if s.Pins, err = c.pin(p, scanned); err != nil {
			return err
		}
		cat = c.state.Catalog()
		for _, o := range scanned {
			if r, ok := c.system[o.ID]; ok && r.locked {
				s.SetRows(o.ID, r.pin(cat))
			} else if o.Kind == catalog.Table && !o.System() && o.File == nil {
				base := t.look(o.ID)
				if i, l := t.draft(o.ID), s.Lookup(o.ID); i >= 0 && l != nil && t.drafts[i].Object == cat.ByID(o.ID) {
					s.SetRows(o.ID, t.drafts[i].Lookup(base, l.Key, l.Values))
					drafted = append(drafted, o.ID)
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, o := range scanned {
		if r, ok := c.system[o.ID]; ok && !r.locked {
			s.SetRows(o.ID, r.pin(cat))
		} else if i := t.draft(o.ID); i >= 0 && !slices.Contains(drafted, o.ID) {
			if !writesAs(cat.ByID(o.ID), t.drafts[i].Object) {
				return nil, flow.Changed(o)
			}
			s.SetRows(o.ID, t.drafts[i].Over(s.Rows(o.ID)))
		}
	}
	if o := s.Gap(p); o != nil {
		s.notices = append(s.notices, partial(o))
	}
	if o := t.unseen(cat, scanned); o != nil {
		s.notices = append(s.notices, sqlerr.Notice{
			Code:    sqlerr.SuccessfulCompletion,
			Message: fmt.Sprintf("%s %q does not show this transaction's writes until it commits", o.Kind, o.Name),
		})
	}
	return s, nil
}

// pin moves the clock, if a plan could tell, and pins what it scans. The lock is held.
func (c *Core) pin(p *plan.Plan, scanned []*catalog.Object) (*flow.Pins, error) {
	timely := func(o *catalog.Object) bool { return flow.Clocked(o) || c.system[o.ID].locked }
	if c.state.Idling() && len(scanned) > 0 || slices.ContainsFunc(scanned, timely) {
		_ = c.passTime() // reads go on, at the last logged time, while the log takes nothing
	}
	return c.state.Pin(p)
}

// Explain returns the operators that run for a materialized view or a derived
// stream, and with analyze their figures.
func (c *Core) Explain(o *catalog.Object, analyze bool) (lines []string, err error) {
	if c.is(flow.Front) {
		return c.explainElsewhere(o, analyze)
	}
	err = c.locked(func() (err error) {
		lines, err = c.state.Explain(o, analyze)
		return err
	})
	return lines, err
}

func partial(s *catalog.Object) sqlerr.Notice {
	return sqlerr.Notice{
		Warning: true, Code: sqlerr.Warning, Message: "the result is partial: " + gapText(s),
		Hint: "A materialized view does not depend on retention once it runs.",
	}
}

func gapText(s *catalog.Object) string {
	return fmt.Sprintf("the retention of stream %q has dropped events that this query needs", s.Name)
}

// unseen returns a scanned stream or view that the transaction's writes will affect.
func (t *Txn) unseen(cat *catalog.Catalog, scanned []*catalog.Object) *catalog.Object {
	if !t.Dirty() {
		return nil
	}
	var written []catalog.ID
	for _, e := range t.events {
		if !slices.Contains(written, e.stream.ID) {
			written = append(written, e.stream.ID)
		}
	}
	for _, d := range t.drafts {
		written = append(written, d.Object.ID)
	}
	for _, o := range cat.Downstream(catalog.AnyTarget, written...) {
		written = append(written, o.ID)
	}
	for _, o := range scanned {
		if o.Kind != catalog.Table && slices.Contains(written, o.ID) {
			return o
		}
	}
	return nil
}
