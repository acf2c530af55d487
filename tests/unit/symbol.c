// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <kselftest_harness.h>
#include <stdatomic.h>

#include "util/base/text.h"
#include "util/base/workers.h"
#include "util/symbol/demangle.h"
#include "util/symbol/symtab.h"

#define EXPECT_DEMANGLED(expected, name) do {				\
	PL_SCOPED_BUFFER(out);						\
									\
	pl_puts(&out, ">");						\
	EXPECT_EQ(strlen(expected) > 0, pl_demangle(&out, name));	\
	EXPECT_STREQ(">" expected, pl_buffer_string(&out));		\
} while (0)

TEST(jvm_names)
{
	EXPECT_DEMANGLED("W.fib(int)", "LW;fib(I)I");
	EXPECT_DEMANGLED("java.lang.Object<init>()", "Ljava/lang/Object;<init>()V");
	EXPECT_DEMANGLED("a.B.f(byte[][], a.C, boolean)", "La/B;f([[BLa/C;Z)La/D;");
	EXPECT_DEMANGLED("", "LW;fib(I");
	EXPECT_DEMANGLED("", "LW;fib(La/B");
	EXPECT_DEMANGLED("", "LazyCompile:~f (a.js:1)");
	EXPECT_DEMANGLED("", "");
}

TEST(native_names)
{
#ifdef NO_DEMANGLE
	SKIP(return, "built without libiberty");
#endif
	EXPECT_DEMANGLED("a::b<int>", "_ZN1a1bIiEEvT_");
	EXPECT_DEMANGLED("core::fmt::write", "_ZN4core3fmt5write17h0123456789abcdefE");
	EXPECT_DEMANGLED("mycrate::example", "_RNvCs15kBYyAo9fc_7mycrate7example");
	EXPECT_DEMANGLED("", "_start");
	EXPECT_DEMANGLED("", "_ZN1a");
}

TEST(a_name_that_doubles_at_each_step_is_left_alone)
{
	PL_SCOPED_BUFFER(name);

	pl_puts(&name, "_Z1fI1pIiiE");
	for (const char *id = "123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *id; id++)
		pl_printf(&name, "S0_IS%c_S%c_E", *id, *id);
	pl_puts(&name, "Evv");
	EXPECT_DEMANGLED("", pl_buffer_string(&name));
}

/* The harness defines a fixture's functions without prototypes. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wmissing-declarations"

FIXTURE(table) {
	struct pl_symtab symtab;
	struct pl_symbol found;
};

FIXTURE_SETUP(table)
{
}

FIXTURE_TEARDOWN(table)
{
	pl_symtab_free(&self->symtab);
}

#define ADD(address, ...) \
	ASSERT_EQ(0, pl_symtab_add(&self->symtab, address, \
				   &(struct pl_symtab_entry){ __VA_ARGS__ }))
#define NAME_AT(address) \
	(pl_symtab_find(&self->symtab, address, &self->found, NULL) == 1 ? self->found.name : "")

TEST_F(table, aliases_are_weighed_in_order)
{
	ADD(0x10, "unsized", 0, .binding = STB_GLOBAL);
	ADD(0x10, "sized", 8, .binding = STB_WEAK);
	ADD(0x20, "weak_one", 8, .binding = STB_WEAK);
	ADD(0x20, "_local", 8, .binding = STB_LOCAL);
	ADD(0x30, "local_one", 8, .binding = STB_LOCAL);
	ADD(0x30, "_global", 8, .binding = STB_GLOBAL);
	ADD(0x40, "__libc_read", 8);
	ADD(0x40, "read", 8);
	ADD(0x50, "short", 8);
	ADD(0x50, "longer", 8);
	ADD(0x60, "SyS_read", 8);
	ADD(0x60, "sys_read", 8);
	ADD(0x60, "any_read", 8);
	ASSERT_EQ(0, pl_symtab_sort(&self->symtab));

	EXPECT_STREQ("sized", NAME_AT(0x10));
	EXPECT_STREQ("_local", NAME_AT(0x20));
	EXPECT_STREQ("_global", NAME_AT(0x30));
	EXPECT_STREQ("read", NAME_AT(0x40));
	EXPECT_STREQ("longer", NAME_AT(0x50));
	EXPECT_STREQ("sys_read", NAME_AT(0x60));
}

TEST_F(table, ends_gaps_and_nesting)
{
	ADD(0x9010, "last", 0, 1);
	ADD(0x1000, "outer", 0x100);
	ADD(0x1010, "inner", 0x10);
	ADD(0x1080, "label", 0);
	ADD(0x1200, "sized", 0x10);
	ADD(0x1300, "last_of_owner", 0);
	ASSERT_EQ(0, pl_symtab_sort(&self->symtab));

	EXPECT_STREQ("", NAME_AT(0xfff));
	EXPECT_STREQ("inner", NAME_AT(0x101f));
	EXPECT_STREQ("outer", NAME_AT(0x1020));
	EXPECT_STREQ("outer", NAME_AT(0x1090));
	EXPECT_STREQ("label", NAME_AT(0x11ff));
	EXPECT_STREQ("", NAME_AT(0x1210));
	EXPECT_STREQ("last_of_owner", NAME_AT(0x2fff));
	EXPECT_STREQ("", NAME_AT(0x3000));
	EXPECT_STREQ("last", NAME_AT(0xafff));
	EXPECT_STREQ("", NAME_AT(0xb000));
}

/* Workers race to look up the same places in this very program. */
struct race {
	struct pl_dsos *dsos;
	unsigned int nr_jobs;
	u64 place;
	const char *_Atomic name;
};

static int claim(void *context, unsigned int worker, struct pl_diag *diag)
{
	return ((struct race *)context)->nr_jobs++ < 200;
}

static int look_up(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct race *race = context;
	struct pl_dso *dso = pl_dsos_get(race->dsos,
					 &(struct pl_mapped_file){ .path = "/proc/self/exe" });
	struct pl_source_frame frame;
	struct pl_symbol symbol;
	const char *earlier;

	if (pl_dso_symbol(dso, race->place + 1, &symbol) != 1 || symbol.start != race->place ||
	    pl_dso_source(dso, race->place, &frame, 1) != 1 ||
	    !pl_ends_with(frame.file, __FILE__) || strcmp(frame.function, symbol.name))
		return -EINVAL;
	/* Every thread must get the very same string. */
	earlier = atomic_exchange(&race->name, symbol.name);
	return !earlier || earlier == symbol.name ? 0 : -EINVAL;
}

static u64 file_offset_of(uintptr_t address)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	unsigned long long start = 0, end, offset = 0;

	while (fscanf(maps, "%llx-%llx %*s %llx%*[^\n]", &start, &end, &offset) == 3 &&
	       address >= end)
		continue;
	fclose(maps);
	return address - start + offset;
}

TEST(threads_share_a_dso)
{
	struct pl_work work = { .claim = claim, .run = look_up };
	struct race race = {
		.dsos = pl_dsos_new(&(struct pl_dsos_options){}),
		.place = file_offset_of((uintptr_t)look_up),
	};
	struct pl_diag diag = {};
	const char *name;

	setenv("PERF_LITE_THREADS", "8", 1);
	EXPECT_EQ(0, pl_work_run(&work, &race, &diag));
	name = race.name;
	EXPECT_STREQ("look_up", name ?: "");
	pl_dsos_free(race.dsos);
}

TEST_HARNESS_MAIN
