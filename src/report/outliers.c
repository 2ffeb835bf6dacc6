/* docs/reports.md gives the rules that this file applies. */
#include "report/suspects.h"
#include "report/wording.h"

/* The share of healthy GPUs that may be called slow, were their rates normally distributed. */
static const double false_alarm_share = 0.0005;
static const double least_shortfall = 0.03;

enum {
	FEWEST_SAMPLES = 3
};

/* How one GPU fell short, over all its cases. */
struct slowness {
	struct surveyed_gpu *gpu;
	double worst;
	GString *message;
};

struct finder {
	struct survey *survey;
	GArray *slow;	    /* Of struct slowness. */
	GHashTable *places; /* In `slow`, from 1, by GPU. */
};

/* How many standard deviations leave this share of a normal distribution below. */
static double normal_quantile(double share)
{
	double low = 0;
	double high = 10;

	while (high - low > 1e-6) {
		const double middle = (low + high) / 2;

		*(erfc(middle / G_SQRT2) / 2 > share ? &low : &high) = middle;
	}
	return low;
}

/*
 * For each GPU, the geometric mean of a case's rates, each over its median. They rise and fall
 * together, so testing them apart would mostly multiply the false alarms.
 */
static GArray *scores_of(const GPtrArray *metrics)
{
	GArray *scores = g_array_new(FALSE, FALSE, sizeof(struct metric_sample));
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < metrics->len; i++) {
		const struct metric *metric = metrics->pdata[i];

		for (guint j = 0; j < metric->samples->len; j++) {
			const struct metric_sample *sample =
				&g_array_index(metric->samples, struct metric_sample, j);
			const struct metric_sample first = { sample->run, sample->device, 1, 0 };
			guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, sample->device));

			if (!place) {
				place = g_array_append_val(scores, first)->len;
				g_hash_table_insert(places, (void *)sample->device,
						    GUINT_TO_POINTER(place));
			}

			struct metric_sample *score =
				&g_array_index(scores, struct metric_sample, place - 1);

			score->value *= pow(sample->value / metric->summary.median / score->value,
					    1.0 / ++score->rounds);
		}
	}
	return scores;
}

static void note_slowness(const struct finder *finder, const struct device_record *device,
			  const char *case_name, double shortfall)
{
	struct surveyed_gpu *gpu = survey_gpu(finder->survey, device);
	guint place = GPOINTER_TO_UINT(g_hash_table_lookup(finder->places, gpu));
	const bool is_first = place == 0;

	if (is_first) {
		const struct slowness fresh = { gpu, 0,
						g_string_new("below its model's median by") };

		place = g_array_append_val(finder->slow, fresh)->len;
		g_hash_table_insert(finder->places, gpu, GUINT_TO_POINTER(place));
	}

	struct slowness *slowness = &g_array_index(finder->slow, struct slowness, place - 1);

	slowness->worst = fmax(slowness->worst, shortfall);
	g_string_append_printf(slowness->message, "%s %.1f%% in %s", is_first ? "" : ",",
			       100 * shortfall, case_name);
}

static void judge_case(const struct finder *finder, const GPtrArray *metrics, guint case_count)
{
	g_autoptr(GArray) scores = scores_of(metrics);

	if (scores->len < FEWEST_SAMPLES)
		return;

	const struct robust_summary summary = robust_summary_of(scores);
	const double spreads = normal_quantile(false_alarm_share / case_count);
	/* A few samples say little of the spread, as Student's t has it. */
	const double widening = 1 + 10.0 / scores->len;
	const double floor =
		summary.median * exp(-widening * fmax(least_shortfall, spreads * summary.spread));

	for (guint i = 0; i < scores->len; i++) {
		const struct metric_sample *score = &g_array_index(scores, struct metric_sample, i);

		if (score->value < floor)
			note_slowness(finder, score->device,
				      ((const struct metric *)metrics->pdata[0])->case_name,
				      1 - score->value / summary.median);
	}
}

