package cache

import (
	"math/rand/v2"
	"sync"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// memory holds answers in columns, so that a batch finds its own in a few loops.
// Ristretto decides which of them stay: it knows each by the hash of its key, and hands
// back the tickets of those that it refuses or evicts. It is safe for concurrent use.
type memory struct {
	mu   sync.Mutex
	keys *state.Keys
	// These are by slot. Expiry is kept here, as ristretto's follows the wall clock.
	answers         *vec.Chunk
	expires, serial []int64
	serials         int64
	slots           []int32

	// open keeps close from running while policy is in use.
	open   sync.RWMutex
	policy *ristretto.Cache[uint64, ticket]

	exiting sync.Mutex
	exited  []ticket
}

// ticket stands for the answer in a slot, until another takes its place. The zero ticket
// stands for none.
type ticket struct {
	slot   int32
	serial int64
}

func newMemory(keys, answers []types.Type, l limits) (m *memory, err error) {
	m = &memory{keys: state.NewKeys(keys), answers: vec.NewChunk(answers)}
	m.policy, err = ristretto.NewCache(&ristretto.Config[uint64, ticket]{
		MaxCost: l.size, NumCounters: l.counters(), BufferItems: 64, IgnoreInternalCost: true, OnExit: m.exit,
	})
	return m, err
}

func (m *memory) close() {
	m.open.Lock()
	defer m.open.Unlock()
	m.policy.Close()
}

func (m *memory) exit(t ticket) {
	m.exiting.Lock()
	defer m.exiting.Unlock()
	m.exited = append(m.exited, t)
}

// find gives answers a row for each key, and returns the places of those that it has
// none for, whose rows are null. Long values are shared, and stay good since m.answers
// is never reset.
func (m *memory) find(keys, answers *vec.Chunk, now int64) (missing []int32) {
	m.note(keys)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.slots = m.keys.Find(keys, m.slots)
	for i, slot := range m.slots {
		if slot < 0 || m.expires[slot] <= now {
			m.slots[i], missing = -1, append(missing, int32(i))
		}
	}
	answers.Gather(m.answers, m.slots)
	return missing
}

// sampled is about how many of a batch's keys count toward their popularity.
const sampled = 64

// note tells the policy that keys were asked for. Of many it tells a sample, which ranks
// them alike.
func (m *memory) note(keys *vec.Chunk) {
	m.open.RLock()
	defer m.open.RUnlock()
	stride := 1 + keys.N/sampled
	for i := rand.IntN(stride); i < keys.N; i += stride {
		m.policy.Get(keys.HashRow(i))
	}
}

// keep offers the policy an answer for each key, which is good until a time and has a cost.
func (m *memory) keep(keys, answers *vec.Chunk, expires, costs []int64) {
	tickets := m.put(keys, answers, expires)
	m.open.RLock()
	for i, hash := range keys.Hash(nil) {
		if !m.policy.Set(hash, tickets[i], costs[i]) {
			m.exit(tickets[i])
		}
	}
	m.policy.Wait()
	m.open.RUnlock()
	m.sweep()
}

func (m *memory) put(keys, answers *vec.Chunk, expires []int64) []ticket {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.slots = m.keys.Assign(keys, m.slots)
	m.answers.Extend(m.keys.Cap())
	m.expires, m.serial = vec.Extended(m.expires, m.keys.Cap()), vec.Extended(m.serial, m.keys.Cap())
	tickets := make([]ticket, keys.N)
	for i, slot := range m.slots {
		m.serials++
		m.answers.SetRow(int(slot), answers, i)
		m.expires[slot], m.serial[slot], tickets[i] = expires[i], m.serials, ticket{slot, m.serials}
	}
	return tickets
}

// sweep frees the answers whose tickets have been handed back.
func (m *memory) sweep() {
	m.exiting.Lock()
	exited := m.exited
	m.exited = nil
	m.exiting.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, t := range exited {
		if t.serial != 0 && m.serial[t.slot] == t.serial {
			m.keys.Free(t.slot)
			m.answers.Clear(int(t.slot))
			m.serial[t.slot] = 0
		}
	}
}
