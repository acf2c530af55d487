/* SPDX-License-Identifier: GPL-2.0-only */
/* The raw data of tracepoint samples, read by libtraceevent with the recording's formats. */
#ifndef PL_PROFILE_TRACEPOINT_H
#define PL_PROFILE_TRACEPOINT_H

#include "util/header/header.h"

struct pl_tracepoints;
struct tep_event;
struct tep_format_field;

/*
 * Call it after the scan, and on one thread at a time: libtraceevent's parser has global
 * state. Without tracing data *@tracepoints is NULL, which the other calls accept. Formats
 * are first tried in a child process; those that cannot be used get a warning.
 * Fails without memory, or if that process cannot be started.
 */
int pl_tracepoints_open(struct pl_tracepoints **tracepoints, const struct pl_header *header,
			const char *path, struct pl_diag *diag);
void pl_tracepoints_close(struct pl_tracepoints *tracepoints);

/*
 * For "%ps" and its kin: the kernel function at *@address, or NULL. It moves *@address to
 * the function's start, and is called by one thread at a time.
 */
typedef const char *(*pl_kernel_function_fn)(void *context, u64 *address);
int pl_tracepoints_set_resolver(struct pl_tracepoints *tracepoints, pl_kernel_function_fn find,
				void *context);

/*
 * The "trace" field of perf script, without a newline; false, with nothing written, if @event
 * has no format or no raw data. Safe on any thread: the calls take turns.
 */
bool pl_tracepoints_put_sample(struct pl_tracepoints *tracepoints, const struct pl_event *event,
			       const struct pl_sample *sample, struct pl_buffer *out);

/* Calls @visit with the raw name and text of each of the event's own fields: 0 or -ENOMEM. */
int pl_tracepoints_visit_fields(struct pl_tracepoints *tracepoints, const struct pl_event *event,
				const struct pl_sample *sample,
				void (*visit)(void *context, const char *name, const char *value),
				void *context);

/* The value of the event's own numeric field @name; false if @sample has none. Any thread. */
bool pl_tracepoints_get_number(const struct pl_tracepoints *tracepoints,
			       const struct pl_event *event, const struct pl_sample *sample,
			       const char *name, u64 *value);

/* libtraceevent's format of @event; or NULL. The next two take its fields, on any thread. */
struct tep_event *pl_tracepoints_format(const struct pl_tracepoints *tracepoints,
					const struct pl_event *event);
/* Where @sample has the field's value, without a string's NUL; false if it is too short. */
bool pl_tracepoint_field_bytes(struct tep_format_field *field, const struct pl_sample *sample,
			       struct pl_bytes *bytes);
/* Appends that value as text that is safe to print. The call above must have found it. */
void pl_tracepoints_put_field(struct pl_tracepoints *tracepoints, struct tep_format_field *field,
			      const struct pl_sample *sample, struct pl_buffer *out);

/* The names of the event's own fields, with commas; false if it has no format. */
bool pl_tracepoints_put_field_names(struct pl_tracepoints *tracepoints,
				    const struct pl_event *event, struct pl_buffer *out);

#endif
