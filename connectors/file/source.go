package file

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// maxOpen is the most files that a source keeps open while it reads others.
const maxOpen = 32

// consumer is the connectors.Consumer of a file, a glob or a folder.
type consumer struct {
	folder   folder
	settings *settings
	queried  bool
	// follow is set if it goes on to read new lines and new files, and latest if only those.
	follow, latest bool
	// settle is how long a file must be left alone before its writer is taken to be done.
	settle time.Duration
	// notes say how the first file does not match the stream.
	notes []string
}

// NewConsumer takes the options of a source.
func NewConsumer(s *option.Set, t connectors.Target) connectors.Consumer {
	path, _ := s.Need("path", "events.csv")
	c := &consumer{folder: folder{path.Value, t.Resolve}, queried: t.Queried}
	c.follow = option.Read(s, "follow", false, option.Bool)
	c.settle = time.Duration(option.Read(s, "settle", int64(5*time.Second), option.Duration))
	c.latest = option.Read(s, "start", false, func(o cql.Option) (bool, error) {
		word, err := option.OneOf(o, "earliest", "latest")
		if word == "latest" && !c.follow {
			err = option.Invalid(o, "'earliest' for files that are not followed").WithHint("Add follow = true.")
		}
		return word == "latest", err
	})
	if t.Queried {
		c.settings = takeSettings(s, "encoding", "skip")
		c.settings.kind = linesKind
		return c
	}
	c.settings = takeSettings(s, optionNames...)
	c.settings.columns, c.settings.partial, c.settings.lenient = t.Stream.Fields(), true, true
	if zone := &c.settings.format.Time.Zone; *zone == nil && t.Zone != "" {
		var err error
		*zone, err = datetime.LoadZone(t.Zone)
		s.Fail(err)
	}
	return c
}

func errNotRegular(path string) error {
	return sqlerr.New(sqlerr.WrongObjectType, "%q is neither a file nor a folder", path).
		WithHint("A source must be able to read its files again. For a pipe, use COPY ... (FORMAT auto, atomic false).")
}

func errPattern(path string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "%q is not a valid pattern of files", path).WithHint("Close each [ with a ].")
}

// watch is a consumer at work.
type watch struct {
	*consumer
	partitions []*partition
	// many is set if the path is a glob or a folder.
	many bool
}

func (w *watch) close() {
	for _, p := range w.partitions {
		p.close()
	}
}

// Start implements connectors.Consumer. It fixes the files of a source that does not follow.
func (c *consumer) Start(ctx context.Context) (map[string]connectors.Position, error) {
	w := &watch{consumer: c}
	defer w.close()
	if _, err := w.survey(true); err != nil {
		return nil, err
	}
	if listed, _, _ := c.folder.list(); len(listed) == 0 && !c.follow {
		return nil, sqlerr.New(sqlerr.UndefinedFile, "there is no file at %q", c.folder.path).WithHint("To wait for one, add follow = true.")
	}
	if len(w.partitions) > 0 {
		// Whatever is wrong with the first file is likely to be wrong with them all.
		p := w.partitions[0]
		err := w.open(p)
		if err == nil {
			for _, note := range p.reader.file.notes {
				c.notes = append(c.notes, "in "+nameOf(p.Path)+", "+note)
			}
		}
		if p.close(); err != nil && !errors.Is(err, errMoved) && !w.mayMend(p, err) {
			return nil, err
		}
	}
	at := map[string]connectors.Position{}
	for _, p := range w.partitions {
		for c.latest && w.pending(p) && ctx.Err() == nil {
			if _, err := w.next(p); errors.Is(err, errMoved) {
				break
			} else if err != nil {
				return nil, err
			}
		}
		p.close()
		at[p.name] = p.position()
	}
	return at, ctx.Err()
}

// Notes implements connectors.Noter.
func (c *consumer) Notes() []string { return c.notes }

// Consume implements connectors.Consumer.
func (c *consumer) Consume(ctx context.Context, from map[string]connectors.Position, to connectors.Feed) error {
	w := &watch{consumer: c}
	defer w.close()
	for _, name := range slices.Sorted(maps.Keys(from)) {
		p := &partition{name: name, offset: from[name].Offset}
		if err := json.Unmarshal([]byte(from[name].Mark), &p.mark); err != nil {
			return sqlerr.New(sqlerr.DataCorrupted, "the position in %s cannot be read: %v", nameOf(name), err)
		}
		p.stem, w.partitions = stem(p.Path), append(w.partitions, p)
	}
	for {
		batches, err := w.survey(c.follow)
		if err != nil {
			return err
		}
		for _, p := range w.partitions {
			batches = append(batches, w.batch(p))
		}
		if err := to.Deliver(ctx, batches...); err != nil {
			return err
		}
		if !c.follow && !slices.ContainsFunc(w.partitions, w.pending) {
			return nil
		}
		switch moved, err := w.read(ctx, to); {
		case err != nil:
			return err
		case !moved:
			select {
			case <-time.After(connectors.Poll):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

// read delivers what the survey has found, file after file, and reports whether it should
// go on at once. A file that gets ahead of the others in time waits for them.
func (w *watch) read(ctx context.Context, to connectors.Feed) (bool, error) {
	stretches, open := 0, 0
	for _, p := range w.partitions {
		for (p.reader != nil || w.pending(p)) && !to.Ahead(p.name) {
			b, err := w.next(p)
			if errors.Is(err, errMoved) {
				p.close()
				break
			}
			if err == nil {
				err = to.Deliver(ctx, b)
			}
			if stretches++; err != nil {
				return false, err
			}
		}
		if p.reader != nil {
			if open++; open > maxOpen {
				p.close()
			}
		}
	}
	return stretches > 0, nil
}
