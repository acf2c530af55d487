// SPDX-License-Identifier: GPL-2.0-only
/* The events that 'record' would ask the kernel for, on a made-up CPU with two kinds of core. */
#include <ftw.h>
#include <kselftest_harness.h>

#include "util/base/outfile.h"
#include "util/base/text.h"
#include "util/record/plan.h"

#define PMUS "bus/event_source/devices/"

static const struct {
	const char *path, *text;
} files[] = {
	{ .path = "devices/system/cpu/online", .text = "0-5\n" },
	{ .path = PMUS "cpu_core/type", .text = "4\n" },
	{ .path = PMUS "cpu_core/cpus", .text = "0-1\n" },
	{ .path = PMUS "cpu_core/format/event", .text = "config:0-7,32-35\n" },
	{ .path = PMUS "cpu_core/format/edge", .text = "config:18\n" },
	{ .path = PMUS "cpu_core/format/ldlat", .text = "config1:0-15\n" },
	{ .path = PMUS "cpu_core/events/mem-loads", .text = "event=0xcd,ldlat=3\n" },
	{ .path = PMUS "cpu_atom/type", .text = "10\n" },
	{ .path = PMUS "cpu_atom/cpus", .text = "2-7\n" },
	{ .path = "kernel/tracing/events/sched/sched_switch/id", .text = "316\n" },
	{ .path = "kernel/tracing/events/sched/sched_waking/id", .text = "319\n" },
};

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

FIXTURE(hybrid) {
	char sysfs[32];
	const char *notation;
	struct pl_record_options options;
	struct pl_record_plan plan;
	struct pl_diag diag;
	struct pl_buffer text;
};

FIXTURE_SETUP(hybrid)
{
	strcpy(self->sysfs, "/tmp/lite-sysfs.XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->sysfs));
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char *path __autofree = pl_format("%s/%s", self->sysfs, files[i].path);
		char *folder __autofree = pl_dirname(path);
		FILE *file;

		ASSERT_EQ(0, pl_make_dirs(folder, &self->diag));
		file = fopen(path, "we");
		fputs(files[i].text, file);
		fclose(file);
	}
	self->options.sysfs = self->sysfs;
	self->options.events = &self->notation;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	return remove(path);
}

FIXTURE_TEARDOWN(hybrid)
{
	pl_record_plan_free(&self->plan);
	pl_buffer_free(&self->text);
	nftw(self->sysfs, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* "NAME=TYPE,CONFIG,CONFIG1" for each event. A plus sign ties it to the one before. */
static const char *listed(FIXTURE_DATA(hybrid) * self)
{
	self->text.size = 0;
	for (u32 i = 0; i < self->plan.events.list.nr; i++) {
		const struct pl_record_event *event = &self->plan.events.list.at[i];

		if (i)
			pl_putc(&self->text, event->leader == i ? ' ' : '+');
		pl_printf(&self->text, "%s=%u,%" PRIx64 ",%" PRIx64, event->name, event->attr.type,
			  event->attr.config, event->attr.config1);
	}
	return pl_buffer_string(&self->text);
}

/* The events of @notation, which may be NULL for the default; or the error. */
static const char *planned(FIXTURE_DATA(hybrid) * self, const char *notation)
{
	pl_record_plan_free(&self->plan);
	self->notation = notation;
	self->options.nr_events = !!notation;
	if (pl_record_plan_make(&self->plan, &self->options, &self->diag))
		return self->diag.error.text;
	return listed(self);
}

#define DUMMY " dummy:u=1,9,0"

TEST_F(hybrid, the_default_is_cycles_on_each_kind_of_core)
{
	EXPECT_STREQ("cpu_atom/cycles/=0,a00000000,0 cpu_core/cycles/=0,400000000,0" DUMMY,
		     planned(self, NULL));
	EXPECT_EQ(2, self->plan.tracker);
	EXPECT_EQ(0x3c, self->plan.events.list.at[0].pmu->cpus.bits[0]);
	EXPECT_EQ(0x03, self->plan.events.list.at[1].pmu->cpus.bits[0]);
}

TEST_F(hybrid, refusals_lead_to_one_clock_for_user_code)
{
	planned(self, NULL);
	ASSERT_EQ(0, pl_record_plan_relax(&self->plan, 0, 1, EACCES, &self->diag));
	ASSERT_EQ(0, pl_record_plan_relax(&self->plan, 0, 1, ENOENT, &self->diag));
	EXPECT_STREQ("cpu-clock:u=1,0,0" DUMMY, listed(self));
	EXPECT_EQ(1, self->plan.tracker);
}

TEST_F(hybrid, terms_go_where_their_format_says)
{
	EXPECT_STREQ("cpu_core/event=0x1c2,edge/=4,1000400c2,0" DUMMY,
		     planned(self, "cpu_core/event=0x1c2,edge/"));
	EXPECT_STREQ("cpu_core/mem-loads,ldlat=30/pp=4,cd,1e" DUMMY,
		     planned(self, "mem-loads/ldlat=30/pp"));
	EXPECT_EQ(2, self->plan.events.list.at[0].attr.flags >> PL_ATTR_PRECISE_IP & 3);
	EXPECT_STREQ("cpu_atom/r1a8/=10,1a8,0 cpu_core/r1a8/=4,1a8,0" DUMMY, planned(self, "r1a8"));
	EXPECT_STREQ("cpu_atom/LLC-load-misses/=3,a00010002,0" DUMMY,
		     planned(self, "cpu_atom/LLC-load-misses/"));
}

TEST_F(hybrid, a_group_never_spans_two_kinds_of_core)
{
	EXPECT_STREQ("cpu_atom/cycles/=0,a00000000,0+cpu_atom/branches/=0,a00000004,0 cpu_core/cycles/=0,400000000,0+cpu_core/branches/=0,400000004,0 dummy:u=1,9,0",
		     planned(self, "{cycles,branches}:u"));
	EXPECT_TRUE(pl_attr_has(&self->plan.events.list.at[3].attr, PL_ATTR_EXCLUDE_KERNEL));
	EXPECT_FALSE(pl_attr_has(&self->plan.events.list.at[3].attr, PL_ATTR_EXCLUDE_USER));
}

TEST_F(hybrid, tracepoints_match_patterns_and_take_every_hit)
{
	EXPECT_STREQ("sched:sched_switch=2,13c,0 sched:sched_waking=2,13f,0",
		     planned(self, "sched:sched_*"));
	EXPECT_EQ(1, self->plan.events.list.at[1].attr.sample_period);
}

TEST_F(hybrid, mistakes_are_named)
{
	EXPECT_STREQ("event 'cpu_core/event=0x1000/': 0x1000 does not fit into the 12 bits of 'event'",
		     planned(self, "cs,cpu_core/event=0x1000/"));
	EXPECT_STREQ("event 'cpu_core/umask=1/': there is no term 'umask'; choose from edge, event, ldlat, config, period, freq and name",
		     planned(self, "cpu_core/umask=1/"));
	EXPECT_STREQ("event 'cycles:pppp': the most precise is ppp", planned(self, "cycles:pppp"));
	EXPECT_STREQ("event '{cs': a group has the form {event,event}:modifiers",
		     planned(self, "{cs"));
}

TEST_HARNESS_MAIN
