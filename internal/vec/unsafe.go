//go:build !(mips || mips64 || ppc64 || s390x)

package vec

// This file holds the package's two views of words as something else. The
// second needs a little-endian machine.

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
