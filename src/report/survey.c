#include "report/survey.h"

#include "report/problems.h"
#include "results/sources.h"

#include <stdarg.h>
#include <string.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static void free_node(void *element)
{
	struct surveyed_node *node = element;

	g_ptr_array_unref(node->runs);
	g_ptr_array_unref(node->gpus);
	g_ptr_array_unref(node->problems);
	g_free(node);
}

static void free_problem(void *element)
{
	struct problem *problem = element;

	g_free(problem->message);
	g_ptr_array_unref(problem->steps);
	g_ptr_array_unref(problem->gpus);
	g_free(problem);
}

static void free_suspicion(void *element)
{
	struct suspicion *suspicion = element;

	g_free(suspicion->message);
	g_ptr_array_unref(suspicion->gpus);
	g_free(suspicion);
}

struct problem *survey_add_problem(struct survey *survey, struct surveyed_node *node,
				   enum code code, const char *format, ...)
{
	const struct code_facts *facts = code_facts(code);
	struct problem *problem = g_new(struct problem, 1);
	va_list args;

	va_start(args, format);
	*problem = (struct problem){
		.node = node,
		.verdict = facts->verdict,
		.code = g_intern_string(facts->name),
		.next_step = facts->next_step ? facts->next_step : "",
		.message = g_strdup_vprintf(format, args),
		.steps = g_ptr_array_new(),
		.gpus = g_ptr_array_new(),
	};
	va_end(args);
	g_ptr_array_add(survey->problems, problem);
	if (node) {
		g_ptr_array_add(node->problems, problem);
		node->verdict = MAX(node->verdict, problem->verdict);
	}
	return problem;
}

static int by_place(const void *first, const void *second)
{
	const struct surveyed_gpu *a = *(struct surveyed_gpu *const *)first;
	const struct surveyed_gpu *b = *(struct surveyed_gpu *const *)second;

	return a->node == b->node ? ORDER(a->device->index, b->device->index)
				  : strverscmp(a->node->name, b->node->name);
}

void survey_add_suspicion(struct survey *survey, struct suspicion suspicion)
{
	g_ptr_array_sort(suspicion.gpus, by_place);
	for (guint i = 0; i < suspicion.gpus->len; i++) {
		struct surveyed_gpu *gpu = suspicion.gpus->pdata[i];

		survey->suspect_count += !gpu->doubts;
		gpu->doubts |= 1U << suspicion.doubt;
		gpu->node->has_suspects = true;
	}
	g_ptr_array_add(survey->suspicions, g_memdup2(&suspicion, sizeof(suspicion)));
}

struct surveyed_gpu *survey_gpu(const struct survey *survey, const struct device_record *device)
{
	return g_hash_table_lookup(survey->gpus_by_device, device);
}

static struct surveyed_node *node_named(struct survey *survey, GHashTable *nodes, const char *name)
{
	g_autofree char *valid = g_utf8_make_valid(name, -1);
	const char *interned = g_intern_string(valid);
	struct surveyed_node *node = g_hash_table_lookup(nodes, interned);

	if (node)
		return node;
	node = g_new(struct surveyed_node, 1);
	*node = (struct surveyed_node){
		.name = interned,
		.runs = g_ptr_array_new(),
		.gpus = g_ptr_array_new_with_free_func(g_free),
		.problems = g_ptr_array_new(),
	};
	g_hash_table_insert(nodes, (void *)interned, node);
	g_ptr_array_add(survey->nodes, node);
	return node;
}

/* A card that replaces another has its index, and partitions may share a UUID. */
static void add_gpu(struct survey *survey, struct surveyed_node *node,
		    const struct device_record *device, GHashTable *known)
{
	g_autofree char *key = g_strdup_printf("%u %s", device->index, device->uuid);
	struct surveyed_gpu *gpu = g_hash_table_lookup(known, key);

	if (!gpu) {
		gpu = g_new(struct surveyed_gpu, 1);
		*gpu = (struct surveyed_gpu){ .node = node, .device = device };
		g_ptr_array_add(node->gpus, gpu);
		g_hash_table_insert(known, g_steal_pointer(&key), gpu);
	}
	if (device->has_board || !gpu->device->has_board)
		gpu->device = device;
	g_hash_table_insert(survey->gpus_by_device, (void *)device, gpu);
}

static void add_warning(struct survey *survey, const struct surveyed_node *node,
			const char *message, GHashTable *groups)
{
	struct warning_group *group = g_hash_table_lookup(groups, message);

	if (!group) {
		group = g_new(struct warning_group, 1);
		*group = (struct warning_group){ message, node, 0 };
		g_hash_table_insert(groups, (void *)message, group);
		g_ptr_array_add(survey->warnings, group);
	}
	group->count++;
}

static void add_warnings(struct survey *survey, const struct surveyed_node *node,
			 const struct run_record *run, GHashTable *groups)
{
	const char *no_blas = g_intern_string(code_facts(CODE_NO_BLAS)->name);
	bool lacked_blas = false;

	for (guint i = 0; i < run->warnings->len; i++)
		add_warning(survey, node,
			    g_array_index(run->warnings, struct warning_record, i).message, groups);
	for (guint i = 0; i < run->steps->len; i++)
		lacked_blas |= ((const struct step_record *)run->steps->pdata[i])->code == no_blas;
	if (lacked_blas)
		add_warning(survey, node, "there was no usable BLAS library, so GEMMs were skipped",
			    groups);
}

