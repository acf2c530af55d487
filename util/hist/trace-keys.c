// SPDX-License-Identifier: GPL-2.0-only
/*
 * One key serves all events, and has a field for each: the one of its name or, for trace_fields,
 * the one at its place in the format. libtraceevent prints on one thread at a time, so each worker
 * remembers the text of the values that it has met.
 */
#include <event-parse.h>

#include "util/base/text.h"
#include "util/hist/trace-keys.h"
#include "util/profile/tracepoint.h"

struct pl_trace_key {
	struct pl_sort_key key;
	struct pl_tracepoints *tracepoints;
	bool is_raw;
	/* By the event's index. */
	struct tep_format_field **fields;
	struct pl_key_heading *headings;
};

/* What a word asks for. */
struct request {
	const struct pl_event *event;	/* or NULL for any */
	const char *name;		/* or NULL for all fields */
	bool is_raw;
};

static bool is_number(const struct tep_format_field *field)
{
	return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC | TEP_FIELD_IS_STRING));
}

/* Finds what follows "NAME=" in the event's text. */
static bool put_word_of(struct pl_buffer *out, const char *text, const char *name)
{
	for (; text; text = strchr(text, ' ')) {
		text += strspn(text, " ");
		if (pl_starts_with(text, name) && text[strlen(name)] == '=') {
			text += strlen(name) + 1;
			pl_put_bytes(out, text, strcspn(text, " "));
			return true;
		}
	}
	return false;
}

/* The other fields are left zero, so that the text depends on nothing but this one's value. */
static bool put_formatted(struct pl_buffer *out, const struct pl_trace_key *key,
			  const struct pl_sampled *sampled, const struct tep_format_field *field)
{
	struct pl_bytes raw = sampled->sample->raw;
	u8 *data __autofree = calloc(raw.size + sizeof(u16), 1);
	struct pl_sample alone = { .raw = { .data = data, .size = raw.size } };
	PL_SCOPED_BUFFER(text);
	bool has_word;

	out->failed |= !data;
	if (!data)
		return false;
	/* The data starts with the id of its format. */
	memcpy(data, raw.data, min(raw.size, sizeof(u16)));
	memcpy(data + field->offset, raw.data + field->offset, field->size);
	pl_tracepoints_put_sample(key->tracepoints, sampled->event, &alone, &text);
	has_word = put_word_of(out, pl_buffer_string(&text), field->name);
	out->failed |= text.failed;
	return has_word;
}

static int add_text(struct pl_key_reader *reader, const struct pl_trace_key *key,
		    struct tep_format_field *field)
{
	const struct pl_sampled *sampled = reader->resolver->sampled;
	const char *text;

	if (key->is_raw || !is_number(field) || !put_formatted(&reader->text, key, sampled, field))
		pl_tracepoints_put_field(key->tracepoints, field, sampled->sample, &reader->text);
	text = pl_frames_take_string(reader->namer->frames, &reader->text);
	return text ? pl_vec_push(&reader->known_texts, text) : -ENOMEM;
}

static int field_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	/* The sort key is the first member. */
	const struct pl_trace_key *key = (const struct pl_trace_key *)reader->key;
	const struct pl_sampled *sampled = reader->resolver->sampled;
	struct tep_format_field **slot = &key->fields[sampled->event->index];
	unsigned long long number = 0;
	struct pl_bytes bytes;
	long known;

	if (!*slot || !pl_tracepoint_field_bytes(*slot, sampled->sample, &bytes))
		return 0;
	pl_put_bytes(&reader->text, &slot, sizeof(slot));
	pl_put_bytes(&reader->text, bytes.data, bytes.size);
	if (reader->text.failed)
		return -ENOMEM;
	known = pl_pool_add(&reader->known_values, reader->text.data, reader->text.size);
	reader->text.size = 0;
	if (known < 0 || ((size_t)known >= reader->known_texts.nr && add_text(reader, key, *slot)))
		return -ENOMEM;
	if (is_number(*slot))
		tep_read_number_field(*slot, sampled->sample->raw.data, &number);
	value->pointer = reader->known_texts.at[known];
	value->number = number;
	return 0;
}

static int compare_fields(const struct pl_cell *a, const struct pl_cell *b)
{
	return cmp_int(b->value.number, a->value.number) ?:
	       strcmp(b->value.pointer ?: "", a->value.pointer ?: "");
}

static void put_field(struct pl_buffer *out, const struct pl_cell *cell)
{
	pl_puts(out, cell->value.pointer ?: "N/A");
}

static struct tep_format_field *choose_field(const struct pl_trace_keys *keys,
					     const struct request *request,
					     const struct pl_event *event, size_t place)
{
	struct tep_event *format = pl_tracepoints_format(keys->tracepoints, event);
	struct tep_format_field *field;

	if (!format || (request->event && request->event != event) ||
	    !(event->attr.sample_type & PERF_SAMPLE_RAW))
		return NULL;
	if (request->name)
		return place ? NULL : tep_find_any_field(format, request->name);
	for (field = format->format.fields; field && place; place--)
		field = field->next;
	return field;
}

/* As perf does, this leaves room for a number in hex. */
static struct pl_key_heading heading_of(const struct tep_format_field *field, const char *title)
{
	size_t size = max(field->size, 0);

	return (struct pl_key_heading){
		.title = title,
		.width = field->flags & TEP_FIELD_IS_STRING ? size : strlen("0x") + 2 * size,
	};
}

static struct pl_trace_key *new_key(struct pl_trace_keys *keys, size_t nr_events, bool is_raw)
{
	struct pl_trace_key *key = calloc(1, sizeof(*key));

