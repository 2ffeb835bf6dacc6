#include "cli/transcript.h"

#include "report/console.h"

#include <errno.h>

static bool cannot_keep(int number, GError **error)
{
	return set_problem(error, CODE_SYSTEM, "cannot keep the results for a report: %s",
			   g_strerror(number));
}

bool transcript_open(struct transcript *transcript, const struct report_files *files,
		     GError **error)
{
	*transcript = (struct transcript){ .files = files };
	if (!files || !report_files_are_wanted(files))
		return true;

	FILE *file = spool_open(&transcript->spool);

	if (!file)
		return cannot_keep(errno, error);
	ocp_writer_init(&transcript->writer, file);
	return true;
}

struct event_sink *transcript_next_run(struct transcript *transcript)
{
	transcript->run_count++;
	transcript->writer.sequence = 0;
	return transcript->writer.file ? &transcript->writer.sink : NULL;
}

int transcript_close(struct transcript *transcript, int status, const char *shortfall)
{
	FILE *file = transcript->writer.file;

	if (!file)
		return status;

	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", transcript->spool.descriptor);
	g_autoptr(GError) loss = NULL;

	/* The reports are still written, so that no older ones stay, and show a run cut short. */
	if (transcript->writer.write_errno) {
		cannot_keep(transcript->writer.write_errno, &loss);
		console_error(loss);
	}

	const struct untested_node node = { results_node_name(), shortfall };
	const bool are_written = report_own_run(transcript->run_count ? path : NULL,
						shortfall ? &node : NULL, transcript->files);

	(void)fclose(file);
	ocp_writer_clear(&transcript->writer);
	return status == EXIT_PASS && (loss || !are_written) ? EXIT_ERROR : status;
}
