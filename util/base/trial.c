// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base/trial.h"

#define MAX_FAILURES	16
#define CPU_SECONDS	5

struct trial {
	void (*attempt)(void *context, size_t index);
	void *context;
	size_t next, nr;
};

/* Sends a byte for each attempt that returns. It must leave no core, message or exit handler. */
static void run_child(const struct trial *trial, int report)
{
	prctl(PR_SET_DUMPABLE, 0);
	setrlimit(RLIMIT_CPU, &(struct rlimit){ CPU_SECONDS, CPU_SECONDS });
	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	for (size_t i = trial->next; i < trial->nr; i++) {
		trial->attempt(trial->context, i);
		if (write(report, "", 1) != 1)
			break;
	}
	raise(SIGKILL);
}

static int fail_to_start(struct pl_diag *diag)
{
	return pl_fail_io(diag,
			  "cannot start the process that checks the input: %s; raise the limit on processes or open files",
			  strerror(errno));
}

/* Returns how many attempts, from the next, returned; or an error. */
static long count_survivors(const struct trial *trial, struct pl_diag *diag)
{
	char bytes[256];
	long nr = 0;
	int ends[2];
	ssize_t got;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return fail_to_start(diag);
	child = fork();
	if (!child)
		run_child(trial, ends[1]);
	if (child < 0)
		nr = fail_to_start(diag);
	close(ends[1]);
	while ((got = TEMP_FAILURE_RETRY(read(ends[0], bytes, sizeof(bytes)))) > 0)
		nr += got;
	close(ends[0]);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return nr;
}

int pl_try_in_child(void (*attempt)(void *context, size_t index), void *context, size_t nr,
		    bool *survived, struct pl_diag *diag)
{
	struct trial trial = { .attempt = attempt, .context = context, .nr = nr };

	memset(survived, 0, nr * sizeof(*survived));
	for (int failures = 0; trial.next < nr && failures < MAX_FAILURES; failures++) {
		long left = count_survivors(&trial, diag);

		if (left < 0)
			return left;
		for (; left; left--)
			survived[trial.next++] = true;
		trial.next++;
	}
	return 0;
}
