/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines above a table that --lang, --callers and --callees add. */
#ifndef PL_OUTPUT_REPORT_SUMMARY_H
#define PL_OUTPUT_REPORT_SUMMARY_H

#include "util/output/report/report.h"

/* How the event's time splits among tiers and the runtime's work. */
void pl_report_put_time_split(struct pl_buffer *text, const struct pl_profile_event *event);
/* The rows of @event that have most samples of their own. */
void pl_report_put_hottest(struct pl_buffer *text, const struct pl_hists *hists, u32 event);
/* Whose neighbours the table of @event shows. */
void pl_report_put_subject(struct pl_buffer *text, const struct pl_report_part *part, u32 event);

#endif
