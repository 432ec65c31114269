// Package clients runs real PostgreSQL clients and drivers against a server: the
// scripts in testdata, psql on a terminal, and Go's own. It has only tests.
//
// A test whose client is not installed is skipped, or fails if CI is set. PSQL
// lists the psql programs to try beside the one on the PATH, and NODE_PATH says
// where node finds package pg.
package clients
