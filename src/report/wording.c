#include "report/wording.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum {
	LISTED_COMMANDS = 4
};

static const struct {
	const char *name, *next_step;
} doubts[DOUBT_COUNT] = {
	[DOUBT_SLOW] = { "slow", "Compare its clocks, power and temperature with its neighbours', "
				 "and retest it. If it stays slow, ask the vendor." },
	[DOUBT_REGRESSED] = { "regressed",
			      "If the model's median fell, compare the driver, libraries and "
			      "firmware with the baseline's. Otherwise retest those GPUs." },
	[DOUBT_FIRMWARE] = { "odd-firmware", "Flash the firmware that the others have." },
	[DOUBT_DRIVER] = { "odd-driver", "Install the driver that the others have." },
	[DOUBT_LINK] = { "odd-link",
			 "Check the slot, the riser and the host's firmware settings." },
	[DOUBT_POWER_LIMIT] = { "odd-power-limit",
				"Find out who changed the limit, and set it back." },
	[DOUBT_UNITS] = { "odd-units", "Compare its partition mode with the others'. If they "
				       "agree, ask the vendor." },
	[DOUBT_GPU_COUNT] = { "odd-gpu-count", "If the node should have more, look for them in "
					       "lspci and the kernel's log." },
};

const char *doubt_name(enum doubt doubt)
{
	return doubts[doubt].name;
}

/* So that a pass of the CPU is not taken for a GPU's. */
static const char *device_noun(const struct device_record *device)
{
	return strcmp(device->platform, "cpu") == 0 ? "CPU" : "GPU";
}

const char *survey_noun(const struct survey *survey)
{
	const char *noun = NULL;

	for (guint i = 0; i < survey->nodes->len; i++) {
		const GPtrArray *gpus =
			((const struct surveyed_node *)survey->nodes->pdata[i])->gpus;

		for (guint j = 0; j < gpus->len; j++) {
			const char *own =
				device_noun(((const struct surveyed_gpu *)gpus->pdata[j])->device);

			noun = !noun || strcmp(noun, own) == 0 ? own : "device";
		}
	}
	return noun ? noun : "GPU";
}

/* Adds "; 3 nodes SEQUEL", unless there are none. */
static void append_count(GString *text, uint64_t count, const char *noun, const char *sequel)
{
	if (count)
		g_string_append_printf(text, "%s%" PRIu64 " %s%s %s", text->len ? "; " : "", count,
				       noun, plural_s(count), sequel);
}

static uint64_t count_nodes_with_failed_gpus(const struct survey *survey)
{
	uint64_t count = 0;

	for (guint i = 0; i < survey->nodes->len; i++) {
		const GPtrArray *gpus =
			((const struct surveyed_node *)survey->nodes->pdata[i])->gpus;
		bool has_one = false;

		for (guint j = 0; j < gpus->len; j++)
			has_one |= ((const struct surveyed_gpu *)gpus->pdata[j])->verdict ==
				   VERDICT_FAIL;
		count += has_one;
	}
	return count;
}

char *verdict_words(const struct survey *survey)
{
	const uint64_t nodes = verdicts_total(survey->node_counts);
	const uint64_t gpus = verdicts_total(survey->gpu_counts);
	const uint64_t failed_gpus = survey->gpu_counts[VERDICT_FAIL];
	const uint64_t nodes_with_failed_gpus = count_nodes_with_failed_gpus(survey);
	const char *noun = survey_noun(survey);
	GString *text = g_string_new(NULL);
	uint64_t bad_inputs = 0;

	for (guint i = 0; i < survey->problems->len; i++)
		bad_inputs += !((const struct problem *)survey->problems->pdata[i])->node;
	if (failed_gpus)
		g_string_printf(text, "%" PRIu64 " of %" PRIu64 " %s%s failed", failed_gpus, gpus,
				noun, plural_s(gpus));
	if (failed_gpus && nodes > 1)
		g_string_append_printf(text, ", on %" PRIu64 " node%s", nodes_with_failed_gpus,
				       plural_s(nodes_with_failed_gpus));
	/* As when a GPU is missing. */
	append_count(text, survey->node_counts[VERDICT_FAIL] - nodes_with_failed_gpus,
		     failed_gpus ? "other node" : "node", "failed");
	append_count(text, survey->node_counts[VERDICT_ERROR], "node", "not fully tested");
	append_count(text, bad_inputs, "input", "unusable");
	append_count(text, survey->node_counts[VERDICT_PASS], "node", "passed");
	append_count(text, survey->node_counts[VERDICT_SKIP], "node", "passed only in part");
	if (survey->verdict == VERDICT_PASS && survey->gpu_counts[VERDICT_PASS])
		g_string_append_printf(text, ", with %" PRIu64 " %s%s",
				       survey->gpu_counts[VERDICT_PASS], noun,
				       plural_s(survey->gpu_counts[VERDICT_PASS]));
	append_count(text, survey->gpu_counts[VERDICT_SKIP], noun, "skipped");
	append_count(text, survey->suspect_count, noun, "suspect");
	return g_string_free(text, FALSE);
}

