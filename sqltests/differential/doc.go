// Package differential sends generated SQL to Freshet and to a real PostgreSQL 15,
// and compares the columns' names and types, the values and the SQLSTATEs. It has
// only tests, and is not API.
//
// An expression is a tree of forms. There is a form for every overload in the
// registry (calls_test.go), so a new function is compared without being listed, and
// for every piece of syntax (syntax_test.go). The leaves are edge values and random
// ones (values_test.go, flavours_test.go), as constants or as columns. Queries run
// over three small tables (query_test.go and its neighbours).
//
// Everything that is left out, or allowed to differ, is in exclusions_test.go.
//
// The tests run a fixed seed. For more cases and other seeds:
//
//	make differential SEED=7
package differential
