//go:build unix

package testserver

import "testing"

// Chromium returns the path of the browser that the console's tests drive.
func Chromium(t testing.TB) string {
	t.Helper()
	return find(t, "chromium", "")
}
