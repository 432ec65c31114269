// Package webhook posts a sink's rows to a URL as JSON. It is not API.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/connectors/retry"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// sink makes one request at a time, so that rows arrive in order. No value of a row is
// ever part of the URL or of a header.
type sink struct {
	client   *http.Client
	url      string
	header   http.Header
	timeout  time.Duration
	label    string
	payloads connectors.Payloads
	// lists is set if a body is an array of rows, however few.
	lists bool
}

const exampleURL = "https://host/path"

// NewSink takes the options of a sink. It makes no request until it has a row.
func NewSink(s *option.Set, o *catalog.Object, resolve option.Resolver) connectors.Sink {
	k := &sink{label: o.Outlet.Label, payloads: connectors.NewPayloads(s, o.Fields(), "json")}
	if given, ok := s.Need("url", exampleURL); ok {
		if u, err := url.Parse(given.Value); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
			s.Fail(sqlerr.New(sqlerr.InvalidParameterValue, `option "url" is not an HTTP URL`).At(given.ValueLoc.Pos()).WithHint("Write %s.", exampleURL))
		}
		k.url = given.Value
	}
	k.header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"freshet"}}
	if given, ok := s.Take("headers"); ok {
		s.Fail(k.readHeaders(given))
	}
	if given, ok := s.Take("authorization"); ok {
		s.Fail(k.setHeader(given, "Authorization", given.Value))
	}
	k.timeout = option.Read(s, "timeout", 10*time.Second, option.Timeout)
	for _, given := range o.Options {
		k.lists = k.lists || given.Name == "batch_rows" || given.Name == "batch_interval" || given.Name == "batch_window"
	}
	k.client = &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: option.TLS(s, resolve), IdleConnTimeout: time.Minute},
		// Most redirects would turn the POST into a GET, whose success would lose the rows.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return k
}

func (k *sink) readHeaders(o cql.Option) error {
	var headers map[string]string
	if json.Unmarshal([]byte(o.Value), &headers) != nil {
		return sqlerr.New(sqlerr.InvalidParameterValue, `option "headers" is not a JSON object of strings`).At(o.ValueLoc.Pos()).
			WithHint(`Write headers = '{"X-Api-Key": "${API_KEY}"}'.`)
	}
	for name, value := range headers {
		if err := k.setHeader(o, name, value); err != nil {
			return err
		}
	}
	return nil
}

// These are RFC 9110's token and field-value.
var headerName, headerValue = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$"), regexp.MustCompile(`^[^\x00-\x08\x0a-\x1f\x7f]*$`)

func (k *sink) setHeader(o cql.Option, name, value string) error {
	if !headerName.MatchString(name) || !headerValue.MatchString(value) {
		return sqlerr.New(sqlerr.InvalidParameterValue, "option %q has a character that an HTTP header cannot hold", o.Name).At(o.ValueLoc.Pos())
	}
	k.header.Set(name, value)
	return nil
}

func (k *sink) Batching() connectors.Batching {
	if k.lists {
		return connectors.Batching{Rows: 1000}
	}
	return connectors.Batching{Rows: 1}
}

func (k *sink) Close() { k.client.CloseIdleConnections() }

func (k *sink) Resume(_ context.Context, logged connectors.Progress, _ int64) (connectors.Progress, error) {
	return logged, nil
}

func (k *sink) Write(ctx context.Context, b connectors.Delivery) (connectors.Progress, error) {
	body, key, err := k.encode(b)
	if err == nil {
		err = connectors.Within(ctx, k.timeout, func(ctx context.Context) error { return k.post(ctx, body, key) })
	}
	if err != nil {
		return b.Progress, err
	}
	return b.Sent(), nil
}

// encode returns a request's body and its key. A list may end elsewhere when it is sent
// again, so each of its rows has a key too.
func (k *sink) encode(b connectors.Delivery) (body []byte, key string, err error) {
	key = connectors.IdempotencyKey(k.label, b.Next)
	separator := '['
	err = b.Each(func(number int64, rows *vec.Batch, i int) error {
		if !k.lists {
			body = k.payloads.Append(body, rows, i)
			return nil
		}
		body = fmt.Appendf(body, `%c{"idempotency_key":%q,"row":`, separator, connectors.IdempotencyKey(k.label, number))
		body, separator = append(k.payloads.Append(body, rows, i), '}'), ','
		return nil
	})
	if k.lists {
		body, key = append(body, ']'), fmt.Sprint(key, "-", b.End-1)
	}
	return body, key, err
}

// Of an answer, this much is read so that its connection can be used again, and this much is shown.
const maxRead, maxShown = 64 << 10, 200

func (k *sink) post(ctx context.Context, body []byte, key string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, k.url, bytes.NewReader(body))
	if err != nil {
		return unreachable(err)
	}
	request.Header = k.header.Clone()
	request.Header.Set("Idempotency-Key", key)
	response, err := k.client.Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxRead)) // the status says all that counts
	if response.StatusCode/100 == 2 {
		return nil
	}
	said := strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	if text = bytes.TrimSpace(text); len(text) > 0 {
		said += ": " + strconv.Quote(string(text[:min(len(text), maxShown)]))
	}
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return connectors.Refuse(sqlerr.New(sqlerr.DataException, "the webhook answered %s", said))
	}
	return retry.NotBefore(sqlerr.New(sqlerr.ConnectionFailure, "the webhook answered %s", said), retryAfter(response.Header.Get("Retry-After")))
}

// retryAfter reads a number of seconds or a date. It gives 0 for anything else.
func retryAfter(text string) time.Duration {
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	return 0
}

// unreachable leaves out the URL, whose path is often a secret.
func unreachable(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	return sqlerr.New(sqlerr.UnableToConnect, "cannot reach the webhook: %v", err)
}