static int by_name(const void *first, const void *second)
{
	return strverscmp((*(struct surveyed_node *const *)first)->name,
			  (*(struct surveyed_node *const *)second)->name);
}

static int by_start(const void *first, const void *second)
{
	return ORDER((*(struct run_record *const *)first)->start_s,
		     (*(struct run_record *const *)second)->start_s);
}

static void survey_node(struct survey *survey, struct surveyed_node *node, GHashTable *warnings)
{
	g_autoptr(GHashTable) gpus = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	g_ptr_array_sort(node->runs, by_start);
	drop_made_up_runs(node->runs);
	for (guint i = 0; i < node->runs->len; i++) {
		const struct run_record *run = node->runs->pdata[i];

		for (guint j = 0; j < run->devices->len; j++)
			add_gpu(survey, node, run->devices->pdata[j], gpus);
		judge_run(survey, node, run);
		add_warnings(survey, node, run, warnings);
		metrics_add_run(&survey->metrics, run);
	}
	g_ptr_array_sort(node->gpus, by_place);
	judge_skipped_gpus(survey, node);
}

void survey_init(struct survey *survey, const GArray *sources, const struct untested_node *untested)
{
	g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) warnings = g_hash_table_new(g_str_hash, g_str_equal);

	*survey = (struct survey){
		.nodes = g_ptr_array_new_with_free_func(free_node),
		.problems = g_ptr_array_new_with_free_func(free_problem),
		.suspicions = g_ptr_array_new_with_free_func(free_suspicion),
		.warnings = g_ptr_array_new_with_free_func(g_free),
		.gpus_by_device = g_hash_table_new(NULL, NULL),
	};
	metrics_init(&survey->metrics);
	survey->metrics.keeps_latest = true;
	for (guint i = 0; i < sources->len; i++) {
		const struct results_source *source =
			&g_array_index(sources, struct results_source, i);

		if (source->error)
			survey_add_problem(survey, NULL, CODE_BAD_INPUT, "%s: %s", source->path,
					   source->error->message);
		for (guint j = 0; source->runs && j < source->runs->len; j++) {
			struct run_record *run = source->runs->pdata[j];

			g_ptr_array_add(node_named(survey, nodes, run->node)->runs, run);
		}
	}
	if (untested)
		survey_add_problem(survey, node_named(survey, nodes, untested->name), CODE_UNTESTED,
				   "%s", untested->reason);
	if (!survey->nodes->len && !survey->problems->len)
		survey_add_problem(survey, NULL, CODE_UNTESTED, "there are no results");
	g_ptr_array_sort(survey->nodes, by_name);
	for (guint i = 0; i < survey->nodes->len; i++) {
		struct surveyed_node *node = survey->nodes->pdata[i];

		node->place = i;
		survey_node(survey, node, warnings);
	}
	metrics_summarise(&survey->metrics);
}

static int worst_problem_first(const void *first, const void *second)
{
	const struct problem *a = *(struct problem *const *)first;
	const struct problem *b = *(struct problem *const *)second;

	if (a->verdict != b->verdict)
		return ORDER(b->verdict, a->verdict);
	if (a->code != b->code && code_named(a->code) != code_named(b->code))
		return ORDER(code_named(a->code), code_named(b->code));
	if (a->node != b->node)
		return strverscmp(a->node ? a->node->name : "", b->node ? b->node->name : "");
	if (!a->gpus->len || !b->gpus->len)
		return ORDER(a->gpus->len > 0, b->gpus->len > 0);
	return by_place(a->gpus->pdata, b->gpus->pdata);
}

static int worst_suspicion_first(const void *first, const void *second)
{
	const struct suspicion *a = *(struct suspicion *const *)first;
	const struct suspicion *b = *(struct suspicion *const *)second;

	return a->doubt == b->doubt ? ORDER(b->weight, a->weight) : ORDER(a->doubt, b->doubt);
}

static int commonest_first(const void *first, const void *second)
{
	return ORDER((*(struct warning_group *const *)second)->count,
		     (*(struct warning_group *const *)first)->count);
}

void survey_rank(struct survey *survey)
{
	survey->verdict = VERDICT_PASS;
	for (guint i = 0; i < survey->problems->len; i++) {
		const struct problem *problem = survey->problems->pdata[i];

		g_ptr_array_sort(problem->gpus, by_place);
		survey->verdict = MAX(survey->verdict, problem->verdict);
	}
	g_ptr_array_sort(survey->problems, worst_problem_first);
	g_ptr_array_sort(survey->suspicions, worst_suspicion_first);
	g_ptr_array_sort(survey->warnings, commonest_first);
	for (guint i = 0; i < survey->nodes->len; i++) {
		const struct surveyed_node *node = survey->nodes->pdata[i];

		survey->node_counts[node->verdict]++;
		for (guint j = 0; j < node->gpus->len; j++)
			survey->gpu_counts[((const struct surveyed_gpu *)node->gpus->pdata[j])
						   ->verdict]++;
	}
}

void survey_clear(struct survey *survey)
{
	g_ptr_array_unref(survey->nodes);
	g_ptr_array_unref(survey->problems);
	g_ptr_array_unref(survey->suspicions);
	g_ptr_array_unref(survey->warnings);
	g_hash_table_unref(survey->gpus_by_device);
	metrics_clear(&survey->metrics);
	*survey = (struct survey){ 0 };
}
