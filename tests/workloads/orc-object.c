// SPDX-License-Identifier: GPL-2.0-only
/* For orc.cpp. Built without frame pointers, so only its unwind tables lead out of it. */

/* Not static: ORC would drop the name. */
__attribute__((noinline)) void leaf(long rounds)
{
	volatile long counters[40];

	for (counters[0] = 0; counters[0] < rounds; counters[0]++)
		;
}

void entry(void)
{
	for (volatile int i = 0; i < 100; i++)
		leaf(1000000);
}
