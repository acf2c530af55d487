// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/dump/object.h"
#include "util/output/dump/tasks.h"
#include "util/output/flush.h"

#define NO_PARENT	(-1)
#define MAX_INDENT	1000

struct task {
	s32 tid, pid;
	s32 parent;		/* the thread that created it */
	u64 born;
	bool is_known, is_printed;
};

/* What the timeline does not keep of an MMAP2 record. */
struct rights {
	u64 offset;		/* of the record */
	u32 prot, flags;
};

struct place {
	struct task *task;
	u32 level;
};

struct tree {
	struct pl_timeline timeline;
	struct pl_recording *rec;
	bool with_mappings;
	struct pl_table tasks, rights;
	PL_VEC(struct task *) by_parent;	/* and then by tid */
	PL_VEC(struct place) pending;		/* the next to be printed is the last */
	struct pl_outfile *out;
	struct pl_buffer text, name;
};

static void free_tree(struct tree *tree)
{
	pl_timeline_free(&tree->timeline);
	pl_table_free(&tree->tasks);
	pl_table_free(&tree->rights);
	pl_vec_free(&tree->by_parent);
	pl_vec_free(&tree->pending);
	pl_buffer_free(&tree->text);
	pl_buffer_free(&tree->name);
}

static struct task *add_task(struct tree *tree, s32 pid, s32 tid)
{
	struct task *task = pl_table_add(&tree->tasks, &tid);

	if (task && !task->is_known)
		*task = (struct task){
			.tid = tid,
			.pid = pid,
			.parent = NO_PARENT,
			.is_known = true,
		};
	return task;
}

/* A thread implies the first of its process. Returns NULL without memory. */
static struct task *mention(struct tree *tree, s32 pid, s32 tid)
{
	return add_task(tree, pid, pid) ? add_task(tree, pid, tid) : NULL;
}

static int note_fork(struct tree *tree, const struct pl_body *body)
{
	struct task *task = mention(tree, body->task.ppid, body->task.ptid);

	task = task ? mention(tree, body->task.pid, body->task.tid) : NULL;
	if (!task)
		return -ENOMEM;
	if (body->id.time >= task->born) {
		task->pid = body->task.pid;
		task->parent = body->task.ptid;
		task->born = body->id.time;
	}
	return 0;
}

