// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the seconds that a million loads of 256 bytes take, then those of as
 * many bare writes of the same record. The two take turns in short rounds, so
 * that both meet the same machine, and the median round counts.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "util/libjitdump/jitdump.h"
#include "util/libjitdump/wire.h"

#define NAME		"Namespace::Class::method"
#define CODE_SIZE	256
#define ROUNDS		201
#define CALLS		1000

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double per_million(double *rounds)
{
	qsort(rounds, ROUNDS, sizeof(*rounds), compare);
	return rounds[ROUNDS / 2] * 1e6 / CALLS;
}

int main(void)
{
	static char code[CODE_SIZE],
		record[sizeof(struct jitdump_wire_load) + sizeof(NAME) + CODE_SIZE];
	const struct jitdump_function function = { .name = NAME, .code = code, .size = CODE_SIZE };
	int fd = open("bare.dump", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	double loads[ROUNDS], writes[ROUNDS];
	struct jitdump *dump;

	if (fd < 0 || jitdump_open(&dump, ".", 0))
		errx(1, "cannot create files here");
	for (int round = 0; round < ROUNDS; round++) {
		double start = now(), middle;

		for (int i = 0; i < CALLS; i++) {
			if (jitdump_load(dump, &function, NULL))
				errx(1, "a load failed");
		}
		middle = now();
		for (int i = 0; i < CALLS; i++) {
			if (write(fd, record, sizeof(record)) != sizeof(record))
				errx(1, "a write failed");
		}
		loads[round] = middle - start;
		writes[round] = now() - middle;
	}
	printf("%f %f\n", per_million(loads), per_million(writes));
	return jitdump_close(dump) || close(fd);
}
