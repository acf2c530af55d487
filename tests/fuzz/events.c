// SPDX-License-Identifier: GPL-2.0-only
/* The target for what 'record' parses: the notation of events, and the files of sysfs. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "util/base/outfile.h"
#include "util/base/text.h"
#include "util/record/plan.h"

#define SYSFS	"sys"
#define PMUS	SYSFS "/bus/event_source/devices/"

/* The parts of an input after the first. Those that it lacks are empty. */
static const char *const files[] = {
	SYSFS "/devices/system/cpu/online",
	PMUS "big/type",
	PMUS "big/cpus",
	PMUS "big/format/event",
	PMUS "big/format/edge",
	PMUS "big/events/stalls",
	PMUS "little/type",
	PMUS "little/cpus",
	SYSFS "/kernel/tracing/events/sched/sched_switch/id",
};

static struct pl_bytes take_part(struct pl_bytes *rest)
{
	const u8 *end = memmem(rest->data, rest->size, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR));
	size_t size = end ? (size_t)(end - rest->data) : rest->size;
	struct pl_bytes part = { .data = rest->data, .size = size };
	size_t taken = part.size + (end ? strlen(FUZZ_SEPARATOR) : 0);

	rest->data += taken;
	rest->size -= taken;
	return part;
}

static void write_file(const char *path, struct pl_bytes text)
{
	char *folder __autofree = pl_dirname(path);
	struct pl_diag diag = {};
	int fd;

	require(folder && !pl_make_dirs(folder, &diag));
	/* Truncating a file instead would make ext4 write it to the disk. */
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	require(fd >= 0 && !pl_write_all(fd, path, text.data, text.size, &diag));
	close(fd);
}

static void check(const struct pl_record_plan *plan)
{
	require(plan->tracker < plan->events.list.nr);
	for (u32 i = 0; i < plan->events.list.nr; i++) {
		const struct pl_record_event *event = &plan->events.list.at[i];

		require(event->name && event->attr.sample_period && event->leader <= i);
		require(plan->events.list.at[event->leader].leader == event->leader);
	}
}

/* The argument of -e, and then the files. No event is opened: the kernel's refusals are made up. */
void fuzz_events(struct pl_bytes input)
{
	static const int refusals[] = { EACCES, ENOENT, EINVAL };
	struct pl_bytes notation = take_part(&input);
	char *text __autofree = strndup((const char *)notation.data, notation.size);
	const struct pl_record_options options = {
		.events = (const char *const *)&text,
		.nr_events = 1,
		.off_cpu = notation.size % 2,
		.sysfs = SYSFS,
	};
	struct pl_record_plan plan;
	struct pl_diag diag = {};
	int err;

	require(text);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		write_file(files[i], take_part(&input));
	err = pl_record_plan_make(&plan, &options, &diag);
	for (size_t i = 0; !err && i < ARRAY_SIZE(refusals); i++) {
		check(&plan);
		err = pl_record_plan_relax(&plan, notation.size % plan.events.list.nr, 1,
					   refusals[i], &diag);
	}
	require(!err || diag.error.text[0]);
	pl_record_plan_free(&plan);
}
