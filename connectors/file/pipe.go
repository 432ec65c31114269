package file

import (
	"bytes"
	"io"
	"os"
	"sync"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// pipes holds a *pipe for each path that is not a regular file. What has been read
// from a pipe is gone for the whole process, so this is the process's state.
var pipes sync.Map

// pipe is a file that gives its bytes once. It keeps those that samples took.
type pipe struct {
	path string

	mu      sync.Mutex // held while a sample is read
	file    io.ReadCloser
	sampled bytes.Buffer
	spent   bool
}

func pipeAt(path string) *pipe {
	p, _ := pipes.LoadOrStore(path, &pipe{path: path})
	return p.(*pipe)
}

// open returns the pipe's bytes from the first, and what releases them.
func (p *pipe) open(sampling bool) (io.Reader, func(), error) {
	p.mu.Lock()
	if p.file == nil {
		file, err := os.Open(p.path)
		if err != nil {
			p.mu.Unlock()
			return nil, nil, openError(p.path, err)
		}
		p.file = file
	}
	start := bytes.NewReader(p.sampled.Bytes())
	switch {
	case sampling && p.spent:
		return start, p.mu.Unlock, nil
	case sampling:
		return io.MultiReader(start, io.TeeReader(p.file, &p.sampled)), p.mu.Unlock, nil
	}
	defer p.mu.Unlock()
	if p.spent {
		return nil, nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "%q is a pipe, and has already been read", p.path).
			WithHint("To use it twice, load it first: CREATE TABLE t AS SELECT * FROM read_file(...).")
	}
	p.spent = true
	return io.MultiReader(start, p.file), func() { _ = p.file.Close() }, nil
}
