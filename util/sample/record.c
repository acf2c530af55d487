// SPDX-License-Identifier: GPL-2.0-only
/* The layout of each record that is not a sample, and the header that all records have. */
#include "util/sample/record.h"

static void code_mmap(struct pl_codec *codec, struct pl_body *body)
{
	struct pl_mmap *mmap = &body->mmap;

	pl_code(codec, mmap->pid);
	pl_code(codec, mmap->tid);
	pl_code(codec, mmap->start);
	pl_code(codec, mmap->len);
	pl_code(codec, mmap->pgoff);
	if (body->type == PERF_RECORD_MMAP2) {
		if (body->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			pl_code(codec, mmap->build_id.size);
			pl_code_array(codec, mmap->build_id_pad);
			pl_code_array(codec, mmap->build_id.bytes);
		} else {
			pl_code(codec, mmap->maj);
			pl_code(codec, mmap->min);
			pl_code(codec, mmap->ino);
			pl_code(codec, mmap->ino_generation);
		}
		pl_code(codec, mmap->prot);
		pl_code(codec, mmap->flags);
	}
	pl_code_rest(codec, mmap->name);
}

static void code_comm(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->comm.pid);
	pl_code(codec, body->comm.tid);
	pl_code_rest(codec, body->comm.name);
}

static void code_task(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->task.pid);
	pl_code(codec, body->task.ppid);
	pl_code(codec, body->task.tid);
	pl_code(codec, body->task.ptid);
	pl_code(codec, body->task.time);
}

static void code_lost(struct pl_codec *codec, struct pl_body *body)
{
	if (body->type == PERF_RECORD_LOST)
		pl_code(codec, body->lost.id);
	pl_code(codec, body->lost.lost);
}

static void code_throttle(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->throttle.time);
	pl_code(codec, body->throttle.id);
	pl_code(codec, body->throttle.stream_id);
}

static void code_read(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->read.pid);
	pl_code(codec, body->read.tid);
	pl_read_code(codec, body->read.format, &body->read.counters);
}

static void code_namespaces(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->namespaces.pid);
	pl_code(codec, body->namespaces.tid);
	pl_code(codec, body->namespaces.nr);
	pl_code_words(codec, body->namespaces.links, body->namespaces.nr, 2);
}

static void code_bpf_event(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->bpf.type);
	pl_code(codec, body->bpf.flags);
	pl_code(codec, body->bpf.id);
	pl_code_array(codec, body->bpf.tag);
}

static void code_named_id(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->named.id);
	pl_code_rest(codec, body->named.name);
}

static void code_text_poke(struct pl_codec *codec, struct pl_body *body)
{
	struct pl_text_poke *poke = &body->text_poke;

	pl_code(codec, poke->addr);
	pl_code(codec, poke->old_len);
	pl_code(codec, poke->new_len);
	pl_code_bytes(codec, poke->old_bytes, poke->old_len);
	pl_code_bytes(codec, poke->new_bytes, poke->new_len);
}

static void code_hw_id(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->hw_id);
}

static void code_aux(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->aux.offset);
	pl_code(codec, body->aux.size);
	pl_code(codec, body->aux.flags);
}

static void code_thread(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->thread.pid);
	pl_code(codec, body->thread.tid);
}

static void code_ksymbol(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->ksymbol.addr);
	pl_code(codec, body->ksymbol.len);
	pl_code(codec, body->ksymbol.type);
	pl_code(codec, body->ksymbol.flags);
	pl_code_rest(codec, body->ksymbol.name);
}

static void code_deferred(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->deferred.cookie);
	pl_code(codec, body->deferred.nr);
	pl_code_words(codec, body->deferred.ips, body->deferred.nr, 1);
}

static void code_tracing_data(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->tracing_data_size);
}

static void code_build_id(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->build_id.pid);
	pl_code_array(codec, body->build_id.id.bytes);
	pl_code(codec, body->build_id.id.size);
	pl_code_array(codec, body->build_id.pad);
	pl_code_rest(codec, body->build_id.name);
}

static void code_auxtrace_info(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->auxtrace_info.type);
	pl_code(codec, body->auxtrace_info.reserved);
	pl_code_words(codec, body->auxtrace_info.priv, pl_cursor_left(&codec->in) / 8, 1);
}

static void code_auxtrace(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->auxtrace.size);
	pl_code(codec, body->auxtrace.offset);
	pl_code(codec, body->auxtrace.reference);
	pl_code(codec, body->auxtrace.idx);
	pl_code(codec, body->auxtrace.tid);
	pl_code(codec, body->auxtrace.cpu);
	pl_code(codec, body->auxtrace.reserved);
}

