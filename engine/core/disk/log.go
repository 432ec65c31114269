package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/record"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	logPrefix    = "log-"
	positionSize = 8
	// An entry that nobody waits for is synced after this long, or this many bytes.
	syncDelay   = 200 * time.Millisecond
	maxUnsynced = 16 << 20
	// An entry below this size is written over zeros, so that its sync need not also
	// record that the file has grown.
	smallEntry = 16 << 10
)

var zeros [256 << 10]byte

func segmentName(first int64) string { return fmt.Sprintf("%s%019d", logPrefix, first) }

func appendPosition(dst []byte, position int64) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(position))
}

// Log is the journal.Log of a folder. An entry is written when it is appended, so
// a full disk refuses it before it happens; one sync then serves all who wait.
//
// A segment is synced before the next is made. So only the last can be torn, and
// file synced says how much of that one cannot.
type Log struct {
	folder *Folder
	// These are the sequencer's.
	buf     []byte
	records *record.Writer // nil if the next entry starts a segment
	zeroed  int64
	size    int64

	mu               sync.Mutex
	changed          sync.Cond
	file, marker     vfs.File
	appended, synced int64
	unsynced         int
	syncing          bool
	marked           [syncedSize]byte
	markAt           int64
	timer            *time.Timer // set while it runs
	// broken is set for good by a failed sync, after which nobody knows what the
	// file holds.
	broken error
}

// Log returns the folder's log, whose Close closes the folder.
func (f *Folder) Log() *Log {
	l := &Log{folder: f}
	l.changed.L = &l.mu
	return l
}

// Append implements journal.Log.
func (l *Log) Append(e *journal.Entry) error {
	l.mu.Lock()
	last, behind, err := l.appended, l.unsynced > maxUnsynced, l.broken
	l.mu.Unlock()
	if behind {
		err = l.Sync(last)
	}
	if err != nil {
		return err
	}
	data, err := stored.Append(appendPosition(l.buf[:0], last+1), e)
	if err != nil {
		return err
	}
	// The last byte is not zero, so the zeros ahead cannot complete a failed write.
	if data = append(data, '\n'); cap(data) <= maxUnsynced {
		l.buf = data
	}
	if err := l.write(last+1, data); err != nil {
		return err
	}
	l.size += int64(len(data))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.appended, l.unsynced = last+1, l.unsynced+len(data)
	if l.timer == nil {
		l.timer = time.AfterFunc(syncDelay, l.syncLate)
	}
	return nil
}

func (l *Log) write(position int64, data []byte) error {
	if l.records == nil {
		if err := l.startSegment(position); err != nil {
			return err
		}
	}
	if end := l.records.Size(); len(data) < smallEntry && end+int64(len(data)) > l.zeroed {
		// It grows with the segment. If it fails, the write below is still tried.
		n, _ := l.file.WriteAt(zeros[:min(max(end, smallEntry), int64(len(zeros)))], end)
		l.zeroed = end + int64(n)
	}
	if err := writeRecord(l.records, data); err != nil {
		l.records = nil
		return failure("write to the log in", l.folder.dir, err)
	}
	return nil
}

func (l *Log) startSegment(first int64) error {
	if err := l.endSegment(); err != nil {
		return err
	}
	var records *record.Writer
	file, err := l.folder.create(segmentName(first), func(file vfs.File) (err error) {
		records, err = startFile(file, segmentName(first), bufferSize)
		return err
	})
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.file, l.records, l.zeroed = file, records, 0
	return nil
}

func (l *Log) endSegment() error {
	l.records = nil
	err := l.Sync(l.appended)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file != nil {
		_ = l.file.Close() // the sync has said all there is to say
		l.file = nil
	}
	return err
}

func (l *Log) syncLate() {
	l.mu.Lock()
	last := l.appended
	l.timer = nil
	l.mu.Unlock()
	_ = l.Sync(last) // a failure stays, for the next caller
}

// Sync implements journal.Log.
func (l *Log) Sync(position int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.synced < position {
		switch {
		case l.broken != nil:
			return l.broken
		case l.syncing:
			l.changed.Wait()
		default:
			l.lead()
		}
	}
	return nil
}

// lead syncs all that has been appended, and lets go of the lock meanwhile.
func (l *Log) lead() {
	file, through := l.file, l.appended
	l.syncing, l.unsynced = true, 0
	l.mu.Unlock()
	err := file.SyncData()
	if err == nil {
		l.mark(through)
	}
	l.mu.Lock()
	if l.syncing = false; err == nil {
		l.synced = through
	} else {
		l.broken = sqlerr.From(failure("sync the log in", l.folder.dir, err)).
			WithHint("The last writes may or may not have happened. Mend the disk, and restart the server.")
	}
	l.changed.Broadcast()
}

// mark records that the log is durable up to a position. The record needs no sync,
// and may fail: an older one is as true.
func (l *Log) mark(position int64) {
	if l.marker == nil {
		return
	}
	_, _ = l.marker.WriteAt(appendSynced(l.marked[:0], position), l.markAt)
}

// Size implements journal.Log.
func (l *Log) Size() int64 { return l.size }

// Cut implements journal.Log.
func (l *Log) Cut() error {
	l.size = 0
	return l.endSegment()
}

// Drop implements journal.Log.
func (l *Log) Drop(through int64) error {
	firsts, err := l.segments()
	for _, first := range firsts {
		if first <= through {
			err = errors.Join(err, l.folder.Remove(segmentName(first)))
		}
	}
	return err
}

// Close implements journal.Log.
func (l *Log) Close() error {
	err := l.endSegment()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.timer != nil {
		l.timer.Stop()
	}
	if l.marker != nil {
		_, _ = l.marker.SyncData(), l.marker.Close() // as in mark
	}
	return errors.Join(err, l.folder.Close())
}
