package connectors

import (
	"context"
	"sync"
	"time"
)

// The most that an Inbox holds, but for its last message.
const inboxMessages, inboxBytes = 16384, 8 << 20

// Inbox passes messages from a client's callback to the goroutine of a Consumer, which
// takes all that came while it was busy. A full one makes the callback wait.
type Inbox[T any] struct {
	mu          sync.Mutex
	room        sync.Cond
	held, taken []T
	bytes       int
	err         error
	filled      chan struct{}
}

// NewInbox returns an empty inbox.
func NewInbox[T any]() *Inbox[T] {
	in := &Inbox[T]{filled: make(chan struct{}, 1)}
	in.room.L = &in.mu
	return in
}

// Put adds a message of some size, or drops it if the inbox has failed.
func (in *Inbox[T]) Put(message T, size int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.err == nil && (len(in.held) >= inboxMessages || in.bytes >= inboxBytes) {
		in.room.Wait()
	}
	if in.err != nil {
		return
	}
	if in.held, in.bytes = append(in.held, message), in.bytes+size; len(in.held) == 1 {
		in.wake()
	}
}

// Fail ends the inbox. Take returns the first such error, after the messages before it.
func (in *Inbox[T]) Fail(err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.err == nil {
		in.err = err
	}
	in.room.Broadcast()
	in.wake()
}

func (in *Inbox[T]) wake() {
	select {
	case in.filled <- struct{}{}:
	default:
	}
}

// Take returns the messages, good until the next call. It waits so long for the first.
func (in *Inbox[T]) Take(ctx context.Context, wait time.Duration) ([]T, error) {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	for ctx.Err() == nil {
		if messages, err := in.take(); len(messages) > 0 || err != nil {
			return messages, err
		}
		select {
		case <-in.filled:
		case <-timer.C:
			return in.take()
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (in *Inbox[T]) take() ([]T, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.held) == 0 {
		return nil, in.err
	}
	clear(in.taken)
	in.held, in.taken, in.bytes = in.taken[:0], in.held, 0
	in.room.Broadcast()
	return in.taken, nil
}
