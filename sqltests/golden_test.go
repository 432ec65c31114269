package sqltests

import (
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestGolden(t *testing.T) { golden(t, func() Options { return Options{} }) }

func TestNexmark(t *testing.T) {
	t.Parallel()
	passes(t, "../examples/nexmark/nexmark.slt", Options{Init: "../examples/nexmark/nexmark.sql"})
}

func golden(t *testing.T, options func() Options) {
	files, err := Find("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range files {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			passes(t, path, options())
		})
	}
}

func passes(t *testing.T, path string, o Options) {
	report, err := Run(t.Context(), path, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Failures {
		t.Error(f)
	}
}
