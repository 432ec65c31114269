package core

// ReloadQueries replaces every running query with one restored from its
// snapshot. No result may change, which lets tests check the snapshots.
func (c *Core) ReloadQueries() error { return c.locked(c.state.ReloadQueries) }
