// SPDX-License-Identifier: GPL-2.0-only
/*
 * The Firefox Profiler's processed format. It is JSON in which each table is an object with an
 * array for each column. The profiler upgrades any earlier version of the format as it loads it.
 */
#include <math.h>

#include "util/base/gzip.h"
#include "util/base/json.h"
#include "util/base/text.h"
#include "util/output/export/firefox.h"

/* The first version in which a stack gives the distance to its caller, which compresses well. */
#define PROCESSED_VERSION	66
#define GECKO_VERSION		34

enum { PHASE_INSTANT, PHASE_INTERVAL };

struct writer {
	struct pl_ff_profile *profile;
	struct pl_buffer text;
	size_t nr_written;
	u64 interval;		/* between samples, in nanoseconds */
	double usual_period;
	bool knows_cpu_time, has_weights;
	PL_VEC(struct pl_keyed) rows;	/* of the thread's table at hand, as in its ->samples */
};

/* A column has the same @text in each row or, without that, a field of each row. */
struct column {
	const char *name;
	const char *text;
	size_t offset;
	const char *none;	/* for PL_FF_NONE */
	bool is_flag;
};

#define FIELD(its_name, type, field, ...) \
	{ .name = its_name, .offset = offsetof(struct type, field), __VA_ARGS__ }
#define CONSTANT(its_name, its_text) { .name = its_name, .text = its_text }

static const struct column frame_columns[] = {
	FIELD("func", pl_ff_frame, key.function),
	FIELD("category", pl_ff_frame, key.category),
	FIELD("line", pl_ff_frame, key.line, .none = "null"),
	FIELD("inlineDepth", pl_ff_frame, key.inline_depth),
	FIELD("nativeSymbol", pl_ff_frame, key.symbol, .none = "null"),
	CONSTANT("subcategory", "0"),
	CONSTANT("address", "-1"),
	CONSTANT("innerWindowID", "0"),
	CONSTANT("column", "null"),
	CONSTANT("originalLocation", "null"),
	{}
};

static const struct column function_columns[] = {
	FIELD("name", pl_ff_function, key.name),
	FIELD("isJS", pl_ff_function, key.is_js, .is_flag = true),
	FIELD("relevantForJS", pl_ff_function, key.is_mark, .is_flag = true),
	FIELD("resource", pl_ff_function, key.library, .none = "-1"),
	FIELD("source", pl_ff_function, source, .none = "null"),
	FIELD("lineNumber", pl_ff_function, key.line, .none = "null"),
	FIELD("columnNumber", pl_ff_function, key.column, .none = "null"),
	CONSTANT("originalLocation", "null"),
	{}
};

static const struct column symbol_columns[] = {
	FIELD("name", pl_ff_symbol, key.name),
	FIELD("libIndex", pl_ff_symbol, key.library),
	CONSTANT("address", "0"),
	CONSTANT("functionSize", "null"),
	{}
};

static const struct column source_columns[] = {
	FIELD("filename", pl_ff_source, name),
	CONSTANT("id", "null"),
	CONSTANT("startLine", "1"),
	CONSTANT("startColumn", "1"),
	CONSTANT("sourceMapURL", "null"),
	CONSTANT("content", "null"),
	{}
};

/* There is one resource, of the type 1, for each library. */
static const struct column resource_columns[] = {
	FIELD("name", pl_ff_library, key.name),
	CONSTANT("type", "1"),
	CONSTANT("host", "null"),
	{}
};

/* Loops over the @nr rows of a column, and writes all but their values. */
#define for_each_cell(row, out, name, nr) \
	for (size_t row = 0; start_cell(out, name, row, nr); row++)

static inline bool start_cell(struct pl_buffer *out, const char *name, size_t row, size_t nr)
{
	if (!row)
		pl_printf(out, ",\n\"%s\":[", name);
	if (row == nr)
		pl_putc(out, ']');
	else if (row)
		pl_putc(out, ',');
	return row < nr;
}

static void put_number(struct pl_buffer *out, u64 value)
{
	pl_put_dec(out, value, 0, ' ');
}

static void put_thousandths(struct pl_buffer *out, u64 value)
{
	put_number(out, value / 1000);
	if (value % 1000) {
		pl_putc(out, '.');
		pl_put_dec(out, value % 1000, 3, '0');
	}
}

static void put_member(struct pl_buffer *out, const char *name, const char *text)
{
	pl_printf(out, ",\"%s\":", name);
	pl_put_json_string(out, text);
}

