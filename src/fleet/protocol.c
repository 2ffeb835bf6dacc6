#include "fleet/protocol.h"

#include "base/input_file.h"

#include <inttypes.h>
#include <string.h>

/* Byte strings, since neither arguments nor paths need be UTF-8. */
#define REQUEST_TYPE "(aayayda(ayay))"

static const char *const kind_names[FRAME_KINDS] = {
	[FRAME_ABSENT] = "absent",   [FRAME_HELLO] = "hello", [FRAME_ALIVE] = "alive",
	[FRAME_RESULTS] = "results", [FRAME_EXIT] = "exit",   [FRAME_LOST] = "lost",
};

char *frame_format(const struct frame *frame)
{
	g_autofree char *payload = g_base64_encode((const guchar *)frame->payload, frame->length);

	return g_strdup_printf("gpuvet %s %" PRIu64 " %s %" PRIu64 " %s\n", frame->node,
			       frame->sequence, kind_names[frame->kind], frame->number, payload);
}

static bool parse_number(const char *text, uint64_t *number)
{
	return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, number, NULL);
}

bool frame_parse(const char *line, struct frame *frame)
{
	g_auto(GStrv) words = g_strsplit(line, " ", 7);

	if (g_strv_length(words) != 6 || strcmp(words[0], "gpuvet") != 0 ||
	    !parse_number(words[2], &frame->sequence) || !parse_number(words[4], &frame->number))
		return false;
	for (frame->kind = 0; strcmp(words[3], kind_names[frame->kind]) != 0;) {
		if (++frame->kind == FRAME_KINDS)
			return false;
	}

	g_autofree guchar *payload = g_base64_decode(words[5], &frame->length);

	if (frame->length > MAX_FRAME_PAYLOAD)
		return false;
	memcpy(frame->payload, payload, frame->length);
	frame->payload[frame->length] = '\0';
	g_strlcpy(frame->node, words[1], sizeof(frame->node));
	return true;
}

char *request_format(const struct request *request)
{
	GVariantBuilder inputs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ayay)"));
	GHashTableIter iterator;
	void *path = NULL;
	void *bytes = NULL;

	g_hash_table_iter_init(&iterator, request->inputs);
	while (g_hash_table_iter_next(&iterator, &path, &bytes))
		g_variant_builder_add(
			&inputs, "(^ay@ay)", path,
			g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, TRUE));

	g_autoptr(GVariant) whole =
		g_variant_ref_sink(g_variant_new("(^aay^ayda(ayay))", request->command,
						 request->folder, request->silence_s, &inputs));
	g_autofree char *text =
		g_base64_encode(g_variant_get_data(whole), g_variant_get_size(whole));

	return g_strconcat(text, "\n", NULL);
}

void request_parse(const char *line, struct request *request)
{
	gsize length = 0;
	guchar *data = g_base64_decode(line, &length);
	/* GLib reads what is damaged as empty. */
	g_autoptr(GVariant) whole = g_variant_ref_sink(g_variant_new_from_data(
		G_VARIANT_TYPE(REQUEST_TYPE), data, length, FALSE, g_free, data));
	g_autoptr(GVariantIter) inputs = NULL;
	char *path = NULL;
	GVariant *content = NULL;

	g_variant_get(whole, "(^aay^ayda(ayay))", &request->command, &request->folder,
		      &request->silence_s, &inputs);
	request->inputs = input_copies_new();
	while (g_variant_iter_next(inputs, "(^ay@ay)", &path, &content)) {
		g_hash_table_insert(request->inputs, path, g_variant_get_data_as_bytes(content));
		g_variant_unref(content);
	}
}

void request_clear(struct request *request)
{
	g_strfreev(request->command);
	g_free(request->folder);
	g_clear_pointer(&request->inputs, g_hash_table_unref);
	*request = (struct request){ 0 };
}
