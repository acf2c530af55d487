/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The time that threads spent waiting, as samples.
 *
 * A wait starts at the record of a thread being switched out, unless it was only preempted, and
 * ends when the thread is switched in again or the recording ends. It becomes one sample of the
 * event "offcpu-time", whose period is its length in nanoseconds. Its stack is the user's part of
 * the sample that was taken at that switch. If there was none, a mark names the thread instead.
 */
#ifndef PL_PROFILE_OFF_CPU_H
#define PL_PROFILE_OFF_CPU_H

#include "util/profile/session.h"

/* Makes the waits the only samples of @session, or says what the recording lacks for that. */
int pl_session_add_off_cpu(struct pl_session *session, struct pl_diag *diag);

#endif
