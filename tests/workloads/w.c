// SPDX-License-Identifier: GPL-2.0-only
/* For lli, and with -DGUEST for QEMU's arm64 user mode, without a C library. */
static volatile long total;	/* so that the optimiser keeps the work */
static volatile int depth = 25;

static __attribute__((__noinline__)) int fib(int n)
{
	return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static __attribute__((__noinline__)) long loop(int n)
{
	long sum = 0;

	for (int i = 0; i < n; i++)
		sum = (sum + (long)i * i) % 1000003;
	return sum;
}

static void work(int rounds)
{
	for (int i = 0; i < rounds; i++)
		total += fib(depth) + loop(depth * 4000);
}

#ifdef GUEST
void _start(void)
{
	work(100);
	asm volatile("mov x0, #0; mov x8, #93; svc #0");
}
#else
int main(void)
{
	work(600);
	return 0;
}
#endif
