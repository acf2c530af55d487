// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sys/utsname.h>

#include "util/base/workers.h"
#include "util/symbol/read-ahead.h"

struct pl_read_ahead {
	bool is_running;
	pthread_t thread;
	struct pl_kallsyms kallsyms;
	int err;
};

static void *run(void *context)
{
	struct pl_read_ahead *ahead = context;
	struct pl_diag unheard = {};

	ahead->err = pl_kallsyms_read(&ahead->kallsyms, PL_HOST_KALLSYMS, &unheard);
	return NULL;
}

struct pl_read_ahead *pl_read_ahead_start(const char *release)
{
	struct pl_read_ahead *ahead;
	struct utsname host;

	if (pl_nr_workers() < 2 || !release || uname(&host) || strcmp(host.release, release))
		return NULL;
	ahead = calloc(1, sizeof(*ahead));
	if (ahead)
		ahead->is_running = !pthread_create(&ahead->thread, NULL, run, ahead);
	return ahead;
}

bool pl_read_ahead_take(struct pl_read_ahead *ahead, struct pl_kallsyms *kallsyms)
{
	if (!ahead || !ahead->is_running)
		return false;
	pthread_join(ahead->thread, NULL);
	ahead->is_running = false;
	if (ahead->err)
		return false;
	*kallsyms = ahead->kallsyms;
	ahead->kallsyms = (struct pl_kallsyms){};
	return true;
}

void pl_read_ahead_free(struct pl_read_ahead *ahead)
{
	if (!ahead)
		return;
	if (ahead->is_running) {
		ahead->kallsyms.is_unwanted = true;
		pthread_join(ahead->thread, NULL);
	}
	pl_kallsyms_free(&ahead->kallsyms);
	free(ahead);
}
