#include "fleet/progress.h"

#include "base/clock.h"
#include "base/text.h"
#include "report/console.h"

#include <unistd.h>

#define LIVE_INTERVAL_S 0.25
#define PIPE_INTERVAL_S 10.0

void fleet_progress_init(struct fleet_progress *progress)
{
	*progress = (struct fleet_progress){
		.is_live = console_is_live(),
		.start_s = clock_now_s(),
	};
	live_view_init(&progress->live);
}

void fleet_progress_clear(struct fleet_progress *progress)
{
	live_view_erase(&progress->live);
	live_view_clear(&progress->live);
	g_free(progress->shown);
}

static char *count_nodes(const GPtrArray *nodes)
{
	unsigned counts[NODE_STATES] = { 0 };

	for (guint i = 0; i < nodes->len; i++)
		counts[((const struct node *)nodes->pdata[i])->state]++;
	return g_strdup_printf("%u waiting, %u running, %u passed, %u failed, %u untested",
			       counts[NODE_WAITING] + counts[NODE_SUBMITTED] + counts[NODE_GREETED],
			       counts[NODE_RUNNING], counts[NODE_PASSED], counts[NODE_FAILED],
			       counts[NODE_UNTESTED]);
}

void fleet_progress_show(struct fleet_progress *progress, const GPtrArray *nodes)
{
	const double now_s = clock_now_s();

	if (progress->shown &&
	    now_s - progress->shown_s < (progress->is_live ? LIVE_INTERVAL_S : PIPE_INTERVAL_S))
		return;

	const unsigned elapsed_s = (unsigned)(now_s - progress->start_s);
	char *counts = count_nodes(nodes);
	g_autofree char *line = g_strdup_printf("%u:%02u:%02u  %s", elapsed_s / 3600,
						elapsed_s / 60 % 60, elapsed_s % 60, counts);

	if (progress->is_live) {
		live_view_erase(&progress->live);
		live_view_set(&progress->live, 0, line);
		live_view_draw(&progress->live);
	} else if (g_strcmp0(counts, progress->shown) != 0) {
		puts(line);
	}
	fflush(stdout);
	g_free(progress->shown);
	progress->shown = counts;
	progress->shown_s = now_s;
}

void fleet_progress_say(struct fleet_progress *progress, const char *format, ...)
{
	FORMATTED_TEXT(line, format);

	live_view_erase(&progress->live);
	console_line(stdout, "%s", line);
	fflush(stdout);
}
