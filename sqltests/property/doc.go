// Package property compares the engine with a naive model of the dialect, on
// random streams, tables, queries and logs. It has only tests, and is not API.
//
// The model shares no code with the engine. It lists each query's steps
// (steps_test.go), and at every one works out each window from all the events so
// far (window_test.go), runs the query over plain slices (term_test.go and its
// neighbours), and compares the result with the one before (form_test.go).
//
// A piece of a query is a term: its SQL together with its meaning. To cover a new
// construct, write a function that builds its term, and add a line that draws it
// to streamRules, fromRules or queryRules in generate_test.go.
//
// The operators that turn streams into a stream (stream joins, gates, samplers and
// OVER) have a test of their own, pipeline_test.go, and its model beside it.
//
// The tests run a fixed seed. For more cases and other seeds:
//
//	go test ./sqltests/property -rapid.checks=5000 -rapid.seed=0
package property
