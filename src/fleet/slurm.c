#include "fleet/slurm.h"

#include "base/text.h"
#include "external/program.h"
#include "fleet/protocol.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* The path is an argument, so it stays text. */
#define AGENT_SCRIPT                                                                             \
	"[ \"$(\"$1\" fleet --protocol)\" = " FLEET_PROTOCOL " ] && exec \"$1\" fleet --agent; " \
	"echo \"" ABSENT_FRAME "\""

enum {
	COMMAND_TIMEOUT_S = 180
};

/* The reason comes last, since it is anyone's text. */
#define SURVEY_FORMAT "--Format=NodeList:|,Partition:|,Available:|,StateComplete:|,Gres:|,Reason:"
enum survey_field {
	FIELD_NODE,
	FIELD_PARTITION,
	FIELD_PARTITION_STATE,
	FIELD_STATE,
	FIELD_RESOURCES,
	FIELD_REASON,
	FIELD_COUNT,
};

void slurm_clean_environment(void)
{
	/* The rest are a surrounding job's, defaults for flags, and filters. */
	static const char *const kept = "^SLURM_(CONF|CONF_SERVER|JWT|ACCOUNT|QOS|WCKEY)$";
	static const char *const dropped = "^(SLURMD?|SRUN|SINFO|SCANCEL|SCONTROL)_|"
					   "^((CUDA|HIP|ROCR)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|"
					   "GITHUB_STEP_SUMMARY)$";
	g_auto(GStrv) names = g_listenv();

	for (char **name = names; *name; name++) {
		if (g_regex_match_simple(dropped, *name, G_REGEX_RAW, 0) &&
		    !g_regex_match_simple(kept, *name, G_REGEX_RAW, 0))
			g_unsetenv(*name);
	}
}

/* The lines that it prints. Its own complaints go to standard error. */
static GStrv ask(const char *const *arguments, GError **error)
{
	const struct program program = {
		.arguments = (char **)arguments,
		.timeout_s = COMMAND_TIMEOUT_S,
		.is_listing = true,
	};
	g_autofree char *path = g_find_program_in_path(arguments[0]);
	g_autoptr(GString) output = g_string_new(NULL);
	g_autoptr(GError) failure = NULL;
	int status = 0;

	if (!path) {
		set_problem(error, CODE_USAGE,
			    "Slurm's %s is not on the PATH; run this on a login node",
			    arguments[0]);
		return NULL;
	}
	if (program_run(&program, output, &status, &failure) && status == 0)
		return g_strsplit(g_strchomp(output->str), "\n", -1);

	g_autofree char *ending = failure ? g_strdup(failure->message) : program_ending(status);

	set_problem(error, CODE_SYSTEM, "Slurm's %s failed: %s", arguments[0], ending);
	return NULL;
}

