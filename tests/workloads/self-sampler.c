// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JVM agent for arm64 that samples the JVM's main thread, where an emulator offers no perf
 * events. It appends to the file "samples": the time, 33 registers, and 16 KiB of the stack.
 */
#ifdef __aarch64__
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static struct {
	uint64_t time, registers[33];
	char stack[16384];
} sample;

static int output;
static uintptr_t stack_top;

static void take_sample(int number, siginfo_t *info, void *context)
{
	const mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
	size_t size = stack_top - state->sp;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	sample.time = now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
	memcpy(sample.registers, state->regs, sizeof(state->regs));
	sample.registers[31] = state->sp;
	sample.registers[32] = state->pc;
	memcpy(sample.stack, (void *)state->sp,
	       size < sizeof(sample.stack) ? size : sizeof(sample.stack));
	if (write(output, &sample, sizeof(sample)) < 0)
		_exit(1);
}

int Agent_OnLoad(void *vm, char *options, void *reserved);

int Agent_OnLoad(void *vm, char *options, void *reserved)
{
	struct sigaction action = {
		.sa_sigaction = take_sample,
		.sa_flags = SA_SIGINFO | SA_RESTART,
	};
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF };
	struct itimerspec often = { .it_value.tv_sec = 1, .it_interval.tv_nsec = 13000000 };
	pthread_attr_t attributes;
	size_t stack_size;
	timer_t timer;
	void *stack;

	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstack(&attributes, &stack, &stack_size);
	stack_top = (uintptr_t)stack + stack_size;
	output = open("samples", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	event._sigev_un._tid = syscall(SYS_gettid);
	return sigaction(SIGPROF, &action, NULL) || timer_create(CLOCK_MONOTONIC, &event, &timer) ||
	       timer_settime(timer, 0, &often, NULL);
}
#endif
