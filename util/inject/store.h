/* SPDX-License-Identifier: GPL-2.0-only */
/* Naming the packs and writing them. */
#ifndef PL_INJECT_STORE_H
#define PL_INJECT_STORE_H

#include "util/inject/packing.h"

/* Writes the packs under @dir, with @mode as for pl_outfile_create(), and sets their paths. */
int pl_store_packs(struct pl_packing *packing, const char *dir, mode_t mode, struct pl_diag *diag);

#endif
