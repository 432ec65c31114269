package script

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// tick is the longest that a table holds rows back to learn their widths,
	// and how often progress is redrawn.
	tick = 200 * time.Millisecond
	// progressAfter keeps quick statements from flickering.
	progressAfter = 500 * time.Millisecond
	progressText  = 30
	// The terminal's own wrapping is turned off around the progress line, so
	// that erasing one line always removes it.
	eraseLine, noWrap, wrap = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
)

// screen orders the output of a statement, of subscriptions and of the progress
// line, which come from different goroutines.
type screen struct {
	source  Source
	options Options

	mu     sync.Mutex
	timer  *time.Timer
	closed bool
	buf    []byte
	err    error
	// last printed last and is unfinished; held holds rows back. Either may be nil.
	last, held *result
	// statement is the offset of what has been running since a time, if any.
	statement int
	since     time.Time
	drawn     bool
}

func newScreen(source Source, o Options) *screen {
	s := &screen{source: source, options: o}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = time.AfterFunc(tick, s.refresh)
	return s
}

func (s *screen) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	s.release()
	if elapsed := time.Since(s.since); s.options.Progress && !s.since.IsZero() && elapsed >= progressAfter {
		at := s.source.place(s.statement)
		s.tell(fmt.Sprintf("%s%s%.1fs  %s:%d  %s%s", eraseLine, noWrap, elapsed.Seconds(), at.name, at.line, clipped(at.after, progressText), wrap))
		s.drawn = true
	}
	s.timer.Reset(tick)
}

func (s *screen) working(statement int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	s.statement, s.since = statement, time.Now()
}

func (s *screen) idle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	s.since = time.Time{}
}

func (s *screen) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.timer.Stop()
	s.release()
	s.erase()
}

// say writes a message to standard error.
func (s *screen) say(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	s.tell(text)
}

// print writes data to standard output.
func (s *screen) print(data []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.interrupt()
	s.write(data)
	return s.err
}

// The methods from here to open are called with mu held.

func (s *screen) tell(text string) {
	_, _ = io.WriteString(s.options.Stderr, text) // There is nowhere to report it.
}

func (s *screen) erase() {
	if s.drawn {
		s.tell(eraseLine)
		s.drawn = false
	}
}

func (s *screen) write(data []byte) {
	if len(data) == 0 || s.err != nil {
		return
	}
	s.erase()
	if _, err := s.options.Stdout.Write(data); err != nil {
		s.err = sqlerr.New(sqlerr.IOError, "could not write the rows: %v", err)
	}
}

// release prints the rows that are held back.
func (s *screen) release() {
	if r := s.held; r != nil {
		s.emit(r, false)
	}
}

func (s *screen) emit(r *result, final bool) {
	if s.last != r {
		s.interrupt()
	}
	s.buf = r.layout.take(s.buf[:0], s.last != r, final)
	if s.last, s.held = r, nil; final {
		s.last = nil
	}
	s.write(s.buf)
}

func (s *screen) interrupt() {
	if s.last != nil {
		s.write([]byte(s.last.layout.gap()))
		s.last = nil
	}
}

// open starts a result, which prints nothing until it has rows or is finished.
func (s *screen) open(l layout) *result { return &result{screen: s, layout: l} }

// result is the rows of one query on their way to the screen.
type result struct {
	screen *screen
	layout layout
}

func (r *result) add(rows *vec.Chunk) error {
	s := r.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held != r {
		s.release()
	}
	if s.held = r; r.layout.add(rows) {
		s.release()
	}
	return s.err
}

func (r *result) flush() error {
	s := r.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	s.release()
	return s.err
}

func (r *result) finish() error {
	s := r.screen
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held != r {
		s.release()
	}
	s.emit(r, true)
	return s.err
}