/* Sums the likes of "gpu:a100:4(S:0,1),gpu:2,shard:32". */
static uint64_t count_gpus(const GRegex *pattern, const char *resources)
{
	g_autoptr(GMatchInfo) match = NULL;
	uint64_t gpus = 0;

	for (g_regex_match(pattern, resources, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *count = g_match_info_fetch(match, 1);

		gpus += g_ascii_strtoull(count, NULL, 10);
	}
	return gpus;
}

/* A state such as "idle+drain". Any word that is not known here rules the node out. */
static enum availability judge_state(const char *state, bool has_reservation)
{
	static const char *const ready[] = { "idle", "cloud", "dynamic_norm", "dynamic_future",
					     NULL };
	static const char *const busy[] = { "allocated",     "mixed",
					    "planned",	     "powered_down",
					    "powering_down", "power_down",
					    "powering_up",   NULL };
	static const char *const reserved[] = { "reserved", "maintenance", NULL };
	g_autofree char *lower = g_ascii_strdown(state, -1);
	g_auto(GStrv) words = g_strsplit(lower, "+", -1);
	enum availability availability = NODE_READY;
	bool is_reserved = false;

	for (char **word = words; *word; word++) {
		if (g_strv_contains(reserved, *word))
			is_reserved = true;
		else if (g_strv_contains(busy, *word))
			availability = NODE_BUSY;
		else if (strcmp(*word, "completing") == 0)
			availability = MAX(availability, NODE_COMPLETING);
		else if (!g_strv_contains(ready, *word))
			return NODE_UNUSABLE;
	}
	return is_reserved == has_reservation ? availability : NODE_UNUSABLE;
}

static void free_node(void *item)
{
	struct slurm_node *node = item;

	g_free(node->partition);
	g_free(node->condition);
	g_free(node);
}

static struct slurm_node *read_node(const struct slurm_options *options, char **fields,
				    const GRegex *gpu_pattern)
{
	struct slurm_node *node = g_new(struct slurm_node, 1);
	GString *condition = g_string_new(fields[FIELD_STATE]);
	const size_t name_length = strcspn(fields[FIELD_PARTITION], "*");

	*node = (struct slurm_node){
		.partition = g_strndup(fields[FIELD_PARTITION], name_length),
		.is_in_default_partition = fields[FIELD_PARTITION][name_length] == '*',
		.gpus = count_gpus(gpu_pattern, fields[FIELD_RESOURCES]),
		.availability = judge_state(fields[FIELD_STATE], options->reservation != NULL),
	};
	if (strcmp(fields[FIELD_REASON], "none") != 0)
		g_string_append_printf(condition, " (%s)", fields[FIELD_REASON]);
	if (options->reservation && judge_state(fields[FIELD_STATE], false) != NODE_UNUSABLE)
		g_string_append(condition, ", outside the reservation");
	if (strcmp(fields[FIELD_PARTITION_STATE], "up") != 0) {
		node->availability = NODE_UNUSABLE;
		g_string_append_printf(condition, ", in the partition %s, which is %s",
				       node->partition, fields[FIELD_PARTITION_STATE]);
	}
	node->condition = g_string_free(condition, FALSE);
	return node;
}

/* A node has a line for each of its partitions. The default one is the best that is up. */
static void add_node(GHashTable *survey, const char *name, struct slurm_node *node)
{
	struct slurm_node *known = g_hash_table_lookup(survey, name);
	const bool is_better =
		!known || node->availability < known->availability ||
		(node->availability == known->availability && node->is_in_default_partition);

	if (known)
		node->is_in_default_partition = known->is_in_default_partition =
			node->is_in_default_partition || known->is_in_default_partition;
	if (is_better)
		g_hash_table_insert(survey, g_strdup(name), node);
	else
		free_node(node);
}

GHashTable *slurm_survey(const struct slurm_options *options, GError **error)
{
	g_autofree char *partition =
		options->partition ? g_strconcat("--partition=", options->partition, NULL) : NULL;
	g_auto(GStrv) lines = ask((const char *[]){ "sinfo", "--noheader", "--Node", SURVEY_FORMAT,
						    partition ? partition : "--all", NULL },
				  error);

	if (!lines)
		return NULL;

	g_autoptr(GRegex) gpu_pattern =
		g_regex_new("(?:^|,)gpu(?::[^:,(]+)*?:([0-9]+)(?=[,(]|$)", G_REGEX_RAW, 0, NULL);
	GHashTable *survey = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_node);

	for (char **line = lines; *line; line++) {
		g_auto(GStrv) fields = g_strsplit(*line, "|", FIELD_COUNT);

		if (g_strv_length(fields) == FIELD_COUNT && *fields[FIELD_NODE])
			add_node(survey, fields[FIELD_NODE],
				 read_node(options, fields, gpu_pattern));
	}
	return survey;
}

static GStrv expand(const char *list, GError **error)
{
	/* scontrol would take a path for a file, and a dash for a flag. */
	if (!g_regex_match_simple("^\\w[][\\w.,-]*\\z", list, G_REGEX_RAW, 0)) {
		g_autofree char *quoted = text_quote(list);

		set_problem(error, CODE_USAGE,
			    "--nodes cannot be %s; use a list such as gpu[001-064],spare1", quoted);
		return NULL;
	}
	return ask((const char *[]){ "scontrol", "show", "hostnames", list, NULL }, error);
}

static GStrv nodes_of_partition(const struct slurm_options *options, GHashTable *survey)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();
	GHashTableIter iterator;
	void *name = NULL;
	void *node = NULL;

	g_hash_table_iter_init(&iterator, survey);
	while (g_hash_table_iter_next(&iterator, &name, &node)) {
		if (options->partition || ((struct slurm_node *)node)->is_in_default_partition)
			g_strv_builder_add(names, name);
	}
	return g_strv_builder_end(names);
}

