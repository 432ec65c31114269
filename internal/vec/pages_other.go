//go:build !linux

package vec

func adviseHugePages([]byte) {}