static void code_auxtrace_error(struct pl_codec *codec, struct pl_body *body)
{
	struct pl_auxtrace_error *error = &body->auxtrace_error;

	pl_code(codec, error->type);
	pl_code(codec, error->code);
	pl_code(codec, error->cpu);
	pl_code(codec, error->pid);
	pl_code(codec, error->tid);
	pl_code(codec, error->format);
	pl_code(codec, error->ip);
	if (error->format >= 1)
		pl_code(codec, error->time);
	if (error->format < 2) {
		pl_code_rest(codec, error->message);
		return;
	}
	pl_code_bytes(codec, error->message, 64);
	pl_code(codec, error->machine_pid);
	pl_code(codec, error->vcpu);
}

static void code_rows(struct pl_codec *codec, struct pl_body *body)
{
	bool is_index = body->type == PERF_RECORD_ID_INDEX;
	struct pl_rows *rows = &body->rows;
	u32 width = 2;

	if (is_index)
		width = 4;
	else if (body->type == PERF_RECORD_THREAD_MAP)
		width = 3;
	pl_code(codec, rows->nr);
	pl_code_words(codec, rows->words, rows->nr, width);
	if (is_index && (codec->out || pl_cursor_left(&codec->in) / 16 >= rows->nr))
		pl_code_words(codec, rows->guests, rows->nr, 2);
}

static void code_cpus(struct pl_codec *codec, struct pl_cpu_map *map)
{
	pl_code(codec, map->type);
	if (map->type == PERF_CPU_MAP__RANGE_CPUS) {
		pl_code(codec, map->any_cpu);
		pl_code(codec, map->range_pad);
		pl_code(codec, map->first);
		pl_code(codec, map->last);
	}
	if (map->type >= PERF_CPU_MAP__RANGE_CPUS)
		return;
	pl_code(codec, map->nr);
	if (map->type == PERF_CPU_MAP__MASK)
		pl_code(codec, map->width);
	else
		map->width = 2;
	if (map->width == 8)
		pl_code_array(codec, map->mask_pad);
	else if (map->type == PERF_CPU_MAP__MASK && map->width != 4)
		pl_codec_fail(codec, "mask");
	pl_code_bytes(codec, map->items, (u64)map->nr * map->width);
	map->swap = codec->in.swap;
}

static void code_cpu_map(struct pl_codec *codec, struct pl_body *body)
{
	code_cpus(codec, &body->cpu_map);
}

static void code_stat(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->stat.id);
	pl_code(codec, body->stat.cpu);
	pl_code(codec, body->stat.thread);
	pl_code(codec, body->stat.value);
	pl_code(codec, body->stat.enabled);
	pl_code(codec, body->stat.running);
}

static void code_stat_round(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->stat_round.is_final);
	pl_code(codec, body->stat_round.time);
}

static void code_event_update(struct pl_codec *codec, struct pl_body *body)
{
	struct pl_event_update *update = &body->update;

	pl_code(codec, update->type);
	pl_code(codec, update->id);
	if (update->type == PERF_EVENT_UPDATE__SCALE)
		pl_code(codec, update->scale);
	else if (update->type == PERF_EVENT_UPDATE__CPUS)
		code_cpus(codec, &update->cpus);
	else
		pl_code_rest(codec, update->text);
}

static void code_bpf_metadata(struct pl_codec *codec, struct pl_body *body)
{
	struct pl_bpf_metadata *metadata = &body->bpf_metadata;

	pl_code_bytes(codec, metadata->name, 512);
	pl_code(codec, metadata->nr);
	pl_code_bytes(codec, metadata->pairs,
		      min(metadata->nr, UINT32_MAX) * (PL_BPF_KEY_SIZE + PL_BPF_VALUE_SIZE));
}

static void code_schedstat(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->schedstat.time);
	pl_code(codec, body->schedstat.cpu);
	pl_code(codec, body->schedstat.version);
	pl_code(codec, body->schedstat.domain);
}

static void code_time_conv(struct pl_codec *codec, struct pl_body *body)
{
	struct pl_time_conv *conv = &body->time_conv;

	pl_code(codec, conv->shift);
	pl_code(codec, conv->mult);
	pl_code(codec, conv->zero);
	if (!codec->out)
		conv->is_long = pl_cursor_left(&codec->in);
	if (!conv->is_long)
		return;
	pl_code(codec, conv->cycles);
	pl_code(codec, conv->mask);
	pl_code(codec, conv->cap_user_time_zero);
	pl_code(codec, conv->cap_user_time_short);
}

