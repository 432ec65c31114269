package main

import (
	"log/slog"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"freshet": main})
}

func TestCommands(t *testing.T) {
	if _, err := exec.LookPath("psql"); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FRESHET_HTTP", "off") // Scripts run side by side.
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"await": await},
	})
}

// await FILE PATTERN waits until a background command has written a match, and
// sets $MATCH to its last group.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[1])
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[0]))
		if match := pattern.FindSubmatch(text); match != nil {
			ts.Setenv("MATCH", string(match[len(match)-1]))
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("no match for %s in %s:\n%s", args[1], args[0], text)
		}
	}
}

func TestSecondServerGetsAnotherHTTPPort(t *testing.T) {
	for range 2 {
		listener, err := listenHTTP("", slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
	}
}
