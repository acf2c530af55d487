// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/header/header.h"
#include "util/output/dump/records.h"
#include "util/sample/describe.h"

static void put_text_line(struct pl_buffer *out, struct pl_bytes text)
{
	pl_put_safe(out, text.data, text.size);
	pl_putc(out, '\n');
}

static void put_mmap(struct pl_buffer *out, const struct pl_body *body)
{
	const struct pl_mmap *map = &body->mmap;

	pl_printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map->pid, map->tid,
		  map->start, map->len, map->pgoff);
	if (body->type == PERF_RECORD_MMAP) {
		pl_puts(out, body->misc & PERF_RECORD_MISC_MMAP_DATA ? "]: r " : "]: x ");
	} else {
		if (body->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
			pl_puts(out, " <");
			pl_put_build_id(out, &map->build_id);
			pl_putc(out, '>');
		} else {
			pl_printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, map->maj, map->min,
				  map->ino, map->ino_generation);
		}
		pl_printf(out, "]: %c%c%c%c ", map->prot & PERF_PROT_READ ? 'r' : '-',
			  map->prot & PERF_PROT_WRITE ? 'w' : '-',
			  map->prot & PERF_PROT_EXEC ? 'x' : '-',
			  map->flags & PERF_MAP_SHARED ? 's' : 'p');
	}
	put_text_line(out, map->name);
}

static void put_comm(struct pl_buffer *out, const struct pl_body *body)
{
	pl_puts(out, body->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
	pl_put_safe(out, body->comm.name.data, body->comm.name.size);
	pl_printf(out, ":%d/%d\n", body->comm.pid, body->comm.tid);
}

static void put_switch(struct pl_buffer *out, const struct pl_body *body)
{
	bool leaves = body->misc & PERF_RECORD_MISC_SWITCH_OUT;
	const char *how = body->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "OUT preempt" : "OUT";

	pl_printf(out, " %-11s", leaves ? how : "IN");
	if (body->type == PERF_RECORD_SWITCH_CPU_WIDE)
		pl_printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev", body->thread.pid,
			  body->thread.tid);
	pl_putc(out, '\n');
}

static void put_namespaces(struct pl_buffer *out, const struct pl_namespaces *spaces)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };

	pl_printf(out, " %d/%d - nr_namespaces: %" PRIu64 "\n\t\t[", spaces->pid, spaces->tid,
		  spaces->nr);
	for (size_t i = 0; i < spaces->nr; i++)
		pl_printf(out, "%s%s%zu/%s: %" PRIu64 "/%#" PRIx64, i ? ", " : "",
			  i && !(i % 4) ? "\n\t\t " : "", i,
			  i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN",
			  pl_word(&spaces->links, 2 * i), pl_word(&spaces->links, 2 * i + 1));
	pl_puts(out, "]\n");
}

static void put_poked_bytes(struct pl_buffer *out, const char *label, struct pl_bytes bytes)
{
	for (size_t line = 0; line < bytes.size; line += 16) {
		pl_printf(out, "%15s bytes:", label);
		for (size_t i = line; i < min(line + 16, bytes.size); i++)
			pl_printf(out, " %02x", bytes.data[i]);
		pl_putc(out, '\n');
	}
}

static void put_deferred(struct pl_buffer *out, const struct pl_deferred_callchain *chain)
{
	pl_printf(out, " cookie: %#" PRIx64 "\n... FP chain: nr:%" PRIu64 "\n", chain->cookie,
		  chain->nr);
	for (u32 i = 0; i < chain->ips.nr; i++)
		pl_printf(out, "..... %2u: %016" PRIx64 "\n", i, pl_word(&chain->ips, i));
}

