#include "results/artifacts.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
	READ_BYTES = 128 << 10
};

struct artifact_file {
	int descriptor;
	bool wants_detail;
	bool is_drained;
	size_t line;
	json_t *parsed;
	char *start, *end; /* What is read but not yet taken. */
	char buffer[MAX_RESULTS_LINE_BYTES + READ_BYTES + 1];
};

struct line {
	char *text; /* Ends with a NUL, but may hold others. */
	size_t length;
	bool is_too_long, has_newline;
};

double json_number_at(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

const char *json_text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

struct artifact_file *artifact_file_open(const char *path, bool wants_detail, GError **error)
{
	const int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0) {
		set_problem(error, CODE_BAD_INPUT, "%s", g_strerror(errno));
		return NULL;
	}

	struct artifact_file *file = g_new(struct artifact_file, 1);

	/* Field by field, so that the buffer's pages stay untouched. */
	file->descriptor = descriptor;
	file->wants_detail = wants_detail;
	file->is_drained = false;
	file->line = 0;
	file->parsed = NULL;
	file->start = file->end = file->buffer;
	return file;
}

void artifact_file_close(struct artifact_file *file)
{
	close(file->descriptor);
	json_decref(file->parsed);
	g_free(file);
}

static bool refill(struct artifact_file *file, GError **error)
{
	const size_t kept = (size_t)(file->end - file->start);
	ssize_t count = 0;

	file->start = memmove(file->buffer, file->start, kept);
	do
		count = read(file->descriptor, file->buffer + kept, READ_BYTES);
	while (count < 0 && errno == EINTR);
	file->end = file->buffer + kept + MAX(count, 0);
	file->is_drained = count <= 0;
	return count >= 0 || set_problem(error, CODE_BAD_INPUT, "%s", g_strerror(errno));
}

/* A line over the limit comes in pieces, so that an endless one is noticed. */
static bool next_line(struct artifact_file *file, struct line *line, GError **error)
{
	char *newline = NULL;

	while (!(newline = memchr(file->start, '\n', (size_t)(file->end - file->start))) &&
	       !file->is_drained && file->end - file->start <= MAX_RESULTS_LINE_BYTES) {
		if (!refill(file, error))
			return false;
	}
	if (file->start == file->end)
		return false;

	char *end = newline ? newline : file->end;

	*line = (struct line){ file->start, (size_t)(end - file->start),
			       end - file->start > MAX_RESULTS_LINE_BYTES, newline != NULL };
	file->start = end + line->has_newline;
	file->line++;
	*end = '\0';
	return true;
}

static bool step_over(char **cursor, const char *expected)
{
	const size_t length = strlen(expected);

	if (strncmp(*cursor, expected, length) != 0)
		return false;
	*cursor += length;
	return true;
}

/* Any line may have a byte-order mark, since files are joined. */
static void trim(struct line *line)
{
	char *end = line->text + line->length;

	step_over(&line->text, "\xef\xbb\xbf");
	while (end > line->text && g_ascii_isspace(end[-1]))
		*--end = '\0';
	line->length = (size_t)(end - line->text);
}

/* Steps over a text that has no escapes, and what must follow it. Returns the text's end. */
static char *step_over_text(char **cursor, const char *sequel)
{
	char *end = *cursor + strcspn(*cursor, "\"\\");

	*cursor = end;
	return step_over(cursor, sequel) ? end : NULL;
}

/* Errs towards yes: the reader makes the same choice again, from the parsed body. */
static bool summary_needs(const char *kind, const char *body)
{
	static const struct {
		const char *kind;
		const char *sign; /* NULL for never. */
	} bulk[] = {
		{ "measurementSeriesElement\"", NULL },
		{ "measurement\"", "\"compared\"" },
		{ "measurementSeriesStart\"", NULL },
		{ "measurementSeriesEnd\"", NULL },
		{ "log\"", "\"WARNING\"" },
		{ "diagnosis\"", "\"FAIL\"" },
		{ "testStepEnd\"", NULL },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(bulk); i++) {
		if (strncmp(kind, bulk[i].kind, strlen(bulk[i].kind)) == 0)
			return bulk[i].sign && strstr(body, bulk[i].sign);
	}
	return true;
}

/*
 * A fleet's results are gigabytes, nearly all of it steps' lines as ocp.c lays them out. Of those,
 * only the body goes to the JSON parser, and only if it is needed.
 */
