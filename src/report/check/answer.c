#include "report/check/answer.h"

#include "base/text.h"

#include <string.h>

enum {
	SCREEN_COLUMNS = 80,
	LABEL_COLUMNS = 12,
};

static void print_wrapped(const char *label, const char *text)
{
	const size_t room = SCREEN_COLUMNS - LABEL_COLUMNS;
	g_auto(GStrv) words = g_strsplit(text, " ", -1);
	g_autoptr(GString) line = g_string_new(NULL);

	for (char **word = words; *word; word++) {
		text_append_item(line, " ", *word);
		if (word[1] && line->len + 1 + strlen(word[1]) <= room)
			continue;
		console_line(stdout, "%-*s%s", LABEL_COLUMNS, label, line->str);
		g_string_truncate(line, 0);
		label = "";
	}
}

static const char *device_noun(const struct check_row *row)
{
	return strcmp(row->device.platform, "cpu") == 0 ? "CPU" : "GPU";
}

static char *figure(double value)
{
	return isnan(value) ? NULL : g_strdup_printf("%.*f", value < 1 ? 3 : value < 100, value);
}

static char *without_prefix(const char *text, const char *prefix)
{
	return *text ? g_strdup(text + (g_str_has_prefix(text, prefix) ? strlen(prefix) : 0))
		     : NULL;
}

static const char *const headings[] = { "ADDRESS", "UNITS",	"MEMORY",  "MEM-GB/s",
					"PCIE",	   "LINK-GB/s", "TFLOP/s", "TEMP" };

enum {
	COLUMNS = G_N_ELEMENTS(headings)
};

/* NULL for what was not measured. */
static void fill_cells(const struct check_row *row, char *cells[COLUMNS])
{
	*cells++ = without_prefix(row->device.pci_address, "0000:");
	*cells++ = isnan(row->units_seen)
			   ? NULL
			   : g_strdup_printf("%.0f/%.0f", row->units_seen, row->units_expected);
	*cells++ = isnan(row->bytes_tested) ? NULL : text_bytes(row->bytes_tested);
	*cells++ = figure(row->memory_gb_per_s);
	*cells++ = without_prefix(row->link, "PCIe ");
	*cells++ = figure(row->link_gb_per_s);
	*cells++ = figure(row->fp32_gflops / 1000);
	*cells = isnan(row->peak_temperature_c)
			 ? NULL
			 : g_strdup_printf("%.0f C", row->peak_temperature_c);
}

static void print_cells(const char *const *cells, const size_t widths[COLUMNS], size_t indent)
{
	g_autoptr(GString) line = g_string_new(NULL);

	g_string_printf(line, "%*s", (int)indent, "");
	for (size_t i = 0; i < COLUMNS; i++) {
		if (widths[i])
			g_string_append_printf(line, " %-*s ", (int)widths[i],
					       cells[i] ? cells[i] : "-");
	}
	console_line(stdout, "%s", g_strchomp(line->str));
}

/* A column in which nothing was measured is left out. */
static void print_table(const struct check_record *record, const struct console *console)
{
	const size_t verdict_width = strlen("ERROR");
	const size_t count = (size_t)record->rows->len * COLUMNS;
	g_autofree char **cells = g_new(char *, count);
	size_t widths[COLUMNS] = { 0 };

	for (size_t i = 0; i < record->rows->len; i++)
		fill_cells(g_ptr_array_index(record->rows, i), &cells[i * COLUMNS]);
	for (size_t i = 0; i < count; i++) {
		const size_t column = i % COLUMNS;

		if (cells[i])
			widths[column] = MAX(widths[column],
					     MAX(strlen(cells[i]), strlen(headings[column])));
	}
	printf("\n%-4s", device_noun(g_ptr_array_index(record->rows, 0)));
	print_cells(headings, widths, verdict_width);
	for (size_t i = 0; i < record->rows->len; i++) {
		const struct check_row *row = g_ptr_array_index(record->rows, i);

		printf("%-4u", row->device.index);
		console_verdict(console, row->verdict);
		print_cells((const char *const *)&cells[i * COLUMNS], widths,
			    verdict_width - strlen(verdict_name(row->verdict)));
	}
	for (size_t i = 0; i < count; i++)
		g_free(cells[i]);
}

static void print_names(const char *label, const GPtrArray *names)
{
	g_autofree char *text = texts_join(names, ", ");

	print_wrapped(label, text);
}

static void print_coverage(const struct check_record *record)
{
	g_autoptr(GPtrArray) compared = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *link_bytes = text_bytes(record->link_bytes);

	if (record->digests > 0)
		g_ptr_array_add(compared,
				g_strdup_printf("%.0f digests of units", record->digests));
	if (record->gemm_results > 0)
		g_ptr_array_add(compared,
				g_strdup_printf("%.0f GEMM results", record->gemm_results));
	if (record->link_bytes > 0)
		g_ptr_array_add(compared, g_strdup_printf("%s of copies", link_bytes));
	putchar('\n');
	print_names("passed:", record->passed);
	print_names("compared:", compared);
	print_names("lacks:", record->unsupported);
	if (record->knows_of_log)
		print_wrapped("kernel log:",
			      record->has_read_log ? "read" : "not read; that usually needs root");
}