static void put_column(struct pl_buffer *out, const struct pl_table *table,
		       const struct column *column)
{
	for_each_cell(row, out, column->name, table->nr) {
		u32 value = pl_load32((const u8 *)pl_table_at(table, row) + column->offset, false);

		if (column->text)
			pl_puts(out, column->text);
		else if (column->is_flag)
			pl_puts(out, value ? "true" : "false");
		else if (column->none && value == PL_FF_NONE)
			pl_puts(out, column->none);
		else
			put_number(out, value);
	}
}

/* The caller may add columns, and closes the table. */
static void open_table(struct pl_buffer *out, const char *name, const struct pl_table *table,
		       const struct column *columns)
{
	pl_printf(out, ",\n\"%s\":{\"length\":%zu", name, table->nr);
	for (; columns->name; columns++)
		put_column(out, table, columns);
}

static void put_table(struct pl_buffer *out, const char *name, const struct pl_table *table,
		      const struct column *columns)
{
	open_table(out, name, table, columns);
	pl_putc(out, '}');
}

static const char *string_at(const struct pl_ff_tables *tables, u32 number)
{
	return (const char *)tables->strings.items.at[number].data;
}

static void put_shared(struct pl_buffer *out, const struct pl_ff_tables *tables)
{
	pl_puts(out,
		",\n\"shared\":{\"sourceLocationTable\":{\"length\":0,\"source\":[],\"line\":[],\"column\":[]}");
	for_each_cell(row, out, "stringArray", tables->strings.items.nr)
		pl_put_json_string(out, string_at(tables, row));
	put_table(out, "sources", &tables->sources, source_columns);
	put_table(out, "nativeSymbols", &tables->symbols, symbol_columns);
	put_table(out, "funcTable", &tables->functions, function_columns);
	put_table(out, "frameTable", &tables->frames, frame_columns);

	open_table(out, "resourceTable", &tables->libraries, resource_columns);
	for_each_cell(row, out, "lib", tables->libraries.nr)
		put_number(out, row);
	pl_putc(out, '}');

	pl_printf(out, ",\n\"stackTable\":{\"length\":%zu", tables->stacks.nr);
	for_each_cell(row, out, "frame", tables->stacks.nr)
		put_number(out, tables->stacks.at[row].frame);
	for_each_cell(row, out, "prefixOffset", tables->stacks.nr) {
		u32 caller = tables->stacks.at[row].caller;

		put_number(out, caller == PL_FF_NONE ? 0 : row - caller);
	}
	pl_puts(out, "}}");
}

static void put_libraries(struct pl_buffer *out, const struct pl_ff_tables *tables)
{
	for_each_cell(row, out, "libs", tables->libraries.nr) {
		const struct pl_ff_library *library = pl_table_at(&tables->libraries, row);

		pl_puts(out, "{\"arch\":\"\",\"breakpadId\":\"\",\"codeId\":null");
		put_member(out, "name", string_at(tables, library->key.name));
		put_member(out, "debugName", string_at(tables, library->key.name));
		put_member(out, "path", string_at(tables, library->key.path));
		put_member(out, "debugPath", string_at(tables, library->key.path));
		pl_putc(out, '}');
	}
}

static void put_categories(struct pl_buffer *out)
{
	static const struct pl_code_look more[] = {
		[PL_FF_WAITING - PL_NR_CODE_KINDS] = { "Waiting", 0, "transparent" },
		[PL_FF_TRACEPOINT - PL_NR_CODE_KINDS] = { "Tracepoint", 0, "purple" },
	};

	for_each_cell(row, out, "categories", PL_FF_NR_CATEGORIES) {
		const struct pl_code_look *look = row < PL_NR_CODE_KINDS ? &pl_code_looks[row] :
						  &more[row - PL_NR_CODE_KINDS];

		pl_printf(out, "{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
			  look->name, look->firefox_colour);
	}
}

static void put_marker_schema(struct pl_buffer *out)
{
	pl_puts(out, ",\n\"markerSchema\":[{\"name\":\"Wait\",\"fields\":[]");
	pl_puts(out, ",\"display\":[\"marker-chart\",\"marker-table\",\"timeline-overview\"]}");
	pl_puts(out, ",{\"name\":\"Tracepoint\",\"tableLabel\":\"{marker.data.text}\"");
	pl_puts(out, ",\"fields\":[{\"key\":\"text\",\"label\":\"Fields\",\"format\":\"unique-string\"}]");
	pl_puts(out, ",\"display\":[\"marker-chart\",\"marker-table\"]}]");
}