/* Arrays of the metrics that have the same text at this offset, in their order. */
static GPtrArray *grouped(const GPtrArray *metrics, size_t offset)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) by_text = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < metrics->len; i++) {
		char *text = G_STRUCT_MEMBER(char *, metrics->pdata[i], offset);
		GPtrArray *group = g_hash_table_lookup(by_text, text);

		if (!group) {
			group = g_ptr_array_new();
			g_ptr_array_add(groups, group);
			g_hash_table_insert(by_text, text, group);
		}
		g_ptr_array_add(group, metrics->pdata[i]);
	}
	return groups;
}

void find_slow_gpus(struct survey *survey)
{
	g_autoptr(GPtrArray) models = grouped(survey->metrics.all, offsetof(struct metric, model));
	g_autoptr(GArray) slow = g_array_new(FALSE, FALSE, sizeof(struct slowness));
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	const struct finder finder = { survey, slow, places };

	for (guint i = 0; i < models->len; i++) {
		g_autoptr(GPtrArray) cases =
			grouped(models->pdata[i], offsetof(struct metric, case_name));

		for (guint j = 0; j < cases->len; j++)
			judge_case(&finder, cases->pdata[j], cases->len);
	}
	for (guint i = 0; i < slow->len; i++) {
		const struct slowness *slowness = &g_array_index(slow, struct slowness, i);
		const struct suspicion suspicion = { DOUBT_SLOW, slowness->worst,
						     g_string_free(slowness->message, FALSE),
						     g_ptr_array_new() };

		g_ptr_array_add(suspicion.gpus, slowness->gpu);
		survey_add_suspicion(survey, suspicion);
	}
}

/* A narrower slot or a lower limit may have made it as slow in the baseline. */
static bool matches_its_fitting(const struct survey *survey, const struct metric *metric,
				const struct metric_sample *sample)
{
	const struct device_record *device = sample->device;
	struct baseline_entry past;

	return baseline_find(survey->baseline, metric->model,
			     device_fitting(device->model, device->link, device->power_limit_w),
			     metric->case_name, metric->name, &past) &&
	       sample->value >= past.floor;
}

static void judge_against(struct survey *survey, const struct metric *metric,
			  const struct baseline_entry *past)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) gpus = g_ptr_array_new();
	double lowest = past->floor;

	for (guint i = 0; i < metric->samples->len; i++) {
		const struct metric_sample *sample =
			&g_array_index(metric->samples, struct metric_sample, i);

		if (sample->value >= past->floor || matches_its_fitting(survey, metric, sample))
			continue;
		lowest = fmin(lowest, sample->value);
		if (g_hash_table_add(seen, survey_gpu(survey, sample->device)))
			g_ptr_array_add(gpus, survey_gpu(survey, sample->device));
	}
	if (!gpus->len)
		return;

	g_autofree char *then = rate_words(past->median, metric->unit);
	g_autofree char *now = rate_words(lowest, metric->unit);
	const double shortfall = 1 - lowest / past->median;
	char *message = g_strdup_printf(
		"%s %s is %s%s, %.1f%% below the baseline's %s; the model's median moved %+.1f%%",
		metric->case_name, metric->name, gpus->len > 1 ? "as low as " : "", now,
		100 * shortfall, then, 100 * (metric->summary.median / past->median - 1));

	survey_add_suspicion(survey, (struct suspicion){ DOUBT_REGRESSED, shortfall, message,
							 g_steal_pointer(&gpus) });
}

void find_regressions(struct survey *survey, const struct baseline *baseline)
{
	survey->baseline = baseline;
	for (guint i = 0; i < survey->metrics.all->len; i++) {
		const struct metric *metric = survey->metrics.all->pdata[i];
		struct baseline_entry past;

		if (!baseline_find(baseline, metric->model, NULL, metric->case_name, metric->name,
				   &past))
			continue;
		survey->metrics_in_baseline++;
		judge_against(survey, metric, &past);
	}
	if (!survey->metrics_in_baseline)
		survey_add_problem(survey, NULL, CODE_BAD_INPUT,
				   "the baseline shares no rate with these results; it must be of "
				   "the same models and cases");
}
