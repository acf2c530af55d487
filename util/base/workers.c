// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include "util/base/workers.h"

#define NO_JOB	UINT64_MAX
#define POLLS	400

/* More threads than this would only wait for their turn to commit. */
#define MOST_WORKERS 256
/*
 * A thread reserves far more addresses than it uses: its stack, and twice the size of a heap in
 * malloc(). Under "ulimit -v", threads may take a sixteenth of the limit.
 */
#define ADDRESSES_PER_THREAD ((rlim_t)16 * (136 << 20))

struct pool {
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
	struct pool *pool;
	unsigned int number;
	pthread_t thread;
};

static long count_cores(void)
{
	cpu_set_t cpus;

	/* It fails on a machine that has more CPUs than the set holds. */
	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return MOST_WORKERS;
	return CPU_COUNT(&cpus);
}

static unsigned int count_workers(void)
{
	const char *setting = getenv("PERF_LITE_THREADS");
	long nr = setting ? strtol(setting, NULL, 10) : 0;
	struct rlimit addresses;

	if (nr <= 0)
		nr = count_cores();
	if (!getrlimit(RLIMIT_AS, &addresses) && addresses.rlim_cur != RLIM_INFINITY)
		nr = min(nr, (long)(1 + addresses.rlim_cur / ADDRESSES_PER_THREAD));
	return min(nr, MOST_WORKERS);
}

unsigned int pl_nr_workers(void)
{
	/* Others can raise our CPUs and limits at any time, but allocated states cannot grow. */
	static unsigned int first_count;
	unsigned int unset = 0;

	if (!__atomic_load_n(&first_count, __ATOMIC_RELAXED))
		__atomic_compare_exchange_n(&first_count, &unset, count_workers(), false,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
	return __atomic_load_n(&first_count, __ATOMIC_RELAXED);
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
	struct pool *pool = worker->pool;
	int ret = 0;

	pthread_mutex_lock(&pool->claim_lock);
	if (!pool->exhausted) {
		*job = pool->nr_claimed++;
		ret = pool->work->claim(pool->context, worker->number, diag);
		pool->exhausted = ret <= 0;
	}
	pthread_mutex_unlock(&pool->claim_lock);
	return ret;
}

/* False if an earlier job failed. */
static bool wait_for_turn(struct pool *pool, u64 job)
{
	bool wanted;

	/* The turn is rarely far off, and falling asleep and waking would take longer. */
	for (int i = 0; i < POLLS && __atomic_load_n(&pool->turn, __ATOMIC_RELAXED) != job; i++)
		sched_yield();
	pthread_mutex_lock(&pool->lock);
	while (pool->turn != job && pool->failed_job > job)
		pthread_cond_wait(&pool->turn_changed, &pool->lock);
	wanted = pool->failed_job > job;
	pthread_mutex_unlock(&pool->lock);
	return wanted;
}

/* False once any job has failed. */
static bool finish(struct pool *pool, u64 job, int err, const struct pl_diag *diag)
{
	bool go_on;

	pthread_mutex_lock(&pool->lock);
	if (err && job < pool->failed_job) {
		pool->failed_job = job;
		pool->err = err;
		pool->diag->error = diag->error;
	}
	if (pool->turn == job)
		__atomic_store_n(&pool->turn, job + 1, __ATOMIC_RELAXED);
	go_on = pool->failed_job == NO_JOB;
	pthread_cond_broadcast(&pool->turn_changed);
	pthread_mutex_unlock(&pool->lock);
	return go_on;
}

static void *work_loop(void *argument)
{
	struct worker *worker = argument;
	struct pool *pool = worker->pool;
	const struct pl_work *work = pool->work;
	struct pl_diag diag = {};
	u64 job = 0;
	int ret;

	while ((ret = claim(worker, &job, &diag))) {
		if (ret > 0) {
			ret = work->run(pool->context, worker->number, &diag);
			if (work->commit && wait_for_turn(pool, job))
				ret = work->commit(pool->context, worker->number, &diag) ?: ret;
		}
		if (!finish(pool, job, ret, &diag))
			break;
	}
	return NULL;
}

int pl_work_run(const struct pl_work *work, void *context, struct pl_diag *diag)
{
	struct pool pool = {
		.work = work,
		.context = context,
		.diag = diag,
		.claim_lock = PTHREAD_MUTEX_INITIALIZER,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_changed = PTHREAD_COND_INITIALIZER,
		.failed_job = NO_JOB,
	};
	unsigned int wanted = pl_nr_workers(), nr;
	struct worker workers[MOST_WORKERS];

	workers[0] = (struct worker){ .pool = &pool };
	if (work->max_workers)
		wanted = min(wanted, work->max_workers);
	/* The caller is worker 0, so threads that cannot start only cost time. */
	for (nr = 1; nr < wanted; nr++) {
		workers[nr] = (struct worker){ .pool = &pool, .number = nr };
		if (pthread_create(&workers[nr].thread, NULL, work_loop, &workers[nr]))
			break;
	}
	work_loop(&workers[0]);
	while (--nr)
		pthread_join(workers[nr].thread, NULL);
	return pool.err;
}
