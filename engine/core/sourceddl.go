package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/unpack"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// createSource logs a source together with the positions at which it begins.
func (d *definition) createSource(ctx context.Context, s *cql.CreateSource) error {
	o, _, err := d.name(s.Create, catalog.Source, false)
	if o == nil {
		return err
	}
	stream, err := d.cat.Resolve(s.Into)
	if err != nil {
		return err
	}
	if err := baseStream(stream); err != nil {
		return sqlerr.From(err).At(s.Into.Pos())
	}
	o.Into, o.Reading = stream.ID, &catalog.Reading{Zone: d.options.Env.Location().String(), Body: s.Query}
	for _, given := range s.Options {
		if given.Name != "paused" {
			o.Options = append(o.Options, given)
		} else if o.Paused, err = option.Bool(given); err != nil {
			return err
		}
	}
	connector, err := d.connectorOf(o, stream)
	if err != nil {
		return err
	}
	if err := statesLateness(o, stream); err != nil {
		return sqlerr.From(err).At(s.Into.Pos())
	}
	if s.Query != nil {
		if err := unpack.Define(o.Reading, stream, connector.Payload, d.options); err != nil {
			return err
		}
	}
	open := func() error {
		_, _, err := d.openStream(stream)
		return err
	}
	if err := d.peek(open); err != nil {
		return err
	}
	var readings []journal.Reading
	if connector.Consumer != nil && !d.Core.options.Detached {
		positions, err := connector.Consumer.Start(ctx)
		if err != nil {
			return connector.Redact(err)
		}
		if noter, ok := connector.Consumer.(connectors.Noter); ok {
			for _, note := range noter.Notes() {
				d.notify("%s", note)
			}
		}
		r := journal.Reading{Source: o.ID, Stream: stream.ID, Hold: vec.Dawn}
		for _, name := range slices.Sorted(maps.Keys(positions)) {
			r.Partitions = append(r.Partitions, journal.Partition{Name: name, Offset: positions[name].Offset, Mark: positions[name].Mark, Greatest: vec.Dawn})
		}
		readings = append(readings, r)
	}
	return d.sequence(func(e *journal.Entry) error {
		e.Defines, e.Readings = []journal.Define{{Object: o}}, readings
		return open()
	})
}

// statesLateness fails if a broker would feed a stream on event time that leaves its
// lateness to the default, by which any message out of order is lost to its queries.
func statesLateness(source, stream *catalog.Object) error {
	stated := slices.ContainsFunc(stream.Options, func(o cql.Option) bool { return o.Name == "lateness" })
	if stated || stream.Timing.Column < 0 || !builtin.Broker(source) {
		return nil
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "stream %q must state its lateness, since a broker feeds it", stream.Name).
		WithHint("Say how far out of order events may come: ALTER STREAM %s SET (lateness = '5 seconds'), or '0' if they never do.", cql.QuoteIdent(stream.Name))
}

// checkSources says whether the sources can go on once a source or a stream has changed.
func (d *definition) checkSources(changed *catalog.Object) error {
	if changed.Kind == catalog.Source && !sameOptions(changed.Options, d.cat.ByID(changed.ID).Options) {
		stream := d.cat.ByID(changed.Into)
		connector, err := d.connectorOf(changed, stream)
		if err != nil || changed.Reading == nil || changed.Reading.Body == nil {
			return err
		}
		if err := unpack.Check(changed.Reading, stream, connector.Payload, d.options); err != nil {
			return broken(err, changed, changed)
		}
	}
	for _, o := range d.cat.Objects() {
		if o.Kind == catalog.Source && o.Into == changed.ID {
			if err := cmp.Or(statesLateness(o, changed), keepsNames(o, d.cat.ByID(changed.ID), changed)); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepsNames fails if a column is renamed that a source finds by its name, since the
// source would go on without its values.
func keepsNames(source, before, after *catalog.Object) error {
	if source.Connector() == "generator" || source.Reading != nil && source.Reading.Body != nil {
		return nil
	}
	for _, column := range before.Columns {
		if after.Column(column.Name) < 0 {
			return sqlerr.Unsupported("renaming a column that source "+cql.QuoteIdent(source.Name)+" fills",
				"It is found by its name. Give it another in a view, or drop the source first.")
		}
	}
	return nil
}

// leaveSystems has the sources among some objects, which are about to be dropped, take
// back what they keep in their systems. One that cannot gets a warning.
func (d *definition) leaveSystems(ctx context.Context, ids []catalog.ID) {
	for _, id := range ids {
		o := d.cat.ByID(id)
		if o.Kind != catalog.Source || d.Core.options.Detached {
			continue
		}
		connector, err := d.connectorOf(o, d.cat.ByID(o.Into))
		if err != nil {
			continue
		}
		dropper, ok := connector.Consumer.(connectors.Dropper)
		if !ok {
			continue
		}
		d.stopSource(id)
		at, err := d.positions(id)
		if err == nil {
			err = connector.Redact(dropper.Drop(ctx, at))
		}
		if err != nil {
			d.Notices = append(d.Notices, sqlerr.Notice{
				Warning: true, Code: sqlerr.Warning, Detail: sqlerr.From(err).Message,
				Message: fmt.Sprintf("%s could not end its session with the broker", define.Describe(o)),
			})
		}
	}
}
