// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/script/data-source.h"
#include "util/sample/data-src.h"

void pl_put_data_source(struct pl_buffer *out, u64 source)
{
	pl_puts(out, "|OP ");
	pl_put_mem_operation(out, source);
	pl_puts(out, "|LVL ");
	pl_put_mem_level(out, source);
	pl_puts(out, "|SNP ");
	pl_put_mem_snoop(out, source);
	pl_puts(out, "|TLB ");
	pl_put_mem_tlb(out, source);
	pl_puts(out, "|LCK ");
	pl_put_mem_lock(out, source);
	pl_puts(out, "|BLK ");
	pl_put_mem_block(out, source);
}
