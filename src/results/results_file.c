#include "results/results_file.h"

#include "base/output.h"

#include <errno.h>

char *results_state_path(const char *ending)
{
	g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "gpuvet", NULL);
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *time = g_date_time_format(now, "%Y%m%dT%H%M%SZ");

	/* If this fails, so does making the file, which says why. */
	output_make_folder(folder, 0700, NULL);
	return g_strdup_printf("%s/%s-%08x%s", folder, time, g_random_int(), ending);
}

/* Puts the path before the reason. */
static bool cannot_write(const char *path, GError **error)
{
	g_prefix_error(error, "cannot write results to %s: ", path);
	return false;
}

bool results_file_open(struct results_file *results, const char *path, GError **error)
{
	g_autofree char *own_path = path ? g_strdup(path) : results_state_path(".jsonl");
	FILE *file = output_open(own_path, path ? O_TRUNC : O_EXCL, error);

	*results = (struct results_file){ 0 };
	if (!file)
		return cannot_write(own_path, error);
	results->path = g_steal_pointer(&own_path);
	ocp_writer_init(&results->writer, file);
	return true;
}

bool results_file_close(struct results_file *results, GError **error)
{
	int number = results->writer.write_errno;

	if (fclose(results->writer.file) != 0 && !number)
		number = errno;
	ocp_writer_clear(&results->writer);
	errno = number;
	return !number || output_failed(error) || cannot_write(results->path, error);
}