static void code_feature(struct pl_codec *codec, struct pl_body *body)
{
	pl_code(codec, body->feature.id);
	pl_code_rest(codec, body->feature.data);
}

static void code_compressed(struct pl_codec *codec, struct pl_body *body)
{
	if (body->type == PERF_RECORD_COMPRESSED2)
		pl_code(codec, body->compressed.size);
	else
		body->compressed.size = pl_cursor_left(&codec->in);
	pl_code_bytes(codec, body->compressed.data, body->compressed.size);
}

static const struct layout {
	const char *name;
	void (*code)(struct pl_codec *codec, struct pl_body *body);
} layouts[] = {
	[PERF_RECORD_MMAP]		= { "MMAP", code_mmap },
	[PERF_RECORD_LOST]		= { "LOST", code_lost },
	[PERF_RECORD_COMM]		= { "COMM", code_comm },
	[PERF_RECORD_EXIT]		= { "EXIT", code_task },
	[PERF_RECORD_THROTTLE]		= { "THROTTLE", code_throttle },
	[PERF_RECORD_UNTHROTTLE]	= { "UNTHROTTLE", code_throttle },
	[PERF_RECORD_FORK]		= { "FORK", code_task },
	[PERF_RECORD_READ]		= { "READ", code_read },
	[PERF_RECORD_SAMPLE]		= { "SAMPLE" },
	[PERF_RECORD_MMAP2]		= { "MMAP2", code_mmap },
	[PERF_RECORD_AUX]		= { "AUX", code_aux },
	[PERF_RECORD_ITRACE_START]	= { "ITRACE_START", code_thread },
	[PERF_RECORD_LOST_SAMPLES]	= { "LOST_SAMPLES", code_lost },
	[PERF_RECORD_SWITCH]		= { "SWITCH" },
	[PERF_RECORD_SWITCH_CPU_WIDE]	= { "SWITCH_CPU_WIDE", code_thread },
	[PERF_RECORD_NAMESPACES]	= { "NAMESPACES", code_namespaces },
	[PERF_RECORD_KSYMBOL]		= { "KSYMBOL", code_ksymbol },
	[PERF_RECORD_BPF_EVENT]		= { "BPF_EVENT", code_bpf_event },
	[PERF_RECORD_CGROUP]		= { "CGROUP", code_named_id },
	[PERF_RECORD_TEXT_POKE]		= { "TEXT_POKE", code_text_poke },
	[PERF_RECORD_AUX_OUTPUT_HW_ID]	= { "AUX_OUTPUT_HW_ID", code_hw_id },
	[PERF_RECORD_CALLCHAIN_DEFERRED] = { "CALLCHAIN_DEFERRED", code_deferred },
	[PERF_RECORD_HEADER_ATTR]	= { "ATTR" },
	[PERF_RECORD_HEADER_EVENT_TYPE]	= { "EVENT_TYPE", code_named_id },
	[PERF_RECORD_HEADER_TRACING_DATA] = { "TRACING_DATA", code_tracing_data },
	[PERF_RECORD_HEADER_BUILD_ID]	= { "BUILD_ID", code_build_id },
	[PERF_RECORD_FINISHED_ROUND]	= { "FINISHED_ROUND" },
	[PERF_RECORD_ID_INDEX]		= { "ID_INDEX", code_rows },
	[PERF_RECORD_AUXTRACE_INFO]	= { "AUXTRACE_INFO", code_auxtrace_info },
	[PERF_RECORD_AUXTRACE]		= { "AUXTRACE", code_auxtrace },
	[PERF_RECORD_AUXTRACE_ERROR]	= { "AUXTRACE_ERROR", code_auxtrace_error },
	[PERF_RECORD_THREAD_MAP]	= { "THREAD_MAP", code_rows },
	[PERF_RECORD_CPU_MAP]		= { "CPU_MAP", code_cpu_map },
	[PERF_RECORD_STAT_CONFIG]	= { "STAT_CONFIG", code_rows },
	[PERF_RECORD_STAT]		= { "STAT", code_stat },
	[PERF_RECORD_STAT_ROUND]	= { "STAT_ROUND", code_stat_round },
	[PERF_RECORD_EVENT_UPDATE]	= { "EVENT_UPDATE", code_event_update },
	[PERF_RECORD_TIME_CONV]		= { "TIME_CONV", code_time_conv },
	[PERF_RECORD_HEADER_FEATURE]	= { "FEATURE", code_feature },
	[PERF_RECORD_COMPRESSED]	= { "COMPRESSED", code_compressed },
	[PERF_RECORD_FINISHED_INIT]	= { "FINISHED_INIT" },
	[PERF_RECORD_COMPRESSED2]	= { "COMPRESSED2", code_compressed },
	[PERF_RECORD_BPF_METADATA]	= { "BPF_METADATA", code_bpf_metadata },
	[PERF_RECORD_SCHEDSTAT_CPU]	= { "SCHEDSTAT_CPU", code_schedstat },
	[PERF_RECORD_SCHEDSTAT_DOMAIN]	= { "SCHEDSTAT_DOMAIN", code_schedstat },
};

