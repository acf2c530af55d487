// SPDX-License-Identifier: GPL-2.0-only
/* Decoding and then encoding gives back the bytes: of attrs, samples, records and features. */
#include <ftw.h>
#include <kselftest_harness.h>

#include "tests/lib/random.h"
#include "util/base/text.h"
#include "util/data/recording.h"
#include "util/data/walk.h"
#include "util/header/header.h"
#include "util/output/dump/records.h"
#include "util/output/dump/sample.h"
#include "util/profile/tracepoint.h"

#define NR_SAMPLE_BITS 25

static bool same(struct pl_bytes bytes, const struct pl_buffer *buffer)
{
	return bytes.size == buffer->size &&
	       (!bytes.size || !memcmp(bytes.data, buffer->data, bytes.size));
}

static void put_random(struct pl_buffer *out, u64 *seed, size_t size)
{
	while (size--)
		pl_put8(out, random_next(seed));
}

static u64 put_word(struct pl_buffer *out, u64 value)
{
	pl_put64(out, value);
	return value;
}

static bool attr_survives(struct pl_bytes raw, bool swap)
{
	struct pl_codec codec = pl_decoder(raw.data, raw.size, swap);
	PL_SCOPED_BUFFER(again);
	struct pl_attr attr;

	pl_attr_code(&codec, &attr, raw.size);
	again.swap = swap;
	codec = pl_encoder(&again);
	pl_attr_code(&codec, &attr, raw.size);
	return same(raw, &again);
}

TEST(attrs_of_every_size_survive)
{
	u64 seed = 1;

	for (size_t size = PL_ATTR_SIZE_MIN; size <= 200; size++) {
		PL_SCOPED_BUFFER(raw);

		put_random(&raw, &seed, size);
		ASSERT_TRUE(attr_survives(pl_buffer_bytes(&raw), false));
		ASSERT_TRUE(attr_survives(pl_buffer_bytes(&raw), true));
	}
}

static struct pl_attr random_attr(u64 *seed)
{
	return (struct pl_attr){
		.sample_type = random_below(seed, BIT_ULL(NR_SAMPLE_BITS)),
		.read_format = random_below(seed, 32),
		.flags = random_next(seed),
		.branch_sample_type = random_next(seed),
		.sample_regs_user = random_next(seed) >> random_below(seed, 64),
		.sample_regs_intr = random_next(seed) >> random_below(seed, 64),
	};
}

static void put_registers(struct pl_buffer *out, u64 *seed, u64 mask)
{
	static const u64 abis[] = { 0, 1, 2, 6 };
	u64 abi = put_word(out, abis[random_below(seed, ARRAY_SIZE(abis))]), words = 0;

	put_random(out, seed, abi ? 8 * __builtin_popcountll(mask) : 0);
	for (int kind = 0; abi == 6 && kind < 2; kind++) {
		u64 nr = put_word(out, random_below(seed, 3));

		words += nr * put_word(out, random_below(seed, 3));
	}
	put_random(out, seed, 8 * words);
}

