#include "report/job_summary.h"

#include "base/output.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "results/ocp.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define COUNTS_FILE "counts.json"
#define SUMMARY_FILE "summary.md"

enum {
	/* GitHub drops a summary of more than 1 MiB. */
	MAX_DETAILS = 100
};

/* Punctuation that could be markup is escaped, which also keeps an address from becoming a link. */
static void append_text(GString *markdown, const char *text)
{
	g_autofree char *printable = text_printable(text);

	for (const char *next = printable; *next; next++) {
		if (g_ascii_ispunct(*next) && !strchr("-,/", *next))
			g_string_append_c(markdown, '\\');
		g_string_append_c(markdown, *next);
	}
}

static void take(struct event_sink *sink, const struct event *event)
{
	struct job_summary *summary = (struct job_summary *)sink;

	if (event->kind != EVENT_OUTCOME)
		return;

	const struct code_facts *facts = code_facts(event->outcome->code);
	const bool is_flaky = json_object_get(event->outcome->evidence, FLAKY_EVIDENCE) != NULL;

	summary->counts[facts->verdict]++;
	if ((facts->verdict < VERDICT_ERROR && !is_flaky) || summary->detail_count++ >= MAX_DETAILS)
		return;
	g_string_append_printf(summary->details, "- **%s** ", is_flaky ? "flaky" : facts->name);
	if (event->step) {
		append_text(summary->details, event->step->name);
		if (event->step->device->index != HOST_INDEX)
			g_string_append_printf(summary->details, " on device %u",
					       event->step->device->index);
		g_string_append(summary->details, ": ");
	}
	append_text(summary->details, event->outcome->message);
	g_string_append_c(summary->details, '\n');
}

struct job_summary *job_summary_new(const char *name)
{
	struct job_summary *summary = g_new(struct job_summary, 1);

	*summary = (struct job_summary){ .sink.take = take, name, .details = g_string_new(NULL) };
	return summary;
}

void job_summary_free(void *summary)
{
	g_string_free(((struct job_summary *)summary)->details, TRUE);
	g_free(summary);
}

void job_summary_settle(struct job_summary *summary, int exit_status)
{
	if (exit_status == EXIT_PASS || summary->counts[VERDICT_FAIL] ||
	    summary->counts[VERDICT_ERROR])
		return;
	summary->counts[VERDICT_ERROR]++;
	g_string_append(summary->details,
			"- **error** The job was stopped, or skipped what it had to check.\n");
}

static void append_row(GString *markdown, const struct job_summary *summary)
{
	const uint64_t *counts = summary->counts;
	const char *status = counts[VERDICT_ERROR] || !counts[VERDICT_PASS] ? "ERROR" : "PASS";

	g_string_append(markdown, "| ");
	append_text(markdown, summary->name);
	if (summary->why_not_run)
		g_string_append_printf(markdown, " | | | | | | %s |\n", summary->why_not_run);
	else
		g_string_append_printf(markdown,
				       " | %" PRIu64 " | %" PRIu64 " | %" PRIu64 " | %" PRIu64
				       " | %" PRIu64 " | %s |\n",
				       verdicts_total(counts), counts[VERDICT_PASS],
				       counts[VERDICT_SKIP], counts[VERDICT_FAIL],
				       counts[VERDICT_ERROR],
				       counts[VERDICT_FAIL] ? "FAIL" : status);
}

static GString *render(const GPtrArray *summaries, const struct job_summary *total)
{
	GString *markdown =
		g_string_new("## gpuvet\n\n"
			     "| Platform | Tests Run | Pass | Skip | Fail | Error | Status |\n"
			     "|---|--:|--:|--:|--:|--:|---|\n");

	for (guint i = 0; i < summaries->len; i++)
		append_row(markdown, g_ptr_array_index(summaries, i));
	append_row(markdown, total);
	for (guint i = 0; i < summaries->len; i++) {
		const struct job_summary *summary = g_ptr_array_index(summaries, i);

		if (!summary->details->len)
			continue;
		g_string_append(markdown, "\n### ");
		append_text(markdown, summary->name);
		g_string_append_printf(markdown, "\n\n%s", summary->details->str);
		if (summary->detail_count > MAX_DETAILS)
			g_string_append_printf(markdown, "- and %" PRIu64 " more\n",
					       summary->detail_count - MAX_DETAILS);
	}
	return markdown;
}

bool job_summaries_would_replace(const char *folder, const char *path)
{
	g_autofree char *counts_path = g_build_filename(folder, COUNTS_FILE, NULL);
	g_autofree char *summary_path = g_build_filename(folder, SUMMARY_FILE, NULL);

	return whole_file_would_replace(path, counts_path) ||
	       whole_file_would_replace(path, summary_path);
}

bool job_summaries_prepare(const char *folder, GError **error)
{
	g_autofree char *counts_path = g_build_filename(folder, COUNTS_FILE, NULL);
	g_autofree char *summary_path = g_build_filename(folder, SUMMARY_FILE, NULL);
	g_autoptr(GError) reason = NULL;

	if (!output_make_folder(folder, 0777, &reason) ||
	    !(access(folder, W_OK) == 0 || output_failed(&reason)))
		return set_problem(error, CODE_SYSTEM,
				   "cannot write in %s: %s; name another with --output", folder,
				   reason->message);
	output_remove(counts_path, NULL);
	output_remove(summary_path, NULL);
	return true;
}

bool job_summaries_write(const GPtrArray *summaries, const char *folder, GError **error)
{
	g_autofree char *counts_path = g_build_filename(folder, COUNTS_FILE, NULL);
	g_autofree char *summary_path = g_build_filename(folder, SUMMARY_FILE, NULL);
	const char *step_summary = g_getenv("GITHUB_STEP_SUMMARY");
	g_autoptr(GString) names = g_string_new(NULL);
	struct job_summary total = { .name = "Total" };

	for (guint i = 0; i < summaries->len; i++) {
		const struct job_summary *summary = g_ptr_array_index(summaries, i);

		if (!summary->why_not_run)
			text_append_item(names, ", ", summary->name);
		for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++)
			total.counts[verdict] += summary->counts[verdict];
	}

	json_auto_t *counts = json_pack("{sosIsIsIsIsI}", "platform", json_text(names->str),
					"passed", (json_int_t)total.counts[VERDICT_PASS], "skipped",
					(json_int_t)total.counts[VERDICT_SKIP], "failed",
					(json_int_t)total.counts[VERDICT_FAIL], "error",
					(json_int_t)total.counts[VERDICT_ERROR], "total",
					(json_int_t)verdicts_total(total.counts));
	g_autofree char *json = json_dumps(counts, 0);
	g_autoptr(GString) markdown = render(summaries, &total);

	return output_write_text(counts_path, O_TRUNC, json, error) &&
	       output_write_text(summary_path, O_TRUNC, markdown->str, error) &&
	       (!step_summary || !*step_summary ||
		output_write_text(step_summary, O_APPEND, markdown->str, error));
}
