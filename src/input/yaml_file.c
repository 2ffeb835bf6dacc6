#include "input/yaml_file.h"

#include "base/input_file.h"
#include "base/text.h"

#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

enum {
	/* libyaml's time grows with the square of each of these three. */
	MAX_DEPTH = 32,
	MAX_ANCHORS = 1000,
	MAX_DIRECTIVES = 100,
	MAX_NODES = 1000000,
	MAX_TEXT_BYTES = 16 << 20,
};

struct place {
	const char *path;
	size_t line;
};

/* Takes libyaml's line, which counts from 0 and includes the prelude. */
static struct place place_of(const struct yaml_file *file, size_t line)
{
	if (line < file->prelude_lines)
		return (struct place){ file->prelude_path, line + 1 };
	return (struct place){ file->path, line + 1 - file->prelude_lines };
}

static bool syntax_problem(struct yaml_file *file, const GByteArray *bytes,
			   const yaml_parser_t *parser, GError **error)
{
	const char *text = (const char *)bytes->data;
	struct place place = place_of(file, parser->problem_mark.line);

	if (parser->error == YAML_READER_ERROR) {
		place = place_of(
			file, count_newlines(text, text + MIN(parser->problem_offset, bytes->len)));
		return input_problem(place.path, place.line, error,
				     "%s; save the file as UTF-8 text", parser->problem);
	}
	file->lacks_anchor = g_strcmp0(parser->problem, "found undefined alias") == 0;
	if (file->lacks_anchor)
		return input_problem(place.path, place.line, error,
				     "not valid YAML at column %zu: found undefined alias; define "
				     "its anchor before it",
				     parser->problem_mark.column + 1);

	/* Text that is pasted from a web page has them, and looks right. */
	const char *false_space = g_strstr_len(text, bytes->len, NO_BREAK_SPACE);
	const struct place pasted =
		place_of(file, false_space ? count_newlines(text, false_space) : 0);
	g_autofree char *hint =
		false_space ? g_strdup_printf(" or no-break spaces, as line %zu has", pasted.line)
			    : g_strdup("");
	g_autofree char *context =
		parser->context ? g_strdup_printf(" %s from line %zu", parser->context,
						  place_of(file, parser->context_mark.line).line)
				: g_strdup("");

	return input_problem(place.path, place.line, error,
			     "not valid YAML at column %zu: %s%s; write each entry as "
			     "\"key: value\", lined up with its neighbours by spaces, not tabs%s",
			     parser->problem_mark.column + 1,
			     parser->problem ? parser->problem : "out of memory", context, hint);
}

struct extent {
	size_t nodes, text_bytes;
};

struct shape {
	unsigned depth, documents;
	struct extent total;
	struct extent
		extents[MAX_ANCHORS + 1]; /* Of anchors. One that is still open has no nodes. */
	GHashTable *anchors;		  /* From their names to those. */
	struct {
		struct extent before;
		struct extent *anchored; /* May be NULL. */
	} open[MAX_DEPTH + 1];
	unsigned anchor_count;
};

static void open_node(struct shape *shape, const yaml_char_t *anchor, const yaml_char_t *tag,
		      size_t text_bytes)
{
	struct extent *anchored = anchor ? &shape->extents[shape->anchor_count++] : NULL;

	shape->open[shape->depth].before = shape->total;
	shape->open[shape->depth++].anchored = anchored;
	shape->total.nodes++;
	shape->total.text_bytes += text_bytes + (tag ? strlen((const char *)tag) : 0);
	if (anchor)
		g_hash_table_insert(shape->anchors, g_strdup((const char *)anchor), anchored);
}

static void close_node(struct shape *shape)
{
	g_assert(shape->depth > 0);

	const struct extent before = shape->open[--shape->depth].before;
	struct extent *anchored = shape->open[shape->depth].anchored;

	if (anchored)
		*anchored = (struct extent){ shape->total.nodes - before.nodes,
					     shape->total.text_bytes - before.text_bytes };
}

