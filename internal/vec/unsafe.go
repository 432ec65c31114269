//go:build !(mips || mips64 || ppc64 || s390x)

package vec

// This file holds the package's views of memory as something else. That of
// short bytes needs a little-endian machine.

import "unsafe"

// Floats returns the words of a real or double precision vector as numbers.
// Writes go through to v.
func (v *Vector) Floats() []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

func shortBytes(word *int64) []byte {
	n := *word >> 56 & MaxShort
	return (*[8]byte)(unsafe.Pointer(word))[:n:n]
}

// bytesOf returns the memory of s, which must only be read.
func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// Cold reports whether s is too large to stay in a core's own cache.
func Cold[T any](s []T) bool { return len(bytesOf(s)) > 512<<10 }

// Warm brings some items of a cold slice into the cache, for a loop that is about
// to use them. Here their misses overlap; there each would wait for a branch.
func Warm[T any](s []T, items []int32) {
	if Cold(s) {
		touch(bytesOf(s), int(unsafe.Sizeof(s[0])), items)
	}
}
