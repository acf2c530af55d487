// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>

#include "util/base/workers.h"
#include "util/symbol/read-ahead.h"

static void *run(void *context)
{
	struct pl_read_ahead *ahead = context;
	struct pl_diag unheard = {};

	ahead->err = pl_kallsyms_read(&ahead->kallsyms, PL_HOST_KALLSYMS, &unheard);
	return NULL;
}

void pl_read_ahead_start(struct pl_read_ahead *ahead, const char *release)
{
	struct utsname host;

	if (pl_nr_workers() > 1 && release && !uname(&host) && !strcmp(host.release, release))
		ahead->is_running = !pthread_create(&ahead->thread, NULL, run, ahead);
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

void pl_read_ahead_stop(struct pl_read_ahead *ahead)
{
	if (ahead->is_running) {
		ahead->kallsyms.is_unwanted = true;
		pthread_join(ahead->thread, NULL);
		ahead->is_running = false;
	}
	pl_kallsyms_free(&ahead->kallsyms);
}
