// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/output/dump/rehearse.h"

#define MAX_FAILURES	16
#define CPU_SECONDS	5

struct rehearsal {
	void (*attempt)(void *context, size_t index);
	void *context;
	size_t next, nr;
};

/* Sends a byte for each attempt that returns. It must leave no core, message or exit handler. */
static void run_child(const struct rehearsal *rehearsal, int report)
{
	prctl(PR_SET_DUMPABLE, 0);
	setrlimit(RLIMIT_CPU, &(struct rlimit){ CPU_SECONDS, CPU_SECONDS });
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	for (size_t i = rehearsal->next; i < rehearsal->nr; i++) {
		rehearsal->attempt(rehearsal->context, i);
		if (write(report, "", 1) != 1)
			break;
	}
	raise(SIGKILL);
}

/* How many attempts, from the next, returned. */
static size_t count_survivors(const struct rehearsal *rehearsal)
{
	size_t nr = 0;
	char bytes[256];
	int ends[2];
	ssize_t got;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return rehearsal->nr - rehearsal->next;
	child = fork();
	if (!child)
		run_child(rehearsal, ends[1]);
	close(ends[1]);
	while ((got = TEMP_FAILURE_RETRY(read(ends[0], bytes, sizeof(bytes)))) > 0)
		nr += got;
	close(ends[0]);
	if (child < 0)
		return rehearsal->nr - rehearsal->next;
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return nr;
}

void pl_rehearse(void (*attempt)(void *context, size_t index), void *context, size_t nr,
		 bool *survived)
{
	struct rehearsal rehearsal = { attempt, context, 0, nr };

	memset(survived, 0, nr * sizeof(*survived));
	for (int failures = 0; rehearsal.next < nr && failures < MAX_FAILURES; failures++) {
		for (size_t left = count_survivors(&rehearsal); left; left--)
			survived[rehearsal.next++] = true;
		rehearsal.next++;
	}
}
