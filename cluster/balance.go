package cluster

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/engine/core"
)

// No node assigns engines. Each says in a key of its own how many it has, takes a free one
// sooner the fewer it has, and gives one up while it has more than its share.

const (
	nodeKeys = "node."
	// A node that has its share, rounded down, leaves a free engine to others for the
	// first of these times. One that has it rounded up waits for the second.
	modesty, reluctance = time.Second, 3 * time.Second
)

// balance keeps the node's key fresh and tends to every engine, until the node leaves.
func (n *Node) balance() {
	seen, tended := map[string]*sighting{}, core.HomeEngine
	n.running.Go(func() {
		for ok := true; ok; ok = sleep(n.life, pause) {
			for ; tended < n.front.Width(); tended++ {
				engine := tended
				n.running.Go(func() { n.tend(engine) })
			}
		}
	})
	for ok := true; ok; ok = sleep(n.life, renewEvery) {
		if !n.announce() {
			continue
		}
		if others, err := n.meet(seen); err == nil {
			n.mu.Lock()
			n.others, n.heard = others, time.Now()
			n.shed()
			n.mu.Unlock()
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), attempt)
	defer cancel()
	_ = n.forget(ctx, n.id) // the others will otherwise
}

// announce writes the node's key. If that fails, others may have been unable to renew their
// leases. A failed read says no such thing: it may only have gone to a replica that hangs.
func (n *Node) announce() bool {
	ctx, cancel := context.WithTimeout(n.life, attempt)
	defer cancel()
	n.mu.Lock()
	own := holder{ID: n.id, Name: n.options.Name, Engines: len(n.owned)}
	n.mu.Unlock()
	_, err := n.leases.Put(ctx, nodeKeys+n.id, own.encode())
	if err != nil {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.steady = time.Now()
	}
	return err == nil
}

// meet returns how many engines each of the other nodes has.
func (n *Node) meet(seen map[string]*sighting) (others []int, err error) {
	ctx, cancel := context.WithTimeout(n.life, attempt)
	defer cancel()
	ids, err := n.subjects(ctx, "KV_"+leaseBucket, "$KV."+leaseBucket+"."+nodeKeys)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(seen, func(id string, _ *sighting) bool { return !slices.Contains(ids, id) })
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return id == n.id }) {
		if seen[id] == nil {
			seen[id] = &sighting{}
		}
		if err := seen[id].look(ctx, n.leases, nodeKeys+id); err != nil {
			return nil, err
		}
		// It counts as gone a little before its engines are free.
		if silent := n.watched(seen[id]); silent < validFor-renewEvery {
			others = append(others, seen[id].Engines)
		} else if silent > patience {
			_ = n.forget(ctx, id) // the next round tries again
		}
	}
	return others, nil
}

func (n *Node) forget(ctx context.Context, id string) error {
	return n.purge(ctx, "KV_"+leaseBucket, "$KV."+leaseBucket+"."+nodeKeys+id)
}

// watched returns for how long a key has stood still while it could have been written.
func (n *Node) watched(s *sighting) time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	return min(time.Since(s.since), time.Since(n.steady))
}

// share returns how many engines a node should have, rounded down and up. The lock is held.
func (n *Node) share() (least, most int) {
	engines, nodes := n.front.Width()+1, len(n.others)+1
	return engines / nodes, (engines + nodes - 1) / nodes
}

// shed gives up an engine if the node has too many. Home moves last, since more waits for it.
// The lock is held.
func (n *Node) shed() {
	least, most := n.share()
	var staying []int
	for engine, o := range n.owned {
		if o.opening() {
			return // its replay would be thrown away, or have to compete with a checkpoint
		} else if o.leaving.Err() == nil {
			staying = append(staying, engine)
		}
	}
	wanting := slices.ContainsFunc(n.others, func(has int) bool { return has < least })
	slices.Sort(staying)
	for i := len(staying); i > most || i > least && wanting && i == len(n.owned); i-- {
		n.owned[staying[i-1]].leave()
	}
}

// claim returns the place of an engine that has been free for a time, if the node should take it.
func (n *Node) claim(engine int, free time.Duration) *owned {
	n.mu.Lock()
	defer n.mu.Unlock()
	least, most := n.share()
	if has := len(n.owned); n.heard.IsZero() || has >= most && free < reluctance || has >= max(least, 1) && free < modesty {
		return nil
	}
	n.owned[engine] = n.newOwned(engine)
	return n.owned[engine]
}

// tend runs an engine whenever it is the node's turn.
func (n *Node) tend(engine int) {
	var seen sighting
	for ok := true; ok; ok = sleep(n.life, tick) {
		if seen.look(n.life, n.leases, leaseKey(engine)) != nil {
			continue
		}
		free := time.Since(seen.since)
		if seen.ID != "" && seen.ID != n.id {
			free = n.watched(&seen) - takeAfter
		}
		if free < 0 {
			continue
		}
		if o := n.claim(engine, free); o != nil {
			o.run(seen.revision)
			seen.since = time.Now()
			n.mu.Lock()
			delete(n.owned, engine)
			n.mu.Unlock()
		}
	}
}
