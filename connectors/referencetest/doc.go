// Package referencetest has only tests. They use outside tables and caches through
// SQL, against real PostgreSQL and Redis servers.
package referencetest
