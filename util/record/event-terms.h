/* SPDX-License-Identifier: GPL-2.0-only */
/* What the words in an event's notation do to its attr. */
#ifndef PL_RECORD_EVENT_TERMS_H
#define PL_RECORD_EVENT_TERMS_H

#include "util/record/events.h"

/* Sets the type and config of an event that every kernel knows, such as "cycles" or "r1a8". */
bool pl_attr_set_generic(struct pl_attr *attr, const char *name);

/* Makes a generic hardware event that of one kind of core. */
void pl_record_event_bind(struct pl_record_event *event, const struct pl_host_pmus *pmus,
			  const struct pl_host_pmu *core);

/* Applies "event=0x3c,edge,period=1000". Without a PMU, only the terms of every event count. */
int pl_record_event_set_terms(struct pl_record_event *event, const struct pl_host_pmus *pmus,
			      const char *terms, struct pl_diag *diag);

/* Whether @text is made of modifiers, such as "upp". */
bool pl_is_event_modifiers(const char *text);
int pl_record_event_set_modifiers(struct pl_record_event *event, const char *modifiers,
				  struct pl_diag *diag);

#endif
