// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/record/counters.h"

#define SMALLEST_RING (128 * 1024)

/* The plan has changed, so that all events must be opened anew. */
#define TRY_AGAIN 1

static void raise_limit(int resource)
{
	struct rlimit limit;

	if (getrlimit(resource, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(resource, &limit);
}

static bool counts_on(const struct pl_record_plan *plan, u32 index, int cpu)
{
	const struct pl_record_event *events = plan->events.list.at;
	u32 leader = events[index].leader;

	/* A group runs only where all of its events can. */
	for (u32 i = leader; i < plan->events.list.nr && events[i].leader == leader; i++) {
		if (events[i].pmu && !pl_cpu_set_has(&events[i].pmu->cpus, cpu))
			return false;
	}
	return true;
}

static int add_counter(struct pl_counters *counters, struct pl_counter counter,
		       struct pl_diag *diag)
{
	if (pl_vec_push(&counters->list, counter)) {
		close(counter.fd);
		return -ENOMEM;
	}
	if (ioctl(counter.fd, PERF_EVENT_IOC_ID, &pl_vec_last(&counters->list)->id))
		return pl_fail_errno(diag, "perf event", "get its id");
	if (counters->rings.nr && pl_vec_last(&counters->rings)->cpu == counter.cpu)
		return 0;
	return pl_vec_push(&counters->rings,
			   (struct pl_ring){ .fd = counter.fd, .cpu = counter.cpu });
}

static int open_for_thread(struct pl_counters *counters, struct pl_record_plan *plan, s32 tid,
			   int cpu, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(attr);
	int leader_fd = -1;

	for (u32 i = 0; i < plan->events.list.nr; i++) {
		const struct pl_record_event *event = &plan->events.list.at[i];
		struct pl_counter counter = { .cpu = cpu, .event = i };
		int err;

		if (!counts_on(plan, i, cpu))
			continue;
		attr.size = 0;
		pl_put_attr(&attr, event->attr);
		if (attr.failed)
			return -ENOMEM;
		counter.fd = syscall(SYS_perf_event_open, attr.data, tid, cpu,
				     event->leader == i ? -1 : leader_fd, PERF_FLAG_FD_CLOEXEC);
		/* The thread has ended since it was listed. */
		if (counter.fd < 0 && errno == ESRCH)
			return 0;
		if (counter.fd < 0)
			return pl_record_plan_relax(plan, i, tid, errno, diag) ?: TRY_AGAIN;
		err = add_counter(counters, counter, diag);
		if (err)
			return err;
		if (event->leader == i)
			leader_fd = counter.fd;
	}
	return 0;
}

static int map_all_rings(struct pl_counters *counters, u64 size)
{
	int err = 0;

	pl_vec_for_each(ring, &counters->rings)
		pl_ring_unmap(ring);
	pl_vec_for_each(ring, &counters->rings)
		err = err ?: pl_ring_map(ring, size);
	return err;
}

/* An ordinary user may lock only so much memory, and there is no way to ask how much is left. */
static int map_rings(struct pl_counters *counters, struct pl_record_plan *plan,
		     struct pl_diag *diag)
{
	u64 size = plan->ring_size;
	int err = map_all_rings(counters, size);

	while ((err == -EPERM || err == -ENOMEM) && size > SMALLEST_RING &&
	       !plan->options->ring_size) {
		size /= 2;
		err = map_all_rings(counters, size);
	}
	if (err == -EPERM)
		return pl_fail_refused(diag, "this user may not lock %" PRIu64 " KiB for each CPU's ring buffer; give a smaller -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb",
				       size / 1024);
	if (err)
		return pl_fail_io(diag, "cannot map ring buffers of %" PRIu64 " KiB: %s; give a smaller -m",
				  size / 1024, strerror(-err));
	return pl_record_plan_fit_rings(plan, size) ? TRY_AGAIN : 0;
}

static int share_rings(struct pl_counters *counters, struct pl_diag *diag)
{
	const struct pl_ring *ring = counters->rings.at;

	pl_vec_for_each(counter, &counters->list) {
		ring += counter->cpu != ring->cpu;
		if (counter->fd != ring->fd &&
		    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
			return pl_fail_errno(diag, "perf event", "share its CPU's ring buffer");
	}
	return 0;
}

static int list_event(struct pl_counters *counters, const struct pl_record_plan *plan, u32 index)
{
	PL_SCOPED_BUFFER(attr);
	PL_SCOPED_BUFFER(ids);

	pl_put_attr(&attr, plan->events.list.at[index].attr);
	pl_vec_for_each(counter, &counters->list) {
		if (counter->event == index)
			pl_put64(&ids, counter->id);
	}
	if (attr.failed || ids.failed)
		return -ENOMEM;
	return pl_evlist_add(&counters->evlist, pl_buffer_bytes(&attr),
			     (struct pl_words){ .data = ids.data, .nr = ids.size / sizeof(u64) });
}

static int try_to_open(struct pl_counters *counters, struct pl_record_plan *plan,
		       const struct pl_id_list *threads, struct pl_diag *diag)
{
	int err = 0;

	pl_counters_close(counters);
	for (int cpu = 0; !err && cpu < PL_MAX_CPUS; cpu++) {
		if (!pl_cpu_set_has(&plan->pmus.online, cpu))
			continue;
		pl_vec_for_each(tid, threads)
			err = err ?: open_for_thread(counters, plan, *tid, cpu, diag);
	}
	if (!err && !counters->list.nr)
		return pl_fail_refused(diag, "there is nothing to record, since every thread has ended");
	err = err ?: map_rings(counters, plan, diag);
	err = err ?: share_rings(counters, diag);
	for (u32 i = 0; !err && i < plan->events.list.nr; i++)
		err = list_event(counters, plan, i);
	return err;
}

int pl_counters_open(struct pl_counters *counters, struct pl_record_plan *plan,
		     const struct pl_id_list *threads, struct pl_diag *diag)
{
	int status;

	raise_limit(RLIMIT_NOFILE);
	raise_limit(RLIMIT_MEMLOCK);
	do {
		status = try_to_open(counters, plan, threads, diag);
	} while (status == TRY_AGAIN);
	return status;
}

void pl_counters_close(struct pl_counters *counters)
{
	pl_vec_for_each(ring, &counters->rings)
		pl_ring_unmap(ring);
	pl_vec_for_each(counter, &counters->list)
		close(counter->fd);
	pl_vec_free(&counters->rings);
	pl_vec_free(&counters->list);
	pl_evlist_free(&counters->evlist);
	*counters = (struct pl_counters){};
}

void pl_counters_enable(const struct pl_counters *counters, u32 event)
{
	pl_vec_for_each(counter, &counters->list) {
		if (event == PL_ALL_EVENTS || counter->event == event)
			ioctl(counter->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
}

void pl_counters_disable(const struct pl_counters *counters)
{
	pl_vec_for_each(counter, &counters->list)
		ioctl(counter->fd, PERF_EVENT_IOC_DISABLE, 0);
}

bool pl_counters_are_in_use(const struct pl_counters *counters)
{
	pl_vec_for_each(counter, &counters->list) {
		struct pollfd state = { .fd = counter->fd };

		if (!poll(&state, 1, 0))
			return true;
	}
	return false;
}

u64 pl_counters_nr_lost(const struct pl_counters *counters)
{
	u64 total = 0;

	pl_vec_for_each(counter, &counters->list) {
		struct pl_read_value reading;

		if (read(counter->fd, &reading, sizeof(reading)) == sizeof(reading))
			total += reading.lost;
	}
	return total;
}
