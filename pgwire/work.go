package pgwire

import (
	"context"
	"sync"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

var errCanceled = sqlerr.New(sqlerr.QueryCanceled, "canceling statement due to user request")

// work hands out the context that a cancel request ends. One context serves all
// of a connection's messages until then, since a portal outlives its Execute.
type work struct {
	mu     sync.Mutex
	busy   bool
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (w *work) begin(life context.Context) context.Context {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx == nil || w.ctx.Err() != nil {
		w.ctx, w.cancel = context.WithCancelCause(life)
	}
	w.busy = true
	return w.ctx
}

func (w *work) end() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.busy = false
}

// interrupt cancels the message being handled. Between messages it does nothing.
func (w *work) interrupt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.busy {
		w.cancel(errCanceled)
	}
}
