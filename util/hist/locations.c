// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/locations.h"
#include "util/jitdump/position.h"

struct finding {
	struct pl_namer namer;
	struct pl_source_name name;
};

/* Returns 1 if the function's name says where it is, 0 if not, or -ENOMEM. */
static int take_from_name(struct finding *finding, const struct pl_frame *frame,
			  struct pl_location *location)
{
	struct pl_source_name *name = &finding->name;

	if (frame->symbol->file) {
		location->file = frame->symbol->file;
		location->line = frame->symbol->line;
		return 1;
	}
	if (frame->origin || frame->object->kind != PL_OBJECT_JIT)
		return 0;
	if (pl_parse_source_name(name, frame->symbol->name) < 0)
		return -ENOMEM;
	if (!name->file.size)
		return 0;
	location->file = pl_frames_string(finding->namer.frames, pl_buffer_string(&name->file));
	location->line = name->line;
	return location->file ? 1 : -ENOMEM;
}

/* Returns 1 with the first line that is known of the frame's function, 0, or an error. */
static int find_first_line(struct pl_namer *namer, const struct pl_frame *frame,
			   struct pl_source_frame *source, struct pl_diag *diag)
{
	struct pl_source_frame at_start[PL_MAX_INLINE_DEPTH];
	struct pl_jit_position position;
	int nr = 0;

	if (!frame->outer && frame->function) {
		nr = pl_jit_first_position(&namer->reader, frame->function, &position, diag);
		if (nr <= 0)
			return nr;
		source->file = pl_frames_string(namer->frames, position.file);
		source->line = position.line;
		return source->file ? 1 : -ENOMEM;
	}
	if (!frame->outer && frame->dso)
		nr = pl_dso_source(frame->dso, frame->place - frame->offset, at_start,
				   ARRAY_SIZE(at_start));
	if (nr <= 0)
		return nr ?: pl_frame_source(namer, frame, source, 1, diag);
	*source = at_start[nr - 1];
	return 1;
}

static int take_from_code(struct finding *finding, const struct pl_frame *frame,
			  struct pl_location *location, struct pl_diag *diag)
{
	struct pl_source_frame source;
	int ret = find_first_line(&finding->namer, frame->origin ?: frame, &source, diag);

	if (ret <= 0 || !source.file || !source.line)
		return min(ret, 0);
	if (!location->file || source.line < location->line) {
		location->file = source.file;
		location->line = source.line;
	}
	return 0;
}

int pl_locations_find(struct pl_table *locations, const struct pl_profile *profile,
		      const struct pl_used_frames *used, struct pl_diag *diag)
{
	struct finding finding = { .namer.frames = &profile->session->frames };
	int ret = 0;

	*locations = PL_TABLE(struct pl_location, symbol);
	for (size_t i = 0; ret >= 0 && i < used->ids.nr; i++) {
		const struct pl_frame *frame = pl_profile_frame(profile, used->ids.at[i]);
		struct pl_location *location;

		if (!frame->symbol)
			continue;
		location = pl_table_add(locations, &frame->symbol);
		ret = location ? take_from_name(&finding, frame, location) : -ENOMEM;
		ret = ret ?: take_from_code(&finding, frame, location, diag);
	}
	pl_namer_free(&finding.namer);
	pl_source_name_free(&finding.name);
	return min(ret, 0);
}

struct pl_location pl_location_of(const struct pl_table *locations, const struct pl_frame *frame)
{
	const struct pl_location *location = pl_table_find(locations, &frame->symbol);

	return location ? *location : (struct pl_location){};
}

/* Projects have many an index.js or __init__.py, so the folder that holds the file stays. */
static const char *shorten_path(const char *path)
{
	const char *name = pl_basename(path), *folder;

	if (*path != '/')
		return path;
	folder = memrchr(path, '/', name - 1 - path);
	return folder ? folder + 1 : path;
}

void pl_put_location(struct pl_buffer *out, struct pl_location location, bool is_full)
{
	if (!location.file)
		return;
	pl_puts_safe(out, is_full ? location.file : shorten_path(location.file));
	if (location.line)
		pl_printf(out, ":%u", location.line);
}