static const char *limit_passed(const struct shape *shape)
{
	if (shape->documents > 1)
		return "a second YAML document begins, and would be ignored; remove the \"---\"";
	if (shape->depth > MAX_DEPTH)
		return "nested deeper than the limit of 32 levels; flatten it";
	if (shape->anchor_count > MAX_ANCHORS)
		return "more than the limit of 1000 anchors; use fewer";
	if (shape->total.nodes > MAX_NODES || shape->total.text_bytes > MAX_TEXT_BYTES)
		return "more than the limit of 1000000 keys and values, or 16 MiB of text, once "
		       "aliases are followed; split the file";
	return NULL;
}

/* The loader refuses one that is undefined. */
static const char *count_alias(struct shape *shape, const yaml_char_t *anchor)
{
	const struct extent *named = g_hash_table_lookup(shape->anchors, anchor);

	if (named && !named->nodes)
		return "this alias is inside what it names, so it never ends; remove it";
	shape->total.nodes += named ? named->nodes : 0;
	shape->total.text_bytes += named ? named->text_bytes : 0;
	return limit_passed(shape);
}

/* Returns what is wrong once this event is counted, or NULL. */
static const char *count_event(struct shape *shape, const yaml_event_t *event)
{
	switch (event->type) {
	case YAML_DOCUMENT_START_EVENT:
		shape->documents++;
		return NULL;
	case YAML_SEQUENCE_END_EVENT:
	case YAML_MAPPING_END_EVENT:
		close_node(shape);
		return NULL;
	case YAML_SEQUENCE_START_EVENT:
		open_node(shape, event->data.sequence_start.anchor, event->data.sequence_start.tag,
			  0);
		return limit_passed(shape);
	case YAML_MAPPING_START_EVENT:
		open_node(shape, event->data.mapping_start.anchor, event->data.mapping_start.tag,
			  0);
		return limit_passed(shape);
	case YAML_SCALAR_EVENT:
		/* What a closing "---" leaves. */
		if (event->data.scalar.length == 0 && shape->depth == 0)
			return NULL;
		open_node(shape, event->data.scalar.anchor, event->data.scalar.tag,
			  event->data.scalar.length);
		close_node(shape);
		return limit_passed(shape);
	case YAML_ALIAS_EVENT:
		return count_alias(shape, event->data.alias.anchor);
	default:
		return NULL;
	}
}

/* One event holds all of a document's, so only tokens can count them. Other faults are left. */
static bool check_directives(struct yaml_file *file, const GByteArray *bytes, yaml_parser_t *parser,
			     GError **error)
{
	unsigned directives = 0;
	int depth = 0;
	yaml_token_t token;

	if (!memchr(bytes->data, '%', bytes->len))
		return true;
	while (depth >= 0 && depth <= MAX_DEPTH && yaml_parser_scan(parser, &token) &&
	       token.type != YAML_NO_TOKEN) {
		const yaml_token_type_t type = token.type;
		const struct place place = place_of(file, token.start_mark.line);

		yaml_token_delete(&token);
		depth += type == YAML_FLOW_SEQUENCE_START_TOKEN ||
			 type == YAML_FLOW_MAPPING_START_TOKEN;
		depth -=
			type == YAML_FLOW_SEQUENCE_END_TOKEN || type == YAML_FLOW_MAPPING_END_TOKEN;
		if (type == YAML_TAG_DIRECTIVE_TOKEN && ++directives > MAX_DIRECTIVES)
			return input_problem(place.path, place.line, error,
					     "more than the limit of %d %%TAG lines; remove them",
					     MAX_DIRECTIVES);
	}
	return true;
}

static bool check_shape(struct yaml_file *file, const GByteArray *bytes, yaml_parser_t *parser,
			GError **error)
{
	g_autoptr(GHashTable) anchors =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct shape shape = { .anchors = anchors };

	for (bool has_ended = false; !has_ended;) {
		yaml_event_t event;

		if (!yaml_parser_parse(parser, &event))
			return syntax_problem(file, bytes, parser, error);

		const char *wrong = count_event(&shape, &event);
		const struct place place = place_of(file, event.start_mark.line);

		has_ended = event.type == YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
		if (wrong)
			return input_problem(place.path, place.line, error, "%s", wrong);
	}
	return true;
}

