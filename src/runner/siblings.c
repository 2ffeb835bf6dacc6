#include "runner/siblings.h"

#include "base/median.h"

#include <string.h>

GArray *sibling_rates_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct sibling_rate));
}

struct sibling_rate sibling_rate_of(const struct device_info *device, const struct job *job,
				    const struct message *message)
{
	struct sibling_rate rate = { .device = device,
				     .value = message->quantity.value,
				     .limit = message->lag_limit,
				     .power_limit_w = job->power_limit_w,
				     .link = job->health.link };

	g_strlcpy(rate.name, message->quantity.name, sizeof(rate.name));
	g_strlcpy(rate.unit, message->quantity.unit, sizeof(rate.unit));
	return rate;
}

void sibling_rates_fill_in(GArray *rates, const GArray *earlier)
{
	const guint own = rates->len;

	for (guint i = 0; i < earlier->len; i++) {
		struct sibling_rate rate = g_array_index(earlier, struct sibling_rate, i);
		bool has_run_again = false;

		for (guint j = 0; j < own; j++)
			has_run_again |=
				g_array_index(rates, struct sibling_rate, j).device == rate.device;
		rate.is_only_reference = true;
		if (!has_run_again)
			g_array_append_val(rates, rate);
	}
}

/*
 * Partitions of one model differ in their units, but a whole GPU that lacks some is no excuse.
 * Radeons of several models may share a name and a PCI id.
 */
static bool are_same_model(const struct device_info *a, const struct device_info *b)
{
	return strcmp(a->name, b->name) == 0 &&
	       (a->units == b->units ||
		(!a->is_partition && !b->is_partition && a->pci_device_id == b->pci_device_id &&
		 a->memory_bytes == b->memory_bytes));
}

static bool are_siblings(const struct sibling_rate *a, const struct sibling_rate *b)
{
	return a->device != b->device && are_same_model(a->device, b->device) &&
	       strcmp(a->name, b->name) == 0;
}

/* A card that is given less power or a narrower slot is slower by design. */
static bool are_equals(const struct sibling_rate *a, const struct sibling_rate *b)
{
	const bool differ_in_power = fabs(a->power_limit_w - b->power_limit_w) > 1;

	return are_siblings(a, b) && a->limit.theory == b->limit.theory && !differ_in_power;
}

/* NaN if no other rate matches. */
static double median_among(const GArray *rates, const struct sibling_rate *rate,
			   bool (*matches)(const struct sibling_rate *,
					   const struct sibling_rate *))
{
	g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(double));

	for (guint i = 0; i < rates->len; i++) {
		const struct sibling_rate *other = &g_array_index(rates, struct sibling_rate, i);

		if (matches(rate, other))
			g_array_append_val(others, other->value);
	}
	return others->len ? median_of((void *)others->data, others->len) : (double)NAN;
}

static double share_behind(const struct lag *lag)
{
	return 1 - lag->rate.value / lag->reference;
}

static void add_lag(GArray *lags, const GArray *rates, const struct sibling_rate *rate,
		    double usual)
{
	const double worrying_lag = 0.2;
	/* So that a rate that is behind by exactly the limit fails, however it rounds. */
	const double limit = rate->limit.max_lag - 1e-9;
	const bool can_fail = rate->limit.max_lag > 0 && !rate->device->is_partition;
	const struct lag candidates[] = {
		{ *rate, median_among(rates, rate, are_equals), "its siblings", true },
		{ *rate, usual, "the baseline", true },
		{ *rate, median_among(rates, rate, are_siblings), "its siblings", false },
		{ *rate, usual, "the baseline", false },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
		const double behind = share_behind(&candidates[i]);

		if (candidates[i].is_over_limit ? can_fail && behind >= limit
						: behind > worrying_lag) {
			g_array_append_vals(lags, &candidates[i], 1);
			return;
		}
	}
}

GArray *lags_find(const GArray *rates, const char *case_name, const struct usual_rates *baseline)
{
	GArray *lags = g_array_new(FALSE, FALSE, sizeof(struct lag));

	for (guint i = 0; i < rates->len; i++) {
		const struct sibling_rate *rate = &g_array_index(rates, struct sibling_rate, i);

		if (!rate->is_only_reference)
			add_lag(lags, rates, rate,
				baseline ? baseline->find(baseline, rate, case_name) : (double)NAN);
	}
	return lags;
}

bool lags_break_limit(const GArray *lags, const struct lag *like)
{
	for (guint i = 0; i < lags->len; i++) {
		const struct lag *lag = &g_array_index(lags, struct lag, i);

		if (lag->is_over_limit && (!like || (lag->rate.device == like->rate.device &&
						     strcmp(lag->rate.name, like->rate.name) == 0)))
			return true;
	}
	return false;
}

char *lag_text(const struct lag *lag)
{
	return g_strdup_printf("%s is %.1f %s, %.0f%% below the %.1f of %s", lag->rate.name,
			       lag->rate.value, lag->rate.unit, 100 * share_behind(lag),
			       lag->reference, lag->against);
}

json_t *lag_evidence(const struct lag *lag)
{
	const struct sibling_rate *rate = &lag->rate;

	return json_pack("{sssfsfsssssfso*}", "metric", rate->name, "rate",
			 rint(1000 * rate->value) / 1000, "reference",
			 rint(1000 * lag->reference) / 1000, "rate_unit", rate->unit, "against",
			 lag->against, "max_lag", rate->limit.max_lag, "power_limit_w",
			 rate->power_limit_w > 0 ? json_real(rate->power_limit_w) : NULL);
}
