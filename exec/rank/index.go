package rank

// index finds the chain of rows that have a hash. It is a table with open
// addressing, at most half full.
type index struct {
	table []chain
	used  int
}

// chain is the ends of a list of rows. Its zero value is a vacant place.
type chain struct {
	// hash is odd.
	hash           uint64
	oldest, newest int32
}

func (x *index) home(hash uint64) int { return int(hash>>1) & (len(x.table) - 1) }

// reserve makes room for n more chains.
func (x *index) reserve(n int) {
	size := max(len(x.table), 16)
	for size < 2*(x.used+n) {
		size *= 2
	}
	if size == len(x.table) {
		return
	}
	old := x.table
	x.table = make([]chain, size)
	for _, c := range old {
		if c.hash != 0 {
			x.table[x.place(c.hash)] = c
		}
	}
}

// place returns where the chain of a hash is, or would be.
func (x *index) place(hash uint64) int {
	at := x.home(hash)
	for x.table[at].hash != hash|1 && x.table[at].hash != 0 {
		at = (at + 1) & (len(x.table) - 1)
	}
	return at
}

// chain returns the chain of a hash. A new one has no rows.
func (x *index) chain(hash uint64) *chain {
	c := &x.table[x.place(hash)]
	if c.hash == 0 {
		*c = chain{hash: hash | 1, oldest: none, newest: none}
		x.used++
	}
	return c
}

// oldest returns the first row of a hash, or none.
func (x *index) oldest(hash uint64) int32 {
	if c := x.table[x.place(hash)]; c.hash != 0 {
		return c.oldest
	}
	return none
}

// remove drops a chain. Later ones move back, so that no search stops at the hole.
func (x *index) remove(hash uint64) {
	hole, mask := x.place(hash), len(x.table)-1
	for at := (hole + 1) & mask; x.table[at].hash != 0; at = (at + 1) & mask {
		if (at-x.home(x.table[at].hash))&mask >= (at-hole)&mask {
			x.table[hole], hole = x.table[at], at
		}
	}
	x.table[hole] = chain{}
	x.used--
}
