// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs whose true profile is known, for the tests of 'perf-lite record'.
 *
 *	recorded MODE MILLISECONDS [NUMBER]
 *
 * Work is measured in CPU time, so a busy machine gives as many samples as an idle one.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define SEPARATE __attribute__((noipa))
#define INLINED static inline __attribute__((always_inline))
/* After a call, this keeps the compiler from turning it into a jump. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

#define FRAME_SIZE 1024

static long duration, number;

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

INLINED void burn(long span)
{
	for (long end = microseconds() + span; microseconds() < end;) {
		for (int i = 0; i < 50000; i++)
			KEEP_FRAME();
	}
}

static SEPARATE void hot(long span)
{
	burn(span);
}

INLINED void inlined_caller(long span)
{
	hot(span);
}

/* The call is the last instruction of the inlined function, so its return address is outside. */
static SEPARATE void outer(long span)
{
	inlined_caller(span);
	KEEP_FRAME();
}

static SEPARATE void spin(void)
{
	outer(duration * 1000);
	KEEP_FRAME();
}

/* It works for @step microseconds in each frame on its way down. */
static SEPARATE void descend(long depth, long step, void (*bottom)(long), long span)
{
	char locals[FRAME_SIZE];

	__asm__ volatile("" : : "r"(locals) : "memory");
	if (step)
		hot(step);
	if (depth)
		descend(depth - 1, step, bottom, span);
	else
		bottom(span);
	KEEP_FRAME();
}

static SEPARATE void under_first(long span)
{
	burn(span);
}

static SEPARATE void under_second(long span)
{
	burn(span);
}

static void sink(void)
{
	descend(number, 500, under_first, duration * 1000);
	KEEP_FRAME();
}

static void plunge(void)
{
	descend(number, 0, under_first, duration * 1000);
	KEEP_FRAME();
}

static SEPARATE void first(long step, long span)
{
	descend(100, step, under_first, span);
	KEEP_FRAME();
}

static SEPARATE void second(long step, long span)
{
	descend(100, step, under_second, span);
	KEEP_FRAME();
}

/* Two callers put the same frames at the same addresses, and only one is seen doing so. */
static void alternate(void)
{
	volatile long step = 500;

	for (long end = microseconds() + duration * 1000; microseconds() < end; step = 0) {
		first(step, 3 * number);
		second(0, number);
	}
}

static SEPARATE void long_waits(void)
{
	for (int i = 0; i < 4; i++)
		usleep(duration * 1000);
}

static SEPARATE void short_waits(void)
{
	for (int i = 0; i < 40; i++)
		usleep(duration * 10);
}

static void waits(void)
{
	long_waits();
	short_waits();
	KEEP_FRAME();
}

static void *in_thread(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	spin();
	return NULL;
}

static void family(void)
{
	pthread_t thread;

	if (!fork()) {
		under_first(duration * 1000);
		_exit(0);
	}
	pthread_create(&thread, NULL, in_thread, NULL);
	under_second(duration * 1000);
	pthread_join(thread, NULL);
	wait(NULL);
}

/* For attaching: one thread works, and the main one sleeps until its input ends. */
static void serve(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, in_thread, NULL);
	puts("ready");
	fflush(stdout);
	getchar();
}

static SEPARATE void touch_pages(void)
{
	long page = sysconf(_SC_PAGESIZE);
	char *memory = mmap(NULL, number * page, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, number * page, MADV_NOHUGEPAGE);
	printf("%lx\n", (unsigned long)memory);
	for (long i = 0; i < number; i++)
		memory[i * page] = 1;
}

/* Prints each signal that it gets, up to SIGTERM. */
static void listen_for_signals(void)
{
	int got = 0;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	spin();
	for (puts("ready"); got != SIGTERM; printf("%d\n", got)) {
		fflush(stdout);
		sigwait(&all, &got);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "spin", spin },
		{ "sink", sink },
		{ "plunge", plunge },
		{ "alternate", alternate },
		{ "waits", waits },
		{ "family", family },
		{ "serve", serve },
		{ "pages", touch_pages },
		{ "signals", listen_for_signals },
	};

	if (argc < 3)
		return 2;
	duration = atol(argv[2]);
	number = argc > 3 ? atol(argv[3]) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		if (!strcmp(argv[1], modes[i].name))
			modes[i].run();
	}
	return 0;
}
