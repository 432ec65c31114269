//go:build !amd64

package vec

import "runtime"

// touch reads both ends of each item, which may lie in two cache lines.
func touch(memory []byte, size int, items []int32) {
	var sum byte
	for _, item := range items {
		if at := int(item) * size; uint(at) < uint(len(memory)) {
			sum += memory[at] + memory[at+size-1]
		}
	}
	runtime.KeepAlive(sum)
}
