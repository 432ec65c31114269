#include "textflag.h"

// func touch(memory []byte, size int, items []int32)
TEXT ·touch(SB), NOSPLIT, $0-56
	MOVQ memory_base+0(FP), DI
	MOVQ size+24(FP), DX
	MOVQ items_base+32(FP), SI
	MOVQ items_len+40(FP), CX
	LEAQ -1(DI)(DX*1), BX
	JMP  next

item:
	MOVLQSX    (SI), AX
	IMULQ      DX, AX
	PREFETCHT1 (DI)(AX*1)
	PREFETCHT1 (BX)(AX*1)
	ADDQ       $4, SI

next:
	DECQ CX
	JGE  item
	RET
