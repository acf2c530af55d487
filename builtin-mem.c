// SPDX-License-Identifier: GPL-2.0-only
/* As in perf, mem report is report --mem-mode, and hands on the options that are not its own. */
#include "builtin.h"
#include "util/base/text.h"
#include "util/cli/mem.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/output/mem/raw.h"

#define STORE_KEYS	"mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked"
#define LOAD_KEYS	"local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"

struct settings {
	const char *input, *cpus, *sort;
	struct pl_mem_raw_options raw;
	unsigned int kinds;
	int verbose;
	bool dump, force;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_STRING('i', "input", input, "file", "input file name, or - (default: perf.data)"),
	OPT_STRING('s', "sort", sort, "key,...",
		   "mem, snoop, tlb, symbol_daddr, dcacheline, local_weight, and report's keys"),
	OPT_CALLBACK('t', "type", kinds, "type,...",
		     "with store alone, leave out the columns that only loads have",
		     pl_parse_op_kinds),
	OPT_FLAG('p', "phys-data", raw.physical, "add a column with physical addresses"),
	OPT_FLAG(0, "data-page-size", raw.page_size, "add a column with page sizes"),
	OPT_FLAG('D', "dump-raw-samples", dump, "print a line for each sample instead"),
	OPT_FLAG('U', "hide-unresolved", raw.only_named,
		 "with -D: leave out code that has no name"),
	OPT_STRING('x', "field-separator", raw.separator, "separator",
		   "put this between the columns"),
	OPT_STRING('C', "cpu", cpus, "cpu,...", "only these CPUs"),
	OPT_FLAG('f', "force", force, "read files that belong to another user"),
	OPT_COUNT('v', "verbose", verbose, "say more about what is found and used"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "mem report",
	.operands = "[<options of report>]",
	.max_operands = INT32_MAX,
	.keeps_unknown = true,
	.options = options,
};

static int dump(struct pl_session_settings *settings, const struct pl_mem_raw_options *raw,
		struct pl_session *session, struct pl_diag *diag)
{
	struct pl_mem_input input = {};
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	int err = pl_session_start(session, settings, diag);

	err = err ?: pl_mem_input_open(&input, session, diag);
	if (err)
		return err;
	pl_mem_input_take_accesses(&input);
	pl_pager_start(&pager);
	err = pl_outfile_open(&out, "-", 0, diag);
	return err ?: pl_mem_print_raw(&input, raw, &out, diag);
}

static int run_dump(const struct pl_mem_raw_options *raw, int argc, const char **argv)
{
	static const struct pl_command_line dump_line = {
		.name = "mem report -D",
		.options = pl_session_option_table,
	};
	struct pl_session_settings settings = PL_SESSION_DEFAULTS;
	struct pl_session session = {};
	struct pl_diag diag = {};
	int status;

	if (pl_parse_options(&dump_line, &settings, argc, argv, &status) < 0) {
		pl_session_settings_free(&settings);
		return status;
	}
	return pl_session_finish(&session, &settings, dump(&settings, raw, &session, &diag), &diag);
}

/* Leaves @keys empty for the default ones. */
static void put_keys(struct pl_buffer *keys, const struct settings *settings)
{
	if (settings->sort)
		pl_puts(keys, settings->sort);
	else if (settings->kinds == 1 << PL_OP_STORE)
		pl_puts(keys, STORE_KEYS);
	else if (settings->raw.physical || settings->raw.page_size)
		pl_puts(keys, LOAD_KEYS);
	pl_puts(keys, settings->raw.physical ? ",phys_daddr" : "");
	pl_puts(keys, settings->raw.page_size ? ",data_page_size" : "");
}

static int add_option(struct pl_string_list *words, const char *name, const char *value)
{
	if (!value)
		return 0;
	return pl_vec_push(words, name) ?: pl_vec_push(words, value);
}

static int add_own_words(struct pl_string_list *words, const struct settings *settings,
			 struct pl_buffer *keys)
{
	int err = pl_vec_push(words, "report");

	err = err ?: add_option(words, "--input", settings->input);
	err = err ?: add_option(words, "--cpu", settings->cpus);
	if (!err && settings->force)
		err = pl_vec_push(words, "--force");
	for (int i = 0; !err && i < settings->verbose; i++)
		err = pl_vec_push(words, "--verbose");
	if (err || settings->dump)
		return err;

	put_keys(keys, settings);
	if (keys->size)
		err = add_option(words, "--sort", pl_buffer_string(keys));
	err = err ?: add_option(words, "--field-separator", settings->raw.separator);
	err = err ?: pl_vec_push(words, "--mem-mode");
	err = err ?: pl_vec_push(words, "--show-nr-samples");
	return err ?: pl_buffer_status(keys);
}

int cmd_mem(int argc, const char **argv)
{
	struct pl_diag diag = { .stream = stderr };
	struct pl_string_list words = {};
	struct settings settings = {};
	PL_SCOPED_BUFFER(keys);
	int nr_others, status, err;

	nr_others = pl_parse_options(&command_line, &settings, argc, argv, &status);
	if (nr_others < 0)
		return status;
	err = pl_expect_report("mem", nr_others, argv, &diag);
	err = err ?: add_own_words(&words, &settings, &keys);
	for (int i = 1; !err && i < nr_others; i++)
		err = pl_vec_push(&words, argv[i]);
	if (err)
		status = pl_diag_finish(&diag, err);
	else if (settings.dump)
		status = run_dump(&settings.raw, words.nr, words.at);
	else
		status = cmd_report(words.nr, words.at);
	pl_vec_free(&words);
	return status;
}