static void put_meta(struct writer *writer)
{
	const struct pl_ff_profile *profile = writer->profile;
	const struct pl_header *header = &profile->session->rec.header;
	struct pl_buffer *out = &writer->text;
	u64 date = 0;

	/* The date is known only if the recording ties its clock to the time of day. */
	if (header->env.clock.version == 1)
		date = profile->start + header->env.clock.wall_ns - header->env.clock.clock_ns;
	pl_printf(out, "{\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,\"startTime\":",
		  PROCESSED_VERSION, GECKO_VERSION);
	put_thousandths(out, date / 1000);
	pl_puts(out, ",\"interval\":");
	put_thousandths(out, max(writer->interval / 1000, 1));
	put_member(out, "product", profile->options->title);
	put_member(out, "importedFrom", "perf-lite");
	put_member(out, "arguments", profile->shown ? profile->shown->name : PL_OFF_CPU_EVENT);
	pl_puts(out,
		",\"processType\":0,\"stackwalk\":1,\"symbolicated\":true,\"symbolicationNotSupported\":true,\"sourceCodeIsNotOnSearchfox\":true");
	if (writer->knows_cpu_time)
		pl_puts(out,
			",\"sampleUnits\":{\"time\":\"ms\",\"eventDelay\":\"ms\",\"threadCPUDelta\":\"\\u00b5s\"}");
	put_categories(out);
	put_marker_schema(out);
	pl_putc(out, '}');
}

/* Times count from the first sample. Waits that perf has summed lie at the end. */
static u64 microseconds(const struct pl_ff_profile *profile, u64 time)
{
	return (min(time, profile->end) - profile->start) / 1000;
}

static const struct pl_ff_sample *sample_at(const struct writer *writer, size_t row)
{
	return &writer->profile->samples.at[writer->rows.at[row].value];
}

static bool is_in_call_tree(const struct pl_ff_profile *profile, const struct pl_ff_sample *sample)
{
	if (sample->event == PL_FF_NONE)
		return profile->shows_waits;
	return &profile->events.at[sample->event] == profile->shown;
}

static bool is_marker(const struct pl_ff_profile *profile, const struct pl_ff_sample *sample)
{
	return sample->is_marker;
}

static int choose_rows(struct writer *writer, const struct pl_ff_thread *thread,
		       bool (*is_wanted)(const struct pl_ff_profile *profile,
					 const struct pl_ff_sample *sample))
{
	writer->rows.nr = 0;
	pl_vec_for_each(place, &thread->samples) {
		if (is_wanted(writer->profile, &writer->profile->samples.at[place->value]) &&
		    pl_vec_push(&writer->rows, *place))
			return -ENOMEM;
	}
	return 0;
}

/* In nanoseconds. */
static u64 cpu_time_of(const struct writer *writer, const struct pl_ff_sample *sample)
{
	if (sample->event == PL_FF_NONE || !writer->knows_cpu_time)
		return 0;
	if (pl_event_counts_cpu_time(writer->profile->shown->event))
		return sample->period;
	return writer->interval;
}

/*
 * Beside waits, a sample weighs its milliseconds. Otherwise the weights have the proportions of the
 * periods, as in report, and add up to the number of samples.
 */
static void put_weight(struct writer *writer, const struct pl_ff_sample *sample)
{
	u64 thousandths = sample->period / 1000;

	if (!writer->profile->shows_waits)
		thousandths = llround(1000 * (double)sample->period / writer->usual_period);
	else if (sample->event != PL_FF_NONE)
		thousandths = cpu_time_of(writer, sample) / 1000;
	put_thousandths(&writer->text, thousandths);
}

static void put_samples(struct writer *writer)
{
	bool is_in_time = writer->has_weights && writer->profile->shows_waits;
	struct pl_buffer *out = &writer->text;
	size_t nr = writer->rows.nr;
	u64 last = 0;

	pl_printf(out, ",\n\"samples\":{\"length\":%zu,\"weightType\":\"%s\"", nr,
		  is_in_time ? "tracing-ms" : "samples");
	for_each_cell(row, out, "stack", nr)
		put_number(out, sample_at(writer, row)->stack);
	for_each_cell(row, out, "timeDeltas", nr) {
		u64 time = microseconds(writer->profile, writer->rows.at[row].key);

		put_thousandths(out, time - last);
		last = time;
	}
	if (writer->knows_cpu_time) {
		for_each_cell(row, out, "threadCPUDelta", nr)
			put_number(out, cpu_time_of(writer, sample_at(writer, row)) / 1000);
	}
	if (writer->has_weights) {
		for_each_cell(row, out, "weight", nr)
			put_weight(writer, sample_at(writer, row));
	} else {
		pl_puts(out, ",\"weight\":null");
	}
	pl_putc(out, '}');
}

static int put_marker_names(struct writer *writer)
{
	struct pl_ff_profile *profile = writer->profile;

	for_each_cell(row, &writer->text, "name", writer->rows.nr) {
		u32 event = sample_at(writer, row)->event, name;

		if (pl_ff_add_string(&profile->tables, event == PL_FF_NONE ? "Waiting" :
				     profile->events.at[event].name, &name))
			return -ENOMEM;
		put_number(&writer->text, name);
	}
	return 0;
}

