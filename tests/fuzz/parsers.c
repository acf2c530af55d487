// SPDX-License-Identifier: GPL-2.0-only
/* Targets for single parsers, which reach further in the same time than whole commands do. */
#include <sys/mman.h>
#include <unistd.h>

#include "arch/arm64/spe/dump.h"
#include "arch/arm64/spe/info.h"
#include "arch/arm64/spe/record.h"
#include "tests/fuzz/fuzz.h"
#include "util/elf/eh-frame.h"
#include "util/elf/pack.h"
#include "util/libjitdump/jitdump.h"
#include "util/output/dump/records.h"
#include "util/output/dump/sample.h"
#include "util/symbol/cfi.h"
#include "util/symbol/unwinder.h"

/* The first byte of most inputs holds these. */
#define SWAP		1
#define OTHER_KIND	2
#define NARROW		4

static struct pl_bytes rest_of(struct pl_cursor *in)
{
	size_t size = pl_cursor_left(in);

	return (struct pl_bytes){ pl_get_bytes(in, size), size };
}

static void require_same(struct pl_bytes bytes, const struct pl_buffer *again)
{
	require(bytes.size == again->size);
	require(!bytes.size || !memcmp(bytes.data, again->data, bytes.size));
}

static void try_sample(const struct pl_record *record, const struct pl_attr *attr, bool swap,
		       struct pl_buffer *text)
{
	struct pl_bytes body = { record->data + 8, record->size - 8 };
	struct pl_codec codec = pl_decoder(body.data, body.size, swap);
	const struct pl_sample_style style = { .arch = &pl_arch_x86 };
	struct pl_sample sample = {};
	PL_SCOPED_BUFFER(again);

	pl_sample_code(&codec, attr, &sample);
	if (codec.bad_field)
		return;
	pl_dump_sample(text, &style, record, attr, &sample);
	again.swap = swap;
	codec = pl_encoder(&again);
	pl_sample_code(&codec, attr, &sample);
	require_same(body, &again);
}

/* Flags, an attr of 128 bytes and a record of any type, whose size is what is left. */
void fuzz_sample(struct pl_bytes input)
{
	struct pl_cursor in = pl_cursor_over(input.data, input.size, false);
	bool swap = pl_get8(&in) & SWAP;
	const u8 *raw_attr = pl_get_bytes(&in, 128);
	struct pl_bytes bytes = rest_of(&in);
	struct pl_attr attr = {};
	struct pl_record record;
	struct pl_codec codec;
	PL_SCOPED_BUFFER(text);
	struct pl_body body;

	if (bytes.size < PL_RECORD_HEADER_SIZE || bytes.size > UINT16_MAX)
		return;
	codec = pl_decoder(raw_attr, 128, swap);
	pl_attr_code(&codec, &attr, 128);
	record = pl_record_at(bytes.data, 0, swap);
	record.size = bytes.size;
	if (record.type == PERF_RECORD_SAMPLE)
		try_sample(&record, &attr, swap, &text);
	else if (!pl_body_decode(&record, &attr, swap, &body))
		pl_dump_body(&text, &body, NULL, false);
	require_harmless(text.data, text.size);
}

static void print_header(struct pl_header *header, struct pl_buffer *text)
{
	const struct pl_file file = { .path = (char *)"input" };
	struct pl_diag diag = {};

	require(!pl_header_print(header, &file, true, text, &diag));
	require_harmless(text->data, text->size);
}

/* Flags, a feature's number and its bytes, on a machine with two CPUs. */
void fuzz_feature(struct pl_bytes input)
{
	struct pl_cursor in = pl_cursor_over(input.data, input.size, false);
	struct pl_header header = { .swap = pl_get8(&in) & SWAP };
	struct pl_env machine = { .nr_cpus_available = 2 };
	unsigned int id = pl_get8(&in);
	struct pl_bytes bytes = rest_of(&in);
	PL_SCOPED_BUFFER(again);
	PL_SCOPED_BUFFER(text);

	if (!pl_feature_name(id))
		return;
	if (id != HEADER_NRCPUS)
		require(!pl_header_set_feature(&header, HEADER_NRCPUS, &machine));
	pl_put_bytes(pl_header_extend_feature(&header, id), bytes.data, bytes.size);
	require(!pl_header_decode_feature(&header, id));
	print_header(&header, &text);
	/* Written again from its values, the feature says the same. */
	if (header.features[id].decoded_size && !header.features[id].damaged) {
		require(!pl_header_set_feature(&header, id, &header.env));
		print_header(&header, &again);
		require_same(pl_buffer_bytes(&text), &again);
	}
	pl_header_free(&header);
}

