#include "report/problems.h"

#include "base/text.h"

struct judge {
	struct survey *survey;
	struct surveyed_node *node;
	const struct run_record *run;
	guint first_problem; /* Of this run, among the node's. */
};

static bool is_graver(const struct step_record *step, const struct step_record *other)
{
	return code_named(step->code) < code_named(other->code);
}

static void add_step(const struct judge *judge, struct problem *problem,
		     const struct step_record *step)
{
	struct surveyed_gpu *gpu = survey_gpu(judge->survey, step->device);
	guint place = 0;

	while (place < problem->code_count &&
	       ((const struct step_record *)problem->steps->pdata[place])->code != step->code)
		place++;
	if (place < problem->code_count) {
		g_ptr_array_add(problem->steps, (void *)step);
	} else {
		while (place > 0 && is_graver(step, problem->steps->pdata[place - 1]))
			place--;
		g_ptr_array_insert(problem->steps, (gint)place, (void *)step);
		problem->code_count++;
	}
	if (gpu && !g_ptr_array_find(problem->gpus, gpu, NULL))
		g_ptr_array_add(problem->gpus, gpu);
}

static struct problem *add_problem(const struct judge *judge, enum code code, const char *message)
{
	struct problem *problem =
		survey_add_problem(judge->survey, judge->node, code, "%s", message);

	problem->run = judge->run;
	return problem;
}

static void describe_as(struct problem *problem, const struct step_record *step)
{
	g_free(problem->message);
	problem->message = g_strconcat(step->name, *step->name ? ": " : "", step->message, NULL);
	problem->verdict = step->verdict;
	problem->code = step->code;
	problem->next_step = step->next_step;
}

static bool belongs_to(const struct problem *problem, const struct step_record *step)
{
	const struct step_record *first = problem->steps->pdata[0];

	if (first->verdict != step->verdict)
		return false;
	if (step->verdict == VERDICT_FAIL && (step->device || first->device))
		return first->device == step->device;
	return first->code == step->code;
}

/* Steps that were cut off go to `unfinished` instead. */
static void judge_step(const struct judge *judge, const struct step_record *step,
		       GPtrArray *unfinished)
{
	const GPtrArray *known = judge->node->problems;
	guint place = judge->first_problem;

	if (step->verdict < VERDICT_ERROR)
		return;
	if (code_named(step->code) == CODE_INCOMPLETE) {
		g_ptr_array_add(unfinished, (void *)step);
		return;
	}
	while (place < known->len && !belongs_to(known->pdata[place], step))
		place++;

	struct problem *problem =
		place < known->len ? known->pdata[place] : add_problem(judge, CODE_UNTESTED, "");

	add_step(judge, problem, step);
	if (problem->steps->pdata[0] == step)
		describe_as(problem, step);
}

static void admit_incomplete(const struct judge *judge, const GPtrArray *unfinished)
{
	const struct run_record *run = judge->run;
	const struct step_record *last =
		unfinished->len ? unfinished->pdata[unfinished->len - 1] : NULL;
	g_autoptr(GString) message = g_string_new(NULL);

	if (run->damage)
		g_string_printf(message, "the results are damaged: %s", run->damage);
	else if (last)
		g_string_printf(message, "the results end in the middle of %s", last->name);
	else
		g_string_printf(message, "the results end after %u step%s, before the run does",
				run->steps->len, plural_s(run->steps->len));

	struct problem *problem = add_problem(judge, CODE_INCOMPLETE, message->str);

	if (run->damage)
		problem->next_step = "Copy the results file again, or run again.";
	for (guint i = 0; i < unfinished->len; i++)
		add_step(judge, problem, unfinished->pdata[i]);
}

static bool has_problem(const struct judge *judge, enum verdict verdict)
{
	for (guint i = judge->first_problem; i < judge->node->problems->len; i++) {
		if (((const struct problem *)judge->node->problems->pdata[i])->verdict >= verdict)
			return true;
	}
	return false;
}

/* An error of the whole run, such as a signal, leaves work undone on every GPU. */
static bool has_left_work_undone(const struct judge *judge)
{
	for (guint i = judge->first_problem; i < judge->node->problems->len; i++) {
		const struct problem *problem = judge->node->problems->pdata[i];
		const enum code code = code_named(problem->code);

		if (problem->verdict == VERDICT_ERROR &&
		    (!problem->steps->len || code == CODE_INTERRUPTED || code == CODE_INCOMPLETE))
			return true;
	}
	return false;
}

static void explain_verdict(const struct judge *judge)
{
	const enum verdict verdict = judge->run->verdict;

	if (verdict == VERDICT_SKIP && run_busy_step(judge->run, NULL))
		add_problem(judge, CODE_UNTESTED, "its devices were busy, so nothing was tested");
	else if (verdict == VERDICT_SKIP)
		add_problem(judge, CODE_UNTESTED, "every case was skipped, so nothing was checked");
	else if (verdict == VERDICT_ERROR && !has_problem(judge, VERDICT_ERROR))
		add_problem(judge, CODE_UNTESTED,
			    "the run was stopped, or skipped a case under --strict");
	else if (verdict == VERDICT_FAIL && !has_problem(judge, VERDICT_FAIL))
		add_problem(judge, CODE_INCOMPLETE,
			    "the run failed, but the lines that say why are lost")
			->verdict = VERDICT_FAIL;
}

