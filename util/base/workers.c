// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>

#include "util/base/workers.h"

#define NO_JOB	UINT64_MAX
#define POLLS	400

struct crew {
	const struct pl_work *work;
	void *context;
	struct pl_diag *diag;

	pthread_mutex_t claim_lock;
	u64 nr_claimed;
	bool exhausted;

	pthread_mutex_t lock;
	pthread_cond_t turn_changed;
	u64 turn;
	u64 failed_job;
	int err;
};

struct worker {
	struct crew *crew;
	unsigned int number;
	pthread_t thread;
};

unsigned int pl_nr_workers(void)
{
	const char *setting = getenv("PERF_LITE_THREADS");
	long nr = setting ? strtol(setting, NULL, 10) : 0;
	cpu_set_t cpus;

	if (nr <= 0)
		nr = sched_getaffinity(0, sizeof(cpus), &cpus) ? PL_MAX_WORKERS : CPU_COUNT(&cpus);
	return min(nr, PL_MAX_WORKERS);
}

void *__pl_per_worker_alloc(size_t size, unsigned int *nr)
{
	unsigned int wanted = pl_nr_workers();
	size_t total = wanted * roundup(size, PL_CACHE_LINE);
	void *states = aligned_alloc(PL_CACHE_LINE, total);

	*nr = states ? wanted : 0;
	return states ? memset(states, 0, total) : NULL;
}

static int claim(struct worker *worker, u64 *job, struct pl_diag *diag)
{
	struct crew *crew = worker->crew;
	int ret = 0;

	pthread_mutex_lock(&crew->claim_lock);
	if (!crew->exhausted) {
		*job = crew->nr_claimed++;
		ret = crew->work->claim(crew->context, worker->number, diag);
		crew->exhausted = ret <= 0;
	}
	pthread_mutex_unlock(&crew->claim_lock);
	return ret;
}

/* False if an earlier job failed. */
static bool wait_for_turn(struct crew *crew, u64 job)
{
	bool wanted;

	/* The turn is rarely far off, and falling asleep and waking would take longer. */
	for (int i = 0; i < POLLS && __atomic_load_n(&crew->turn, __ATOMIC_RELAXED) != job; i++)
		sched_yield();
	pthread_mutex_lock(&crew->lock);
	while (crew->turn != job && crew->failed_job > job)
		pthread_cond_wait(&crew->turn_changed, &crew->lock);
	wanted = crew->failed_job > job;
	pthread_mutex_unlock(&crew->lock);
	return wanted;
}

/* False once any job has failed. */
static bool finish(struct crew *crew, u64 job, int err, const struct pl_diag *diag)
{
	bool go_on;

	pthread_mutex_lock(&crew->lock);
	if (err && job < crew->failed_job) {
		crew->failed_job = job;
		crew->err = err;
		crew->diag->error = diag->error;
	}
	if (crew->turn == job)
		__atomic_store_n(&crew->turn, job + 1, __ATOMIC_RELAXED);
	go_on = crew->failed_job == NO_JOB;
	pthread_cond_broadcast(&crew->turn_changed);
	pthread_mutex_unlock(&crew->lock);
	return go_on;
}

static void *work_loop(void *argument)
{
	struct worker *worker = argument;
	struct crew *crew = worker->crew;
	const struct pl_work *work = crew->work;
	struct pl_diag diag = {};
	u64 job = 0;
	int ret;

	while ((ret = claim(worker, &job, &diag))) {
		if (ret > 0) {
			ret = work->run(crew->context, worker->number, &diag);
			if (work->commit && wait_for_turn(crew, job))
				ret = work->commit(crew->context, worker->number, &diag) ?: ret;
		}
		if (!finish(crew, job, ret, &diag))
			break;
	}
	return NULL;
}

int pl_work_run(const struct pl_work *work, void *context, struct pl_diag *diag)
{
	struct crew crew = {
		.work = work,
		.context = context,
		.diag = diag,
		.claim_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_changed = PTHREAD_COND_INITIALIZER,
		.failed_job = NO_JOB,
	};
	struct worker workers[PL_MAX_WORKERS] = { { .crew = &crew } };
	unsigned int wanted = pl_nr_workers(), nr;

	if (work->max_workers)
		wanted = min(wanted, work->max_workers);
	/* The caller is worker 0, so threads that cannot start only cost time. */
	for (nr = 1; nr < wanted; nr++) {
		workers[nr] = (struct worker){ .crew = &crew, .number = nr };
		if (pthread_create(&workers[nr].thread, NULL, work_loop, &workers[nr]))
			break;
	}
	work_loop(&workers[0]);
	while (--nr)
		pthread_join(workers[nr].thread, NULL);
	return crew.err;
}
