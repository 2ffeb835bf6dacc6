#include "results/reader.h"

#include "results/recorder.h"

#include <string.h>

struct reader {
	const char *path;
	bool wants_detail;
	GPtrArray *runs;
	struct recorder recorder; /* Has no run before the first starts. */
	uint64_t next_sequence;
	size_t lone_header_line; /* Of a schemaVersion that no testRunStart has followed yet. */
};

static void note_damage(const struct reader *reader, size_t line, const char *fault)
{
	struct run_record *run = reader->recorder.run;

	if (fault && run && !run->damage)
		run->damage = g_strdup_printf("line %zu %s", line, fault);
}

static void note_lone_header(struct reader *reader)
{
	if (reader->lone_header_line)
		note_damage(reader, reader->lone_header_line, "begins a run that never started");
	reader->lone_header_line = 0;
}

static void finish_run(struct reader *reader)
{
	if (!reader->recorder.run)
		return;
	reader->recorder.run->path = g_strdup(reader->path);
	reader->recorder.run->place_in_file = reader->runs->len;
	g_ptr_array_add(reader->runs, recorder_finish(&reader->recorder));
}

static bool take(struct reader *reader, const struct artifact *artifact, GError **error)
{
	const struct run_record *run = reader->recorder.run;

	if (artifact->fault && !run && !(artifact->is_torn && reader->lone_header_line))
		return set_problem(error, CODE_BAD_INPUT, "it is not a results file: line %zu %s",
				   artifact->line, artifact->fault);
	if (artifact->fault) {
		/* A torn line is how a crash looks, which the missing end already says. */
		if (!artifact->is_torn || (run && run->has_end))
			note_damage(reader, artifact->line, artifact->fault);
		return true;
	}

	const bool is_in_sequence = (uint64_t)artifact->sequence == reader->next_sequence;

	reader->next_sequence = (uint64_t)artifact->sequence + 1;
	if (!artifact->step_id && strcmp(artifact->kind, "schemaVersion") == 0) {
		note_lone_header(reader);
		reader->lone_header_line = artifact->line;
		return true;
	}
	if (!artifact->step_id && strcmp(artifact->kind, "testRunStart") == 0) {
		reader->lone_header_line = 0;
		finish_run(reader);
		return recorder_start(&reader->recorder, artifact, reader->wants_detail, error);
	}
	if (!run)
		return set_problem(error, CODE_BAD_INPUT,
				   "its start is missing: line %zu comes before any testRunStart",
				   artifact->line);
	note_damage(reader, artifact->line,
		    is_in_sequence ? NULL : "is out of sequence, so lines are lost or repeated");
	note_damage(reader, artifact->line, recorder_take(&reader->recorder, artifact));
	return true;
}

GPtrArray *results_read_file(const char *path, bool wants_detail, GError **error)
{
	g_autoptr(ArtifactFile) file = artifact_file_open(path, wants_detail, error);
	g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(run_record_free);
	struct reader reader = { .path = path, .wants_detail = wants_detail, .runs = runs };
	struct artifact artifact = { 0 };
	g_autoptr(GError) problem = NULL;

	if (!file)
		return NULL;
	while (artifact_file_next(file, &artifact, &problem) && take(&reader, &artifact, &problem))
		continue;
	/* What was read before the problem may hold a failure, which must not be lost. */
	if (problem && !reader.recorder.run && runs->len) {
		struct run_record *last = runs->pdata[runs->len - 1];

		g_free(last->damage);
		last->damage = g_strdup_printf("the run at line %zu cannot be read: %s",
					       artifact.line, problem->message);
		last->verdict = MAX(last->verdict, VERDICT_ERROR);
	} else if (problem) {
		note_damage(&reader, artifact.line, "and the rest cannot be read");
	}
	note_lone_header(&reader);
	finish_run(&reader);
	if (runs->len)
		return g_steal_pointer(&runs);
	if (problem)
		g_propagate_error(error, g_steal_pointer(&problem));
	else
		set_problem(error, CODE_BAD_INPUT,
			    "it holds no run; gpuvet may have been stopped before it began");
	return NULL;
}
