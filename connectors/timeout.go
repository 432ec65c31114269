package connectors

import (
	"context"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Within runs a request that may take so long on the wall clock. If it fails because
// that time or ctx ran out, the error says so, whatever the driver made of it.
func Within(ctx context.Context, timeout time.Duration, request func(context.Context) error) error {
	deadline := time.Now().Add(timeout)
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	switch err := request(limited); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case !time.Now().Before(deadline):
		return sqlerr.New(sqlerr.ConnectionFailure, "no answer came within the timeout of %s", timeout).
			WithHint("If the system is only slow, raise the option timeout.")
	default:
		return err
	}
}
