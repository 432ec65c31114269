package flow

import "github.com/freshet-sql/freshet/exec"

// ReloadQueries plans each named query anew, and gives it the state of the old.
func (s *State) ReloadQueries() error {
	for _, o := range s.catalog.Objects() {
		n := s.nodes[o.ID]
		if n == nil || n.query == nil || n.query.err != nil || n.query.build != nil {
			continue
		}
		q := n.query
		p, env, err := Plan(o, s.config.Schema(s.catalog))
		if err != nil {
			return err
		}
		run, err := exec.New(p, exec.Options{Env: env, Reject: q.reject})
		if err != nil {
			return err
		}
		if err := run.Restore(q.run.Snapshot()); err != nil {
			return err
		}
		q.plan, q.run = p, run
		for i, stage := range run.Stages() {
			q.lookups[i].Stage = stage
		}
	}
	return nil
}
