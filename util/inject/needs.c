// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "util/inject/find-uses.h"
#include "util/inject/needs.h"
#include "util/profile/chain.h"
#include "util/profile/data.h"
#include "util/profile/trace-source.h"
#include "util/profile/tracepoint.h"

struct naming {
	struct pl_session *session;
	struct pl_tracepoints *tracepoints;
	PL_PER_WORKER(struct pl_resolver *) resolvers;
};

/* Most data addresses lie in memory that has no names, and there may be millions of them. */
static bool is_in_file(const struct pl_resolver *resolver, u64 address)
{
	const struct pl_process *kernel = &resolver->session->timeline.kernel;
	struct pl_moment moment = resolver->sampled->moment;
	const struct pl_mapping *mapping = pl_process_mapping(kernel, address, moment, NULL);

	mapping = mapping ?: pl_process_mapping(resolver->process, address, moment, NULL);
	return mapping && mapping->kind != PL_MAPPING_ANON;
}

/* mem report shows a data address as a variable, and script that of a page fault as a symbol. */
static int name_data(struct pl_resolver *resolver, u64 address, struct pl_diag *diag)
{
	const struct pl_frame *frame;
	struct pl_data data;
	u64 offset;
	int err = pl_resolve_data(resolver, address, &data);

	if (err)
		return err;
	pl_data_variable(data.space->image, address, &offset);
	if (!is_in_file(resolver, address))
		return 0;
	return pl_resolve_address(resolver, address, &frame, diag);
}

static int name_other_addresses(struct pl_resolver *resolver, const struct pl_sampled *sampled,
				struct pl_diag *diag)
{
	const struct pl_words *branches = &sampled->sample->branches.entries;
	u64 sample_type = sampled->event->attr.sample_type;
	const struct pl_frame *frame;
	int err = 0;

	if (sample_type & PERF_SAMPLE_ADDR)
		err = name_data(resolver, sampled->sample->addr, diag);
	/* A branch is three words: from where, to where, and flags. */
	for (u32 i = 0; !err && (sample_type & PERF_SAMPLE_BRANCH_STACK) && i < branches->nr; i++) {
		if (i % 3 != 2)
			err = pl_resolve_address(resolver, pl_word(branches, i), &frame, diag);
	}
	return err;
}

/* A tracepoint's format may print some of its fields as kernel functions. */
static int name_traced_functions(struct pl_tracepoints *tracepoints,
				 const struct pl_sampled *sampled)
{
	PL_SCOPED_BUFFER(unused);

	pl_tracepoints_put_sample(tracepoints, sampled->event, sampled->sample, &unused);
	return pl_buffer_status(&unused);
}

static int name_sample(void *context, unsigned int worker, const struct pl_sampled *sampled,
		       struct pl_diag *diag)
{
	struct naming *naming = context;
	struct pl_resolver **resolver = pl_per_worker(&naming->resolvers, worker);
	int err;

	if (!*resolver) {
		*resolver = pl_resolver_new(naming->session);
		if (!*resolver)
			return -ENOMEM;
		pl_resolver_share(*resolver, PL_SHARE_ALL_PROCESSES);
	}
	err = min(pl_resolve_thread(*resolver, sampled), 0);
	err = err ?: pl_resolve_ip(*resolver, NULL, diag);
	err = err ?: pl_resolve_chain(*resolver, diag);
	err = err ?: name_traced_functions(naming->tracepoints, sampled);
	return err ?: name_other_addresses(*resolver, sampled, diag);
}

int pl_name_samples(struct pl_session *session, struct pl_diag *diag)
{
	static const struct pl_sink sink = { .stage = "finding names", .sample = name_sample };
	struct naming naming = { .session = session };
	int err = pl_per_worker_alloc(&naming.resolvers);

	err = err ?: pl_tracepoints_open(&naming.tracepoints, &session->rec.header,
					 session->rec.file.path, diag);
	err = err ?: pl_tracepoints_set_resolver(naming.tracepoints, pl_session_kernel_function,
						 session);
	err = err ?: pl_session_feed(session, &sink, &naming, diag);
	pl_tracepoints_close(naming.tracepoints);
	pl_for_each_worker(resolver, &naming.resolvers)
		pl_resolver_free(*resolver);
	pl_per_worker_free(&naming.resolvers);
	return err;
}

static u64 arm64_target(const u8 *bytes, size_t left, u64 address)
{
	u32 word = address % 4 || left < 4 ? 0 : pl_load32(bytes, pl_needs_swap(false));

	/* B and BL hold a signed count of words in their low 26 bits. Others stay nearby. */
	return (word & 0x7c000000) == 0x14000000 ? address + ((s32)(word << 6) >> 4) : 0;
}

