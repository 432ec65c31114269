package vec

import "slices"

// Grown is slices.Grow, but doubles even a long slice, so that large state is seldom
// copied. It does not touch the room that it adds.
func Grown[T any](s []T, more int) []T {
	if more <= cap(s)-len(s) {
		return s
	}
	return moved(s, more)
}

func moved[T any](s []T, more int) []T {
	if len(s)+more < 4*ChunkRows {
		return slices.Grow(s, more)
	}
	return append(made[T](0, max(len(s)+more+more/8, 2*len(s))), s...)
}

// Zeros is make([]T, n), for a slice that may be very long.
func Zeros[T any](n int) []T { return made[T](n, n) }

func made[T any](n, room int) []T {
	s := make([]T, n, room)
	if memory := bytesOf(s[:room]); len(memory) >= 2*hugePage {
		adviseHugePages(memory)
	}
	return s
}

// hugePage is the size of a page on which random reads miss the TLB far less.
const hugePage = 2 << 20

// Sized returns s with length n and no particular content, in s's memory if
// there is room.
func Sized[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return made[T](n, n+n/4)
}

// Extended returns s with zero values added until it has at least n.
func Extended[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	at := len(s)
	s = Grown(s, n-at)[:n]
	clear(s[at:])
	return s
}

// Sequence returns the numbers from lo up to hi, in dst's memory if there is room.
func Sequence(dst []int32, lo, hi int) []int32 {
	dst = Sized(dst, hi-lo)
	for i := range dst {
		dst[i] = int32(lo + i)
	}
	return dst
}

// Ones returns n signs of rows that enter. dst is nil or an earlier result.
func Ones(dst []int8, n int) []int8 {
	if n <= cap(dst) {
		return dst[:n]
	}
	return slices.Clip(slices.Repeat([]int8{1}, n+n/4))[:n]
}

func appendCopies[T any](s []T, x T, n int) []T {
	s = Grown(s, n)[:len(s)+n]
	added := s[len(s)-n:]
	for i := range added {
		added[i] = x
	}
	return s
}

// Picked returns the given elements of src, in dst's memory if there is room.
func Picked[T any](dst, src []T, rows []int32) []T {
	dst = Sized(dst, len(rows))
	for i, r := range rows {
		dst[i] = src[r]
	}
	return dst
}
