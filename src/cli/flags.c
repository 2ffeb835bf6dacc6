#include "cli/flags.h"

#include "base/clock.h"
#include "base/input_file.h"
#include "base/text.h"
#include "platform/library.h"
#include "platform/loader.h"
#include "report/console.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define DEFAULT_HANG_TIMEOUT "30s"
#define FAULT_NAMES "bitflip, nan, stale, element, tile or row"

int usage_error(const char *format, ...)
{
	FORMATTED_TEXT(message, format);

	console_problem(CODE_USAGE, message);
	return EXIT_ERROR;
}

GOptionContext *command_parser(const char *command, const char *operands, const char *summary)
{
	g_autofree char *program = g_strconcat("gpuvet ", command, NULL);
	GOptionContext *parser = g_option_context_new(operands);

	g_set_prgname(program);
	g_option_context_set_summary(parser, summary);
	return parser;
}

/* These read as if they would add up. If the last one won, what the first names would go untested.
 */
static bool selects_once(char *const *arguments, GError **error)
{
	static const char *const selectors[] = { "--devices", "--only",	 "--baseline", "--job",
						 "--case",    "--nodes", "--partition" };

	for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++) {
		g_autofree char *with_value = g_strconcat(selectors[i], "=", NULL);
		unsigned times = 0;

		for (char *const *word = arguments; *word && strcmp(*word, "--") != 0; word++)
			times += strcmp(*word, selectors[i]) == 0 ||
				 g_str_has_prefix(*word, with_value);
		if (times > 1)
			return set_problem(error, CODE_USAGE,
					   "%s can be given only once; see `gpuvet %s --help`",
					   selectors[i], arguments[0]);
	}
	return true;
}

GStrv command_parse(GOptionContext *parser, char **arguments, GError **error)
{
	g_auto(GStrv) rest = g_strdupv(arguments);
	g_autoptr(GError) parse_error = NULL;

	if (!selects_once(arguments, error))
		return NULL;
	if (!g_option_context_parse_strv(parser, &rest, &parse_error)) {
		set_problem(error, CODE_USAGE, "%s; see `gpuvet %s --help`", parse_error->message,
			    arguments[0]);
		return NULL;
	}
	/* GLib leaves "--" in when an operand after it begins with a dash. */
	return g_strdupv(rest + (g_strcmp0(rest[1], "--") == 0 ? 2 : 1));
}

GOptionContext *flags_parser(struct flags *flags, const char *command, const char *operands,
			     const char *summary)
{
	const GOptionEntry entries[] = {
		TEXT_FLAG("platform", flags->platform, "amd, nvidia or cpu (default: every GPU)",
			  "NAME"),
		TEXT_FLAG("devices", flags->devices, "Indexes, UUIDs or PCI addresses, with commas",
			  "LIST"),
		TEXT_FLAG("hang-timeout", flags->hang_timeout,
			  "How long overdue work may be (default: " DEFAULT_HANG_TIMEOUT ")",
			  "TIME"),
		{ 0 },
	};
	GOptionContext *parser = command_parser(command, operands, summary);

	g_option_context_add_main_entries(parser, entries, NULL);
	return parser;
}

void flags_add_for_reports(GOptionContext *parser, struct report_files *files)
{
	const GOptionEntry entries[] = {
		TEXT_FLAG("html", files->html, "Write a report as one self-contained page", "FILE"),
		TEXT_FLAG("junit", files->junit, "Write a report as JUnit XML", "FILE"),
		TEXT_FLAG("prometheus", files->prometheus, "Write a report as Prometheus metrics",
			  "FILE"),
		{ 0 },
	};

	g_option_context_add_main_entries(parser, entries, NULL);
}

