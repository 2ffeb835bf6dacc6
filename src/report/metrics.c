#include "report/metrics.h"

#include "base/median.h"

#include <string.h>

static guint hash_metric(const void *key)
{
	const struct metric *metric = key;

	return (g_direct_hash(metric->model) * 31 + g_direct_hash(metric->case_name)) * 31 +
	       g_direct_hash(metric->name);
}

static gboolean are_same_metric(const void *first, const void *second)
{
	const struct metric *a = first;
	const struct metric *b = second;

	return a->model == b->model && a->case_name == b->case_name && a->name == b->name;
}

struct sample_key {
	const struct metric *metric;
	const struct device_record *device;
};

static guint hash_sample(const void *key)
{
	const struct sample_key *sample = key;

	return (g_direct_hash(sample->metric) * 31 + g_direct_hash(sample->device->uuid)) * 31 +
	       sample->device->index;
}

static gboolean are_same_sample(const void *first, const void *second)
{
	const struct sample_key *a = first;
	const struct sample_key *b = second;

	return a->metric == b->metric && a->device->uuid == b->device->uuid &&
	       a->device->index == b->device->index;
}

static void free_metric(void *metric)
{
	g_array_unref(((struct metric *)metric)->samples);
	g_free(metric);
}

void metrics_init(struct metrics *metrics)
{
	*metrics = (struct metrics){
		.all = g_ptr_array_new_with_free_func(free_metric),
		.index = g_hash_table_new(hash_metric, are_same_metric),
		.places = g_hash_table_new_full(hash_sample, are_same_sample, g_free, NULL),
	};
}

void metrics_clear(struct metrics *metrics)
{
	g_clear_pointer(&metrics->places, g_hash_table_unref);
	g_clear_pointer(&metrics->index, g_hash_table_unref);
	g_clear_pointer(&metrics->all, g_ptr_array_unref);
}

struct metric *metrics_find(const struct metrics *metrics, const char *model, const char *case_name,
			    const char *name)
{
	const struct metric key = { .model = g_intern_string(model),
				    .case_name = g_intern_string(case_name),
				    .name = g_intern_string(name) };

	return g_hash_table_lookup(metrics->index, &key);
}

static void add_rate(struct metrics *metrics, const struct run_record *run,
		     const struct step_record *step, const struct measurement_record *rate)
{
	const struct device_record *device = step->device;
	const char *model =
		metrics->tells_fittings_apart
			? device_fitting(device->model, device->link, device->power_limit_w)
			: device->model;
	const struct metric key = { model, step->name, rate->name, .unit = rate->unit };
	struct metric *metric = g_hash_table_lookup(metrics->index, &key);

	if (!metric) {
		metric = g_memdup2(&key, sizeof(key));
		metric->samples = g_array_new(FALSE, FALSE, sizeof(struct metric_sample));
		g_ptr_array_add(metrics->all, metric);
		g_hash_table_add(metrics->index, metric);
	}

	const struct metric_sample sample = { run, step->device, rate->value, 1 };
	const struct sample_key whose = { metric, step->device };
	const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(metrics->places, &whose));

	if (!place) {
		g_array_append_val(metric->samples, sample);
		g_hash_table_insert(metrics->places, g_memdup2(&whose, sizeof(whose)),
				    GUINT_TO_POINTER(metric->samples->len));
		return;
	}

	struct metric_sample *own =
		&g_array_index(metric->samples, struct metric_sample, place - 1);

	if (own->run == run)
		own->value += (rate->value - own->value) / ++own->rounds;
	else
		*own = sample;
}

/* The steps that measured its rates had passed by the time that a device was found to lag. */
static bool was_found_lagging(const GPtrArray *lags, const struct step_record *step)
{
	for (guint i = 0; i < lags->len; i++) {
		const struct step_record *lag = lags->pdata[i];

		if (lag->device == step->device && lag->name == step->name)
			return true;
	}
	return false;
}

void metrics_add_run(struct metrics *metrics, const struct run_record *run)
{
	const void *group = metrics->keeps_latest ? (const void *)run->node : run;
	g_autoptr(GPtrArray) lags = g_ptr_array_new();

	for (guint i = 0; metrics->is_of_baseline && i < run->steps->len; i++) {
		const struct step_record *step = run->steps->pdata[i];

		if (step->verdict == VERDICT_FAIL && code_named(step->code) == CODE_LAGGING)
			g_ptr_array_add(lags, (void *)step);
	}
	if (group != metrics->group)
		g_hash_table_remove_all(metrics->places);
	metrics->group = group;
	for (guint i = 0; i < run->steps->len; i++) {
		const struct step_record *step = run->steps->pdata[i];

		if (!step->device || step->verdict != VERDICT_PASS || was_found_lagging(lags, step))
			continue;
		for (guint j = 0; j < step->measurements->len; j++) {
			const struct measurement_record *rate =
				&g_array_index(step->measurements, struct measurement_record, j);

			if (rate->is_rate && rate->value > 0)
				add_rate(metrics, run, step, rate);
		}
	}
}

struct robust_summary robust_summary_of(const GArray *samples)
{
	/* Makes the median absolute deviation of a normal distribution its standard deviation. */
	const double normal_scale = 1.4826;
	g_autofree double *values = g_new(double, samples->len);

	for (guint i = 0; i < samples->len; i++)
		values[i] = g_array_index(samples, struct metric_sample, i).value;

	const double median = median_of(values, samples->len);

	for (guint i = 0; i < samples->len; i++)
		values[i] = fabs(log(values[i]) - log(median));
	return (struct robust_summary){ median, normal_scale * median_of(values, samples->len) };
}

static int by_model(const void *first, const void *second)
{
	return strcmp((*(struct metric *const *)first)->model,
		      (*(struct metric *const *)second)->model);
}

void metrics_summarise(struct metrics *metrics)
{
	g_ptr_array_sort(metrics->all, by_model);
	for (guint i = 0; i < metrics->all->len; i++) {
		struct metric *metric = metrics->all->pdata[i];

		metric->summary = robust_summary_of(metric->samples);
	}
}
