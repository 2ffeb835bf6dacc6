/* smqt: checks the sizes and places of the memory windows that the firmware gave a device. */
#include "modules/inspect/inspect.h"
#include "modules/modules.h"
#include "platform/sysfs.h"

#include <inttypes.h>

enum {
	WINDOW_COUNT = 4,
	ROM_RESOURCE = 6,
	BAR_FLAG_BITS = 0xf,
};

/* RVS's names, and their lines in sysfs's `resource` file. */
static const struct {
	const char *name;
	unsigned resource;
} windows[WINDOW_COUNT] = { { "bar1", 0 }, { "bar2", 2 }, { "bar4", 5 }, { "bar5", ROM_RESOURCE } };

struct window_limits {
	uint64_t size, base_min, base_max;
};

struct smqt_config {
	struct window_limits limits[WINDOW_COUNT];
};

#define LIMIT(index, field) \
	OPTION_ADDRESS(struct smqt_config, limits[index].field), .required = true

static const struct option_spec smqt_options[] = {
	{ "bar1_req_size", LIMIT(0, size), .help = "The least size of PCI BAR 0, in bytes." },
	{ "bar1_base_addr_min", LIMIT(0, base_min),
	  .help = "The lowest address at which it may begin." },
	{ "bar1_base_addr_max", LIMIT(0, base_max), .help = "The highest." },
	{ "bar2_req_size", LIMIT(1, size), .help = "The least size of PCI BAR 2." },
	{ "bar2_base_addr_min", LIMIT(1, base_min),
	  .help = "The lowest address at which it may begin." },
	{ "bar2_base_addr_max", LIMIT(1, base_max), .help = "The highest." },
	{ "bar4_req_size", LIMIT(2, size), .help = "The least size of PCI BAR 5." },
	{ "bar4_base_addr_min", LIMIT(2, base_min),
	  .help = "The lowest address at which it may begin." },
	{ "bar4_base_addr_max", LIMIT(2, base_max), .help = "The highest." },
	{ "bar5_req_size", LIMIT(3, size),
	  .help = "The least size of the expansion ROM. A device that shows none gives a "
		  "warning." },
	{ 0 },
};

struct window {
	uint64_t base, size, flags;
};

/* A line holds the first address, the last and the flags; zeros for a window that is not there. */
static bool parse_window(const char *line, struct window *window)
{
	uint64_t fields[3];

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		char *end = NULL;

		fields[i] = g_ascii_strtoull(line, &end, 16);
		if (end == line)
			return false;
		line = end;
	}
	*window = (struct window){ fields[0], fields[1] > fields[0] ? fields[1] - fields[0] + 1 : 0,
				   fields[2] };
	return true;
}

static void measure(struct step *step, const char *window, const char *what, uint64_t value,
		    const char *unit)
{
	g_autofree char *name = g_strjoin("_", window, what, NULL);

	step_measure(step, name, (double)value, unit);
}

static void judge_window(struct step *step, size_t index, const struct window *window,
			 const struct window_limits *limits, GString *wrong)
{
	const char *name = windows[index].name;
	const bool is_rom = windows[index].resource == ROM_RESOURCE;

	measure(step, name, "size", window->size, "B");
	step->checked++;
	/* Virtual functions and many servers have none, and a GPU computes without it. */
	if (is_rom && window->size == 0 && limits->size > 0)
		step_warn(step, "the device shows no ROM, so bar5_req_size does not apply");
	else if (window->size < limits->size)
		remarks_add(wrong, "%s has %" PRIu64 " bytes, fewer than %" PRIu64, name,
			    window->size, limits->size);
	if (is_rom)
		return;
	measure(step, name, "base_addr", window->base, "");
	/* RVS prints an address with its register's flags, and users copy that into their limits.
	 */
	if ((window->base | (window->flags & BAR_FLAG_BITS)) < limits->base_min ||
	    window->base > limits->base_max)
		remarks_add(wrong,
			    "%s begins at 0x%" PRIx64 ", outside 0x%" PRIx64 " to 0x%" PRIx64, name,
			    window->base, limits->base_min, limits->base_max);
}

static bool run_smqt(struct step *step, const void *own_config, GError **error)
{
	const struct smqt_config *config = own_config;
	g_autofree char *folder = inspect_pci_folder(step, error);

	if (!folder)
		return false;

	g_autofree char *text = sysfs_text(folder, "resource");
	g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
	g_autoptr(GString) wrong = g_string_new(NULL);

	for (size_t i = 0; i < WINDOW_COUNT; i++) {
		struct window window;

		if (g_strv_length(lines) <= ROM_RESOURCE ||
		    !parse_window(lines[windows[i].resource], &window))
			return set_problem(error, CODE_UNSUPPORTED,
					   "%s/resource does not give the BARs", folder);
		judge_window(step, i, &window, &config->limits[i], wrong);
	}
	if (wrong->len)
		return set_problem(error, CODE_NOT_AS_REQUIRED, "%s", wrong->str);
	return step_pass(step, "the BARs are large enough, and where they should be");
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	const struct smqt_config *config = test_case->config;

	inspect_schedule(test_case);
	for (size_t i = 0; i < WINDOW_COUNT; i++) {
		g_autofree char *key = g_strconcat(windows[i].name, "_base_addr_min", NULL);

		if (config->limits[i].base_min > config->limits[i].base_max)
			return option_problem(source, key, error,
					      "%s is above its maximum; swap them", key);
	}
	return true;
}

static char *describe(const void *config, double forced_s)
{
	(void)config;
	(void)forced_s;
	return g_strdup("the sizes and addresses of 3 BARs, and the size of the ROM");
}

static const struct option_group groups[] = { { smqt_options, 0 }, { 0 } };

MODULE(smqt) = {
	.name = "smqt",
	.summary = "Checks the sizes and addresses of each device's PCI BARs.",
	.config_size = sizeof(struct smqt_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_smqt,
};
