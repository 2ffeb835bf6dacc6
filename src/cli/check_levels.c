#include "cli/check_levels.h"

#include "base/input_file.h"
#include "base/installed.h"

#include <math.h>
#include <string.h>

const struct check_level check_levels[] = {
	{ "passive", "passive", 0 },
	{ "quick", "sizes gemm passive quick runtime", 0 },
	{ "standard", "sizes gemm sustained passive quick runtime standard", 0 },
	{ "burn-in", "sizes gemm sustained passive quick runtime standard burn-in", 4 * 3600 },
	{ 0 },
};

const struct check_level selftest_level = { "selftest", "sizes gemm selftest", 0 };

/* A short burn-in still has time for one rotation, and a long one keeps its results small. */
static double load_ms(const struct check_level *level, bool is_gpu, double duration_s)
{
	const double loads_in_rotation = 16;

	if (level->duration_s > 0)
		return rint(CLAMP(1000 * duration_s / loads_in_rotation, 50, 180e3));
	return is_gpu ? 5000 : 1000;
}

static bool append_part(GString *text, const char *part, bool is_gpu, GError **error)
{
	const char *sizes = is_gpu ? "sizes-gpu" : "sizes-cpu";
	g_autofree char *name =
		g_strconcat("check/", strcmp(part, "sizes") == 0 ? sizes : part, ".conf", NULL);
	g_autofree char *path = installed_data(name, error);
	g_autofree char *contents = path ? input_read_text(path, error) : NULL;

	if (contents)
		g_string_append_printf(text, "\n%s", contents);
	return contents != NULL;
}

char *check_level_text(const struct check_level *level, const char *platform, double duration_s,
		       GError **error)
{
	const bool is_gpu =
		!platform || strcmp(platform, "amd") == 0 || strcmp(platform, "nvidia") == 0;
	const double each_ms = load_ms(level, is_gpu, duration_s);
	g_auto(GStrv) parts = g_strsplit(level->parts, " ", -1);
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "# The %s level, for %s. Run a copy with: gpuvet check FILE",
			level->name, is_gpu ? "GPUs" : "the CPU");
	if (level->duration_s > 0)
		g_string_append_printf(text, " --duration %.15gs", duration_s);
	g_string_append_c(text, '\n');
	if (g_strv_contains((const char *const *)parts, "sustained"))
		g_string_append_printf(
			text,
			"\n# Milliseconds in each long load, and in each of its samples.\n"
			"times: {load: &load %.0f, sample: &sample %.0f}\n",
			each_ms, fmax(1000, rint(each_ms / 4)));
	for (char **part = parts; *part; part++) {
		if ((is_gpu || strcmp(*part, "runtime") != 0) &&
		    !append_part(text, *part, is_gpu, error))
			return NULL;
	}
	return g_strdup(text->str);
}