static u64 x86_target(const u8 *bytes, size_t left, u64 address)
{
	bool swap = pl_needs_swap(false);

	/* MOV of a 64-bit number to a register. */
	if (left >= 10 && (bytes[0] & 0xfe) == 0x48 && (bytes[1] & 0xf8) == 0xb8)
		return pl_load64(bytes + 2, swap);
	/* A conditional jump, with a 32-bit distance. */
	if (left >= 6 && bytes[0] == 0x0f && (bytes[1] & 0xf0) == 0x80)
		return address + 6 + (s32)pl_load32(bytes + 2, swap);
	if (left < 5)
		return 0;
	/* CALL, JMP, and the ModR/M byte of an operand that counts from the next instruction. */
	if ((bytes[0] & 0xfe) == 0xe8 || (bytes[0] & 0xc7) == 0x05)
		return address + 5 + (s32)pl_load32(bytes + 1, swap);
	/* MOV and PUSH of a 32-bit number. */
	if ((bytes[0] & 0xf8) == 0xb8 || bytes[0] == 0x68)
		return pl_load32(bytes + 1, swap);
	return 0;
}

/*
 * The address that the bytes at @at would call, jump to or load, if an instruction began there;
 * or 0. Trying every byte needs no disassembler, and a false find costs one symbol at most.
 */
static u64 target_at(const struct pl_function *function, struct pl_bytes code, size_t at, u64 base)
{
	if (function->source->header.elf_mach == EM_AARCH64)
		return arm64_target(code.data + at, code.size - at, base + at);
	return x86_target(code.data + at, code.size - at, base + at);
}

/* annotate names the native functions that JIT code calls, whether or not they were sampled. */
static int name_callees(struct pl_session *session, const struct pl_use *use,
			struct pl_jit_reader *reader, struct pl_diag *diag)
{
	struct pl_moment moment = { .time = use->time, .offset = UINT64_MAX };
	int err = pl_jit_reader_read(reader, use->key.function, PL_JIT_CODE, diag);
	struct pl_span no_file = {};

	for (size_t at = 0; !err && at < reader->code.size; at++) {
		u64 target = target_at(use->key.function, pl_buffer_bytes(&reader->code), at,
				       reader->load_addr);
		const struct pl_mapping *mapping;
		struct pl_symbol symbol;
		struct pl_span span = PL_WHOLE_SPAN;
		struct pl_dso *dso;

		if (!target || pl_span_holds(&no_file, target, moment.time))
			continue;
		mapping = pl_process_mapping(use->key.process, target, moment, &span);
		if (!mapping || !mapping->is_executable || mapping->kind != PL_MAPPING_FILE) {
			no_file = span;
			continue;
		}
		dso = pl_map_dso(session->dsos, mapping);
		if (!dso)
			return -ENOMEM;
		err = min(pl_dso_symbol(dso, pl_map_place(mapping, target), &symbol), 0);
	}
	return err;
}

/* These are the functions that inject -j would pack, which include all that any view names. */
static int mark_functions(struct pl_needs *needs, struct pl_session *session, struct pl_diag *diag)
{
	PL_SCOPED_JIT_READER(reader);
	struct pl_uses uses;
	int err;

	pl_uses_init(&uses, &session->timeline, NULL);
	err = pl_find_uses(&uses, pl_session_trace(session), diag);
	pl_table_for_each(struct pl_use, use, &uses.table) {
		const struct pl_function *function = use->key.function;
		bool *is_sampled;

		if (err || !function)
			continue;
		is_sampled = needs->is_sampled.at[function->source->number];
		is_sampled += function - function->source->functions.at;
		if (!*is_sampled)
			err = name_callees(session, use, &reader, diag);
		*is_sampled = true;
	}
	pl_uses_free(&uses);
	return err;
}

int pl_needs_find(struct pl_needs *needs, struct pl_session *session, struct pl_diag *diag)
{
	int err = pl_vec_reserve(&needs->is_sampled, session->timeline.sources.nr);

	pl_vec_for_each(source, &session->timeline.sources) {
		bool *is_sampled = err ? NULL : calloc((*source)->functions.nr + 1, sizeof(bool));

		if (!is_sampled)
			return -ENOMEM;
		needs->is_sampled.at[needs->is_sampled.nr++] = is_sampled;
	}
	err = pl_name_samples(session, diag);
	if (!err && session->timeline.sources.nr)
		err = mark_functions(needs, session, diag);
	return err;
}

void pl_needs_free(struct pl_needs *needs)
{
	pl_vec_for_each(is_sampled, &needs->is_sampled)
		free(*is_sampled);
	pl_vec_free(&needs->is_sampled);
}