const char *pl_record_name(u32 type)
{
	return type < ARRAY_SIZE(layouts) && layouts[type].name ? layouts[type].name : "UNKNOWN";
}

static void code_body(struct pl_codec *codec, struct pl_body *body)
{
	if (body->type < ARRAY_SIZE(layouts) && layouts[body->type].code)
		layouts[body->type].code(codec, body);
	else if (body->type == SIMPLEPERF_RECORD_EVENT_ID)
		code_rows(codec, body);
	else if (body->type == SIMPLEPERF_RECORD_TRACING_DATA)
		code_tracing_data(codec, body);
	pl_code_rest(codec, body->tail);
}

static const struct pl_attr *attr_of_id(u32 type, const struct pl_attr *attr)
{
	static const struct pl_attr without_id;

	return attr && type < PERF_RECORD_USER_TYPE_START ? attr : &without_id;
}

const char *pl_body_decode(const struct pl_record *record, const struct pl_attr *attr, bool swap,
			   struct pl_body *body)
{
	size_t size = record->size - PL_RECORD_HEADER_SIZE, id_size;
	const u8 *data = record->data + PL_RECORD_HEADER_SIZE;
	struct pl_codec codec;

	attr = attr_of_id(record->type, attr);
	id_size = pl_sample_id_size(attr);
	memset(body, 0, sizeof(*body));
	body->type = record->type;
	body->misc = record->misc;
	if (record->type == PERF_RECORD_READ)
		body->read.format = attr->read_format;
	if (id_size > size)
		return "sample id";
	codec = pl_decoder(data + size - id_size, id_size, swap);
	pl_sample_id_code(&codec, attr, &body->id);
	codec = pl_decoder(data, size - id_size, swap);
	code_body(&codec, body);
	return codec.bad_field ? pl_codec_field(&codec) : NULL;
}

int pl_body_encode(struct pl_buffer *out, const struct pl_attr *attr, struct pl_body *body)
{
	size_t start = pl_record_begin(out, body->type, body->misc);
	struct pl_codec codec = pl_encoder(out);

	code_body(&codec, body);
	pl_sample_id_code(&codec, attr_of_id(body->type, attr), &body->id);
	return pl_record_end(out, start);
}

u64 pl_record_payload_size(const struct pl_record *record, bool swap)
{
	struct pl_body body;

	if (pl_record_is_simpleperf(record->type))
		return ((u64)record->misc << 16 | pl_load16(record->data + 6, swap)) - record->size;
	if (!pl_record_has_payload(record->type) || pl_body_decode(record, NULL, swap, &body))
		return 0;
	if (record->type == PERF_RECORD_AUXTRACE)
		return body.auxtrace.size;
	/* Older simpleperfs put the tracing data inside perf's record. */
	if (memmem(body.tail.data, body.tail.size, PERF_TRACING_MAGIC, strlen(PERF_TRACING_MAGIC)))
		return 0;
	return body.tracing_data_size;
}

size_t pl_record_begin(struct pl_buffer *out, u32 type, u16 misc)
{
	size_t start = out->size;

	pl_put32(out, type);
	pl_put16(out, misc);
	pl_put16(out, 0);
	return start;
}

int pl_record_end(struct pl_buffer *out, size_t start)
{
	if (out->size - start > PL_RECORD_SIZE_MAX) {
		out->size = start;
		return -E2BIG;
	}
	pl_patch(out, start + 6, out->size - start, 2);
	return pl_buffer_status(out);
}

struct pl_bytes pl_record_pad_name(struct pl_buffer *storage, const char *text)
{
	storage->size = 0;
	pl_put_string(storage, text);
	pl_put_align(storage, 8);
	return pl_buffer_bytes(storage);
}

u64 pl_time_conv_apply(const struct pl_time_conv *conv, u64 cycles)
{
	unsigned int shift = conv->shift % 64;

	/* A counter narrower than 64 bits wraps. */
	if (conv->cap_user_time_short)
		cycles = conv->cycles + ((cycles - conv->cycles) & conv->mask);
	/* In two halves, since the whole product overflows. */
	return conv->zero + (cycles >> shift) * conv->mult +
	       ((cycles & (BIT_ULL(shift) - 1)) * conv->mult >> shift);
}
