// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/dump/records.h"
#include "util/output/script/internal.h"

static bool is_shown(const struct pl_script_options *options, u32 type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return options->show.mmaps;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return options->show.tasks;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return options->show.switches;
	case PERF_RECORD_LOST:
		return options->show.lost;
	case PERF_RECORD_NAMESPACES:
		return options->show.namespaces;
	case PERF_RECORD_CGROUP:
		return options->show.cgroups;
	case PERF_RECORD_KSYMBOL:
		return options->show.bpf || options->show.text_pokes;
	case PERF_RECORD_BPF_EVENT:
		return options->show.bpf;
	case PERF_RECORD_TEXT_POKE:
		return options->show.text_pokes;
	case PERF_RECORD_FINISHED_ROUND:
		return options->show.rounds;
	default:
		return false;
	}
}

bool pl_script_shows_records(const struct pl_script_options *options)
{
	for (u32 type = 0; type <= PERF_RECORD_FINISHED_ROUND; type++) {
		if (is_shown(options, type))
			return true;
	}
	return false;
}

/* The thread that a record is about, which need not be the one that wrote it. */
static struct pl_sample_id subject_of(const struct pl_body *body)
{
	struct pl_sample_id id = body->id;

	if (body->type == PERF_RECORD_MMAP || body->type == PERF_RECORD_MMAP2) {
		id.pid = body->mmap.pid;
		id.tid = body->mmap.tid;
	} else if (body->type == PERF_RECORD_COMM) {
		id.pid = body->comm.pid;
		id.tid = body->comm.tid;
	} else if (body->type == PERF_RECORD_NAMESPACES) {
		id.pid = body->namespaces.pid;
		id.tid = body->namespaces.tid;
	} else if (body->type == PERF_RECORD_FORK || body->type == PERF_RECORD_EXIT) {
		id.pid = body->task.pid;
		id.tid = body->task.tid;
		id.time = id.time ?: body->task.time;
	}
	return id;
}

int pl_script_put_record(struct worker *worker, const struct pl_record *record,
			 struct pl_diag *diag)
{
	const struct pl_script *script = worker->script;
	const struct pl_session *session = script->session;
	struct pl_sample subject = {};
	struct pl_sampled sampled = { .sample = &subject };
	struct pl_body body;
	int ret;

	if (!is_shown(script->options, record->type))
		return 0;
	ret = pl_recording_body(&session->rec, record, &sampled.event, &body, diag);
	if (ret)
		return ret;
	if (body.id.cpu >= 0 && !pl_ranges_hold(&session->options.filter->cpus, body.id.cpu))
		return 0;
	if (sampled.event) {
		bool has_id = pl_attr_has(&sampled.event->attr, PL_ATTR_SAMPLE_ID_ALL);

		subject.id = subject_of(&body);
		sampled.moment = pl_timeline_moment(&session->timeline, body.id.time,
						    record->offset);
		ret = pl_resolve_thread(worker->resolver, &sampled);
		if (ret < 0)
			return ret;
		subject.id.cpu = 0;
		pl_script_put_start(worker, &script->layouts.at[sampled.event->index],
				    has_id ? &body.id : &subject.id, record->type, record->misc);
	}
	pl_put_side_band(&worker->text, &body);
	return 0;
}