GStrv slurm_chosen_nodes(const struct slurm_options *options, GHashTable *survey, GError **error)
{
	g_auto(GStrv) names = options->nodes ? expand(options->nodes, error)
					     : nodes_of_partition(options, survey);
	g_autoptr(GStrvBuilder) distinct = g_strv_builder_new();

	if (!names)
		return NULL;
	if (!*names || !g_hash_table_size(survey)) {
		set_problem(error, CODE_USAGE,
			    "Slurm shows no such nodes; give --nodes or --partition as in `sinfo`");
		return NULL;
	}
	qsort((void *)names, g_strv_length(names), sizeof(*names), text_natural_order_in_array);
	for (char **name = names; *name; name++) {
		if (g_strcmp0(name[0], name[1]) != 0)
			g_strv_builder_add(distinct, *name);
	}
	return g_strv_builder_end(distinct);
}

GStrv slurm_job_command(const struct slurm_options *options, const char *nodes, unsigned count,
			const struct slurm_node *kind, double queue_s)
{
	static const char *const fixed[] = { "srun",
					     /* The whole node, for one task. */
					     "--exclusive", "--mem=0", "--ntasks-per-node=1",
					     "--cpu-bind=none", "--mpi=none",
					     /* One node's end is not the others'. */
					     "--no-kill", "--kill-on-bad-exit=0", "--wait=0",
					     "--chdir=/", "--export=ALL" };
	GPtrArray *words = g_ptr_array_new();

	for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
		g_ptr_array_add(words, g_strdup(fixed[i]));
	g_ptr_array_add(words, g_strconcat("--partition=", kind->partition, NULL));
	g_ptr_array_add(words, g_strdup_printf("--immediate=%.0f", ceil(queue_s)));
	if (kind->gpus)
		g_ptr_array_add(words, g_strdup_printf("--gres=gpu:%" PRIu64, kind->gpus));
	if (options->reservation)
		g_ptr_array_add(words, g_strconcat("--reservation=", options->reservation, NULL));
	if (options->time_limit_s > 0)
		g_ptr_array_add(words,
				g_strdup_printf("--time=%.0f", ceil(options->time_limit_s / 60)));
	/* Of two alike the later holds, so the user's can replace those above but not below. */
	for (char **option = options->srun_options; option && *option; option++)
		g_ptr_array_add(words, g_strdup(*option));
	g_ptr_array_add(words, g_strconcat("--job-name=", options->job_name, NULL));
	g_ptr_array_add(words, g_strconcat("--nodelist=", nodes, NULL));
	g_ptr_array_add(words, g_strdup_printf("--nodes=%u", count));

	const char *const task[] = {
		"/bin/sh", "-c", (AGENT_SCRIPT), "sh", options->program, NULL
	};

	for (size_t i = 0; i < G_N_ELEMENTS(task); i++)
		g_ptr_array_add(words, g_strdup(task[i]));
	return (GStrv)g_ptr_array_free(words, FALSE);
}

bool slurm_refused_job(const char *messages)
{
	return strstr(messages, "srun: unrecognized option") ||
	       (strstr(messages, "Unable to allocate resources") &&
		!strstr(messages, "queued and waiting") && !strstr(messages, "busy"));
}

bool slurm_aborted_for_another(const char *messages, uint64_t place)
{
	/* Later ones may follow from the abort itself. */
	g_autoptr(GRegex) abort =
		g_regex_new("(?|aborting,.* node ([0-9]+)|node ([0-9]+)\\. +aborting)",
			    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	g_autofree char *cause =
		g_regex_match(abort, messages, 0, &match) ? g_match_info_fetch(match, 1) : NULL;

	return cause && g_ascii_strtoull(cause, NULL, 10) != place;
}

char *slurm_complaint(const char *messages, const char *node)
{
	g_autofree char *name = g_regex_escape_string(node ? node : "", -1);
	g_autofree char *pattern = g_strdup_printf(
		"^(?:\\S+: error: |srun: (?=unrecognized))(.*(?<![\\w.-])%s(?![\\w-]).*|%s)$", name,
		node ? "(*FAIL)" : ".+");
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, messages, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

void slurm_cancel_jobs(const struct slurm_options *options)
{
	g_autofree char *name = g_strconcat("--name=", options->job_name, NULL);
	g_autofree char *user = g_strdup_printf("--user=%u", getuid());

	g_strfreev(ask((const char *[]){ "scancel", "--quiet", name, user, NULL }, NULL));
}