static void print_warnings(const struct check_record *record)
{
	for (guint i = 0; i < record->rows->len; i++) {
		const struct check_row *row = g_ptr_array_index(record->rows, i);
		g_autofree char *text =
			row->busy ? g_strdup_printf("[%u] %s; it had only the passive checks",
						    row->device.index, row->busy)
				  : g_strdup("");

		print_wrapped("busy:", text);
	}
	for (guint i = 0; i < record->warnings->len; i++) {
		const struct check_remark *remark = g_ptr_array_index(record->warnings, i);
		g_autofree char *devices = texts_join(remark->devices, " ");
		g_autofree char *text = *devices ? g_strdup_printf("[%s] %s", devices, remark->text)
						 : g_strdup(remark->text);

		print_wrapped("warning:", text);
	}
	if (record->has_more_warnings)
		print_wrapped("warning:", "there are more, which a results file holds");
	if (record->was_interrupted)
		print_wrapped("stopped:", "before the end, so no device has passed");
	else if (record->totals.verdict == VERDICT_ERROR && record->problems->len == 0)
		print_wrapped("strict:", "--strict allows no skip");
}

static const char *remedy_for(const struct check_problem *problem)
{
	return problem->may_be_planted ? "omit --inject"
				       : code_remedy(advice_for(problem->code, problem->evidence));
}

static char *next_step_for(const struct check_problem *problem)
{
	const struct outcome outcome = { .code = problem->code,
					 .evidence = problem->evidence,
					 .may_be_planted = problem->may_be_planted };
	g_autofree char *remedy = g_ascii_strup(remedy_for(problem), -1);

	return problem->may_be_planted ? g_strdup(outcome_next_step(&outcome))
				       : g_strjoin(". ", remedy, outcome_next_step(&outcome), NULL);
}

static void print_problem(const struct check_problem *problem, const struct console *console)
{
	const struct code_facts *facts = code_facts(problem->code);
	const struct check_row *row = problem->row;
	g_autofree char *identity = row ? console_device_identity(&row->device) : g_strdup("");
	g_autofree char *evidence = console_evidence_text(problem->evidence);
	g_autofree char *next = next_step_for(problem);

	putchar('\n');
	console_verdict(console, facts->verdict);
	if (row)
		printf(" %s %u:", device_noun(row), row->device.index);
	console_line(stdout, " %s%s%s", facts->name, problem->action ? ", in " : "",
		     problem->action ? problem->action : "");
	print_wrapped("  what:", problem->message);
	print_wrapped("  device:", identity);
	print_wrapped("  evidence:", evidence);
	print_names("  also in:", problem->later_actions);
	print_wrapped("  next:", next);
	/* In one line, to be pasted. */
	if (problem->replay)
		console_line(stdout, "%-*s%s", LABEL_COLUMNS, "  replay:", problem->replay);
}

void check_print_details(const struct check_record *record, const struct console *console)
{
	if (record->rows->len)
		print_table(record, console);
	print_coverage(record);
	print_warnings(record);
	for (guint i = 0; i < record->problems->len; i++)
		print_problem(g_ptr_array_index(record->problems, i), console);
}

/* Codes are in order of weight within a verdict. */
static const struct check_problem *gravest_problem(const struct check_record *record)
{
	const struct check_problem *gravest = NULL;

	for (guint i = 0; i < record->problems->len; i++) {
		const struct check_problem *problem = g_ptr_array_index(record->problems, i);

		if (!gravest || problem->code < gravest->code)
			gravest = problem;
	}
	return gravest;
}

static guint other_devices_with_problems(const struct check_record *record,
					 const struct check_row *row)
{
	g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < record->problems->len; i++) {
		const struct check_problem *problem = g_ptr_array_index(record->problems, i);

		if (problem->row && problem->row != row)
			g_hash_table_add(rows, (void *)problem->row);
	}
	return g_hash_table_size(rows);
}

static void append_problem(GString *text, const struct check_record *record,
			   const struct check_problem *problem)
{
	const json_t *unit = json_object_get(problem->evidence, "unit");
	const guint others = other_devices_with_problems(record, problem->row);

	if (problem->row)
		g_string_append_printf(text, "%s %u ", device_noun(problem->row),
				       problem->row->device.index);
	g_string_append(text, code_facts(problem->code)->name);
	if (json_is_number(unit))
		g_string_append_printf(text, " (unit %.0f)", json_number_value(unit));
	if (others)
		g_string_append_printf(text, " and %u more", others);
	g_string_append_printf(text, "; next: %s", remedy_for(problem));
}

static void append_counts(GString *text, const struct check_record *record)
{
	const guint warnings = record->warnings->len;
	guint passed = 0;
	guint busy = 0;

	for (guint i = 0; i < record->rows->len; i++) {
		const struct check_row *row = g_ptr_array_index(record->rows, i);

		passed += row->verdict == VERDICT_PASS;
		busy += row->busy != NULL;
	}
	if (record->rows->len)
		g_string_printf(text, "%u of %u %s%s passed", passed, record->rows->len,
				device_noun(g_ptr_array_index(record->rows, 0)),
				plural_s(record->rows->len));
	else
		g_string_assign(text, "no device was tested");
	if (busy)
		g_string_append_printf(text, ", %u busy", busy);
	if (warnings)
		g_string_append_printf(text, ", %u warning%s", warnings, plural_s(warnings));
	if (record->totals.verdict == VERDICT_ERROR)
		g_string_append(text, " (--strict)");
}

char *check_conclusion(const struct check_record *record)
{
	const struct check_problem *problem = gravest_problem(record);
	GString *text = g_string_new(NULL);

	if (problem)
		append_problem(text, record, problem);
	else if (record->was_interrupted)
		g_string_assign(text, "interrupted; next: retest");
	else
		append_counts(text, record);
	return g_string_free(text, FALSE);
}