/* The records that the dump and script word alike; false for the others. */
static bool put_common(struct pl_buffer *out, const struct pl_body *body)
{
	switch (body->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		put_mmap(out, body);
		break;
	case PERF_RECORD_COMM:
		put_comm(out, body);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		pl_printf(out, "(%d:%d):(%d:%d)\n", body->task.pid, body->task.tid, body->task.ppid,
			  body->task.ptid);
		break;
	case PERF_RECORD_AUX:
		pl_printf(out,
			  " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [%s%s%s]\n",
			  body->aux.offset, body->aux.size, body->aux.flags,
			  body->aux.flags & 1 ? "T" : "", body->aux.flags & 2 ? "O" : "",
			  body->aux.flags & 4 ? "P" : "");
		break;
	case PERF_RECORD_ITRACE_START:
		pl_printf(out, " pid: %u tid: %u\n", body->thread.pid, body->thread.tid);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		put_switch(out, body);
		break;
	case PERF_RECORD_NAMESPACES:
		put_namespaces(out, &body->namespaces);
		break;
	case PERF_RECORD_KSYMBOL:
		pl_printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ",
			  body->ksymbol.addr, body->ksymbol.len, body->ksymbol.type,
			  body->ksymbol.flags);
		put_text_line(out, body->ksymbol.name);
		break;
	case PERF_RECORD_BPF_EVENT:
		pl_printf(out, " type %u, flags %u, id %u\n", body->bpf.type, body->bpf.flags,
			  body->bpf.id);
		break;
	case PERF_RECORD_CGROUP:
		pl_printf(out, " cgroup: %" PRIu64 " ", body->named.id);
		put_text_line(out, body->named.name);
		break;
	case PERF_RECORD_TEXT_POKE:
		pl_printf(out, " %" PRIx64 "  old len %u new len %u\n", body->text_poke.addr,
			  body->text_poke.old_len, body->text_poke.new_len);
		put_poked_bytes(out, "Old", body->text_poke.old_bytes);
		put_poked_bytes(out, "New", body->text_poke.new_bytes);
		break;
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		pl_printf(out, " hw_id: %#" PRIx64 "\n", body->hw_id);
		break;
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		put_deferred(out, &body->deferred);
		break;
	default:
		return false;
	}
	return true;
}

void pl_put_side_band(struct pl_buffer *out, const struct pl_body *body)
{
	pl_puts(out, "PERF_RECORD_");
	pl_puts(out, pl_record_name(body->type));
	if (body->type == PERF_RECORD_LOST)
		pl_printf(out, " lost %" PRIu64 "\n", body->lost.lost);
	else if (!put_common(out, body))
		pl_putc(out, '\n');
}

static void put_lost_samples(struct pl_buffer *out, const struct pl_body *body,
			     const struct pl_event *event)
{
	bool has_id = event && pl_attr_has(&event->attr, PL_ATTR_SAMPLE_ID_ALL) &&
		      (event->attr.sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER));

	pl_printf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "%s\n",
		  has_id ? body->id.id : UINT64_MAX, body->lost.lost,
		  body->misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF ? " (BPF)" : "");
}

static void put_read(struct pl_buffer *out, const struct pl_read_record *read,
		     const struct pl_event *event)
{
	for (u64 i = 0; i < read->counters.nr; i++) {
		struct pl_read_value counter = pl_read_value(&read->counters, read->format, i);

		if (i) {
			pl_printf(out, "... value        : %" PRIu64 "\n", counter.value);
		} else {
			pl_printf(out, ": %d %d ", read->pid, read->tid);
			pl_puts_safe(out, event && event->name ? event->name : "unknown");
			pl_printf(out, " %" PRIu64 "\n", counter.value);
		}
		if (!i && (read->format & PERF_FORMAT_TOTAL_TIME_ENABLED))
			pl_printf(out, "... time enabled : %" PRIu64 "\n",
				  read->counters.time_enabled);
		if (!i && (read->format & PERF_FORMAT_TOTAL_TIME_RUNNING))
			pl_printf(out, "... time running : %" PRIu64 "\n",
				  read->counters.time_running);
		if (read->format & PERF_FORMAT_ID)
			pl_printf(out, "... id           : %" PRIu64 "\n", counter.id);
		if (read->format & PERF_FORMAT_LOST)
			pl_printf(out, "... lost         : %" PRIu64 "\n", counter.lost);
	}
}

static void put_id_index(struct pl_buffer *out, const struct pl_rows *rows)
{
	pl_printf(out, " nr: %" PRIu64 "\n", rows->nr);
	for (size_t i = 0; i < rows->nr; i++) {
		pl_printf(out,
			  " ... id: %" PRIu64 "  idx: %" PRIu64 "  cpu: %" PRId64 "  tid: %" PRId64,
			  pl_word(&rows->words, 4 * i), pl_word(&rows->words, 4 * i + 1),
			  pl_word(&rows->words, 4 * i + 2), pl_word(&rows->words, 4 * i + 3));
		if (rows->guests.nr)
			pl_printf(out, "  machine_pid: %" PRId64 "  vcpu: %" PRIu64,
				  pl_word(&rows->guests, 2 * i), pl_word(&rows->guests, 2 * i + 1));
		pl_putc(out, '\n');
	}
}

