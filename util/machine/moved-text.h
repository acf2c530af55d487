/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Some programs copy their own text onto huge pages, and put that anonymous memory where the text
 * was: node with --use-largepages, MySQL, HHVM, and any that uses libhugetlbfs. The code there is
 * still the file's.
 */
#ifndef PL_MACHINE_MOVED_TEXT_H
#define PL_MACHINE_MOVED_TEXT_H

#include "util/machine/timeline.h"

/*
 * Once the layers are sealed, this makes such mappings the file's again. Any other executable
 * anonymous memory sets its process's ->has_anon_code. Returns 0 or -ENOMEM.
 */
int pl_timeline_restore_moved_text(struct pl_timeline *timeline);

#endif
