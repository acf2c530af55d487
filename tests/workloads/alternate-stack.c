// SPDX-License-Identifier: GPL-2.0-only
/* A signal handler works on an alternate stack, which lies above the stack of its thread. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define STACK_SIZE (1 << 16)

static void handler(int signal)
{
	for (volatile int i = 0; i < 30000000; i++)
		continue;
	_exit(0);
}

static __attribute__((__noinline__)) void *interrupted(void *memory)
{
	const stack_t stack = { .ss_sp = memory, .ss_size = STACK_SIZE };

	sigaltstack(&stack, NULL);
	__builtin_trap();
}

int main(void)
{
	const struct sigaction action = { .sa_handler = handler, .sa_flags = SA_ONSTACK };
	/* The first thread's stack lies above all others. */
	char memory[STACK_SIZE];
	pthread_t thread;

	sigaction(SIGILL, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
	pthread_create(&thread, NULL, interrupted, memory);
	return pthread_join(thread, NULL);
}