#define CODE		0x40000
#define CODE_SIZE	0x100
#define STACK		0x7000000

static int find_code(void *tables, u64 address, struct pl_unwind_code *code)
{
	code->eh_frame = *(struct pl_bytes *)tables;
	code->eh_frame_address = CODE + CODE_SIZE;
	return 1;
}

/* Every word of the stack leads back into the code. */
static void follow(struct pl_bytes tables, const struct pl_frame_abi *abi, bool swap)
{
	struct pl_unwinder *unwinder = pl_unwinder_new(abi, swap, find_code, &tables);
	struct pl_attr attr = { .sample_regs_user = BIT_ULL(PL_MAX_FRAME_REGISTERS) - 1 };
	u64 registers[PL_MAX_FRAME_REGISTERS], stack[32], chain[16];
	struct pl_sample sample = {
		.user_regs = { PERF_SAMPLE_REGS_ABI_64,
			       { (u8 *)registers, ARRAY_SIZE(registers), swap } },
		.user_stack = { (u8 *)stack, sizeof(stack) },
		.user_stack_used = sizeof(stack),
	};

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		pl_store64(&registers[i], STACK + 8 * i, swap);
	for (size_t i = 0; i < ARRAY_SIZE(stack); i++)
		pl_store64(&stack[i], CODE + 8 * i, swap);
	pl_store64(&registers[abi->perf_numbers[abi->pc]], CODE + 0x20, swap);
	pl_store64(&registers[abi->perf_numbers[abi->sp]], STACK, swap);
	require(pl_unwind(unwinder, &attr, &sample, chain, ARRAY_SIZE(chain)) > 0);
	pl_unwinder_free(unwinder);
}

/* Flags, and the tables that follow a function. */
void fuzz_unwind(struct pl_bytes input)
{
	struct pl_cursor in = pl_cursor_over(input.data, input.size, false);
	u8 flags = pl_get8(&in);
	bool swap = flags & SWAP, other = flags & OTHER_KIND;
	struct pl_bytes tables = rest_of(&in);
	struct pl_eh_frame joined __cleanup(pl_eh_frame_free) = { .frames.swap = swap };
	struct pl_cfi cfi __cleanup(pl_cfi_free) = {
		{ tables, CODE + CODE_SIZE, swap, !(flags & NARROW), other }
	};
	struct pl_eh_frame_reader reader = {
		.in = pl_cursor_over(tables.data, tables.size, swap),
		.addr = CODE, .size = CODE_SIZE, .is_64bit = !other,
	};
	struct pl_frame_rules rules;
	struct pl_fde fde;

	while (pl_eh_frame_next(&reader, &fde) > 0) {
		require(fde.start <= CODE_SIZE && fde.size <= CODE_SIZE - fde.start);
		require(!pl_eh_frame_add(&joined, &fde, 0));
	}
	require(!pl_eh_frame_finish(&joined, CODE + CODE_SIZE, CODE));
	require(!pl_cfi_index(&cfi));
	if (cfi.functions.nr)
		pl_cfi_rules(&cfi, cfi.functions.at[0].key + 8, &rules);
	follow(tables, (other ? &pl_arch_arm64 : &pl_arch_x86)->frame_abi, swap);
}

