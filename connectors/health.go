package connectors

import (
	"sync"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Health records how a connector's dealings with its system go. It is safe for
// concurrent use, and its zero value has had none.
type Health struct {
	mu     sync.Mutex
	status Status
}

// Status is a Health at one moment. Times are the engine's, and 0 for never.
type Status struct {
	// Failing is set if the last attempt failed.
	Failing bool
	// Err is the last failure, which stays after a recovery.
	Err               *sqlerr.Error
	Succeeded, Failed int64
}

// Note records an attempt. err, which is nil for a success, must hold no secret.
func (h *Health) Note(now int64, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.status.Failing = err != nil; h.status.Failing {
		h.status.Err, h.status.Failed = sqlerr.From(err), now
	} else {
		h.status.Succeeded = now
	}
}

// Status returns what has been recorded.
func (h *Health) Status() Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.status
}