static bool load_document(struct yaml_file *file, const GByteArray *bytes, yaml_parser_t *parser,
			  GError **error)
{
	return yaml_parser_load(parser, &file->document) ||
	       syntax_problem(file, bytes, parser, error);
}

static bool parse(struct yaml_file *file, const GByteArray *bytes, GError **error)
{
	static bool (*const passes[])(struct yaml_file *, const GByteArray *, yaml_parser_t *,
				      GError **) = { check_directives, check_shape, load_document };
	bool ok = true;

	for (size_t i = 0; ok && i < G_N_ELEMENTS(passes); i++) {
		yaml_parser_t parser;

		if (!yaml_parser_initialize(&parser))
			g_error("out of memory");
		yaml_parser_set_input_string(&parser, bytes->data, bytes->len);
		ok = passes[i](file, bytes, &parser, error);
		yaml_parser_delete(&parser);
	}
	return ok;
}

bool yaml_file_load(struct yaml_file *file, const char *path, GError **error)
{
	g_autoptr(GByteArray) bytes = input_read_bytes(path, error);

	*file = (struct yaml_file){ .path = path };
	return bytes && parse(file, bytes, error);
}

bool yaml_file_parse(struct yaml_file *file, const char *path, const char *text,
		     const struct yaml_prelude *prelude, GError **error)
{
	g_autoptr(GByteArray) bytes = g_byte_array_sized_new(1);

	*file = (struct yaml_file){ .path = path };
	if (prelude) {
		const size_t length = strlen(prelude->text);

		g_byte_array_append(bytes, (const guint8 *)prelude->text, (guint)length);
		g_byte_array_append(bytes, (const guint8 *)"\n", 1);
		file->prelude_path = prelude->path;
		file->prelude_lines = count_newlines(prelude->text, prelude->text + length) + 1;
	}
	g_byte_array_append(bytes, (const guint8 *)text, (guint)strlen(text));
	return parse(file, bytes, error);
}

size_t yaml_line(const struct yaml_file *file, const yaml_node_t *node)
{
	return place_of(file, node->start_mark.line).line;
}

void yaml_file_clear(struct yaml_file *file)
{
	yaml_document_delete(&file->document);
}

const yaml_node_t *yaml_file_root(const struct yaml_file *file)
{
	return yaml_file_node(file, 1);
}

const yaml_node_t *yaml_file_node(const struct yaml_file *file, int id)
{
	return yaml_document_get_node((yaml_document_t *)&file->document, id);
}

bool yaml_is_aliased(const struct yaml_file *file, const yaml_node_t *node)
{
	size_t uses = 0;

	for (const yaml_node_t *map = file->document.nodes.start; map < file->document.nodes.top;
	     map++) {
		if (map->type != YAML_MAPPING_NODE)
			continue;
		for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start;
		     pair < map->data.mapping.pairs.top; pair++)
			uses += yaml_file_node(file, pair->value) == node;
	}
	return uses > 1;
}

const char *yaml_text(const yaml_node_t *node)
{
	if (node->type != YAML_SCALAR_NODE)
		return NULL;

	const char *text = (const char *)node->data.scalar.value;

	return strlen(text) == node->data.scalar.length ? text : NULL;
}

char *yaml_message(const struct yaml_file *file, const yaml_node_t *node, const char *format, ...)
{
	FORMATTED_TEXT(text, format);
	const struct place place =
		place_of(file, node ? node->start_mark.line : file->prelude_lines);

	return g_strdup_printf("%s:%zu: %s", place.path, place.line, text);
}

bool yaml_problem(const struct yaml_file *file, const yaml_node_t *node, GError **error,
		  const char *format, ...)
{
	FORMATTED_TEXT(text, format);
	g_autofree char *message = yaml_message(file, node, "%s", text);

	return set_problem(error, CODE_BAD_INPUT, "%s", message);
}