static bool take_own_layout(struct artifact_file *file, const struct line *line,
			    struct artifact *artifact)
{
	const char *line_end = line->text + line->length;
	char *cursor = line->text;

	if (!step_over(&cursor, "{\"sequenceNumber\":") || strcmp(line_end - 3, "}}}") != 0)
		return false;
	artifact->sequence = g_ascii_strtoll(cursor, &cursor, 10);
	if (!step_over(&cursor, ",\"timestamp\":\""))
		return false;
	artifact->timestamp = cursor;

	char *timestamp_end = step_over_text(&cursor, "\",\"testStepArtifact\":{\"testStepId\":\"");

	artifact->step_id = cursor;

	char *id_end = timestamp_end ? step_over_text(&cursor, "\",\"") : NULL;

	artifact->kind = cursor;

	char *kind_end = id_end ? step_over_text(&cursor, "\":") : NULL;

	if (!kind_end || *cursor != '{')
		return false;
	if (file->wants_detail || summary_needs(artifact->kind, cursor)) {
		file->parsed = json_loadb(cursor, (size_t)(line_end - 2 - cursor), 0, NULL);
		if (!file->parsed)
			return false;
	}
	artifact->body = file->parsed;
	*timestamp_end = *id_end = *kind_end = '\0';
	return true;
}

static const char *fault_of(const struct line *line, const json_error_t *error)
{
	if (g_str_has_prefix(line->text, "\x1f\x8b"))
		return "is compressed; unpack the file";
	if (g_str_has_prefix(line->text, "\xff\xfe") || g_str_has_prefix(line->text, "\xfe\xff"))
		return "is UTF-16; save the file as UTF-8";
	if (json_error_code(error) == json_error_invalid_utf8)
		return "is not UTF-8; save the file as UTF-8";
	if (json_error_code(error) == json_error_stack_overflow)
		return "is nested deeper than the limit of " G_STRINGIFY(JSON_PARSER_MAX_DEPTH);
	if (strstr(line->text, "}\r{"))
		return "ends with a lone CR; save the file with LF or CRLF";
	if (json_error_code(error) == json_error_end_of_input_expected ||
	    json_error_code(error) == json_error_premature_end_of_input)
		return "is not one whole JSON object, as each line must be";
	return "is not JSON";
}

static void take_any_layout(struct artifact_file *file, const struct line *line,
			    struct artifact *artifact)
{
	json_error_t error;
	json_t *whole = file->parsed = json_loadb(line->text, line->length, 0, &error);
	json_t *of_step = json_object_get(whole, "testStepArtifact");
	json_t *holder = of_step ? of_step : json_object_get(whole, "testRunArtifact");
	const json_t *sequence = json_object_get(whole, "sequenceNumber");
	const char *key = NULL;
	json_t *value = NULL;

	*artifact = (struct artifact){
		.sequence = json_integer_value(sequence),
		.timestamp = json_text_at(whole, "timestamp"),
		.step_id = of_step ? json_text_at(of_step, "testStepId") : NULL,
		.kind = "schemaVersion",
		.body = json_object_get(whole, "schemaVersion"),
	};
	json_object_foreach(holder, key, value)
	{
		if (json_is_object(value)) {
			artifact->kind = key;
			artifact->body = value;
		}
	}
	if (!whole)
		artifact->fault = fault_of(line, &error);
	else if (json_is_array(whole))
		artifact->fault = "is a JSON array; write one object to a line";
	else if (!artifact->body || !sequence)
		artifact->fault = "is not OCP diagnostic output";
	else if (!json_is_integer(sequence))
		artifact->fault = "has a sequenceNumber in quotes or with a point; use the file as "
				  "gpuvet wrote it";
}

bool artifact_file_next(struct artifact_file *file, struct artifact *artifact, GError **error)
{
	struct line line = { 0 };

	g_clear_pointer(&file->parsed, json_decref);
	*artifact = (struct artifact){ 0 };
	while (line.length == 0) {
		if (!next_line(file, &line, error))
			return false;
		trim(&line);
	}
	if (line.is_too_long)
		artifact->fault = "is longer than the limit of 1 MiB";
	else if (!take_own_layout(file, &line, artifact))
		take_any_layout(file, &line, artifact);
	artifact->line = file->line;
	artifact->is_torn = artifact->fault && !line.has_newline && !line.is_too_long;
	return true;
}
