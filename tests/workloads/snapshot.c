// SPDX-License-Identifier: GPL-2.0-only
/*
 * For arm64, with no library: writes its own registers and stack as a sample would hold
 * them. It is compiled twice; -DMIDDLE gives the one function that is to have no tables.
 */
#define APART __attribute__((noinline, disable_tail_calls))

#ifndef MIDDLE
#pragma weak middle
#endif

APART void middle(void (*next)(void))
{
	char room[40];

	asm volatile("" : : "r"(room));
	next();
}

#ifndef MIDDLE
static unsigned long registers[33];

static APART void call(long number, long a, unsigned long b, long c)
{
	asm volatile("mov x8, %0; mov x0, %1; mov x1, %2; mov x2, %3; svc 0"
		     : : "r"(number), "r"(a), "r"(b), "r"(c) : "x0", "x1", "x2", "x8", "memory");
}

static unsigned long stack[64];

static APART void leaf(void)
{
	asm volatile("stp x29, x30, [%0]; mov x9, sp; adr x10, .; stp x9, x10, [%0, 16]"
		     : : "r"(registers + 29) : "x9", "x10", "memory");
	for (int i = 0; i < 64; i++)
		stack[i] = ((unsigned long *)registers[31])[i];
}

static APART void bottom(void)
{
	char room[24];

	asm volatile("" : : "r"(room));
	leaf();
}

static APART void top(void)
{
	middle(bottom);
}

APART void _start(void)
{
	char room[512];

	asm volatile("" : : "r"(room));
	top();
	call(64, 1, (unsigned long)registers, sizeof(registers));
	call(64, 1, (unsigned long)stack, sizeof(stack));
	call(93, 0, 0, 0);
}
#endif
