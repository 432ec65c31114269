package outsidetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/freshet-sql/freshet/sqltests"
)

const examples = "../../examples/reference"

// TestDetached runs the example's scripts with neither their servers nor their variables.
func TestDetached(t *testing.T) {
	for _, home := range []string{"2-postgres.sql", "2-redis.sql"} {
		var script []byte
		for _, name := range []string{"1-readings.sql", home, "3-alerts.sql"} {
			text, err := os.ReadFile(filepath.Join(examples, name))
			if err != nil {
				t.Fatal(err)
			}
			script = append(script, text...)
		}
		app := filepath.Join(t.TempDir(), "app.sql")
		if err := os.WriteFile(app, script, 0o600); err != nil {
			t.Fatal(err)
		}
		report, err := sqltests.Run(t.Context(), filepath.Join(examples, "alerts.slt"), sqltests.Options{Init: app})
		if err != nil || len(report.Failures) > 0 || report.Passed == 0 {
			t.Errorf("%s: %v %+v", home, err, report)
		}
	}
}

// TestDetachedSinks reads sinks whose systems and variables are not there.
func TestDetachedSinks(t *testing.T) {
	report, err := sqltests.Run(t.Context(), "testdata/sinks.slt", sqltests.Options{Init: "testdata/sinks.sql"})
	if err != nil || len(report.Failures) > 0 || report.Passed == 0 {
		t.Errorf("%v %+v", err, report)
	}
	if _, err := os.Stat("never-written"); err == nil {
		t.Error("a detached sink made its folder")
	}
}

func TestDetachedSources(t *testing.T) {
	report, err := sqltests.Run(t.Context(), "testdata/sources.slt", sqltests.Options{Init: "testdata/sources.sql"})
	if err != nil || len(report.Failures) > 0 || report.Passed == 0 {
		t.Errorf("%v %+v", err, report)
	}
}
