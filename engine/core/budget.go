package core

import (
	"context"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Budget returns the memory that queries share, which is nil without a limit.
func (c *Core) Budget() *exec.Budget { return c.budget }

// replay applies the log after a position, each entry once it has seen the next.
func (c *Core) replay(after int64) error {
	var held *journal.Entry
	err := c.log.Replay(after, func(e *journal.Entry) error {
		if held != nil {
			c.state.Foresee(e.Pauses)
			c.apply(held)
		}
		held = e
		return c.state.Lost()
	})
	if err != nil || held == nil {
		return err
	}
	// The last entry may be one that the server died in, before it could log a pause. But
	// it may have been acknowledged, so it must not find a pause that it barely escaped.
	c.state.Ration(2 * c.options.MaxMemory)
	c.apply(held)
	return c.state.Lost()
}

// resume starts a paused query again, from the history of its inputs.
func (d *definition) resume(ctx context.Context, o *catalog.Object) error {
	if !o.Running() {
		return sqlerr.New(sqlerr.WrongObjectType, "%s has no query to resume", define.Describe(o))
	}
	var paused bool
	err := d.locked(func() error {
		paused = d.state.Paused(o.ID)
		return nil
	})
	if err != nil || !paused {
		d.notify("%s is not paused", define.Describe(o))
		return err
	}
	p, _, err := flow.Plan(o, d.schemaOf(d.cat))
	switch {
	case err != nil:
		return err
	case o.Routing == nil:
		err = d.createRunning(ctx, o.Clone(), p)
	default:
		err = d.sequence(func(e *journal.Entry) error {
			e.Defines = []journal.Define{{Object: o}}
			return d.startable(o, p)
		})
	}
	if err != nil && sqlerr.From(err).Code == sqlerr.ObjectNotInPrerequisiteState {
		return sqlerr.From(err).WithHint("Use CREATE OR REPLACE ... WITH (history = 'partial') to go on from what is retained.")
	}
	return err
}
