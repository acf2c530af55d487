/* SPDX-License-Identifier: GPL-2.0-only */
/* The actions of the report's screen that zoom. Each gets the screen and the key. */
#ifndef PL_UI_ZOOMS_H
#define PL_UI_ZOOMS_H

/* If the screen is zoomed that way already, these zoom out again, as perf's do. */
int pl_zoom_into_thread(void *context, int key);
int pl_zoom_into_dso(void *context, int key);
int pl_zoom_into_kernel(void *context, int key);
int pl_zoom_into_function(void *context, int key);

/* Takes all keys until a span of time is chosen. The rows follow it as it moves. */
int pl_zoom_into_span(void *context, int key);

/* Ends the search, or else the latest zoom. */
int pl_zoom_out(void *context, int key);

#endif
