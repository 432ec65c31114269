// Package outsidetest has only tests, which run outside tables, caches, sources and sinks
// against real servers.
package outsidetest
