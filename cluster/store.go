package cluster

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// The object store cannot fence a writer, and a write that has timed out may happen later.
// So no object is ever replaced: each try at a file makes one of a new name, "engine/file/random".
// The checkpoint counts once the log names it. An owner removes only objects that it has
// made, or has listed while it was the owner, and that its own checkpoint does not need.

const checkpointFile = "checkpoint"

// checkpointMessage is the body of one.
type checkpointMessage struct {
	Object string
	Cut    cut
}

// objectStore is a journal.Store on JetStream.
type objectStore struct {
	log    *streamLog
	prefix string

	mu sync.Mutex
	// objects are those of each file, of which any that can be read will do.
	objects map[string][]string
	// checkpoint is the object that the log names, if any.
	checkpoint string
}

func openStore(l *streamLog) (*objectStore, error) {
	s := &objectStore{log: l, prefix: nameOf(l.number) + "/", objects: map[string][]string{}}
	var encoded []string
	var named checkpointMessage
	err := retry(l.leaving, func(ctx context.Context) (err error) {
		if encoded, err = l.node.subjects(ctx, objectStream, objectNames); err != nil {
			return err
		}
		m, err := l.stream.GetLastMsgForSubject(ctx, l.subject+checkpointKind)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if l.named = m.Sequence; json.Unmarshal(m.Data, &named) != nil {
			return final{l.damaged("message %d names no checkpoint", m.Sequence)}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.checkpoint, l.start = named.Object, named.Cut
	for _, subject := range encoded {
		object, _ := base64.URLEncoding.DecodeString(subject) // what is not of that form is not ours
		if rest, ours := strings.CutPrefix(string(object), s.prefix); ours {
			file, _, _ := strings.Cut(rest, "/")
			s.objects[file] = append(s.objects[file], string(object))
		}
	}
	// If this is taken, none of those is a later owner's.
	_, err = l.publish(&nats.Msg{Subject: l.subject + fenceKind, Header: nats.Header{}})
	return s, err
}

// Put implements journal.Store.
func (s *objectStore) Put(name string, data []byte) error {
	var object string
	err := retryFor(s.log.life, 2*attempt, func(ctx context.Context) error {
		object = s.prefix + name + "/" + rand.Text()
		s.mu.Lock()
		s.objects[name] = slices.Insert(s.objects[name], 0, object)
		s.mu.Unlock()
		return s.log.node.putObject(ctx, object, data)
	})
	if err != nil || name != checkpointFile {
		return err
	}
	body, err := json.Marshal(checkpointMessage{object, s.log.lastCut()})
	if err != nil {
		return err
	}
	if _, err := s.log.publish(&nats.Msg{Subject: s.log.subject + checkpointKind, Header: nats.Header{}, Data: body}); err != nil {
		return err
	}
	s.mu.Lock()
	former := slices.DeleteFunc(s.objects[name], func(other string) bool { return other == object })
	s.checkpoint, s.objects[name] = object, []string{object}
	s.mu.Unlock()
	_ = s.remove(former) // the next owner finds what is left
	return nil
}

// Get implements journal.Store.
func (s *objectStore) Get(name string) (data []byte, err error) {
	s.mu.Lock()
	objects := slices.Clone(s.objects[name])
	if name == checkpointFile {
		objects = []string{s.checkpoint}
	}
	if s.mu.Unlock(); len(objects) == 0 {
		return nil, sqlerr.New(sqlerr.IOError, "bucket %s has no %s%s", fileBucket, s.prefix, name)
	}
	ctx, cancel := context.WithTimeout(s.log.life, 10*patience)
	defer cancel()
	tries := 0
	err = retryFor(ctx, 2*attempt, func(ctx context.Context) (err error) {
		data, err = s.log.node.files.GetBytes(ctx, objects[tries%len(objects)])
		// A server that is behind says so too, but not for long.
		if tries++; tries > int(patience/pause) && (errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrDigestMismatch)) {
			return final{sqlerr.New(sqlerr.IOError, "bucket %s has lost %s%s: %v", fileBucket, s.prefix, name, err)}
		}
		return err
	})
	return data, err
}

// List implements journal.Store.
func (s *objectStore) List(prefix string) ([]string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := slices.DeleteFunc(slices.Collect(maps.Keys(s.objects)), func(name string) bool { return name == checkpointFile })
	if s.checkpoint != "" {
		names = append(names, checkpointFile)
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), nil
}

// Remove implements journal.Store.
func (s *objectStore) Remove(name string) error {
	s.mu.Lock()
	objects := s.objects[name]
	delete(s.objects, name)
	s.mu.Unlock()
	return s.remove(objects)
}

func (s *objectStore) remove(objects []string) (err error) {
	for _, object := range objects {
		ctx, cancel := context.WithTimeout(s.log.life, attempt)
		err = errors.Join(err, s.log.node.removeObject(ctx, object))
		cancel()
	}
	return err
}
