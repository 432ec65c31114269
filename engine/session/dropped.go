package session

import (
	"fmt"
	"sync"

	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// dropped counts the rows that ISTREAM and its like leave out over the history,
// because an expression fails for them. A running query would record them in
// freshet.rejects, to which a statement that only reads does not write.
type dropped struct {
	session *Session

	mu    sync.Mutex
	rows  int64
	cause *sqlerr.Error
}

// add may be called from several goroutines.
func (d *dropped) add(r exec.Rejected) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.rows++; d.cause == nil {
		d.cause = r.Err
	}
}

// warn tells the client of the rows dropped since it was last told.
func (d *dropped) warn() {
	d.mu.Lock()
	rows, cause := d.rows, d.cause
	d.rows, d.cause = 0, nil
	d.mu.Unlock()
	switch {
	case rows == 1:
		d.session.warn(cause.Code, "1 row was left out: "+cause.Message)
	case rows > 1:
		d.session.warn(cause.Code, fmt.Sprintf("%d rows were left out for errors such as: %s", rows, cause.Message))
	}
}
