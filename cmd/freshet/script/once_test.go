package script_test

import (
	"io"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/cmd/freshet/script"
	"github.com/freshet-sql/freshet/engine/core"
)

// overtaken is input that lets something else happen before it is read.
type overtaken struct {
	io.Reader
	first func()
}

func (o *overtaken) Read(p []byte) (int, error) {
	if first := o.first; first != nil {
		o.first = nil
		first()
	}
	return o.Reader.Read(p)
}

func TestAStatementThatAnotherRunOvertakesIsDone(t *testing.T) {
	engine, err := core.Open(core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	run := func(sql string, input io.Reader) (string, error) {
		var out strings.Builder
		options := script.Options{Format: script.CSV, Once: true, Stdin: input, Stdout: &out, Stderr: io.Discard}
		runner := script.New(engine, script.Source{Name: "init.sql", Text: sql}, options)
		defer runner.Close()
		err := runner.Run(t.Context())
		return out.String(), err
	}
	const sql = "CREATE STREAM s (t bigint) WITH (time = 't'); COPY s FROM STDIN; SELECT count(*) FROM s"
	rows := func() io.Reader { return strings.NewReader("1\n2\n") }
	got, err := run(sql, &overtaken{rows(), func() {
		if _, err := run(sql, rows()); err != nil {
			t.Error(err)
		}
	}})
	if want := "count\n2\n"; got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
	if _, err := run("INSERT INTO s VALUES (1)", nil); err == nil {
		t.Error("a late event that no run has written was let pass")
	}
}