/* Flags, and an inline record past its address, which then goes into a pack. */
void fuzz_inlines(struct pl_bytes input)
{
	struct pl_cursor in = pl_cursor_over(input.data, input.size, false);
	struct pl_elf_target target = { .swap = pl_get8(&in) & SWAP };
	const struct pl_function function = { .size = CODE_SIZE };
	struct pl_pack *pack = pl_pack_new(target);
	struct pl_jit_record record = {};
	struct pl_findings findings = {};
	PL_SCOPED_JIT_READER(reader);

	in.swap = target.swap;
	record.inlines.nr_ranges = pl_get64(&in);
	record.inlines.nr_positions = pl_get64(&in);
	record.inlines.nr_strings = pl_get64(&in);
	require(!pl_jit_inlines_parse(&reader.inlines, &record, rest_of(&in), target.swap,
				      &reader.lines.strings, &findings));
	require(!findings.of[PL_FINDING_BAD_INLINES].count || !reader.inlines.sites.nr);
	require(!pl_jit_inlines_settle(&reader.inlines, CODE_SIZE, &reader.lines));
	pl_vec_for_each(range, &reader.inlines.ranges) {
		const struct pl_jit_site *site = pl_jit_inlines_find(&reader.inlines, range->key);

		require(range->key < CODE_SIZE && site == &reader.inlines.sites.at[range->value]);
		for (int depth = 0; site; depth++) {
			require(site->function && depth < PL_MAX_JIT_INLINE_DEPTH);
			site = pl_jit_site_caller(&reader.inlines, site);
		}
	}
	reader.name = "outer";
	require(pack && !pl_pack_add(pack, &function, &reader, 0, 0));
	pl_pack_place_text(pack, pl_pack_head_size(pack));
	require(!pl_pack_finish(pack));
	pl_pack_free(pack);
}

static void dump_spe(struct pl_buffer *text, struct pl_bytes trace, u64 origin)
{
	PL_SCOPED_OUTFILE(out);
	struct pl_diag diag = {};
	PL_SCOPED_FILE(printed);
	PL_SCOPED_FILE(file);

	require(!pl_file_open_temporary(&file, "trace", &diag));
	require(!pl_file_append(&file, trace.data, trace.size, &diag));
	require(!pl_outfile_create(&out, FUZZ_OUTPUT, PL_USUAL_MODE, &diag));
	require(!pl_spe_dump_file(&out, &file, 0, trace.size, origin, &diag));
	require(!pl_outfile_commit(&out, &diag));
	require(!pl_file_open(&printed, FUZZ_OUTPUT, &diag));
	require(!pl_file_read_into(&printed, text, printed.size, 0, &diag));
	require(!unlink(FUZZ_OUTPUT));
}

/* Flags, and a buffer, which is also tried as the words of an AUXTRACE_INFO. */
void fuzz_spe_buffer(struct pl_bytes input)
{
	struct pl_cursor in = pl_cursor_over(input.data, input.size, false);
	u8 flags = pl_get8(&in), address = flags >> 2;
	struct pl_bytes trace = rest_of(&in);
	struct pl_spe_decoder decoder = pl_spe_decoder_over(trace.data, trace.size, address,
							    flags & OTHER_KIND);
	struct pl_spe_record record;
	struct pl_words words;
	struct pl_spe_info info;
	PL_SCOPED_BUFFER(text);

	while (pl_spe_decode(&decoder, &record))
		require((record.has & PL_SPE_HAS_PC) && record.size <= decoder.pos - decoder.start);
	require(pl_spe_find_boundary(trace.data, trace.size, address) <= trace.size);
	dump_spe(&text, trace, address);
	words = (struct pl_words){ .data = trace.data, .nr = trace.size / 8, .swap = flags & SWAP };
	if (!pl_spe_info_parse(&info, words))
		pl_spe_info_dump(&text, &info);
	require_harmless(text.data, text.size);
}

/* A batch names memory of the process that loads it; the seeds name this page. */
#define BATCH_MEMORY	0x20000000
#define BATCH_TABLES	256

/* BATCH_TABLES bytes of that page, then a batch. */
void fuzz_batch(struct pl_bytes input)
{
	struct pl_cursor in = pl_cursor_over(input.data, input.size, false);
	const u8 *tables = pl_get_bytes(&in, BATCH_TABLES);
	struct pl_bytes wire = rest_of(&in);
	struct jitdump_batch *batch;
	PL_SCOPED_BUFFER(again);
	static struct jitdump *dump;
	static void *memory;
	char path[32];

	memory = memory ?: mmap((void *)BATCH_MEMORY, 4096, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
	require(memory == (void *)BATCH_MEMORY);
	if (!tables || jitdump_batch_deserialize(&batch, wire.data, wire.size))
		return;
	memcpy(memory, tables, BATCH_TABLES);
	pl_buffer_extend(&again, jitdump_batch_size(batch));
	require(!jitdump_batch_serialize(batch, again.data, again.size));
	require_same(wire, &again);

	/* One dump serves all inputs, since each leaves its marker mapped for good. */
	require(dump || !jitdump_open(&dump, NULL, 0));
	jitdump_load_batch(dump, batch);
	jitdump_batch_free(batch);
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	require(!truncate(path, 0));
}