static int note_mapping(struct tree *tree, const struct pl_body *body, u64 offset)
{
	u8 cpumode = body->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct rights *rights;

	if (cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return 0;
	if (!mention(tree, body->mmap.pid, body->mmap.tid))
		return -ENOMEM;
	if (body->type != PERF_RECORD_MMAP2)
		return 0;
	rights = pl_table_add(&tree->rights, &offset);
	if (!rights)
		return -ENOMEM;
	rights->prot = body->mmap.prot;
	rights->flags = body->mmap.flags;
	return 0;
}

static int note_record(void *context, const struct pl_record *record, struct pl_diag *diag)
{
	struct tree *tree = context;
	bool is_mapping = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
	struct pl_body body;
	int err;

	if (record->type != PERF_RECORD_COMM && record->type != PERF_RECORD_FORK &&
	    !(is_mapping && tree->with_mappings))
		return 0;
	err = pl_recording_body(tree->rec, record, NULL, &body, diag);
	if (err)
		return err;
	if (is_mapping)
		return note_mapping(tree, &body, record->offset);
	if (record->type == PERF_RECORD_FORK)
		return note_fork(tree, &body);
	return mention(tree, body.comm.pid, body.comm.tid) ? 0 : -ENOMEM;
}

static void put_mapping(struct tree *tree, const struct pl_mapping *mapping, u64 start, u64 end,
			size_t indent)
{
	struct rights plain = { .prot = mapping->is_executable ? PERF_PROT_EXEC : 0 };
	const struct rights *recorded = pl_table_find(&tree->rights, &mapping->moment.offset);
	const struct rights *rights = recorded ?: &plain;
	/* Old kernels give the vDSO its address as its offset. */
	u64 offset = strcmp(mapping->name, "[vdso]") ? mapping->pgoff : 0;
	struct pl_buffer *out = &tree->text;

	pl_put_fill(out, ' ', indent + 2);
	pl_put_hex(out, start, 0, ' ');
	pl_putc(out, '-');
	pl_put_hex(out, end, 0, ' ');
	pl_puts(out, rights->prot & PERF_PROT_READ ? " r" : " -");
	pl_putc(out, rights->prot & PERF_PROT_WRITE ? 'w' : '-');
	pl_putc(out, rights->prot & PERF_PROT_EXEC ? 'x' : '-');
	/* perf takes any flag for that of shared memory. */
	pl_puts(out, rights->flags ? "s " : "p ");
	pl_put_hex(out, offset + (start - mapping->start), 8, '0');
	pl_putc(out, ' ');
	pl_put_dec(out, mapping->ino, 0, ' ');
	pl_putc(out, ' ');
	pl_puts_safe(out, pl_object_name(mapping, &tree->name));
	pl_putc(out, '\n');
}

/* The timeline may answer for one mapping in several spans, which are joined here. */
static void put_mappings(struct tree *tree, s32 pid, size_t indent)
{
	const struct pl_process *process = pl_timeline_process(&tree->timeline, pid,
							       PL_END_OF_TIME, NULL);
	const struct pl_mapping *open = NULL;
	u64 start = 0, at = 0;

	while (at < UINT64_MAX) {
		struct pl_span span = PL_WHOLE_SPAN;
		const struct pl_mapping *mapping = pl_process_mapping(process, at, PL_END_OF_TIME,
								      &span);

		if (mapping != open) {
			if (open)
				put_mapping(tree, open, start, at, indent);
			open = mapping;
			start = at;
		}
		at = span.end;
	}
	if (open)
		put_mapping(tree, open, start, at, indent);
}

static void put_task(struct tree *tree, const struct task *task, u32 level)
{
	const struct pl_thread *thread = pl_timeline_thread(&tree->timeline, task->tid,
							    PL_END_OF_TIME, NULL);
	struct pl_buffer *out = &tree->text;
	size_t start = out->size, indent;

	pl_printf(out, "  %8d %8d %8d |", task->pid, task->tid, task->parent);
	pl_put_fill(out, ' ', min(level, MAX_INDENT));
	indent = out->size - start;
	if (thread && thread->comm)
		pl_puts_safe(out, thread->comm);
	else if (task->tid)
		pl_printf(out, ":%d", task->tid);
	else
		pl_puts(out, "swapper");
	pl_putc(out, '\n');
	if (tree->with_mappings)
		put_mappings(tree, task->pid, indent);
}

/* The idle task comes first, and all that have no other parent count as its children. */
static s32 parent_in_tree(const struct task *task)
{
	return task->tid ? max(task->parent, 0) : NO_PARENT;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;

	return cmp_int(parent_in_tree(a), parent_in_tree(b)) ?: cmp_int(a->tid, b->tid);
}

static int print_subtree(struct tree *tree, struct place root, struct pl_diag *diag)
{
	struct task *const *all = tree->by_parent.at;
	int err = pl_vec_push(&tree->pending, root);

	while (!err && tree->pending.nr) {
		struct place place = tree->pending.at[--tree->pending.nr];
		s32 tid = place.task->tid;
		size_t end = pl_bisect(i, tree->by_parent.nr, parent_in_tree(all[i]) > tid);

		if (place.task->is_printed)
			continue;
		place.task->is_printed = true;
		put_task(tree, place.task, place.level++);
		while (!err && end && parent_in_tree(all[end - 1]) == tid) {
			place.task = all[--end];
			err = pl_vec_push(&tree->pending, place);
		}
		err = err ?: pl_flush_if_full(tree->out, &tree->text, diag);
	}
	return err;
}

int pl_dump_tasks(struct pl_recording *rec, bool with_mappings, struct pl_outfile *out,
		  struct pl_diag *diag)
{
	struct tree tree __cleanup(free_tree) = {
		.rec = rec,
		.with_mappings = with_mappings,
		.tasks = PL_TABLE(struct task, tid),
		.rights = PL_TABLE(struct rights, offset),
		.out = out,
	};
	int err = mention(&tree, 0, 0) ? 0 : -ENOMEM;

	err = err ?: pl_timeline_build(&tree.timeline, rec, note_record, &tree, diag);
	pl_table_for_each(struct task, task, &tree.tasks)
		err = err ?: pl_vec_push(&tree.by_parent, task);
	pl_vec_sort(&tree.by_parent, compare_tasks);
	pl_printf(&tree.text, "# %8s %8s %8s  %s\n", "pid", "tid", "ppid", "comm");
	/* The first root reaches all, unless reused ids have made a thread its own ancestor. */
	pl_vec_for_each(task, &tree.by_parent) {
		struct place root = { .task = *task, .level = (*task)->tid != 0 };

		err = err ?: print_subtree(&tree, root, diag);
	}
	err = err ?: pl_buffer_status(&tree.name);
	return err ?: pl_outfile_flush(out, &tree.text, diag);
}
