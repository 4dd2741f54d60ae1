package headroom

/*
#include <malloc.h>

// glibc would grow a thread's heap one page at a time, which takes a fifth of the engine's start.
__attribute__((constructor)) static void pad_heaps(void) {
#ifdef __GLIBC__
	mallopt(M_TOP_PAD, 16 << 20);
#endif
}
*/
import "C"
