// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/record/describe.h"
#include "util/record/drain.h"
#include "util/record/tracefs.h"
#include "util/symbol/build-id.h"

/* Stack dumps are stored as call chains. Their size stays in the attr, as the mark of that. */
static struct pl_attr stored_attr(struct pl_attr attr)
{
	attr.read_format &= ~PERF_FORMAT_LOST;
	attr.sample_type &= ~(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
	attr.sample_regs_user = 0;
	attr.flags &= ~BIT_ULL(PL_ATTR_EXCLUDE_CALLCHAIN_USER);
	return attr;
}

static int describe_events(struct pl_header *header, const struct pl_record_plan *plan,
			   const struct pl_counters *counters)
{
	pl_vec_for_each(opened, &counters->evlist.events) {
		PL_SCOPED_BUFFER(attr);
		struct pl_event *event;
		int err;

		pl_put_attr(&attr, stored_attr((*opened)->attr));
		err = pl_buffer_status(&attr);
		err = err ?: pl_evlist_add(&header->evlist, pl_buffer_bytes(&attr), (*opened)->ids);
		if (err)
			return err;
		event = *pl_vec_last(&header->evlist.events);
		event->name = strdup(plan->events.list.at[event->index].name);
		if (!event->name)
			return -ENOMEM;
	}
	return pl_header_describe_events(header);
}

static int describe_groups(struct pl_header *header, const struct pl_record_events *events)
{
	PL_SCOPED_VEC(struct pl_group, groups);
	struct pl_env env = {};

	for (u32 i = 0; i < events->list.nr; i++) {
		struct pl_group group = {
			.name = "{anon_group}",
			.leader = events->list.at[i].leader,
			.nr_members = 1,
		};

		if (group.leader == i)
			continue;
		if (group.leader == i - 1 && pl_vec_push(&groups, group))
			return -ENOMEM;
		pl_vec_last(&groups)->nr_members++;
	}
	env.groups.at = groups.at;
	env.groups.nr = groups.nr;
	return groups.nr ? pl_header_set_feature(header, HEADER_GROUP_DESC, &env) : 0;
}

static int describe_pmus(struct pl_header *header, const struct pl_host_pmus *host)
{
	PL_SCOPED_VEC(struct pl_hybrid_pmu, cores);
	PL_SCOPED_VEC(struct pl_pmu, pmus);
	struct pl_env env = {};
	int err = 0;

	pl_vec_for_each(pmu, &host->list) {
		struct pl_hybrid_pmu core = { .name = pmu->name, .cpus = pmu->cpu_list };

		err = err ?: pl_vec_push(&pmus, (struct pl_pmu){ pmu->type, pmu->name });
		if (!err && core.cpus)
			err = pl_vec_push(&cores, core);
	}
	env.pmus.at = pmus.at;
	env.pmus.nr = pmus.nr;
	env.hybrid_pmus.at = cores.at;
	env.hybrid_pmus.nr = cores.nr;
	if (!err && pmus.nr)
		err = pl_header_set_feature(header, HEADER_PMU_MAPPINGS, &env);
	if (!err && cores.nr > 1)
		err = pl_header_set_feature(header, HEADER_HYBRID_TOPOLOGY, &env);
	return err;
}

/* Only x86 names its model, and it does so in the first lines. */
static int describe_cpu(struct pl_header *header)
{
	FILE *info = fopen("/proc/cpuinfo", "re");
	struct pl_env env = {};
	char line[256];
	int err = 0;

	if (!info)
		return 0;
	while (fgets(line, sizeof(line), info) && *line != '\n') {
		line[strcspn(line, "\n")] = 0;
		if (!pl_starts_with(line, "model name\t: "))
			continue;
		env.cpu_desc = strchr(line, ':') + 2;
		err = pl_header_set_feature(header, HEADER_CPUDESC, &env);
		break;
	}
	fclose(info);
	return err;
}

static int describe_host(struct pl_header *header, const struct pl_record_options *options)
{
	static const u8 features[] = {
		HEADER_HOSTNAME, HEADER_OSRELEASE, HEADER_VERSION, HEADER_ARCH, HEADER_NRCPUS,
		HEADER_TOTAL_MEM, HEADER_CMDLINE, HEADER_CLOCKID, HEADER_CLOCK_DATA,
	};
	struct timespec resolution = {};
	struct utsname host = {};
	struct pl_env env = {
		.hostname = host.nodename,
		.os_release = host.release,
		.arch = host.machine,
		.version = options->version,
		.nr_cpus_available = sysconf(_SC_NPROCESSORS_CONF),
		.nr_cpus_online = sysconf(_SC_NPROCESSORS_ONLN),
		.total_memory_kb = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 1024,
		.command_line.at = (const char **)options->command_line,
		.clock = {
			.version = 1,
			.clockid = options->clockid,
			.wall_ns = pl_clock_ns(CLOCK_REALTIME),
			.clock_ns = pl_clock_ns(options->clockid),
		},
	};
	int err = 0;

	uname(&host);
	clock_getres(options->clockid, &resolution);
	env.clock_resolution_ns = resolution.tv_nsec;
	while (options->command_line[env.command_line.nr])
		env.command_line.nr++;
	for (size_t i = 0; !err && i < ARRAY_SIZE(features); i++)
		err = pl_header_set_feature(header, features[i], &env);
	return err;
}

int pl_record_describe(struct pl_header *header, const struct pl_record_plan *plan,
		       const struct pl_counters *counters, struct pl_diag *diag)
{
	struct pl_build_id_entry kernel = {
		.pid = -1,
		.cpumode = PERF_RECORD_MISC_KERNEL,
		.id = pl_running_kernel_id(),
		.name = PL_KERNEL_NAME,
	};
	int err = describe_events(header, plan, counters);

	err = err ?: describe_groups(header, &plan->events);
	err = err ?: describe_pmus(header, &plan->pmus);
	err = err ?: describe_cpu(header);
	err = err ?: describe_host(header, plan->options);
	if (!err && kernel.id.size)
		err = pl_header_add_build_id(header, &kernel);
	return err ?: pl_tracefs_describe(&plan->events, header, diag);
}
