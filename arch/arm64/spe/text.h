/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Packets in perf's words. For speed these write at a bare pointer, which
 * must have PL_SPE_TEXT_MAX bytes of room, and return the end of the text.
 */
#ifndef PL_ARCH_ARM64_SPE_TEXT_H
#define PL_ARCH_ARM64_SPE_TEXT_H

#include "arch/arm64/spe/packet.h"

#define PL_SPE_TEXT_MAX 640

char *pl_spe_packet_text(char *to, const struct pl_spe_packet *packet);
/* "LD GP-REG", "B COND". */
char *pl_spe_operation_text(char *to, unsigned int class, unsigned int payload);
/* A space before each event's name. With @all, bits that have none appear as "BIT12". */
char *pl_spe_events_text(char *to, u64 events, bool all);

#endif