/* The layout as <linux/perf_event.h> gives it. Notes three values from along it in @expected. */
static void put_sample(struct pl_buffer *out, u64 *seed, const struct pl_attr *attr,
		       struct pl_sample *expected)
{
	u64 type = attr->sample_type, format = attr->read_format, nr = random_below(seed, 5);
	u64 times = __builtin_popcountll(format & 3);
	u64 each = 1 + __builtin_popcountll(format & 0x14);

#define WORDS(bits) put_random(out, seed, 8UL * __builtin_popcountll(type & (bits)))
	WORDS(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID);
	if (type & PERF_SAMPLE_TIME)
		expected->id.time = put_word(out, random_next(seed));
	WORDS(PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
	      PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		put_random(out, seed,
			   8 * (times +
				each * (format & PERF_FORMAT_GROUP ? put_word(out, nr) : 1)));
	if (type & PERF_SAMPLE_CALLCHAIN)
		put_random(out, seed, 8 * put_word(out, random_below(seed, 130)));
	if (type & PERF_SAMPLE_RAW) {
		pl_put32(out, 4 + 8 * nr);
		put_random(out, seed, 4 + 8 * nr);
	}
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_random(out, seed, 8 * (put_word(out, nr) *
					   (3 + !!(attr->branch_sample_type & BIT_ULL(19))) +
					   !!(attr->branch_sample_type & BIT_ULL(17))));
	if (type & PERF_SAMPLE_REGS_USER)
		put_registers(out, seed, attr->sample_regs_user);
	if ((type & PERF_SAMPLE_STACK_USER) && put_word(out, 8 * nr)) {
		put_random(out, seed, 8 * nr);
		put_word(out, random_below(seed, 8 * nr + 1));
	}
	put_random(out, seed, type & PERF_SAMPLE_WEIGHT_TYPE ? 8 : 0);
	if (type & PERF_SAMPLE_DATA_SRC)
		expected->data_src = put_word(out, random_next(seed));
	WORDS(PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_registers(out, seed, attr->sample_regs_intr);
	WORDS(PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		expected->code_page_size = put_word(out, random_next(seed));
	if (type & PERF_SAMPLE_AUX)
		put_random(out, seed, put_word(out, 8 * nr));
#undef WORDS
}

static bool sample_survives(struct pl_bytes body, const struct pl_attr *attr, bool swap,
			    struct pl_sample *sample)
{
	struct pl_codec codec = pl_decoder(body.data, body.size, swap);
	PL_SCOPED_BUFFER(again);

	pl_sample_code(&codec, attr, sample);
	if (codec.bad_field)
		return false;
	again.swap = swap;
	codec = pl_encoder(&again);
	pl_sample_code(&codec, attr, sample);
	return same(body, &again);
}

TEST(samples_of_any_type_survive)
{
	const struct pl_sample_style style = { .arch = &pl_arch_x86 };
	u64 seed = 2;

	for (int round = 0; round < 4000; round++) {
		struct pl_sample expected = {}, sample = {};
		struct pl_attr attr = random_attr(&seed);
		PL_SCOPED_BUFFER(wire);
		PL_SCOPED_BUFFER(text);
		struct pl_record record;
		struct pl_bytes body;

		if (round < 2 * NR_SAMPLE_BITS)
			attr.sample_type = BIT_ULL(round / 2);
		wire.swap = round % 2;
		pl_record_begin(&wire, PERF_RECORD_SAMPLE, 0);
		put_sample(&wire, &seed, &attr, &expected);
		ASSERT_EQ(0, pl_record_end(&wire, 0));
		record = pl_record_at(wire.data, 0, wire.swap);
		body = (struct pl_bytes){ wire.data + 8, wire.size - 8 };

		ASSERT_TRUE(sample_survives(body, &attr, wire.swap, &sample));
		ASSERT_EQ(0, sample.tail.size);
		ASSERT_EQ(expected.id.time, sample.id.time);
		ASSERT_EQ(expected.data_src, sample.data_src);
		ASSERT_EQ(expected.code_page_size, sample.code_page_size);
		pl_dump_sample(&text, &style, &record, &attr, &sample);
		ASSERT_EQ(text.size, strlen(pl_buffer_string(&text)));

		body.size = random_below(&seed, body.size);
		ASSERT_FALSE(sample_survives(body, &attr, wire.swap, &sample));
	}
}

/* 1 if it survives, 0 if it does not, -1 if it cannot be decoded. */
static int record_survives(const struct pl_record *record, const struct pl_attr *attr, bool swap)
{
	PL_SCOPED_BUFFER(again);
	PL_SCOPED_BUFFER(text);
	struct pl_body body;

	if (pl_body_decode(record, attr, swap, &body))
		return -1;
	pl_dump_body(&text, &body, NULL, false);
	again.swap = swap;
	return !pl_body_encode(&again, attr, &body) &&
	       same((struct pl_bytes){ record->data, record->size }, &again);
}

/* Small numbers of every width among the noise, so that counts and tags often make sense. */
static void put_plausible(struct pl_buffer *out, u64 *seed, size_t size)
{
	while (out->size < size) {
		size_t width = 2 << random_below(seed, 3);

		for (size_t i = 0; i < 8; i += width)
			pl_put(out,
			       random_below(seed, 4) ? random_below(seed, 5) : random_next(seed),
			       width);
	}
	out->size = size;
}

TEST(records_of_every_type_survive)
{
	u64 seed = 3;

	for (u32 type = 1; type <= PERF_RECORD_SCHEDSTAT_DOMAIN + 1; type++) {
		int nr_decoded = 0;

		for (int round = 0; round < 200; round++) {
			struct pl_attr attr = random_attr(&seed);
			struct pl_record record;
			PL_SCOPED_BUFFER(wire);
			int result;

			wire.swap = round % 2;
			pl_record_begin(&wire, type, random_next(&seed));
			put_plausible(&wire, &seed,
				      8 + random_below(&seed, round % 4 > 1 ? 80 : 1500));
			pl_record_end(&wire, 0);
			record = pl_record_at(wire.data, 0, wire.swap);
			result = record_survives(&record, &attr, wire.swap);
			ASSERT_NE(0, result) TH_LOG("type %u, round %d", type, round);
			nr_decoded += result > 0;
		}
		EXPECT_LE(5, nr_decoded) TH_LOG("type %u", type);
	}
}

/*
 * As perf.data-file-format.txt has them. 4 and 8 are integers, 1 and W are those at one, s is a
 * string and b a byte count with its bytes; (...) repeats after a count of 4 bytes, <...> of 8.
 */
static const char *const layouts[] = {
	[HEADER_HOSTNAME ... HEADER_ARCH] = "s",
	[HEADER_NRCPUS] = "14",
	[HEADER_CPUDESC ... HEADER_CPUID] = "s",
	[HEADER_TOTAL_MEM] = "8",
	[HEADER_CMDLINE] = "(s)",
	[HEADER_EVENT_DESC] = "1b1s8",
	[HEADER_CPU_TOPOLOGY] = "(s)(s)44(s)4",
	[HEADER_NUMA_TOPOLOGY] = "(488s)",
	[HEADER_PMU_MAPPINGS] = "(4s)",
	[HEADER_GROUP_DESC] = "(s44)",
	[HEADER_CACHE] = "1(4444sss)",
	[HEADER_SAMPLE_TIME] = "88",
	[HEADER_MEM_TOPOLOGY] = "W8<8WW8>",
	[HEADER_CLOCKID ... HEADER_DIR_FORMAT] = "8",
	[HEADER_BPF_PROG_INFO] = "(P)",
	[HEADER_BPF_BTF] = "(4b)",
	[HEADER_COMPRESSED] = "44444",
	[HEADER_CPU_PMU_CAPS] = "(ss)",
	[HEADER_CLOCK_DATA] = "1488",
	[HEADER_HYBRID_TOPOLOGY] = "(ss)",
	[HEADER_PMU_CAPS] = "((ss)s)",
	[HEADER_CPU_DOMAIN_INFO] = "144(4ss)",
	[HEADER_E_MACHINE] = "44",
	[HEADER_CLN_SIZE] = "4",
};

/* Returns the end of the group that @layout starts in. */
static const char *put_layout(struct pl_buffer *out, u64 *seed, const char *layout)
{
	for (; *layout && !strchr(")>", *layout); layout++) {
		u64 size = 1 + random_below(seed, 150), count = 1 + random_below(seed, 3);
		const char *inner = layout + 1;

		switch (*layout) {
		case '1':
		case 'W':
			pl_put(out, 1, *layout == '1' ? 4 : 8);
			break;
		case 's':
			pl_put32(out, roundup(size + 1, 64));
			for (u64 i = 0; i < size; i++)
				pl_put8(out, 1 + random_below(seed, 255));
			pl_put_fill(out, 0, roundup(size + 1, 64) - size);
			break;
		case 'b':
			pl_put32(out, size);
			put_random(out, seed, size - 1);
			pl_put8(out, 0);
			break;
		case 'P': /* a BPF program: the sizes of its two parts, a mask, and the parts */
			pl_put32(out, 232);
			pl_put32(out, size);
			put_plausible(out, seed, out->size + 8 + 232 + size);
			break;
		case '(':
		case '<':
			pl_put(out, count, *layout == '(' ? 4 : 8);
			while (count--)
				layout = put_layout(out, seed, inner);
			break;
		default:
			put_random(out, seed, *layout - '0');
		}
	}
	return layout;
}

/* Whether the feature is whole, and its values give its bytes again, up to any unknown tail. */
static bool feature_survives(struct pl_header *header, unsigned int id)
{
	struct pl_header copy __cleanup(pl_header_free) = { .swap = header->swap };
	const struct pl_feature *feature = &header->features[id];
	struct pl_bytes known;

	if (pl_header_decode_feature(header, id) || feature->damaged ||
	    pl_header_set_feature(&copy, id, &header->env))
		return false;
	known = (struct pl_bytes){ .data = feature->data.data, .size = feature->decoded_size };
	return same(known, &copy.features[id].data);
}

TEST(features_survive_and_damaged_ones_print_safely)
{
	const struct pl_file file = { .path = (char *)"made up" };
	u64 seed = 4;

	for (int round = 0; round < 200; round++) {
		struct pl_header header __cleanup(pl_header_free) = { .swap = round % 2 };
		struct pl_diag diag = {};
		PL_SCOPED_BUFFER(text);

		for (unsigned int id = 0; id < ARRAY_SIZE(layouts); id++) {
			if (!layouts[id])
				continue;
			put_layout(pl_header_extend_feature(&header, id), &seed, layouts[id]);
			ASSERT_TRUE(feature_survives(&header, id)) TH_LOG("feature %u", id);
			ASSERT_EQ(header.features[id].data.size, header.features[id].decoded_size);
		}
		for (unsigned int id = 0; id < ARRAY_SIZE(layouts); id++) {
			struct pl_buffer *data = &header.features[id].data;

			if (data->size && random_below(&seed, 2))
				data->data[random_below(&seed, data->size)] = random_next(&seed);
			else if (data->size)
				data->size = random_below(&seed, data->size + 1);
			ASSERT_EQ(0, pl_header_decode_feature(&header, id));
		}
		ASSERT_EQ(0, pl_header_print(&header, &file, true, &text, &diag));
		ASSERT_NE(NULL, header.damage);
		ASSERT_EQ(text.size, strlen(pl_buffer_string(&text)));
		ASSERT_EQ(NULL, strchr(pl_buffer_string(&text), '\033'));
	}
}

static void put_tracing_data(struct pl_buffer *out, const char *format)
{
	pl_put_string(out, PERF_TRACING_MAGIC "0.6");
	pl_put8(out, pl_is_big_endian(out->swap));
	pl_put8(out, 8);
	pl_put32(out, 4096);
	pl_put_string(out, "header_page");
	pl_put64(out, 0);
	pl_put_string(out, "header_event");
	pl_put64(out, 0);
	pl_put32(out, 0);
	pl_put32(out, 1);
	pl_put_string(out, "demo");
	pl_put32(out, 1);
	pl_put64(out, strlen(format));
	pl_puts(out, format);
	pl_put_fill(out, 0, 4 + 4 + 8);
}

TEST(tracing_data_names_and_formats_samples_in_both_orders)
{
	static const char format[] =
		"name: knock\nID: 77\nformat:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned short common_flags;\toffset:2;\tsize:2;\tsigned:0;\n\n"
		"\tfield:int times;\toffset:4;\tsize:4;\tsigned:1;\n"
		"\tfield:char who[8];\toffset:8;\tsize:8;\tsigned:1;\n\n"
		"print fmt: \"%s x%d\", REC->who, REC->times\n";

	for (int swap = 0; swap < 2; swap++) {
		struct pl_header header __cleanup(pl_header_free) = { swap, .evlist.swap = swap };
		struct pl_attr attr = { PERF_TYPE_TRACEPOINT, .config = 77,
					.sample_type = PERF_SAMPLE_RAW };
		struct pl_buffer wire __cleanup(pl_buffer_free) = { .swap = swap };
		struct pl_codec codec = pl_encoder(&wire);
		struct pl_tracepoints *tracepoints;
		struct pl_sample sample = {};
		struct pl_diag diag = {};
		PL_SCOPED_BUFFER(text);

		pl_attr_code(&codec, &attr, PL_ATTR_SIZE_MIN);
		ASSERT_EQ(0, pl_evlist_add(&header.evlist, pl_buffer_bytes(&wire),
					   (struct pl_words){}));
		put_tracing_data(pl_header_extend_feature(&header, HEADER_TRACING_DATA), format);
		EXPECT_TRUE(feature_survives(&header, HEADER_TRACING_DATA));
		ASSERT_EQ(0, pl_header_name_events(&header));
		EXPECT_STREQ("demo:knock", header.evlist.events.at[0]->name);

		wire.size = 0;
		pl_put16(&wire, 77);
		pl_put16(&wire, 0);
		pl_put32(&wire, 300);
		pl_put_string(&wire, "me\033[0m!");
		sample.raw = pl_buffer_bytes(&wire);
		ASSERT_EQ(0, pl_tracepoints_open(&tracepoints, &header, "made up", &diag));
		EXPECT_TRUE(pl_tracepoints_put_sample(tracepoints, header.evlist.events.at[0],
						      &sample, &text));
		sample.raw.size = 12;
		pl_tracepoints_put_sample(tracepoints, header.evlist.events.at[0], &sample, &text);
		EXPECT_STREQ("me\\x1b[0m! x300[12 bytes of raw data, too few for the format]",
			     pl_buffer_string(&text));
		pl_tracepoints_close(tracepoints);
	}
}

static const char *check_records(const struct pl_recording *rec, struct pl_diag *diag)
{
	bool swap = rec->header.swap;
	struct pl_record record;
	PL_SCOPED_WALK(walk);

	pl_walk_start(&walk, rec->flat, rec->start, rec->end, swap);
	while (pl_walk_next(&walk, &record, diag) > 0) {
		const struct pl_event *event = pl_evlist_event_of(&rec->header.evlist, &record);
		struct pl_bytes body = { record.data + 8, record.size - 8 };
		struct pl_sample sample;

		if (!event || (record.type == PERF_RECORD_SAMPLE ?
			       !sample_survives(body, &event->attr, swap, &sample) :
			       record_survives(&record, &event->attr, swap) != 1))
			return pl_record_name(record.type);
	}
	return walk.offset == rec->end ? NULL : diag->error.text;
}

static const char *check_recording(const char *path, struct pl_diag *diag)
{
	PL_SCOPED_RECORDING(rec);

	if (pl_recording_open(&rec, path, true, diag) ||
	    pl_recording_scan(&rec, NULL, NULL, diag) || pl_recording_check(&rec, diag))
		return diag->error.text;
	pl_vec_for_each(event, &rec.header.evlist.events) {
		if (!attr_survives((*event)->raw_attr, rec.header.swap))
			return "an attr";
	}
	for (unsigned int id = 0; id < HEADER_FEAT_BITS; id++) {
		const struct pl_feature *feature = &rec.header.features[id];
		/* perf gives its version and pads each string to 64 bytes. Other writers do not. */
		bool is_comparable = rec.header.env.version && feature->data.size &&
				     rec.header.features[HEADER_HOSTNAME].data.size % 64 == 4 &&
				     id != HEADER_BUILD_ID;

		if (feature->damaged || (is_comparable && !feature_survives(&rec.header, id)))
			return pl_feature_name(id);
	}
	return check_records(&rec, diag);
}

static int nr_checked;

static int check_file(const char *path, const struct stat *info, int kind, struct FTW *place)
{
	struct pl_diag diag = {};
	const char *fault = kind == FTW_F ? check_recording(path, &diag) : NULL;

	nr_checked += kind == FTW_F;
	if (fault)
		fprintf(stderr, "# %s: %s\n", path, fault);
	return !!fault;
}

TEST(outside_recordings_survive)
{
	const char *folder = getenv("PERF_LITE_RECORDINGS");

	if (!folder)
		SKIP(return, "$PERF_LITE_RECORDINGS names no folder");
	EXPECT_EQ(0, nftw(folder, check_file, 16, 0));
	EXPECT_LT(0, nr_checked);
}

TEST_HARNESS_MAIN
