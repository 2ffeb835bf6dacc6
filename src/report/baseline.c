#include "report/baseline.h"

#include "report/metrics.h"
#include "results/sources.h"

struct baseline {
	GArray *sources; /* Only their paths are kept, and only the metrics' summaries. */
	struct metrics metrics, by_fitting;
};

static void keep_summaries(struct metrics *metrics)
{
	metrics_summarise(metrics);
	for (guint i = 0; i < metrics->all->len; i++)
		g_array_set_size(((struct metric *)metrics->all->pdata[i])->samples, 0);
}

struct baseline *baseline_load(const char *path, GError **error)
{
	g_autoptr(Baseline) baseline = g_new(struct baseline, 1);
	GArray *sources = baseline->sources = results_sources_new();

	metrics_init(&baseline->metrics);
	metrics_init(&baseline->by_fitting);
	baseline->metrics.is_of_baseline = baseline->by_fitting.is_of_baseline = true;
	baseline->by_fitting.tells_fittings_apart = true;
	results_sources_add(sources, (const char *[]){ path, NULL });
	results_sources_read(sources);
	for (guint i = 0; i < sources->len; i++) {
		const struct results_source *source =
			&g_array_index(sources, struct results_source, i);

		if (source->error) {
			set_problem(error, CODE_BAD_INPUT, "cannot use %s as a baseline: %s",
				    source->path, source->error->message);
			return NULL;
		}
		for (guint j = 0; j < source->runs->len; j++) {
			metrics_add_run(&baseline->metrics, source->runs->pdata[j]);
			metrics_add_run(&baseline->by_fitting, source->runs->pdata[j]);
		}
	}
	keep_summaries(&baseline->metrics);
	keep_summaries(&baseline->by_fitting);
	for (guint i = 0; i < sources->len; i++)
		g_clear_pointer(&g_array_index(sources, struct results_source, i).runs,
				g_ptr_array_unref);
	if (baseline->metrics.all->len)
		return g_steal_pointer(&baseline);
	set_problem(error, CODE_BAD_INPUT,
		    "cannot use %s as a baseline: no step in it passed with a rate", path);
	return NULL;
}

void baseline_free(struct baseline *baseline)
{
	metrics_clear(&baseline->metrics);
	metrics_clear(&baseline->by_fitting);
	g_array_unref(baseline->sources);
	g_free(baseline);
}

bool baseline_find(const struct baseline *baseline, const char *model, const char *fitting,
		   const char *case_name, const char *metric, struct baseline_entry *entry)
{
	/* Healthy devices differ by a few percent, and in some rates by more. */
	const double least_share = 0.95;
	const double spreads = 4;
	const struct metric *fitted =
		fitting ? metrics_find(&baseline->by_fitting, fitting, case_name, metric) : NULL;
	const struct metric *found =
		fitted ? fitted : metrics_find(&baseline->metrics, model, case_name, metric);

	if (!found)
		return false;
	entry->median = found->summary.median;
	entry->floor = entry->median * fmin(least_share, exp(-spreads * found->summary.spread));
	return true;
}

bool baseline_has_file(const struct baseline *baseline, const char *path)
{
	return results_sources_have(baseline->sources, path);
}
