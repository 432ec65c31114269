package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestNearest(t *testing.T) {
	names := []string{"lateness", "on_late", "time", "SensorId"}
	for typed, want := range map[string]string{
		"latness": "lateness", "tiem": "time", "sensorid": "SensorId", "retention": "", "x": "",
	} {
		if got, ok := Nearest(typed, names); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", typed, got, ok, want)
		}
	}
}

func TestFrom(t *testing.T) {
	for err, want := range map[error]Code{
		fmt.Errorf("wrapped: %w", New(DivisionByZero, "division by zero")): DivisionByZero,
		context.Canceled:    QueryCanceled,
		errors.New("other"): InternalError,
	} {
		if got := From(err).Code; got != want {
			t.Errorf("From(%v) has code %s, want %s", err, got, want)
		}
	}
}

func TestAtKeepsTheInnermostPosition(t *testing.T) {
	shared := New(SyntaxError, "syntax error")
	if got := shared.At(7).At(1).Position; got != 7 || shared.Position != 0 {
		t.Errorf("position %d, and %d in the original; want 7 and 0", got, shared.Position)
	}
}
