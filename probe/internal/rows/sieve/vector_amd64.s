//go:build !purego

#include "textflag.h"

// addAVX2 is column.addPortably, with a row's four sums in one register.
//
//	DI  the row's sums    Y0  the same, while they are added to
//	SI  the row's value   Y1  a word of it, in each lane
//	AX  the row           Y3  the secret of the first word
//	CX  the rows          Y4  that of the second
//	R8  the validity      Y5  what a NULL adds
//	R9  the secrets

// ADD_WORD is sums.addWord.
#define ADD_WORD(secret) \
	VPADDD   secret, Y1, Y1; \
	VPSRLQ   $32, Y1, Y2;    \
	VPMULUDQ Y2, Y1, Y1;     \
	VPADDQ   Y1, Y0, Y0

// START_ROW adds a NULL and jumps to done, or else goes on to the value.
#define START_ROW(value, done) \
	VMOVDQU (DI), Y0;       \
	TESTQ   R8, R8;         \
	JZ      value;          \
	MOVQ    AX, DX;         \
	SHRQ    $6, DX;         \
	MOVQ    (R8)(DX*8), DX; \
	BTQ     AX, DX;         \
	JCS     value;          \
	VPADDQ  Y5, Y0, Y0;     \
	JMP     done

// END_ROW goes to the next row, or returns.
#define END_ROW(size, next) \
	VMOVDQU Y0, (DI);  \
	ADDQ    $32, DI;   \
	ADDQ    $size, SI; \
	INCQ    AX;        \
	CMPQ    AX, CX;    \
	JLT     next;      \
	VZEROUPPER;        \
	RET

#define ADD_NUMBERS(size, BROADCAST, next, value, done) \
next:                       \
	START_ROW(value, done); \
value:                      \
	BROADCAST (SI), Y1;     \
	ADD_WORD(Y3);           \
done:                       \
	END_ROW(size, next)

// func addAVX2(rows []sums, values *byte, validity []uint64, width int, words []secret, null *sums) (hasTooLong bool)
TEXT ·addAVX2(SB), NOSPLIT, $0-97
	MOVQ    rows_base+0(FP), DI
	MOVQ    rows_len+8(FP), CX
	MOVQ    values+24(FP), SI
	MOVQ    validity_base+32(FP), R8
	MOVQ    words_base+64(FP), R9
	MOVQ    null+88(FP), DX
	MOVB    $0, hasTooLong+96(FP)
	VMOVDQU (R9), Y3
	VMOVDQU 32(R9), Y4
	VMOVDQU (DX), Y5
	XORQ    AX, AX

	MOVQ width+56(FP), DX
	CMPQ DX, $1
	JEQ  next1
	CMPQ DX, $2
	JEQ  next2
	CMPQ DX, $4
	JEQ  next4
	CMPQ DX, $8
	JEQ  next8
	CMPQ DX, $16
	JEQ  next16

	// R10 is the longest text.
	MOVQ words_len+72(FP), R10
	LEAQ -8(AX)(R10*8), R10

nextText:
	START_ROW(text, doneText)

text:
	VPBROADCASTQ (SI), Y1
	ADD_WORD(Y3)
	MOVL         (SI), BX
	CMPQ         BX, $12
	JHI          longText
	VPBROADCASTQ 8(SI), Y1
	ADD_WORD(Y4)

doneText:
	END_ROW(16, nextText)

tooLong:
	MOVB $1, hasTooLong+96(FP)
	JMP  doneText

longText:
	CMPQ BX, R10
	JHI  tooLong

	// R11 is the next word, R12 its secret, and BX the last word.
	MOVQ 8(SI), R11
	LEAQ 32(R9), R12
	LEAQ -8(R11)(BX*1), BX

nextWord:
	VPBROADCASTQ (R11), Y1
	ADD_WORD((R12))
	ADDQ         $8, R11
	ADDQ         $32, R12
	CMPQ         R11, BX
	JCS          nextWord
	VPBROADCASTQ (BX), Y1
	ADD_WORD((R12))
	JMP          doneText

next16:
	START_ROW(value16, done16)

value16:
	VPBROADCASTQ (SI), Y1
	ADD_WORD(Y3)
	VPBROADCASTQ 8(SI), Y1
	ADD_WORD(Y4)

done16:
	END_ROW(16, next16)

	ADD_NUMBERS(1, VPBROADCASTB, next1, value1, done1)
	ADD_NUMBERS(2, VPBROADCASTW, next2, value2, done2)
	ADD_NUMBERS(4, VPBROADCASTD, next4, value4, done4)
	ADD_NUMBERS(8, VPBROADCASTQ, next8, value8, done8)

// ROUND_KEY is a step of the key expansion of AES-128 (FIPS 197, section 5.2).
#define ROUND_KEY(constant, previous, key) \
	VAESKEYGENASSIST $constant, previous, X0; \
	VPSHUFD          $0xff, X0, X0;           \
	VPSLLDQ          $4, previous, X1;        \
	VPXOR            previous, X1, key;       \
	VPSLLDQ          $8, key, X1;             \
	VPXOR            X1, key, key;            \
	VPXOR            X0, key, key

// ENCRYPT takes X0 through AES, under the round keys in X2 to X12.
#define ENCRYPT \
	VPXOR       X2, X0, X0;  \
	VAESENC     X3, X0, X0;  \
	VAESENC     X4, X0, X0;  \
	VAESENC     X5, X0, X0;  \
	VAESENC     X6, X0, X0;  \
	VAESENC     X7, X0, X0;  \
	VAESENC     X8, X0, X0;  \
	VAESENC     X9, X0, X0;  \
	VAESENC     X10, X0, X0; \
	VAESENC     X11, X0, X0; \
	VAESENCLAST X12, X0, X0

// sealAESNI is sealer.sealPortably.
//
// func sealAESNI(seals []seal, rows []sums, key *[16]byte)
TEXT ·sealAESNI(SB), NOSPLIT, $0-56
	MOVQ    seals_base+0(FP), DI
	MOVQ    rows_base+24(FP), SI
	MOVQ    rows_len+32(FP), CX
	MOVQ    key+48(FP), AX
	VMOVDQU (AX), X2
	ROUND_KEY(0x01, X2, X3)
	ROUND_KEY(0x02, X3, X4)
	ROUND_KEY(0x04, X4, X5)
	ROUND_KEY(0x08, X5, X6)
	ROUND_KEY(0x10, X6, X7)
	ROUND_KEY(0x20, X7, X8)
	ROUND_KEY(0x40, X8, X9)
	ROUND_KEY(0x80, X9, X10)
	ROUND_KEY(0x1b, X10, X11)
	ROUND_KEY(0x36, X11, X12)
	JMP     more

next:
	VMOVDQU (SI), X0
	ENCRYPT
	VPXOR   16(SI), X0, X0
	ENCRYPT
	VMOVDQU X0, (DI)
	ADDQ    $32, SI
	ADDQ    $16, DI

more:
	DECQ CX
	JGE  next
	RET

// prefetchHomes finds each slot as slots.home does.
//
// func prefetchHomes(table slots, keys []uint64)
TEXT ·prefetchHomes(SB), NOSPLIT, $0-48
	MOVQ table_base+0(FP), DI
	MOVQ table_len+8(FP), BX
	MOVQ keys_base+24(FP), SI
	MOVQ keys_len+32(FP), CX
	JMP  more

next:
	MOVQ       (SI), AX
	MULQ       BX
	PREFETCHT0 (DI)(DX*8)
	ADDQ       $8, SI

more:
	DECQ CX
	JGE  next
	RET
