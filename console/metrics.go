package console

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const prefix = "freshet_"

// family is a metric with a sample for each object of which value has one.
type family struct {
	name, label string
	kind        prometheus.ValueType
	help        string
	value       func(o *object, clock float64) *float64
}

const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue

var families = []family{
	{"stream_events_total", "stream", counter, "Events released.",
		func(o *object, _ float64) *float64 { return o.Events }},
	{"stream_waiting_events", "stream", gauge, "Events that wait for the frontier.",
		func(o *object, _ float64) *float64 { return o.Waiting }},
	{"stream_lag_seconds", "stream", gauge, "The clock less the frontier.",
		func(o *object, clock float64) *float64 { return when(o.Events != nil, o.lag(clock)) }},
	{"stream_retained_bytes", "stream", gauge, "Size of the history.",
		func(o *object, _ float64) *float64 { return when(o.Events != nil, &o.Bytes) }},
	{"stream_subscribers", "stream", gauge, "Subscriptions to the stream by its name.",
		func(o *object, _ float64) *float64 { return o.Subscribers }},

	{"query_input_rows_total", "query", counter, "Rows given to the query.",
		func(o *object, _ float64) *float64 { return when(o.Status != nil, &o.RowsIn) }},
	{"query_queued_rows", "query", gauge, "Rows that wait for another input or for a cache.",
		func(o *object, _ float64) *float64 { return when(o.Status != nil, &o.Queued) }},
	{"query_lag_seconds", "query", gauge, "The clock less the query's time.",
		func(o *object, clock float64) *float64 { return when(o.Status != nil, o.lag(clock)) }},
	{"query_state_rows", "query", gauge, "Rows that its operators keep.",
		func(o *object, _ float64) *float64 { return o.StateRows }},
	{"query_state_bytes", "query", gauge, "Bytes that its operators keep.",
		func(o *object, _ float64) *float64 { return o.StateBytes }},
	{"query_failed", "query", gauge, "1 if the query has stopped with an error.",
		func(o *object, _ float64) *float64 { return is(o.Status, "failed") }},
	{"query_paused", "query", gauge, "1 if the query was paused for want of memory.",
		func(o *object, _ float64) *float64 { return is(o.Status, "paused") }},

	{"connector_failing", "connector", gauge, "1 if the last attempt to reach the outside system failed.",
		func(o *object, _ float64) *float64 { return is(o.State, "failing") }},
	{"connector_paused", "connector", gauge, "1 if the source or sink is paused.",
		func(o *object, _ float64) *float64 { return is(o.State, "paused") }},
	{"connector_events_total", "connector", counter, "Events that a source has read or a sink has delivered.",
		func(o *object, _ float64) *float64 { return o.Carried }},
	{"connector_lag", "connector", gauge, "What a source has yet to read or a sink to deliver.",
		func(o *object, _ float64) *float64 { return o.Backlog }},
	{"cache_hits_total", "cache", counter, "Keys that the cache answered by itself.",
		func(o *object, _ float64) *float64 { return o.Hits }},
	{"cache_misses_total", "cache", counter, "Keys for which it asked the outside system.",
		func(o *object, _ float64) *float64 { return o.Misses }},

	{"rejected_rows_total", "object", counter, "Rows that were set aside.",
		func(o *object, _ float64) *float64 { return &o.Rejected }},
}

var (
	waitingFor  = prometheus.NewDesc(prefix+"query_waiting_for", "1 for the input that holds the query's time back.", []string{"query", "input"}, nil)
	connections = prometheus.NewDesc(prefix+"connections", "Open PostgreSQL connections.", nil, nil)
	buildInfo   = prometheus.NewDesc(prefix+"build_info", "1, with the version as a label.", []string{"version"}, nil)
)

func when(applies bool, value *float64) *float64 {
	if !applies {
		return nil
	}
	return value
}

func is(text *string, want string) *float64 {
	if text != nil && *text == want {
		return new(1.0)
	}
	return when(text != nil, new(0.0))
}

func (o *object) lag(clock float64) *float64 {
	if o.Time == nil || o.Closed {
		return nil
	}
	return new(clock - *o.Time)
}

func (d *dataflow) collect(out chan<- prometheus.Metric) {
	out <- prometheus.MustNewConstMetric(buildInfo, gauge, 1, d.Version)
	out <- prometheus.MustNewConstMetric(connections, gauge, float64(d.Connections))
	for _, f := range families {
		desc := prometheus.NewDesc(prefix+f.name, f.help, []string{f.label}, nil)
		for i := range d.Objects {
			if v := f.value(&d.Objects[i], d.Clock); v != nil {
				out <- prometheus.MustNewConstMetric(desc, f.kind, *v, d.Objects[i].Name)
			}
		}
	}
	for _, o := range d.Objects {
		if o.WaitingFor != nil {
			out <- prometheus.MustNewConstMetric(waitingFor, gauge, 1, o.Name, *o.WaitingFor)
		}
	}
}

// registerProcess sets up the metrics that are the same for every role.
func (s *Server) registerProcess() {
	s.process = prometheus.NewRegistry()
	s.requests = prometheus.NewCounterVec(prometheus.CounterOpts{Name: "http_requests_total", Help: "HTTP requests answered."}, []string{"route", "code"})
	prometheus.WrapRegistererWithPrefix(prefix, s.process).MustRegister(
		s.requests, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
}

func (s *Server) counted(route string, h http.Handler) http.Handler {
	return promhttp.InstrumentHandlerCounter(s.requests.MustCurryWith(prometheus.Labels{"route": route}), h)
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	d, err := s.readDataflow(r)
	if err != nil {
		return err
	}
	objects := prometheus.NewRegistry()
	if err := objects.Register(prometheus.CollectorFunc(d.collect)); err != nil {
		return err
	}
	promhttp.HandlerFor(prometheus.Gatherers{s.process, objects}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	return nil
}
