/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the code and the samples that the screen of a function shows. */
#ifndef PL_UI_COMPILATIONS_H
#define PL_UI_COMPILATIONS_H

#include "util/ui/annotation-screen.h"

/* Fills the screen's ->sites and ->compilations for the function of @frame: 0 or -ENOMEM. */
int pl_find_compilations(struct pl_annotation_screen *screen, const struct pl_frame *frame);

/*
 * Makes @compilation the one that is shown, and returns 1. If it has no code, the screen stays as
 * it is, an empty @obstacle gets the reason, and this returns 0. Or it returns -ENOMEM.
 */
int pl_load_compilation(struct pl_annotation_screen *screen,
			const struct pl_compilation *compilation, struct pl_buffer *obstacle);

/* The instruction of @site; or NULL if that lies in another compilation than the one shown. */
struct pl_listed *pl_instruction_of_site(const struct pl_annotation_screen *screen,
					 const struct pl_site *site);

#endif