static void put_threads(struct pl_buffer *out, const struct pl_rows *rows)
{
	pl_printf(out, " nr: %" PRIu64 " thread%s: ", rows->nr, rows->nr > 1 ? "s" : "");
	for (size_t i = 0; i < rows->nr; i++)
		pl_printf(out, "%s%d", i ? ", " : "", (s32)pl_word(&rows->words, 3 * i));
	pl_putc(out, '\n');
}

static void put_cpus(struct pl_buffer *out, const struct pl_cpu_map *map)
{
	struct pl_range_list list = { .out = out };

	if (map->any_cpu)
		pl_range_list_add(&list, -1, -1);
	if (map->type == PERF_CPU_MAP__RANGE_CPUS && map->first <= map->last)
		pl_range_list_add(&list, map->first, map->last);
	for (size_t i = 0; i < map->nr; i++) {
		u64 item = pl_load(map->items.data + i * map->width, map->width, map->swap);
		s64 cpu = item == UINT16_MAX ? -1 : (s64)item;

		if (map->type == PERF_CPU_MAP__CPUS)
			pl_range_list_add(&list, cpu, cpu);
		for (; map->type == PERF_CPU_MAP__MASK && item; item &= item - 1) {
			cpu = 8 * i * map->width + __builtin_ctzll(item);
			pl_range_list_add(&list, cpu, cpu);
		}
	}
	pl_range_list_end(&list);
	pl_putc(out, '\n');
}

static void put_stat_config(struct pl_buffer *out, const struct pl_rows *rows)
{
	enum { AGGREGATION, INTERVAL, SCALE, NR_TERMS };
	u64 terms[NR_TERMS] = {};

	for (size_t i = 0; i < rows->nr; i++) {
		u64 tag = pl_word(&rows->words, 2 * i);

		if (tag < NR_TERMS)
			terms[tag] = pl_word(&rows->words, 2 * i + 1);
	}
	pl_printf(out, "\n... aggr_mode %d\n... scale     %d\n... interval  %u\n",
		  (int)terms[AGGREGATION], !!terms[SCALE], (u32)terms[INTERVAL]);
}

static void put_update(struct pl_buffer *out, const struct pl_event_update *update)
{
	double scale;

	pl_printf(out, "\n... id:    %" PRIu64 "\n... ", update->id);
	switch (update->type) {
	case PERF_EVENT_UPDATE__UNIT:
	case PERF_EVENT_UPDATE__NAME:
		pl_puts(out, update->type == PERF_EVENT_UPDATE__UNIT ? "unit:  " : "name:  ");
		put_text_line(out, update->text);
		break;
	case PERF_EVENT_UPDATE__SCALE:
		memcpy(&scale, &update->scale, sizeof(scale));
		pl_printf(out, "scale: %f\n", scale);
		break;
	case PERF_EVENT_UPDATE__CPUS:
		put_cpus(out, &update->cpus);
		break;
	default:
		pl_puts(out, "unknown type\n");
	}
}

static void put_time_conv(struct pl_buffer *out, const struct pl_time_conv *conv)
{
	pl_printf(out, "\n... Time Shift      %" PRIu64 "\n", conv->shift);
	/* perf's spelling, which parsers expect. */
	pl_printf(out, "... Time Muliplier  %" PRIu64 "\n", conv->mult);
	pl_printf(out, "... Time Zero       %" PRIu64 "\n", conv->zero);
	if (!conv->is_long)
		return;
	pl_printf(out, "... Time Cycles     %" PRIu64 "\n", conv->cycles);
	pl_printf(out, "... Time Mask       %#" PRIx64 "\n", conv->mask);
	pl_printf(out, "... Cap Time Zero   %u\n", conv->cap_user_time_zero);
	pl_printf(out, "... Cap Time Short  %u\n", conv->cap_user_time_short);
}

static void put_bpf_metadata(struct pl_buffer *out, const struct pl_bpf_metadata *metadata)
{
	pl_puts(out, " prog ");
	put_text_line(out, metadata->name);
	for (size_t i = 0; i < metadata->nr; i++) {
		const u8 *key = metadata->pairs.data + i * (PL_BPF_KEY_SIZE + PL_BPF_VALUE_SIZE);

		pl_printf(out, "  entry %zu: ", i);
		pl_put_safe(out, key, PL_BPF_KEY_SIZE);
		pl_puts(out, " = ");
		put_text_line(out, (struct pl_bytes){ key + PL_BPF_KEY_SIZE, PL_BPF_VALUE_SIZE });
	}
}

