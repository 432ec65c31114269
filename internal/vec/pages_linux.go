package vec

import (
	"os"
	"reflect"
	"syscall"
)

// adviseHugePages asks for huge pages, which many systems give only on request.
func adviseHugePages(memory []byte) {
	skip := -int(reflect.ValueOf(memory).Pointer()) & (os.Getpagesize() - 1)
	_ = syscall.Madvise(memory[skip:], syscall.MADV_HUGEPAGE) // small pages will do
}
