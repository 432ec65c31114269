package disk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
)

const syncedSize = positionSize + crc32.Size

func appendSynced(dst []byte, position int64) []byte {
	dst = appendPosition(dst, position)
	return binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst))
}

func (f *Folder) putSynced(position int64) error {
	file, err := f.create(syncedFile, func(file vfs.File) error {
		_, err := startFile(file, syncedFile, syncedSize)
		if err == nil {
			_, err = file.Write(appendSynced(nil, position))
		}
		return err
	})
	if err != nil {
		return err
	}
	return failure("close", f.path(syncedFile), file.Close())
}

// openMarker opens file synced, and returns the position that it vouches for.
func (l *Log) openMarker() (int64, error) {
	f := l.folder
	r, err := f.open(syncedFile)
	if errors.Is(err, fs.ErrNotExist) {
		if err = f.putSynced(0); err == nil {
			r, err = f.open(syncedFile)
		}
	}
	if err != nil {
		return 0, failure("open", f.path(syncedFile), err)
	}
	defer r.close()
	l.markAt = r.records.Offset()
	if _, err = r.file.ReadAt(l.marked[:], l.markAt); err == nil {
		l.marker, err = f.fs.OpenReadWrite(r.path, category)
	}
	position := int64(binary.LittleEndian.Uint64(l.marked[:]))
	if !bytes.Equal(l.marked[:], appendSynced(nil, position)) {
		position = 0 // it is written in place, and so may be torn
	}
	return position, failure("open", r.path, err)
}

// segments returns the first position of each segment, in order.
func (l *Log) segments() ([]int64, error) {
	names, err := l.folder.List(logPrefix)
	var firsts []int64
	for _, name := range names {
		if first, err := strconv.ParseInt(strings.TrimPrefix(name, logPrefix), 10, 64); err == nil {
			firsts = append(firsts, first)
		}
	}
	return firsts, err
}

// Replay implements journal.Log.
func (l *Log) Replay(after int64, apply func(*journal.Entry) error) error {
	durable, err := l.openMarker()
	if err != nil {
		return err
	}
	firsts, err := l.segments()
	if err != nil {
		return err
	}
	firsts = slices.DeleteFunc(firsts, func(first int64) bool { return first <= after })
	last, path := after, l.folder.dir
	for i, first := range firsts {
		if first != last+1 {
			return lost(path, last+1, first-1)
		}
		through := int64(math.MaxInt64)
		if i+1 < len(firsts) {
			through = firsts[i+1] - 1
		}
		path = l.folder.path(segmentName(first))
		if last, err = l.replaySegment(first, through, apply); err != nil {
			return err
		}
	}
	if last < durable {
		return lost(path, last+1, durable)
	}
	// What a killed process wrote may have been read from memory.
	if len(firsts) > 0 {
		file, err := l.folder.fs.OpenReadWrite(path, category)
		if err == nil {
			err = errors.Join(file.SyncData(), file.Close())
		}
		if err != nil {
			return failure("sync", path, err)
		}
	}
	l.appended, l.synced = last, last
	return nil
}

func lost(path string, first, last int64) error {
	return Unreadable(path, fmt.Errorf("entries %d to %d of the log were synced, and cannot be read", first, last))
}

// replaySegment applies entries until one is torn, and returns the last position.
func (l *Log) replaySegment(first, through int64, apply func(*journal.Entry) error) (int64, error) {
	r, err := l.folder.open(segmentName(first))
	if err != nil {
		return 0, failure("open", l.folder.path(segmentName(first)), err)
	}
	defer r.close()
	for position := first; position <= through; position++ {
		data, err := r.next()
		if errors.Is(err, errTorn) {
			return position - 1, nil
		}
		if err != nil {
			return 0, err
		}
		body, inPlace := bytes.CutPrefix(data, appendPosition(nil, position))
		if !inPlace {
			return position - 1, nil // the reader has skipped a hole
		}
		e, err := stored.Decode[journal.Entry](bytes.TrimSuffix(body, []byte("\n")))
		if err != nil {
			return 0, Unreadable(r.path, fmt.Errorf("entry %d: %w", position, err))
		}
		if err := apply(e); err != nil {
			return 0, err
		}
		l.size += int64(len(data))
	}
	return through, nil
}