static int put_markers(struct writer *writer)
{
	const struct pl_ff_profile *profile = writer->profile;
	struct pl_buffer *out = &writer->text;
	size_t nr = writer->rows.nr;

	pl_printf(out, ",\n\"markers\":{\"length\":%zu", nr);
	if (put_marker_names(writer))
		return -ENOMEM;
	for_each_cell(row, out, "startTime", nr)
		put_thousandths(out, microseconds(profile, writer->rows.at[row].key));
	for_each_cell(row, out, "endTime", nr) {
		const struct pl_ff_sample *sample = sample_at(writer, row);
		u64 end = writer->rows.at[row].key + sample->period;

		if (sample->event == PL_FF_NONE)
			put_thousandths(out, microseconds(profile, end));
		else
			pl_puts(out, "null");
	}
	for_each_cell(row, out, "phase", nr)
		put_number(out, sample_at(writer, row)->event == PL_FF_NONE ? PHASE_INTERVAL :
									      PHASE_INSTANT);
	for_each_cell(row, out, "category", nr)
		put_number(out, sample_at(writer, row)->event == PL_FF_NONE ? PL_FF_WAITING :
									      PL_FF_TRACEPOINT);
	for_each_cell(row, out, "data", nr) {
		const struct pl_ff_sample *sample = sample_at(writer, row);

		if (sample->event == PL_FF_NONE)
			pl_puts(out, "{\"type\":\"Wait\"");
		else
			pl_printf(out, "{\"type\":\"Tracepoint\",\"text\":%u", sample->text);
		pl_printf(out, ",\"cause\":{\"stack\":%u}}", sample->stack);
	}
	pl_putc(out, '}');
	return 0;
}

static int put_thread(struct writer *writer, const struct pl_ff_thread *thread)
{
	struct pl_buffer *out = &writer->text;

	pl_printf(out, "\n{\"pid\":\"%d\",\"tid\":%d,\"isMainThread\":%s", thread->key.pid,
		  thread->key.tid, thread->key.pid == thread->key.tid ? "true" : "false");
	put_member(out, "name", thread->name);
	put_member(out, "processName", thread->process_name);
	pl_puts(out,
		",\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[]");
	if (choose_rows(writer, thread, is_in_call_tree))
		return -ENOMEM;
	put_samples(writer);
	if (choose_rows(writer, thread, is_marker) || put_markers(writer))
		return -ENOMEM;
	pl_putc(out, '}');
	return 0;
}

static void choose_units(struct writer *writer)
{
	const struct pl_ff_profile *profile = writer->profile;
	const struct pl_profile_event *shown = profile->shown;

	writer->interval = 1000000;
	writer->has_weights = profile->shows_waits && !profile->options->by_count;
	if (!shown)
		return;
	writer->usual_period = (double)shown->total.period / (double)shown->total.count;
	if (pl_event_counts_cpu_time(shown->event)) {
		writer->interval = writer->usual_period;
		writer->knows_cpu_time = true;
	} else if (pl_attr_has(&shown->event->attr, PL_ATTR_FREQ)) {
		writer->interval = 1000000000 / (shown->event->attr.sample_period ?: 1);
		writer->knows_cpu_time = true;
	}
	if (profile->options->by_count || !shown->total.period)
		return;
	pl_vec_for_each(sample, &profile->samples) {
		if (is_in_call_tree(profile, sample) && sample->period != writer->usual_period)
			writer->has_weights = true;
	}
}

static int produce_block(void *context, struct pl_buffer *block, struct pl_diag *diag)
{
	struct writer *writer = context;
	size_t size = min(writer->text.size - writer->nr_written, PL_GZIP_BLOCK_SIZE);

	pl_put_bytes(block, writer->text.data + writer->nr_written, size);
	writer->nr_written += size;
	return writer->nr_written < writer->text.size;
}

int pl_ff_write_json(struct pl_ff_profile *profile, struct pl_outfile *out, struct pl_diag *diag)
{
	struct writer writer = { .profile = profile };
	int err = 0;

	choose_units(&writer);
	put_meta(&writer);
	put_libraries(&writer.text, &profile->tables);
	for_each_cell(row, &writer.text, "threads", profile->threads.nr)
		err = err ?: put_thread(&writer, pl_table_at(&profile->threads, row));
	/* The markers have added strings, so these come last. */
	put_shared(&writer.text, &profile->tables);
	pl_puts(&writer.text, "}\n");
	err = err ?: pl_buffer_status(&writer.text);
	err = err ?: pl_gzip_write(out, produce_block, &writer, diag);
	pl_buffer_free(&writer.text);
	pl_vec_free(&writer.rows);
	return err;
}
