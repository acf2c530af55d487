// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/record/drain.h"

#define LONGEST_WAIT_MS		100
/* Past this backlog the rings are left to overflow, and the kernel counts what is lost. */
#define BACKLOG_BASE		(32 << 20)
#define BACKLOG_FOR_A_RING	(8 << 20)

struct pl_drain {
	struct pl_counters *counters;
	int epoll_fd, ready_fd, stop_fd;
	size_t nr_alive;		/* counters whose threads have not all ended */
	pthread_t thread;
	bool is_running;
	pthread_mutex_t lock;		/* for ->waiting */
	struct pl_batch waiting;
	u8 scratch[PL_RECORD_SIZE_MAX];
};

void pl_batch_free(struct pl_batch *batch)
{
	pl_buffer_free(&batch->bytes);
	pl_vec_free(&batch->order);
}

/* Most stacks fill only a small part of their dump. One spare word still shows that they did. */
static void put_trimmed(struct pl_buffer *out, const struct pl_record *record,
			const struct pl_attr *attr, struct pl_sample *sample)
{
	size_t start = pl_record_begin(out, record->type, record->misc);
	struct pl_codec codec = pl_encoder(out);

	sample->user_stack.size = min(sample->user_stack.size,
				      roundup(sample->user_stack_used, 8) + 8);
	pl_sample_code(&codec, attr, sample);
	pl_record_end(out, start);
}

/* Returns false, and copies nothing, if the record is from after @until. */
static bool copy_record(struct pl_drain *drain, const struct pl_record *record, u64 until)
{
	const struct pl_evlist *evlist = &drain->counters->evlist;
	const struct pl_event *event = pl_evlist_event_of(evlist, record) ?: evlist->events.at[0];
	struct pl_bytes bytes = {
		.data = record->data + PL_RECORD_HEADER_SIZE,
		.size = record->size - PL_RECORD_HEADER_SIZE,
	};
	struct pl_batch *batch = &drain->waiting;
	struct pl_keyed entry = { .value = batch->bytes.size };
	struct pl_sample sample;
	bool has_dump = false;
	struct pl_body body;

	if (record->type != PERF_RECORD_SAMPLE) {
		if (!pl_body_decode(record, &event->attr, false, &body))
			entry.key = body.id.time;
	} else if (!pl_sample_decode(bytes, false, &event->attr, &sample)) {
		entry.key = sample.id.time;
		has_dump = event->attr.sample_type & PERF_SAMPLE_STACK_USER;
	}
	if (entry.key > until)
		return false;
	if (has_dump)
		put_trimmed(&batch->bytes, record, &event->attr, &sample);
	else
		pl_put_bytes(&batch->bytes, record->data, record->size);
	if (pl_vec_push(&batch->order, entry))
		batch->bytes.failed = true;
	return true;
}

/*
 * The rings are visited one after another, so a late sample in one could depend on a mapping that
 * an earlier visit just missed. All therefore stop at one time. What the last visit already saw is
 * taken whatever its time, since our clock is not the kernel's in a time namespace.
 */
static void empty_ring(struct pl_drain *drain, struct pl_ring *ring, u64 until)
{
	u64 head = pl_ring_head(ring);

	while (ring->tail < head) {
		struct pl_record record = pl_ring_peek(ring, drain->scratch);

		if (!copy_record(drain, &record, ring->tail < ring->seen ? UINT64_MAX : until))
			break;
		pl_ring_consume(ring, record.size);
	}
	ring->seen = head;
}

static void empty_rings(struct pl_drain *drain, bool is_last)
{
	struct pl_counters *counters = drain->counters;
	u64 until = is_last ? UINT64_MAX : pl_clock_ns(counters->evlist.events.at[0]->attr.clockid);

	pthread_mutex_lock(&drain->lock);
	if (is_last ||
	    drain->waiting.bytes.size < BACKLOG_BASE + counters->rings.nr * BACKLOG_FOR_A_RING) {
		pl_vec_for_each(ring, &counters->rings)
			empty_ring(drain, ring, until);
	}
	pthread_mutex_unlock(&drain->lock);
	eventfd_write(drain->ready_fd, 1);
}

/*
 * On a busy machine this thread must not wait its turn. Root may raise its priority. Any user may
 * ask for a short time slice, which from Linux 6.12 lets a thread run as soon as it wakes.
 */
