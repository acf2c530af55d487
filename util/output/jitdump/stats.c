// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/table.h"
#include "util/base/text.h"
#include "util/jitdump/reader.h"
#include "util/output/jitdump/internal.h"

/* The records of the specification are counted under their ids, and the others after them. */
enum {
	KIND_INLINES = JITDUMP_UNWINDING + 1,
	KIND_UNKNOWN,
	NR_KINDS
};

struct address {
	u64 addr;
	u64 nr_uses;
};

struct stats {
	struct {
		u64 count, bytes;
	} kinds[NR_KINDS];
	u64 code_bytes, nr_reused;
	struct pl_table addresses;
};

static int count_address(struct stats *stats, u64 addr)
{
	struct address *address = pl_table_add(&stats->addresses, &addr);

	if (!address)
		return -ENOMEM;
	stats->nr_reused += ++address->nr_uses == 2;
	return 0;
}

static int count_record(struct stats *stats, const struct pl_jit_record *record)
{
	u32 kind = record->prefix.id;

	if (kind > JITDUMP_UNWINDING)
		kind = kind == JITDUMP_INLINES ? KIND_INLINES : KIND_UNKNOWN;
	stats->kinds[kind].count++;
	stats->kinds[kind].bytes += record->prefix.total_size;
	if (kind == JITDUMP_MOVE)
		return count_address(stats, record->move.new_code_addr);
	if (kind != JITDUMP_LOAD)
		return 0;
	stats->code_bytes += record->load.code_size;
	return count_address(stats, record->load.code_addr);
}

static void put_stats(struct pl_buffer *out, const struct stats *stats, u64 file_size)
{
	pl_printf(out, "functions:        %12" PRIu64 "\n", stats->kinds[JITDUMP_LOAD].count);
	pl_printf(out, "code bytes:       %12" PRIu64 "\n", stats->code_bytes);
	pl_printf(out, "file bytes:       %12" PRIu64 "\n", file_size);
	pl_printf(out, "reused addresses: %12" PRIu64 "\n", stats->nr_reused);
	pl_printf(out, "\n%-17s %12s %12s\n", "record", "count", "bytes");
	for (u32 kind = 0; kind < NR_KINDS; kind++) {
		u32 id = kind == KIND_INLINES ? JITDUMP_INLINES : kind;

		if (kind != KIND_INLINES || stats->kinds[kind].count)
			pl_printf(out, "%-17s %12" PRIu64 " %12" PRIu64 "\n",
				  pl_jitdump_record_name(id), stats->kinds[kind].count,
				  stats->kinds[kind].bytes);
	}
}

int pl_jitdump_print_stats(const char *path, struct pl_outfile *out, struct pl_diag *diag)
{
	struct stats stats = { .addresses = PL_TABLE(struct address, addr) };
	struct pl_jit_record record;
	PL_SCOPED_JITDUMP(dump);
	PL_SCOPED_BUFFER(text);
	int ret = pl_jitdump_open(&dump, path, diag);

	while (!ret && (ret = pl_jitdump_next(&dump, &record, diag)) > 0)
		ret = count_record(&stats, &record);
	pl_table_free(&stats.addresses);
	if (ret)
		return ret;
	put_stats(&text, &stats, dump.file.size);
	pl_jitdump_warn(path, &dump.findings, diag);
	return pl_outfile_flush(out, &text, diag);
}
