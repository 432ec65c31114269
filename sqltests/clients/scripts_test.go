//go:build unix

package clients

import "testing"

const (
	// python is the one that Debian's packages are for.
	python = "/usr/bin/python3"
	jdbc   = "/usr/share/java/postgresql.jar"
)

// Each script takes a port, and exits with 0 if it finds what it should.
func TestScripts(t *testing.T) {
	for _, s := range []struct {
		name           string
		probe, command []string
	}{
		{"psql", []string{"psql", "--version"}, []string{"bash", "testdata/psql.sh"}},
		{"ODBC", []string{"odbcinst", "-q", "-d", "-n", "PostgreSQL Unicode"}, []string{"bash", "testdata/odbc.sh"}},
		{"JDBC", []string{"sh", "-c", "command -v javac && ls " + jdbc}, []string{"java", "-cp", jdbc, "testdata/Jdbc.java"}},
		{"node-postgres", []string{"node", "-e", "require('pg')"}, []string{"node", "testdata/nodepg.js"}},
		{"SQLAlchemy", pythonHas("sqlalchemy", "psycopg2"), []string{python, "testdata/sqla.py"}},
		{"psycopg", pythonHas("psycopg"), []string{python, "testdata/psycopg3.py"}},
		{"asyncpg", pythonHas("asyncpg"), []string{python, "testdata/asyncpg_pool.py"}},
		{"pandas", pythonHas("pandas", "sqlalchemy", "psycopg2"), []string{python, "testdata/frames.py"}},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			need(t, s.name, s.probe...)
			server := start(t)
			run(t, "", append(s.command, server.port)...)
			server.wantNoErrors(t)
		})
	}
}

func pythonHas(modules ...string) []string {
	const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	return append([]string{python, "-c", probe}, modules...)
}
