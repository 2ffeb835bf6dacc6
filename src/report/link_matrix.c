#include "report/link_matrix.h"

#include "base/text.h"
#include "report/console.h"

#include <string.h>

struct cell {
	struct link_info link;
	double gb_per_s;
};

GArray *link_matrix_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct cell));
}

static struct cell *find_cell(const GArray *matrix, const char *source, const char *destination)
{
	for (guint i = 0; i < matrix->len; i++) {
		struct cell *cell = &g_array_index(matrix, struct cell, i);

		if (strcmp(cell->link.source, source) == 0 &&
		    strcmp(cell->link.destination, destination) == 0)
			return cell;
	}
	return NULL;
}

void link_matrix_add(GArray *matrix, const struct link_info *link, double gb_per_s)
{
	const struct cell cell = { *link, gb_per_s };
	struct cell *earlier = find_cell(matrix, link->source, link->destination);

	if (earlier)
		earlier->gb_per_s = fmin(earlier->gb_per_s, gb_per_s);
	else
		g_array_append_val(matrix, cell);
}

static GPtrArray *labels_of(const GArray *matrix, bool sources)
{
	GPtrArray *labels = g_ptr_array_new();

	for (guint i = 0; i < matrix->len; i++) {
		struct link_info *link = &g_array_index(matrix, struct cell, i).link;
		char *label = sources ? link->source : link->destination;

		if (!texts_have(labels, label))
			g_ptr_array_add(labels, label);
	}
	g_ptr_array_sort(labels, text_natural_order_in_array);
	return labels;
}

void link_matrix_print(GArray *matrix, const char *title)
{
	if (matrix->len == 0)
		return;

	g_autoptr(GPtrArray) rows = labels_of(matrix, true);
	g_autoptr(GPtrArray) columns = labels_of(matrix, false);
	g_autoptr(GString) line = g_string_new(NULL);
	bool has_indirect = false;

	console_line(stdout, "%s: GB/s from each row to each column", title);
	for (guint column = 0; column < columns->len; column++)
		g_string_append_printf(line, " %8s", (const char *)columns->pdata[column]);
	console_line(stdout, "  %-7s%s", "", line->str);
	for (guint row = 0; row < rows->len; row++) {
		g_string_truncate(line, 0);
		for (guint column = 0; column < columns->len; column++) {
			const struct cell *cell =
				find_cell(matrix, rows->pdata[row], columns->pdata[column]);
			const bool is_indirect = cell && cell->link.is_indirect;
			const char *mark = is_indirect ? "*" : "";
			g_autofree char *text =
				cell ? g_strdup_printf("%s%.1f", mark, cell->gb_per_s)
				     : g_strdup("-");

			g_string_append_printf(line, " %8s", text);
			has_indirect |= is_indirect;
		}
		console_line(stdout, "  %-7s%s", (const char *)rows->pdata[row], line->str);
	}
	if (has_indirect)
		console_line(stdout, "  * through the host, as the two are not peers");
	g_array_set_size(matrix, 0);
}
