package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestExamples runs each example script that has its output beside it.
func TestExamples(t *testing.T) {
	outputs, err := filepath.Glob("../../examples/*/*.out")
	if err != nil || len(outputs) == 0 {
		t.Fatalf("found %d examples: %v", len(outputs), err)
	}
	for _, output := range outputs {
		script := strings.TrimSuffix(filepath.Base(output), ".out") + ".sql"
		t.Run(script, func(t *testing.T) {
			want, err := os.ReadFile(output)
			if err != nil {
				t.Fatal(err)
			}
			var notices strings.Builder
			run := exec.CommandContext(t.Context(), "freshet", "run", script) // TestMain has put it on the path
			run.Dir, run.Stderr = filepath.Dir(output), &notices
			if got, err := run.Output(); err != nil || string(got) != string(want) {
				t.Errorf("printed\n%s\nand not\n%s\n%v\n%s", got, want, err, &notices)
			}
		})
	}
}
