// Package filesink writes a sink's batches as files in a folder. It is not API.
//
// A batch is written and synced under a hidden name, which holds the number after its
// last row. It gets its own name once the log says that it was sent:
//
//	.<label>.<end>.<name>.tmp  ->  <name>
//
// After a crash the log says which hidden files to finish and which to remove. Nothing
// depends on the files that are in sight, so others may move or delete those.
package filesink

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

type sink struct {
	resolve         option.Resolver
	folder, label   string
	stem, extension string
	format          string
	fields          []types.Field
	// staged is the path of the last batch.
	staged string
}

// formats are those of the extensions that a path may have.
var formats = map[string]string{".csv": "csv", ".jsonl": "json", ".ndjson": "json", ".json": "json", ".parquet": "parquet"}

var extensions = map[string]string{"csv": ".csv", "json": ".jsonl", "parquet": ".parquet"}

// New takes the options of a sink. It touches no file.
func New(s *option.Set, o *catalog.Object, resolve option.Resolver) connectors.Sink {
	path, given := s.Need("path", "out/"+url.PathEscape(o.Name)+".csv")
	if given && path.Value == "" {
		s.Fail(option.Invalid(path, "a folder, or a file whose name the batches share"))
	}
	k := &sink{resolve: resolve, folder: path.Value, label: o.Outlet.Label, stem: stemOf(o.Name), format: "csv", fields: o.Fields()}
	if extension := filepath.Ext(path.Value); formats[strings.ToLower(extension)] != "" {
		k.folder, k.stem = filepath.Dir(path.Value), strings.TrimSuffix(filepath.Base(path.Value), extension)
		k.format, k.extension = formats[strings.ToLower(extension)], extension
	}
	k.format = option.Read(s, "format", k.format, func(o cql.Option) (string, error) { return option.OneOf(o, "csv", "json", "parquet") })
	if k.extension == "" {
		k.extension = extensions[k.format]
	} else if formats[strings.ToLower(k.extension)] != k.format {
		s.Fail(option.Invalid(path, "a folder, or end in "+extensions[k.format]+" as the format says"))
	}
	return k
}

// maxStem leaves room for the rest of a hidden name, of the 255 bytes that file systems allow.
const maxStem = 100

// stemOf makes a sink's name the start of a file's, whatever it holds.
func stemOf(name string) string {
	stem := strings.ReplaceAll(url.QueryEscape(name), ".", "%2E")
	return stem[:min(len(stem), maxStem)]
}

func (k *sink) Batching() connectors.Batching {
	return connectors.Batching{Rows: 1_000_000, Interval: int64(time.Minute)}
}

func (k *sink) Close() {}

// open returns the folder, which it makes if need be.
func (k *sink) open() (string, error) {
	dir, err := k.resolve(k.folder)
	if err != nil {
		return "", err
	}
	return dir, failure(os.MkdirAll(dir, 0o777))
}

func (k *sink) Resume(_ context.Context, logged connectors.Progress, _ int64) (connectors.Progress, error) {
	dir, err := k.open()
	if err != nil {
		return logged, err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		end, name, ours := k.parseHidden(entry.Name())
		switch path := filepath.Join(dir, entry.Name()); {
		case !ours || err != nil:
		case end <= logged.Next:
			err = show(path, name)
		default:
			err = os.Remove(path)
		}
	}
	return logged, failure(err)
}

func (k *sink) parseHidden(hidden string) (end int64, name string, ours bool) {
	rest, ours := strings.CutPrefix(hidden, "."+k.label+".")
	number, name, _ := strings.Cut(strings.TrimSuffix(rest, ".tmp"), ".")
	end, err := strconv.ParseInt(number, 10, 64)
	return end, name, ours && err == nil
}

func (k *sink) Write(ctx context.Context, b connectors.Delivery) (connectors.Progress, error) {
	dir, err := k.open()
	if err != nil {
		return b.Progress, err
	}
	name := fmt.Sprintf("%s-%s-%s-%012d%s", k.stem, time.Unix(0, b.Time).UTC().Format("20060102T150405Z"), k.label, b.Next, k.extension)
	k.staged = filepath.Join(dir, fmt.Sprintf(".%s.%d.%s.tmp", k.label, b.End, name))
	f, err := os.OpenFile(k.staged, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return b.Progress, failure(err)
	}
	out := bufio.NewWriterSize(f, 64<<10)
	if err = k.encode(ctx, out, b); err == nil {
		err = errors.Join(out.Flush(), f.Sync(), syncFolder(dir))
	}
	if err = errors.Join(err, f.Close()); err == nil {
		return b.Sent(), nil
	}
	// If the file stays, Resume must come next, or it would pass for a batch that was sent.
	if os.Remove(k.staged) == nil && strings.HasPrefix(string(sqlerr.From(err).Code), "22") {
		return b.Progress, connectors.Refuse(err) // a value that Parquet cannot hold
	}
	return b.Progress, failure(err)
}

func (k *sink) encode(ctx context.Context, out io.Writer, b connectors.Delivery) error {
	if k.format == "parquet" {
		w := parquet.NewWriter(out, k.fields)
		if err := b.Parts(func(rows *vec.Batch) error { return errors.Join(ctx.Err(), w.Write(&rows.Chunk)) }); err != nil {
			return err
		}
		return w.Close()
	}
	o := format.Defaults(format.JSON)
	if k.format == "csv" {
		o = format.Defaults(format.CSV)
		o.Header = format.HeaderLine
	}
	e := format.NewEncoder(k.fields, o)
	text := e.AppendHeader(nil)
	return b.Parts(func(rows *vec.Batch) error {
		for i := range rows.N {
			text = e.AppendRow(text, &rows.Chunk, i)
		}
		_, err := out.Write(text)
		text = text[:0]
		return errors.Join(ctx.Err(), err)
	})
}

// Publish implements connectors.Stager.
func (k *sink) Publish() error {
	_, name, _ := k.parseHidden(filepath.Base(k.staged))
	return failure(show(k.staged, name))
}

func show(hidden, name string) error {
	dir := filepath.Dir(hidden)
	if err := os.Rename(hidden, filepath.Join(dir, name)); err != nil {
		return err
	}
	return syncFolder(dir)
}

func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func failure(err error) error {
	if _, known := errors.AsType[*sqlerr.Error](err); known || err == nil {
		return err
	}
	code := sqlerr.IOError
	if errors.Is(err, fs.ErrPermission) {
		code = sqlerr.InsufficientPrivilege
	}
	return sqlerr.New(code, "cannot write the sink's files: %v", err)
}
