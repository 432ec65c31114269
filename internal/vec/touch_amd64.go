package vec

// touch prefetches both ends of each item, which may lie in two cache lines. A prefetch
// cannot fault, so an item may be out of range.
//
//go:noescape
func touch(memory []byte, size int, items []int32)
