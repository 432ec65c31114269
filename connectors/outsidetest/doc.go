// Package outsidetest has only tests, which run outside tables, caches and sinks
// against real servers.
package outsidetest