static void put_schedstat(struct pl_buffer *out, const struct pl_body *body)
{
	pl_printf(out, " time: %" PRIu64 " cpu: %u version: %u", body->schedstat.time,
		  body->schedstat.cpu, body->schedstat.version);
	if (body->type == PERF_RECORD_SCHEDSTAT_DOMAIN)
		pl_printf(out, " domain: %u", body->schedstat.domain);
	pl_putc(out, '\n');
}

static void put_unhandled(struct pl_buffer *out, const struct pl_body *body)
{
	switch (body->type) {
	case PERF_RECORD_THREAD_MAP:
		put_threads(out, &body->rows);
		break;
	case PERF_RECORD_CPU_MAP:
		pl_puts(out, ": ");
		put_cpus(out, &body->cpu_map);
		break;
	case PERF_RECORD_STAT_CONFIG:
		put_stat_config(out, &body->rows);
		break;
	case PERF_RECORD_STAT:
		pl_printf(out, "\n... id %" PRIu64 ", cpu %d, thread %d\n", body->stat.id,
			  body->stat.cpu, body->stat.thread);
		pl_printf(out, "... value %" PRIu64 ", enabled %" PRIu64 ", running %" PRIu64 "\n",
			  body->stat.value, body->stat.enabled, body->stat.running);
		break;
	case PERF_RECORD_STAT_ROUND:
		pl_printf(out, "\n... time %" PRIu64 ", type %s\n", body->stat_round.time,
			  body->stat_round.is_final == 1 ? "FINAL" : "INTERVAL");
		break;
	case PERF_RECORD_TIME_CONV:
		put_time_conv(out, &body->time_conv);
		break;
	default:
		break;
	}
	pl_puts(out, PL_DUMP_UNHANDLED);
}

/* The records that only perf script handles. It prints nothing for most; false for all others. */
static bool put_for_script(struct pl_buffer *out, const struct pl_body *body)
{
	switch (body->type) {
	case PERF_RECORD_THREAD_MAP:
		put_threads(out, &body->rows);
		return true;
	case PERF_RECORD_CPU_MAP:
		pl_puts(out, ": ");
		put_cpus(out, &body->cpu_map);
		return true;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
	case PERF_RECORD_STAT_CONFIG:
	case PERF_RECORD_STAT:
	case PERF_RECORD_STAT_ROUND:
		return true;
	default:
		return false;
	}
}

void pl_dump_body(struct pl_buffer *out, const struct pl_body *body, const struct pl_event *event,
		  bool is_for_script)
{
	const struct pl_auxtrace *trace = &body->auxtrace;

	if (is_for_script && put_for_script(out, body))
		return;
	switch (body->type) {
	case PERF_RECORD_LOST:
		pl_printf(out, ": id:%" PRIu64 ": lost:%" PRIu64 "\n", body->lost.id,
			  body->lost.lost);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		put_lost_samples(out, body, event);
		break;
	case PERF_RECORD_READ:
		put_read(out, &body->read, event);
		break;
	case PERF_RECORD_FINISHED_ROUND:
		pl_putc(out, '\n');
		break;
	case PERF_RECORD_ID_INDEX:
		put_id_index(out, &body->rows);
		break;
	case PERF_RECORD_AUXTRACE_INFO:
		pl_printf(out, " type: %u\n", body->auxtrace_info.type);
		break;
	case PERF_RECORD_AUXTRACE:
		pl_printf(out,
			  " size: %#" PRIx64 "  offset: %#" PRIx64 "  ref: %#" PRIx64
			  "  idx: %u  tid: %d  cpu: %d\n",
			  trace->size, trace->offset, trace->reference, trace->idx, trace->tid,
			  trace->cpu);
		break;
	case PERF_RECORD_EVENT_UPDATE:
		put_update(out, &body->update);
		break;
	case PERF_RECORD_BPF_METADATA:
		put_bpf_metadata(out, &body->bpf_metadata);
		break;
	case PERF_RECORD_SCHEDSTAT_CPU:
	case PERF_RECORD_SCHEDSTAT_DOMAIN:
		put_schedstat(out, body);
		break;
	default:
		/* Header records get no text, not even the end of their line. */
		if (!put_common(out, body) && !pl_is_header_record(body->type))
			put_unhandled(out, body);
	}
}
