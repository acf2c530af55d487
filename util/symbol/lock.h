/* SPDX-License-Identifier: GPL-2.0-only */
/* Locks, and work that is done once under them. */
#ifndef PL_SYMBOL_LOCK_H
#define PL_SYMBOL_LOCK_H

#include <pthread.h>

#include "util/base/types.h"

/* Work that is done at most once, and how it ended. */
struct pl_stage {
	bool done;
	int err;
};

#define pl_once(stage, work) \
	((stage)->done ? (stage)->err : ((stage)->done = true, (stage)->err = (work)))

static inline void pl_unlock_pointer(pthread_mutex_t **lock)
{
	pthread_mutex_unlock(*lock);
}

/* Holds @lock until the end of the scope. */
#define PL_SCOPED_LOCK(lock)								\
	pthread_mutex_t *locked __cleanup(pl_unlock_pointer) __attribute__((__unused__)) =	\
		(pthread_mutex_lock(lock), (lock))

#endif
