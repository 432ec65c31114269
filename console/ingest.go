package console

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// maxBody bounds a request's body, both as it is sent and once it is unpacked.
const maxBody = 64 << 20

var (
	errTooLarge = refusal{http.StatusRequestEntityTooLarge,
		sqlerr.New(sqlerr.ProgramLimitExceeded, "the body is larger than %d MiB", maxBody>>20).WithHint("Send it in parts, or use COPY.")}
	gzipMagic = []byte{0x1f, 0x8b}
)

// receipt answers a POST whose rows are durable.
type receipt struct {
	Rows    int64      `json:"rows"`
	Notices []*problem `json:"notices,omitempty"`
}

// upload is the client of a COPY FROM STDIN whose input is a request's body.
type upload struct {
	noCopy
	receipt
	body io.Reader
	// broken is why the body could not be read to its end.
	broken error
}

// serveIngest runs one atomic COPY, which returns once its commit is synced.
func (s *Server) serveIngest(w http.ResponseWriter, r *http.Request) error {
	u := &upload{}
	ctx, ses, done, err := s.open(r, u)
	if err != nil {
		return err
	}
	defer done()
	stmt := &cql.Copy{Table: cql.ObjectName{Name: r.PathValue("name")}, From: true}
	if o, err := s.core.Catalog().Resolve(stmt.Table); err != nil {
		return err
	} else if o.Kind != catalog.Stream {
		return sqlerr.New(sqlerr.WrongObjectType, "%s is not a stream", define.Describe(o))
	}
	if stmt.Options, err = copyOptions(r); err != nil {
		return err
	}
	if u.body, err = unpacked(w, r); err != nil {
		return err
	}
	p, err := ses.Start(ctx, session.NewStatement("", cql.Parsed{Statement: stmt}))
	switch {
	case u.broken != nil:
		return u.broken
	case err != nil:
		return err
	}
	u.Rows = p.Count()
	writeJSON(w, http.StatusOK, u.receipt)
	return nil
}

// copyOptions returns the parameters of the URL, and the format that Content-Type names.
func copyOptions(r *http.Request) (options []cql.Option, err error) {
	parameters := r.URL.Query()
	if parameters.Has("atomic") {
		return nil, sqlerr.Unsupported("option \"atomic\" over HTTP", "A request is taken whole or not at all. Send several.")
	}
	if !parameters.Has("format") {
		format, err := formatOf(r.Header.Get("Content-Type"))
		if err != nil {
			return nil, err
		}
		parameters.Set("format", format)
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		for _, value := range parameters[name] {
			options = append(options, cql.Option{Name: name, Value: value})
		}
	}
	return options, nil
}

func formatOf(contentType string) (string, error) {
	kind, parameters, _ := mime.ParseMediaType(contentType) // What does not parse says nothing.
	switch kind {
	case "application/json", "application/x-ndjson", "application/ndjson", "application/jsonl", "application/jsonlines", "application/x-jsonlines":
		return "json", nil
	case "text/csv", "application/csv":
		if parameters["header"] == "absent" {
			return "csv", nil
		}
		return "auto", nil
	// curl calls whatever it posts a form.
	case "", "text/plain", "text/tab-separated-values", "application/octet-stream", "application/gzip", "application/x-www-form-urlencoded":
		return "auto", nil
	}
	if strings.HasSuffix(kind, "+json") {
		return "json", nil
	}
	return "", refusal{http.StatusUnsupportedMediaType, sqlerr.Unsupported("a body of type "+kind,
		"Send application/json, application/x-ndjson or text/csv. With curl, use --data-binary @FILE.")}
}

// unpacked returns the body, without its gzip whether or not that was declared.
func unpacked(w http.ResponseWriter, r *http.Request) (io.Reader, error) {
	encoding := strings.ToLower(r.Header.Get("Content-Encoding"))
	if !slices.Contains([]string{"", "identity", "gzip", "x-gzip"}, encoding) {
		return nil, refusal{http.StatusUnsupportedMediaType, sqlerr.Unsupported("content encoding "+encoding, "Use gzip, or none.")}
	}
	if r.ContentLength > maxBody {
		return nil, errTooLarge
	}
	body := bufio.NewReader(http.MaxBytesReader(w, r.Body, maxBody))
	head, err := body.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, bodyError(err)
	}
	if !bytes.Equal(head, gzipMagic) && !strings.HasSuffix(encoding, "gzip") {
		return body, nil
	}
	plain, err := gzip.NewReader(body)
	if err != nil {
		return nil, bodyError(err)
	}
	return http.MaxBytesReader(w, plain, maxBody), nil
}

func bodyError(err error) error {
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return errTooLarge
	}
	return sqlerr.New(sqlerr.BadCopyFileFormat, "cannot read the request's body: %v", err)
}

// Notice implements session.Client.
func (u *upload) Notice(n sqlerr.Notice) { u.Notices = append(u.Notices, noticeProblem(n)) }

// CopyIn implements session.Client.
func (u *upload) CopyIn(bool, int) (io.Reader, error) { return u, nil }

// Read never passes on io.ErrUnexpectedEOF, which a decoder might take for the end.
func (u *upload) Read(p []byte) (int, error) {
	if u.broken != nil {
		return 0, u.broken
	}
	n, err := u.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		u.broken = bodyError(err)
		return n, u.broken
	}
	return n, err
}
