// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/sample.h"

#define SAMPLE_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* A word count followed by the words, or a byte count followed by the bytes. */
#define code_counted_words(codec, field)		\
	do {						\
		u64 nr = (field).nr;			\
							\
		__pl_code(codec, &nr, 8, #field);	\
		pl_code_words(codec, field, nr, 1);	\
	} while (0)

#define code_counted_bytes(codec, type, field)			\
	do {							\
		type size = (codec)->out ? (field).size : 0;	\
								\
		__pl_code(codec, &size, sizeof(size), #field);	\
		pl_code_bytes(codec, field, size);		\
	} while (0)

static unsigned int read_width(u64 read_format)
{
	return __builtin_popcountll(read_format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)) +
	       !!(read_format & PERF_FORMAT_GROUP);
}

void pl_read_code(struct pl_codec *codec, u64 read_format, struct pl_read *read)
{
	if (!codec->out)
		*read = (struct pl_read){ .nr = 1 };
	if (read_format & PERF_FORMAT_GROUP)
		pl_code(codec, read->nr);
	else
		pl_code(codec, read->value);
	if (read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		pl_code(codec, read->time_enabled);
	if (read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		pl_code(codec, read->time_running);
	pl_code_words(codec, read->values, read->nr, read_width(read_format));
}

struct pl_read_value pl_read_value(const struct pl_read *read, u64 read_format, size_t index)
{
	struct pl_read_value result = { .value = read->value };
	size_t at = index * read_width(read_format);

	if (read_format & PERF_FORMAT_GROUP)
		result.value = pl_word(&read->values, at++);
	if (read_format & PERF_FORMAT_ID)
		result.id = pl_word(&read->values, at++);
	if (read_format & PERF_FORMAT_LOST)
		result.lost = pl_word(&read->values, at);
	return result;
}

static void code_branches(struct pl_codec *codec, const struct pl_attr *attr,
			  struct pl_branch_stack *stack)
{
	if (!codec->out)
		*stack = (struct pl_branch_stack){};
	pl_code(codec, stack->nr);
	if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
		pl_code(codec, stack->hw_idx);
	pl_code_words(codec, stack->entries, stack->nr, 3);
	if (pl_attr_has_branch_counters(attr))
		pl_code_words(codec, stack->counters, stack->nr, 1);
}

struct pl_branch_flags pl_branch_flags(const struct pl_branch_stack *stack, size_t index)
{
	bool big_endian = pl_is_big_endian(stack->entries.swap);
	u64 word = pl_word(&stack->entries, 3 * index + 2);

/* Big-endian compilers fill bit fields from the top. */
#define FIELD(at, width) (word >> (big_endian ? 64 - (at) - (width) : (at)) & (BIT_ULL(width) - 1))
	return (struct pl_branch_flags){
		.mispredicted = FIELD(0, 1),
		.predicted = FIELD(1, 1),
		.in_transaction = FIELD(2, 1),
		.aborted = FIELD(3, 1),
		.cycles = FIELD(4, 16),
		.type = FIELD(20, 4),
		.speculation = FIELD(24, 2),
		.new_type = FIELD(26, 4),
		.privilege = FIELD(30, 3),
		.reserved = FIELD(33, 31),
	};
#undef FIELD
}

static void code_regs(struct pl_codec *codec, u64 mask, struct pl_regs *regs)
{
	if (!codec->out)
		*regs = (struct pl_regs){};
	pl_code(codec, regs->abi);
	if (!regs->abi)
		return;
	pl_code_words(codec, regs->values, __builtin_popcountll(mask), 1);
	if (!(regs->abi & PERF_SAMPLE_REGS_ABI_SIMD))
		return;
	pl_code(codec, regs->nr_vectors);
	pl_code(codec, regs->vector_words);
	pl_code(codec, regs->nr_predicates);
	pl_code(codec, regs->predicate_words);
	pl_code_words(codec, regs->vectors, regs->nr_vectors, min(regs->vector_words, UINT32_MAX));
	pl_code_words(codec, regs->predicates, regs->nr_predicates,
		      min(regs->predicate_words, UINT32_MAX));
}

bool pl_regs_get(const struct pl_regs *regs, u64 mask, unsigned int number, u64 *value)
{
	if (number >= 64 || !(mask & BIT_ULL(number)) || !regs->values.nr)
		return false;
	*value = pl_word(&regs->values, __builtin_popcountll(mask & (BIT_ULL(number) - 1)));
	return true;
}

static void code_user_stack(struct pl_codec *codec, struct pl_sample *sample)
{
	code_counted_bytes(codec, u64, sample->user_stack);
	if (sample->user_stack.size)
		pl_code(codec, sample->user_stack_used);
	else
		sample->user_stack_used = 0;
	if (sample->user_stack_used > sample->user_stack.size)
		pl_codec_fail(codec, "user_stack");
}

static void code_rare_fields(struct pl_codec *codec, const struct pl_attr *attr,
			     struct pl_sample *sample)
{
	u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_RAW)
		code_counted_bytes(codec, u32, sample->raw);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		code_branches(codec, attr, &sample->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		code_regs(codec, attr->sample_regs_user, &sample->user_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		code_user_stack(codec, sample);
	if (type & PERF_SAMPLE_WEIGHT_TYPE)
		pl_code(codec, sample->weight);
	if (type & PERF_SAMPLE_DATA_SRC)
		pl_code(codec, sample->data_src);
	if (type & PERF_SAMPLE_TRANSACTION)
		pl_code(codec, sample->transaction);
	if (type & PERF_SAMPLE_REGS_INTR)
		code_regs(codec, attr->sample_regs_intr, &sample->intr_regs);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		pl_code(codec, sample->phys_addr);
	if (type & PERF_SAMPLE_CGROUP)
		pl_code(codec, sample->cgroup);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		pl_code(codec, sample->data_page_size);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		pl_code(codec, sample->code_page_size);
	if (type & PERF_SAMPLE_AUX)
		code_counted_bytes(codec, u64, sample->aux);
}

static inline void code_thread_and_time(struct pl_codec *codec, u64 type, struct pl_sample_id *id)
{
	if (type & PERF_SAMPLE_TID) {
		pl_code(codec, id->pid);
		pl_code(codec, id->tid);
	}
	if (type & PERF_SAMPLE_TIME)
		pl_code(codec, id->time);
}

static inline void code_ids_and_cpu(struct pl_codec *codec, u64 type, struct pl_sample_id *id)
{
	if (type & PERF_SAMPLE_ID)
		pl_code(codec, id->id);
	if (type & PERF_SAMPLE_STREAM_ID)
		pl_code(codec, id->stream_id);
	if (type & PERF_SAMPLE_CPU) {
		pl_code(codec, id->cpu);
		pl_code(codec, id->cpu_reserved);
	}
}

static inline void fill_both_ids(u64 type, struct pl_sample_id *id)
{
	if (!(type & PERF_SAMPLE_ID))
		id->id = id->identifier;
	if (!(type & PERF_SAMPLE_IDENTIFIER))
		id->identifier = id->id;
}

static const struct pl_sample_id no_id = { .pid = -1, .tid = -1, .cpu = -1 };

void pl_sample_code(struct pl_codec *codec, const struct pl_attr *attr, struct pl_sample *sample)
{
	u64 type = attr->sample_type;

	if (!codec->out) {
		sample->id = no_id;
		sample->ip = 0;
		sample->addr = 0;
		sample->period = attr->sample_period;
		sample->callchain = (struct pl_words){};
	}
	if (type & PERF_SAMPLE_IDENTIFIER)
		pl_code(codec, sample->id.identifier);
	if (type & PERF_SAMPLE_IP)
		pl_code(codec, sample->ip);
	code_thread_and_time(codec, type, &sample->id);
	if (type & PERF_SAMPLE_ADDR)
		pl_code(codec, sample->addr);
	code_ids_and_cpu(codec, type, &sample->id);
	if (type & PERF_SAMPLE_PERIOD)
		pl_code(codec, sample->period);
	if (type & PERF_SAMPLE_READ)
		pl_read_code(codec, attr->read_format, &sample->read);
	if (type & PERF_SAMPLE_CALLCHAIN)
		code_counted_words(codec, sample->callchain);
	if ((type & ~(u64)PERF_SAMPLE_IDENTIFIER) >= PERF_SAMPLE_RAW)
		code_rare_fields(codec, attr, sample);
	pl_code_rest(codec, sample->tail);
	if (!codec->out)
		fill_both_ids(type, &sample->id);
}

/* Every pass runs this for every sample. Inlined whole, the codec lives in registers. */
__attribute__((__flatten__))
const char *pl_sample_decode(struct pl_bytes body, bool swap, const struct pl_attr *attr,
			     struct pl_sample *sample)
{
	struct pl_codec codec = pl_decoder(body.data, body.size, swap);

	pl_sample_code(&codec, attr, sample);
	return unlikely(codec.bad_field) ? pl_codec_field(&codec) : NULL;
}

const char *pl_sample_unpack_off_cpu(struct pl_sample *sample, bool swap)
{
	struct pl_codec raw = pl_decoder(sample->raw.data, sample->raw.size, swap);

	pl_code(&raw, sample->id.pid);
	pl_code(&raw, sample->id.tid);
	pl_code(&raw, sample->period);
	code_counted_words(&raw, sample->callchain);
	pl_code(&raw, sample->cgroup);
	/* The chain starts with PERF_CONTEXT_USER. */
	sample->ip = sample->callchain.nr > 1 ? pl_word(&sample->callchain, 1) : 0;
	return raw.bad_field ? pl_codec_field(&raw) : NULL;
}

void pl_sample_id_code(struct pl_codec *codec, const struct pl_attr *attr, struct pl_sample_id *id)
{
	u64 type = pl_attr_has(attr, PL_ATTR_SAMPLE_ID_ALL) ? attr->sample_type : 0;

	if (!codec->out)
		*id = no_id;
	code_thread_and_time(codec, type, id);
	code_ids_and_cpu(codec, type, id);
	if (type & PERF_SAMPLE_IDENTIFIER)
		pl_code(codec, id->identifier);
	if (!codec->out)
		fill_both_ids(type, id);
}

size_t pl_sample_id_size(const struct pl_attr *attr)
{
	if (!pl_attr_has(attr, PL_ATTR_SAMPLE_ID_ALL))
		return 0;
	return 8UL * __builtin_popcountll(attr->sample_type & SAMPLE_ID_FIELDS);
}
