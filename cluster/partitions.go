package cluster

import (
	"context"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// partitionRows gives freshet.partitions a row for the home engine and one for each
// partition. It does not wait for one that is moving.
func (n *Node) partitionRows(_ *catalog.Catalog, out *vec.Chunk) {
	ctx, cancel := context.WithTimeout(context.Background(), attempt)
	defer cancel()
	count := n.front.Width() + 1
	leases, standings := make([]sighting, count), make([]*core.Standing, count)
	var group sync.WaitGroup
	for i := range count {
		// What cannot be had is null.
		group.Go(func() { _ = leases[i].look(ctx, n.leases, leaseKey(core.HomeEngine+i)) })
		group.Go(func() { standings[i], _ = n.front.Ask(ctx, core.HomeEngine+i) })
	}
	group.Wait()
	for i, s := range standings {
		number, owner, lag := types.Null, types.Null, types.Null
		if leases[i].ID != "" {
			owner = types.TextValue(leases[i].Name)
		}
		if i > 0 {
			number = types.IntValue(int64(i - 1))
		}
		if home := standings[0]; home != nil && i == 0 {
			lag = types.IntValue(0)
		} else if home != nil && i <= len(home.Lag) {
			lag = types.IntValue(home.Lag[i-1])
		}
		if s == nil {
			out.Append(number, owner, types.TextValue("unavailable"), lag, types.Null, types.Null, types.Null, types.Null, types.Null)
			continue
		}
		out.Append(number, owner, types.TextValue("serving"), lag, types.IntValue(s.Unmerged),
			types.IntValue(s.Position), types.IntValue(s.Events), types.IntValue(s.StateRows), types.IntValue(s.StateBytes))
	}
}
