/* The program as the second process of a case. The worker's side is harness/partner.c. */
#include "conformance/partner_link.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Only the outcome goes back to the worker. */
static void drop_heartbeat(struct step *step G_GNUC_UNUSED, const char *activity G_GNUC_UNUSED,
			   double allowance_s G_GNUC_UNUSED)
{
}

static void drop_warning(struct step *step G_GNUC_UNUSED, const char *format G_GNUC_UNUSED, ...)
{
}

static void drop_measurement(struct step *step G_GNUC_UNUSED, const char *name G_GNUC_UNUSED,
			     double value G_GNUC_UNUSED, const char *unit G_GNUC_UNUSED)
{
}

const struct step_calls silent_step_calls = { drop_heartbeat, drop_warning, drop_measurement,
					      step_pass };

static bool run_partner(struct step *step, const char *name, GError **error)
{
	const struct catalog_entry *entry = catalog_find(step->info, name, error);
	const struct suite *suite = catalog_suite();

	return entry && suite->run(suite->partner_of(entry), step, &silent_step_calls, error);
}

void partner_serve(void)
{
	struct partner_request request;

	if (recv(PARTNER_SOCKET, &request, sizeof(request), MSG_DONTWAIT) != sizeof(request) ||
	    prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != request.worker)
		return;

	const struct run_options options = { .inject = request.inject };
	struct step step = { .info = &request.info, .options = &options, .seed = request.seed };
	struct partner_note outcome = { .kind = NOTE_OUTCOME, .code = CODE_PASS };
	GError *error = NULL;

	if (!run_partner(&step, request.case_name, &error)) {
		outcome.code = problem_code(error);
		g_strlcpy(outcome.content, error->message, sizeof(outcome.content));
	}
	outcome.checked = step.checked;
	send(PARTNER_SOCKET, &outcome, sizeof(outcome), MSG_NOSIGNAL);
	/* To leave with a note unread would reset the socket, and so hide the outcome. */
	for (;;)
		pause();
}
