// SPDX-License-Identifier: GPL-2.0-only
/*
 * The target for script on a live pipe. The recording comes in small pieces, and the clock races,
 * so that the reader takes it for one that is still being written and cuts it into many batches.
 */
#include <fcntl.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

#define MAX_PIECES	128
#define PAGE		4096
#define TICK_NS		(70 * 1000000ULL)

/* 0 while the real clock counts. */
static u64 racing_time;

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
	if (!racing_time || clock != CLOCK_MONOTONIC)
		return __real_clock_gettime(clock, now);
	racing_time += TICK_NS;
	now->tv_sec = racing_time / NSEC_PER_SEC;
	now->tv_nsec = racing_time % NSEC_PER_SEC;
	return 0;
}

/* With O_DIRECT, each read of a pipe gives what one write gave it. What does not fit is lost. */
static void pipe_to_standard_input(struct pl_bytes data)
{
	size_t piece = data.size / MAX_PIECES + 1 + data.size % 61;
	int ends[2];

	require(!pipe2(ends, O_DIRECT | O_NONBLOCK));
	fcntl(ends[1], F_SETPIPE_SZ, MAX_PIECES * PAGE);
	for (size_t at = 0; at < data.size; at += piece) {
		if (write(ends[1], data.data + at, min(piece, data.size - at)) < 0)
			break;
	}
	require(dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
	close(ends[0]);
	close(ends[1]);
}

void fuzz_live(struct pl_bytes input)
{
	int standard_input = dup(STDIN_FILENO);

	pipe_to_standard_input(fuzz_write_files(input));
	racing_time = TICK_NS;
	fuzz_command("script -i - --show-task-events -F +srcline --symfs . --kallsyms kallsyms");
	racing_time = 0;
	dup2(standard_input, STDIN_FILENO);
	close(standard_input);
}