void flags_add_for_running(GOptionContext *parser, struct flags *flags)
{
	const GOptionEntry entries[] = {
		TEXT_FLAG("duration", flags->duration,
			  "Length of every round, such as 90s, 10m or 4h", "TIME"),
		TEXT_FLAG("seed", flags->seed, "Seed of all test data (default: random)", "N"),
		SWITCH_FLAG("strict", flags->strict, "Exit 2 if anything is skipped"),
		TEXT_FLAG("results", flags->results, "Write the results, as OCP JSON lines",
			  "FILE"),
		TEXT_FLAG("since", flags->since,
			  "Also judge the kernel log from then on: 2h (ago), @SECONDS or a date",
			  "TIME"),
		TEXT_FLAG("cublaslt", flags->cublaslt,
			  "NVIDIA's libcublasLt.so, if it is not found", "FILE"),
		TEXT_FLAG("inject", flags->inject, "Plant a fault: " FAULT_NAMES, "FAULT"),
		{ 0 },
	};

	g_option_context_add_main_entries(parser, entries, NULL);
	flags_add_for_reports(parser, &flags->reports);
}

bool bad_flag(const char *flag, const char *text, const char *remedy, GError **error)
{
	g_autofree char *quoted = text_quote(text);

	return set_problem(error, CODE_USAGE, "--%s cannot be %s; use %s", flag, quoted, remedy);
}

bool flag_number(const char *flag, const char *text, uint64_t min, uint64_t max, uint64_t *number,
		 GError **error)
{
	g_autofree char *remedy =
		g_strdup_printf("a whole number from %" PRIu64 " to %" PRIu64, min, max);
	guint64 parsed = *number;

	if (text && !g_ascii_string_to_unsigned(text, 10, min, max, &parsed, NULL))
		return bad_flag(flag, text, remedy, error);
	*number = parsed;
	return true;
}

bool flag_time(const char *flag, const char *text, double *seconds, GError **error)
{
	static const struct {
		const char *suffix;
		double seconds;
	} units[] = { { "", 1 },     { "ms", 1e-3 }, { "s", 1 },    { "m", 60 },
		      { "min", 60 }, { "h", 3600 },  { "d", 86400 } };
	const double longest_s = 1e9;
	char *end = NULL;
	const double number = g_ascii_strtod(text, &end);

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
		*seconds = number * units[i].seconds;
		if (strcmp(end, units[i].suffix) == 0 && *seconds > 0 && *seconds <= longest_s)
			return true;
	}
	return bad_flag(flag, text, "a positive time such as 500ms, 90s, 10m or 4h", error);
}

/* NaN unless it is seconds since 1970 after an @, or an ISO 8601 time, local by default. */
static double parse_moment(const char *text)
{
	g_autoptr(GTimeZone) zone = g_time_zone_new_local();
	g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, zone);
	guint64 unix_s = 0;

	if (*text == '@' && g_ascii_string_to_unsigned(text + 1, 10, 0, G_MAXINT64, &unix_s, NULL))
		return (double)unix_s;
	return time ? (double)g_date_time_to_unix(time) : (double)NAN;
}

static bool parse_since(const char *text, struct run_options *options, GError **error)
{
	const double now_s = clock_unix_s();

	if (!flag_time("since", text, &options->look_back_s, NULL))
		options->look_back_s = now_s - parse_moment(text);
	options->since_unix_s = floor(fmax(now_s - options->look_back_s, 0));
	return options->look_back_s > 0 ||
	       bad_flag("since", text,
			"an age such as 2h, or a past time such as @1767225600 "
			"or 2026-01-01T09:30:00",
			error);
}

static bool parse_fault(const char *text, enum injected_fault *fault, GError **error)
{
	static const char *const names[] = {
		[INJECT_BITFLIP] = "bitflip", [INJECT_NAN] = "nan",   [INJECT_STALE] = "stale",
		[INJECT_ELEMENT] = "element", [INJECT_TILE] = "tile", [INJECT_ROW] = "row",
	};

	for (*fault = INJECT_BITFLIP; *fault < G_N_ELEMENTS(names); (*fault)++) {
		if (strcmp(text, names[*fault]) == 0)
			return true;
	}
	return bad_flag("inject", text, FAULT_NAMES, error);
}

