/* SPDX-License-Identifier: GPL-2.0-only */
/* A sample's call chain, from whichever form the recording has it in. */
#ifndef PL_PROFILE_CHAIN_H
#define PL_PROFILE_CHAIN_H

#include "util/profile/resolver.h"

/* Fills the resolver's ->chain with what was recorded, deferred, held as branches, or unwound. */
int pl_resolve_chain(struct pl_resolver *resolver, struct pl_diag *diag);
/* Makes that chain start at the sample's own frame, where report counts it. */
int pl_start_chain_at_leaf(struct pl_resolver *resolver, struct pl_diag *diag);
/* If the ->leaf of a sample with a stack dump is an interpreter, makes it the method that ran. */
int pl_name_interpreted_leaf(struct pl_resolver *resolver, struct pl_diag *diag);

#endif