static enum verdict verdict_of_device(const struct run_record *run,
				      const struct device_record *device)
{
	enum verdict verdict = VERDICT_SKIP;
	const bool is_untested = run->verdict == VERDICT_SKIP || run_busy_step(run, device);

	for (guint i = 0; i < run->steps->len; i++) {
		const struct step_record *step = run->steps->pdata[i];

		if (step->device == device &&
		    !(step->is_preliminary && step->verdict == VERDICT_PASS))
			verdict = MAX(verdict, step->verdict);
	}
	/* A busy GPU was looked at, but not tested. */
	return is_untested && verdict == VERDICT_PASS ? VERDICT_SKIP : verdict;
}

void judge_run(struct survey *survey, struct surveyed_node *node, const struct run_record *run)
{
	const struct judge judge = { survey, node, run, node->problems->len };
	g_autoptr(GPtrArray) unfinished = g_ptr_array_new();

	for (guint i = 0; i < run->steps->len; i++)
		judge_step(&judge, run->steps->pdata[i], unfinished);
	for (guint i = 0; i < run->problems->len; i++) {
		if (((const struct step_record *)run->problems->pdata[i])->verdict >= VERDICT_ERROR)
			describe_as(add_problem(&judge, CODE_UNTESTED, ""),
				    run->problems->pdata[i]);
	}
	if (!run_is_complete(run) || unfinished->len)
		admit_incomplete(&judge, unfinished);
	explain_verdict(&judge);
	node->verdict = MAX(node->verdict, run->verdict);

	const enum verdict least = has_left_work_undone(&judge) ? VERDICT_ERROR : VERDICT_SKIP;

	for (guint i = 0; i < run->devices->len; i++) {
		const enum verdict own = verdict_of_device(run, run->devices->pdata[i]);
		struct surveyed_gpu *gpu = survey_gpu(survey, run->devices->pdata[i]);

		gpu->verdict = MAX(gpu->verdict, own > least ? own : least);
	}
}

/* A passive check passes a busy GPU too, so it does not make up for the test that was skipped. */
static GHashTable *gpus_owed_a_test(const struct survey *survey, const struct surveyed_node *node)
{
	const char *busy = g_intern_string(code_facts(CODE_BUSY)->name);
	g_autoptr(GHashTable) tested = g_hash_table_new(NULL, NULL);
	GHashTable *owed = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < node->runs->len; i++) {
		const struct run_record *run = node->runs->pdata[i];

		for (guint j = 0; j < run->steps->len; j++) {
			const struct step_record *step = run->steps->pdata[j];
			struct surveyed_gpu *gpu = survey_gpu(survey, step->device);

			if (step->verdict == VERDICT_PASS && !step->is_passive &&
			    !step->is_preliminary) {
				g_hash_table_add(tested, gpu);
				g_hash_table_remove(owed, gpu);
			} else if (step->code == busy && !g_hash_table_contains(tested, gpu)) {
				g_hash_table_add(owed, gpu);
			}
		}
	}
	return owed;
}

void judge_skipped_gpus(struct survey *survey, struct surveyed_node *node)
{
	const struct step_record *busy = NULL;
	struct problem *problem = NULL;

	for (guint i = node->runs->len; !busy && i-- > 0;)
		busy = run_busy_step(node->runs->pdata[i], NULL);

	g_autoptr(GHashTable) owed = busy ? gpus_owed_a_test(survey, node) : NULL;

	for (guint i = 0; node->verdict != VERDICT_ERROR && i < node->gpus->len; i++) {
		struct surveyed_gpu *gpu = node->gpus->pdata[i];

		if (busy && gpu->verdict == VERDICT_PASS && g_hash_table_contains(owed, gpu))
			gpu->verdict = VERDICT_SKIP;
		if (gpu->verdict != VERDICT_SKIP)
			continue;
		if (!problem)
			problem = survey_add_problem(
				survey, node, busy ? CODE_BUSY : CODE_UNSUPPORTED, "%s",
				busy ? busy->message : "no case was for it, or each was skipped");
		g_ptr_array_add(problem->gpus, gpu);
	}
	if (problem && node->verdict == VERDICT_PASS)
		node->verdict = VERDICT_SKIP;
	if (problem && busy)
		problem->next_step = "Run again once the device is idle.";
}

/* A fleet's note on an untested node, or a run that skipped everything. */
static bool is_owed(const struct run_record *run)
{
	const struct step_record *problem =
		run->problems->len == 1 ? run->problems->pdata[0] : NULL;

	return run->verdict == VERDICT_SKIP ||
	       (problem && code_named(problem->code) == CODE_UNTESTED && !run->steps->len);
}

/* A plan's jobs share a command. A fleet's note has no job, and stands for them all. */
static const char *work_of(const struct run_record *run)
{
	g_autofree char *work =
		g_strdup_printf("%s\n%.*s", run->command, (int)strcspn(run->job, "@"), run->job);

	return *run->job ? g_intern_string(work) : run->command;
}

void drop_made_up_runs(GPtrArray *runs)
{
	g_autoptr(GHashTable) later_commands = g_hash_table_new(NULL, NULL);
	guint first_kept = runs->len;

	for (guint i = runs->len; i-- > 0;) {
		struct run_record *run = runs->pdata[i];
		const bool has_verdict =
			run->verdict == VERDICT_PASS || run->verdict == VERDICT_FAIL;

		if (is_owed(run) && g_hash_table_contains(later_commands, work_of(run)))
			continue;
		runs->pdata[--first_kept] = run;
		if (has_verdict && run_is_complete(run) && !run_busy_step(run, NULL)) {
			g_hash_table_add(later_commands, (void *)run->command);
			g_hash_table_add(later_commands, (void *)work_of(run));
		}
	}
	g_ptr_array_remove_range(runs, 0, first_kept);
}
