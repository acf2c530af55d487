// SPDX-License-Identifier: GPL-2.0-only
// Time spent in every awkward kind of frame: inlined, realigned, in a library, in a signal handler.
#include <algorithm>
#include <alloca.h>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

#define APART __attribute__((noipa))

static volatile unsigned long sink;

namespace work {

static inline __attribute__((always_inline)) void inner(unsigned long i)
{
	sink = sink * 31 + i;
}

static inline __attribute__((always_inline)) void outer(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		inner(i);
}

APART void spin(unsigned long count)
{
	outer(count);
}

template <typename T> APART void sort(int count)
{
	std::vector<T> items(count);

	for (T &item : items)
		item = rand();
	std::sort(items.begin(), items.end());
	sink = items[0];
}

APART void realigned(int size)
{
	alignas(64) char text[64] = "text";
	char *more = static_cast<char *>(alloca(size));
	struct timespec now;

	for (int i = 0; i < 20000; i++) {
		sink = strlen(strcpy(more, text + sink % 2));
		clock_gettime(CLOCK_MONOTONIC, &now);
	}
}

APART void handler(int)
{
	spin(500000);
	sink = 0;
}

APART void descend(int depth)
{
	if (depth) {
		descend(depth - 1);
	} else {
		sort<int>(10000);
		realigned(100);
		raise(SIGUSR1);
	}
	sink = depth;
}

}

int main(int argc, char **argv)
{
	signal(SIGUSR1, work::handler);
	for (int i = 0; i < (argc > 1 ? atoi(argv[1]) : 100); i++)
		work::descend(i % 10);
	return 0;
}