static void ask_to_run_first(void)
{
	struct {
		u32 size, policy;
		u64 flags;
		s32 nice;
		u32 priority;
		u64 slice_ns, deadline, period;
	} attr = { .size = sizeof(attr), .nice = -20, .slice_ns = 500000 };

	/* The request also sets the policy, and any other than the usual is the user's choice. */
	if (sched_getscheduler(0) != SCHED_OTHER || !syscall(SYS_sched_setattr, 0, &attr, 0))
		return;
	attr.nice = nice(0);
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

static void *run(void *context)
{
	struct pl_drain *drain = context;

	ask_to_run_first();
	for (;;) {
		struct epoll_event ready[64];
		int nr = epoll_wait(drain->epoll_fd, ready, ARRAY_SIZE(ready), LONGEST_WAIT_MS);

		for (int i = 0; i < nr; i++) {
			if (ready[i].data.fd == drain->stop_fd)
				return NULL;
			if (!(ready[i].events & (EPOLLHUP | EPOLLERR)))
				continue;
			epoll_ctl(drain->epoll_fd, EPOLL_CTL_DEL, ready[i].data.fd, NULL);
			__atomic_fetch_sub(&drain->nr_alive, 1, __ATOMIC_RELAXED);
		}
		empty_rings(drain, false);
	}
}

static int watch(struct pl_drain *drain, int fd)
{
	struct epoll_event event = { .events = EPOLLIN, .data.fd = fd };

	return epoll_ctl(drain->epoll_fd, EPOLL_CTL_ADD, fd, &event);
}

int pl_drain_start(struct pl_drain **result, struct pl_counters *counters, struct pl_diag *diag)
{
	struct pl_drain *drain = calloc(1, sizeof(*drain));
	bool failed;

	*result = drain;
	if (!drain)
		return -ENOMEM;
	drain->counters = counters;
	drain->nr_alive = counters->list.nr;
	pthread_mutex_init(&drain->lock, NULL);
	drain->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	drain->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	drain->stop_fd = eventfd(0, EFD_CLOEXEC);
	failed = drain->epoll_fd < 0 || drain->ready_fd < 0 || watch(drain, drain->stop_fd);
	pl_vec_for_each(counter, &counters->list)
		failed = failed || watch(drain, counter->fd);
	if (failed)
		return pl_fail_errno(diag, "ring buffers", "watch them");
	errno = pthread_create(&drain->thread, NULL, run, drain);
	if (errno)
		return pl_fail_errno(diag, "ring buffers", "start the thread that reads them");
	drain->is_running = true;
	return 0;
}

void pl_drain_stop(struct pl_drain *drain)
{
	if (!drain || !drain->is_running)
		return;
	eventfd_write(drain->stop_fd, 1);
	pthread_join(drain->thread, NULL);
	drain->is_running = false;
	empty_rings(drain, true);
}

void pl_drain_free(struct pl_drain *drain)
{
	if (!drain)
		return;
	pl_drain_stop(drain);
	close(drain->epoll_fd);
	close(drain->ready_fd);
	close(drain->stop_fd);
	pthread_mutex_destroy(&drain->lock);
	pl_batch_free(&drain->waiting);
	free(drain);
}

int pl_drain_fd(const struct pl_drain *drain)
{
	return drain->ready_fd;
}

size_t pl_drain_backlog(struct pl_drain *drain)
{
	eventfd_t unused;
	size_t size;

	eventfd_read(drain->ready_fd, &unused);
	pthread_mutex_lock(&drain->lock);
	size = drain->waiting.bytes.size;
	pthread_mutex_unlock(&drain->lock);
	return size;
}

int pl_drain_take(struct pl_drain *drain, struct pl_batch *batch)
{
	pthread_mutex_lock(&drain->lock);
	*batch = drain->waiting;
	drain->waiting = (struct pl_batch){};
	pthread_mutex_unlock(&drain->lock);
	return pl_buffer_status(&batch->bytes) ?: pl_sort_keyed(batch->order.at, batch->order.nr);
}

bool pl_drain_is_idle(const struct pl_drain *drain)
{
	return !__atomic_load_n(&drain->nr_alive, __ATOMIC_RELAXED);
}
