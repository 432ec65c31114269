package bind

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// sample thins a stream.
func (b *binder) sample(src *source, s *cql.Sampler) {
	n := &plan.Sample{Input: src.node}
	c := b.clause(&scope{namespace: src.namespace}, "a sampler", nil)
	for _, key := range s.PartitionBy {
		n.Partition = append(n.Partition, c.key(key, "equality"))
	}
	switch s.Kind {
	case cql.SkipSampler:
		n.Spec = windows.Sampling{Skip: s.Rows, Every: 1}
	case cql.EveryRowsSampler:
		n.Spec = windows.Sampling{Every: s.Rows, KeepLast: s.KeepLast}
	case cql.EveryTimeSampler:
		n.Spec = windows.Sampling{Gap: size(s.Every)}
	case cql.KeepLastSampler:
		n.Spec = windows.Sampling{KeepLast: true}
	}
	src.node = b.newWindow(n)
}