char *gpu_list_words(const GPtrArray *gpus, unsigned most_nodes)
{
	const struct surveyed_gpu *const *each = (const struct surveyed_gpu *const *)gpus->pdata;
	GString *text = g_string_new(NULL);
	guint next = 0;

	for (unsigned nodes = 0; next < gpus->len && nodes < most_nodes; nodes++) {
		const struct surveyed_node *node = each[next]->node;
		const guint first = next;

		while (next < gpus->len && each[next]->node == node)
			next++;
		g_string_append_printf(text, "%s%s", nodes ? "; " : "", node->name);
		if (next - first == node->gpus->len && next - first > 2) {
			g_string_append_printf(text, " (all %u GPUs)", next - first);
			continue;
		}
		g_string_append_printf(text, " %s%s ", device_noun(each[first]->device),
				       plural_s(next - first));
		for (guint i = first; i < next; i++)
			g_string_append_printf(text, "%s%u", i > first ? ", " : "",
					       each[i]->device->index);
	}
	if (next < gpus->len)
		g_string_append_printf(text, "; and %u more %s%s", gpus->len - next,
				       device_noun(each[next]->device), plural_s(gpus->len - next));
	return g_string_free(text, FALSE);
}

char *problem_place_words(const struct problem *problem)
{
	if (problem->gpus->len)
		return gpu_list_words(problem->gpus, 1);
	return g_strdup(problem->node ? problem->node->name : "");
}

char *rate_words(double value, const char *unit)
{
	return g_strdup_printf(value < 1000 ? "%.4g %s" : "%.0f %s", value, unit);
}

char *time_words(double time_s)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)time_s);

	return time ? g_date_time_format(time, "%Y-%m-%d %H:%M:%S UTC") : g_strdup("");
}

struct run_group {
	const char *command;
	guint count;
	double start_s, end_s;
};

/* The last of `groups` takes the runs for which there is no other. */
static void add_to_group(struct run_group *groups, const struct run_record *run)
{
	struct run_group *group = groups;

	while (group < groups + LISTED_COMMANDS && group->count && group->command != run->command)
		group++;
	if (!group->count)
		*group = (struct run_group){ group < groups + LISTED_COMMANDS ? run->command
									      : "other commands",
					     0, run->start_s, run->end_s };
	group->count++;
	group->start_s = fmin(group->start_s, run->start_s);
	group->end_s = fmax(group->end_s, run->end_s);
}

GStrv runs_words(const struct survey *survey)
{
	g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
	struct run_group groups[LISTED_COMMANDS + 1] = { 0 };

	for (guint i = 0; i < survey->nodes->len; i++) {
		const GPtrArray *runs =
			((const struct surveyed_node *)survey->nodes->pdata[i])->runs;

		for (guint j = 0; j < runs->len; j++) {
			if (((const struct run_record *)runs->pdata[j])->steps->len)
				add_to_group(groups, runs->pdata[j]);
		}
	}
	for (size_t i = 0; i < G_N_ELEMENTS(groups) && groups[i].count; i++) {
		g_autofree char *start = time_words(groups[i].start_s);
		g_autofree char *end = time_words(groups[i].end_s);
		g_autofree char *line =
			g_strdup_printf("%s to %s: %u run%s of %s", start, end, groups[i].count,
					plural_s(groups[i].count), groups[i].command);

		g_strv_builder_add(lines, line);
	}
	return g_strv_builder_end(lines);
}

static void add_next_step(GArray *steps, GHashTable *known, struct next_step step)
{
	if (g_hash_table_add(known, g_strconcat(step.code, "\n", step.text, NULL)))
		g_array_append_val(steps, step);
}

GArray *next_steps_of(const struct survey *survey)
{
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct next_step));
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < survey->problems->len; i++) {
		const struct problem *problem = survey->problems->pdata[i];

		if (*problem->next_step)
			add_next_step(steps, known,
				      (struct next_step){ problem->code, problem->next_step,
							  verdict_name(problem->verdict) });
	}
	for (guint i = 0; i < survey->suspicions->len; i++) {
		const enum doubt doubt =
			((const struct suspicion *)survey->suspicions->pdata[i])->doubt;

		add_next_step(steps, known,
			      (struct next_step){ doubts[doubt].name, doubts[doubt].next_step,
						  "suspect" });
	}
	return steps;
}