	if (!key || pl_vec_push(&keys->made, key)) {
		free(key);
		return NULL;
	}
	key->tracepoints = keys->tracepoints;
	key->is_raw = is_raw;
	key->fields = calloc(nr_events + 1, sizeof(struct tep_format_field *));
	key->headings = calloc(nr_events + 1, sizeof(*key->headings));
	key->key = (struct pl_sort_key){
		.flags = PL_KEY_RIGHT,
		.headings = key->headings,
		.of_sample = field_of,
		.compare = compare_fields,
		.put = put_field,
	};
	return key->fields && key->headings ? key : NULL;
}

/* A field that is named twice, as in --sort and in --fields, must be one key. */
static const struct pl_trace_key *first_equal(const struct pl_trace_keys *keys,
					      const struct pl_trace_key *key, size_t nr_events)
{
	pl_vec_for_each(known, &keys->made) {
		if ((*known)->is_raw == key->is_raw &&
		    !memcmp((*known)->fields, key->fields,
			    nr_events * sizeof(struct tep_format_field *)))
			return *known;
	}
	return key;
}

/* Returns 1 with the key for the field at @place, 0 if no event has that field, or -ENOMEM. */
static int make_key(struct pl_trace_keys *keys, struct pl_session *session,
		    const struct request *request, size_t place, const struct pl_sort_key **made)
{
	struct pl_trace_key *key = new_key(keys, session->events.nr, request->is_raw);
	PL_SCOPED_BUFFER(name);

	if (!key)
		return -ENOMEM;
	for (size_t i = 0; i < session->events.nr; i++) {
		key->fields[i] = choose_field(keys, request, session->events.at[i], place);
		if (!key->fields[i])
			continue;
		pl_puts_safe(&name, key->fields[i]->name);
		key->key.title = pl_frames_take_string(&session->frames, &name);
		if (!key->key.title)
			return -ENOMEM;
		key->headings[i] = heading_of(key->fields[i], key->key.title);
	}
	/* No other code must take it for a usual key, such as comm. */
	key->key.name = "trace_fields";
	*made = &first_equal(keys, key, session->events.nr)->key;
	return !!key->key.title;
}

/* @name is "%N" for the Nth event, a whole name such as "sched:sched_switch", or a part of one. */
static int find_event(const struct pl_session *session, const char *name,
		      const struct pl_event **found, struct pl_diag *diag)
{
	size_t number = *name == '%' ? strtoul(name + 1, NULL, 10) : 0, nr = 0;

	pl_vec_for_each(event, &session->events) {
		const char *whole = (*event)->name;

		if (number ? (*event)->index + 1 == number :
			     !strcmp(whole, name) || (!strchr(name, ':') && strstr(whole, name))) {
			*found = *event;
			nr++;
		}
	}
	if (nr == 1)
		return 0;
	return pl_fail_usage(diag, "%s: %s event is called '%s'; report --stats lists them",
			     session->rec.file.path, nr ? "more than one" : "no", name);
}

/* Cuts @word into its parts. */
static int parse_request(struct request *request, const struct pl_session *session, char *word,
			 struct pl_diag *diag)
{
	char *dot = strchr(word, '.');

	if (pl_ends_with(word, "/raw")) {
		word[strlen(word) - strlen("/raw")] = '\0';
		request->is_raw = true;
	}
	request->name = dot ? dot + 1 : word;
	if (!strcmp(request->name, dot ? "*" : "trace_fields"))
		request->name = NULL;
	if (!dot)
		return 0;
	*dot = '\0';
	return find_event(session, word, &request->event, diag);
}

static int open_formats(struct pl_trace_keys *keys, struct pl_session *session,
			struct pl_diag *diag)
{
	int err;

	if (keys->tracepoints)
		return 0;
	err = pl_tracepoints_open(&keys->tracepoints, &session->rec.header, session->rec.file.path,
				  diag);
	return err ?: pl_tracepoints_set_resolver(keys->tracepoints, pl_session_kernel_function,
						  session);
}

int pl_trace_keys_find(struct pl_trace_keys *keys, struct pl_session *session, const char *word,
		       bool is_raw, struct pl_sort_order *found, struct pl_diag *diag)
{
	struct request request = { .is_raw = is_raw };
	char *parts __autofree = strdup(word);
	int err = parts ? open_formats(keys, session, diag) : -ENOMEM;

	err = err ?: parse_request(&request, session, parts, diag);
	for (size_t place = 0; !err; place++) {
		const struct pl_sort_key *key;
		int ret = make_key(keys, session, &request, place, &key);

		if (!ret)
			break;
		if (ret > 0 && found->nr == PL_MAX_SORT_KEYS)
			return pl_fail_limit(diag,
					     "%s: a tracepoint has more fields than the limit of %d; name the ones to show",
					     session->rec.file.path, PL_MAX_SORT_KEYS);
		err = ret < 0 ? ret : min(pl_sort_order_take(found, key, diag), 0);
	}
	if (err || found->nr || request.name)
		return err;
	return pl_fail_refused(diag,
			       "%s: the samples have no tracepoint's fields for '%s' to show; record with perf record -e SYSTEM:EVENT -- COMMAND",
			       session->rec.file.path, word);
}

void pl_trace_keys_free(struct pl_trace_keys *keys)
{
	pl_vec_for_each(key, &keys->made) {
		free((*key)->fields);
		free((*key)->headings);
		free(*key);
	}
	pl_vec_free(&keys->made);
	pl_tracepoints_close(keys->tracepoints);
	keys->tracepoints = NULL;
}