static bool resolve(const struct flags *flags, struct run_options *options, GError **error)
{
	static const char *const platforms[] = { "amd", "nvidia", "cpu", NULL };
	guint64 seed = g_random_int();

	*options = (struct run_options){
		.platform = flags->platform,
		.devices = g_strcmp0(flags->devices, "all") == 0 ? NULL : flags->devices,
		.strict = flags->strict,
		.reports = &flags->reports,
	};
	if (flags->platform && !g_strv_contains(platforms, flags->platform) &&
	    !platform_is_built(flags->platform))
		return bad_flag("platform", flags->platform, "amd, nvidia or cpu", error);
	if (flags->devices && !*flags->devices)
		return bad_flag("devices", "", "indexes, UUIDs or PCI addresses", error);
	if (flags->seed &&
	    !g_ascii_string_to_unsigned(flags->seed, 10, 0, G_MAXUINT64, &seed, NULL))
		return bad_flag("seed", flags->seed, "a whole number", error);
	if (flags->cublaslt && !*flags->cublaslt)
		return bad_flag("cublaslt", "", "the path of libcublasLt.so.12 or .13", error);
	if (flags->cublaslt) {
		g_autofree char *path = g_canonicalize_filename(flags->cublaslt, NULL);

		g_setenv(CUBLASLT_VARIABLE, path, TRUE);
	}
	options->seed = seed;
	return flag_time("hang-timeout",
			 flags->hang_timeout ? flags->hang_timeout : DEFAULT_HANG_TIMEOUT,
			 &options->hang_timeout_s, error) &&
	       (!flags->duration ||
		flag_time("duration", flags->duration, &options->duration_s, error)) &&
	       (!flags->since || parse_since(flags->since, options, error)) &&
	       (!flags->inject || parse_fault(flags->inject, &options->inject, error));
}

bool flags_name_outputs(const struct flags *flags)
{
	return flags->results || report_files_are_wanted(&flags->reports);
}

bool flags_spare_input(const struct flags *flags, const char *path, const char *what,
		       GError **error)
{
	const char *flag = flags->results && is_same_file(flags->results, path)
				   ? "results"
				   : report_files_replace(&flags->reports, path);

	return !flag || set_problem(error, CODE_USAGE, "--%s would overwrite %s; name another file",
				    flag, what);
}

GStrv flags_parse(GOptionContext *parser, char **arguments, const struct flags *flags,
		  struct run_options *options, GError **error)
{
	g_auto(GStrv) operands = command_parse(parser, arguments, error);

	if (!operands || !resolve(flags, options, error) ||
	    !report_files_check(&flags->reports, flags->results, error))
		return NULL;
	return g_steal_pointer(&operands);
}

char *flags_operand(const char *path)
{
	return g_strconcat(*path == '-' ? "./" : "", path, NULL);
}

char *flags_replay(const struct flags *flags, const struct run_options *options,
		   const char *const *command)
{
	g_autofree char *seed = g_strdup_printf("%" PRIu64, options->seed);
	const char *const repeated[][2] = {
		{ "--platform", flags->platform },
		{ "--duration", flags->duration },
		{ "--hang-timeout", flags->hang_timeout },
		{ "--cublaslt", flags->cublaslt },
		{ "--inject", flags->inject },
		{ "--seed", seed },
	};
	const char *words[2 * G_N_ELEMENTS(repeated) + 1] = { 0 };
	size_t count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++) {
		if (repeated[i][1]) {
			words[count++] = repeated[i][0];
			words[count++] = repeated[i][1];
		}
	}

	g_autofree char *own = text_command(command);
	g_autofree char *shared = text_command(words);

	return g_strjoin(" ", "gpuvet", own, shared, NULL);
}

void flags_clear(struct flags *flags)
{
	char *const texts[] = { flags->platform, flags->devices, flags->hang_timeout,
				flags->duration, flags->seed,	 flags->results,
				flags->inject,	 flags->since,	 flags->cublaslt };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	report_files_clear(&flags->reports);
	*flags = (struct flags){ 0 };
}

char *command_as_typed(char **arguments)
{
	g_autofree char *typed = text_command((const char *const *)arguments);

	return g_strconcat("gpuvet ", typed, NULL);
}
