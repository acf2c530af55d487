// SPDX-License-Identifier: GPL-2.0-only
#include <pthread.h>
#include <signal.h>

#include "util/ui/loading.h"

#define CHECK_INTERVAL_MS	10
#define PROGRESS_LINE		3

struct loader {
	int (*load)(void *context);
	void *context;
	int err;
};

static void *run_loader(void *argument)
{
	struct loader *loader = argument;

	loader->err = loader->load(loader->context);
	return NULL;
}

/* The usual line of progress goes to standard error, and so to wherever the cursor is left. */
static void draw(const struct pl_ui *ui, const char *path)
{
	struct pl_pen pen = pl_pen_at(ui->terminal, 0);

	pl_terminal_erase();
	pl_pen_printf(&pen, PL_STYLE_BOLD, "Loading %s", path);
	pen = pl_pen_at(ui->terminal, 1);
	pl_pen_put(&pen, PL_STYLE_PLAIN, "q or Esc cancels");
	pl_terminal_move_cursor(PROGRESS_LINE, 0);
	pl_terminal_show();
}

int pl_show_loading(struct pl_ui *ui, const char *path, int (*load)(void *context),
		    void *context)
{
	struct loader loader = { .load = load, .context = context };
	pthread_t thread;

	draw(ui, path);
	if (pthread_create(&thread, NULL, run_loader, &loader))
		return -ENOMEM;
	while (pthread_tryjoin_np(thread, NULL)) {
		int key = pl_terminal_read_key(CHECK_INTERVAL_MS);

		if (key != 'q' && key != PL_PRESS_ESCAPE && key != PL_PRESS_HANGUP)
			continue;
		raise(SIGINT);
		/* The signal is ignored, so all that is left is to wait. */
		pthread_join(thread, NULL);
		return -ECANCELED;
	}
	pl_terminal_forget();
	return loader.err;
}
