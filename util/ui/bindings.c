// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/bindings.h"
#include "util/ui/dialogs.h"
#include "util/ui/footer.h"

#define LABEL_WIDTH 12

static void put_binding(struct pl_buffer *text, const char *label, const char *help)
{
	pl_printf(text, "%-*s %s\n", LABEL_WIDTH, label, help);
}

static int show_help(struct pl_ui *ui, const struct pl_binding *bindings)
{
	PL_SCOPED_BUFFER(text);

	for (; bindings->act; bindings++)
		put_binding(&text, bindings->label, bindings->help);
	put_binding(&text, "m w q", "Show a menu; show the warnings; leave this screen");
	return pl_show_text(ui, "Keys", &text);
}

static int show_menu(struct pl_ui *ui, const struct pl_binding *bindings)
{
	PL_SCOPED_BUFFER(text);
	long chosen;

	for (const struct pl_binding *binding = bindings; binding->act; binding++) {
		if (binding->is_in_menu)
			pl_printf(&text, "%c  %s\n", binding->keys[0], binding->help);
	}
	chosen = pl_choose_line(ui, "Menu", &text);
	for (; chosen > 0; bindings++) {
		if (bindings->is_in_menu && !--chosen)
			return bindings->act(ui->painter.context, bindings->keys[0]);
	}
	return chosen;
}

static int show_warnings(struct pl_ui *ui)
{
	const char *all = pl_buffer_string(&ui->warnings);
	PL_SCOPED_BUFFER(text);

	if (!ui->nr_warnings)
		return pl_say(ui, "There are no warnings.");
	for (; *all; all++) {
		pl_putc(&text, *all);
		if (*all == '\n' && all[1])
			pl_putc(&text, '\n');
	}
	return pl_show_text(ui, "Warnings", &text);
}

static int act_on(struct pl_ui *ui, const struct pl_binding *bindings, int key)
{
	for (const struct pl_binding *binding = bindings; binding->act; binding++) {
		for (size_t i = 0; i < ARRAY_SIZE(binding->keys); i++) {
			if (binding->keys[i] == key)
				return binding->act(ui->painter.context, key);
		}
	}
	switch (key) {
	case '?':
	case 'h':
	case PL_PRESS_F1:
		return show_help(ui, bindings);
	case 'm':
		return show_menu(ui, bindings);
	case 'w':
		return show_warnings(ui);
	case 'q':
	case PL_PRESS_HANGUP:
		return PL_LEAVE_SCREEN;
	default:
		return pl_say(ui, "That key does nothing here; ? lists the keys.");
	}
}

int pl_run_screen(struct pl_ui *ui, struct pl_painter painter,
		  const struct pl_binding *bindings)
{
	struct pl_painter behind = ui->painter;
	int ret = 0;

	ui->painter = painter;
	while (!ret) {
		int key;

		pl_ui_draw(ui);
		key = pl_terminal_read_key(PL_WAIT_FOR_KEY);
		if (key == PL_PRESS_NOTHING)
			continue;
		ui->message.size = 0;
		ret = act_on(ui, bindings, key);
	}
	ui->painter = behind;
	return min(ret, 0);
}
