/* rcqt: checks that packages are installed, and what meta packages depend on. */
#include "base/text.h"
#include "modules/inspect/inspect.h"
#include "modules/inspect/packages.h"
#include "modules/modules.h"

#include <string.h>

struct rcqt_config {
	GStrv meta_packages, deb_packages, rpm_packages;
};

static const struct option_spec rcqt_options[] = {
	{ "package", OPTION_NAMES(struct rcqt_config, meta_packages),
	  .help = "Meta packages. Each must be installed, and so must what it directly depends on, "
		  "at the versions that it declares." },
	{ "debpackagelist", OPTION_NAMES(struct rcqt_config, deb_packages),
	  .help = "Packages that must be installed, where dpkg manages the system." },
	{ "rpmpackagelist", OPTION_NAMES(struct rcqt_config, rpm_packages),
	  .help = "The same where rpm does." },
	{ 0 },
};

struct audit {
	struct step *step;
	const struct package_manager *manager;
	GStrv listing;
	GString *wrong;
	unsigned wrong_count;
};

static void report_package(struct audit *audit, const struct package *package)
{
	g_autofree char *name = g_strconcat("package.", package->name, NULL);
	g_autofree char *required = g_strconcat("required.", package->name, NULL);

	if (package->required) {
		step_measure_text(audit->step, required, package->required);
		remarks_add(audit->wrong, "%s is %s, not %s", package->name, package->version,
			    package->required);
	} else if (!package->version) {
		remarks_add(audit->wrong, "%s is not installed", package->name);
	}
	step_measure_text(audit->step, name, package->version ? package->version : "N/A");
}

static void report_group(struct audit *audit, const char *kind, const char *title,
			 const GArray *packages)
{
	struct step *step = audit->step;
	unsigned missing = 0, mismatched = 0;

	step_measure_text(step, kind, title);
	for (guint i = 0; i < packages->len; i++) {
		const struct package *package = &g_array_index(packages, struct package, i);

		report_package(audit, package);
		missing += !package->version;
		mismatched += package->required != NULL;
	}
	step_measure(step, "packages_checked", packages->len, "");
	step_measure(step, "packages_installed", packages->len - missing - mismatched, "");
	step_measure(step, "packages_missing", missing, "");
	step_measure(step, "packages_mismatched", mismatched, "");
	step->checked += packages->len;
	audit->wrong_count += missing + mismatched;
}

static bool audit_meta_package(struct audit *audit, const char *name, GError **error)
{
	g_autoptr(GArray) packages = packages_new();
	g_autofree char *version = audit->manager->find(audit->listing, name);

	step_heartbeat(audit->step, "asking the package manager",
		       start_up_allowance_s(audit->step->options));
	if (version && !audit->manager->add_dependencies(audit->listing, name, packages, error))
		return false;
	if (packages->len == 0)
		packages_add(packages, name, version, NULL);
	report_group(audit, "meta_package", name, packages);
	return true;
}

static void audit_list(struct audit *audit, const char *key, char *const *names)
{
	g_autoptr(GArray) packages = packages_new();

	for (; names && *names; names++) {
		g_autofree char *version = audit->manager->find(audit->listing, *names);

		packages_add(packages, *names, version, NULL);
	}
	if (packages->len)
		report_group(audit, "package_list", key, packages);
}

static bool run_rcqt(struct step *step, const void *own_config, GError **error)
{
	const struct rcqt_config *config = own_config;
	g_auto(GStrv) listing = NULL;
	g_autoptr(GString) wrong = g_string_new(NULL);

	step_heartbeat(step, "listing the packages", start_up_allowance_s(step->options));

	const struct package_manager *manager = package_manager_find(&listing, error);
	struct audit audit = { step, manager, listing, wrong, 0 };
	const bool is_debian = manager == &dpkg_manager;
	const char *list_key = is_debian ? "debpackagelist" : "rpmpackagelist";

	if (!manager)
		return false;
	for (char **name = config->meta_packages; name && *name; name++) {
		if (!audit_meta_package(&audit, *name, error))
			return false;
	}
	audit_list(&audit, list_key, is_debian ? config->deb_packages : config->rpm_packages);
	if (audit.wrong_count)
		return set_problem(error, CODE_PACKAGE_MISSING, "%u of %u: %s", audit.wrong_count,
				   (unsigned)step->checked, wrong->str);
	if (step->checked == 0)
		return set_problem(error, CODE_UNSUPPORTED,
				   "%s manages this system, and the action has no "
				   "package or %s to check",
				   manager->name, list_key);
	return step_pass(step, "%u package%s installed as required, by %s", (unsigned)step->checked,
			 plural_s(step->checked), manager->name);
}

/* Nothing that a package tool could take for an option or a pattern. */
static bool check_names(const struct option_source *source, const char *key, char *const *names,
			GError **error)
{
	const size_t longest = 128;

	for (; names && *names; names++) {
		const size_t length =
			strspn(*names, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._:");
		g_autofree char *quoted = text_quote(*names);

		if (**names == '-' || (*names)[length] || length > longest)
			return option_problem(
				source, key, error,
				"%s cannot be the name of a package; use "
				"letters, digits and +-._: and separate names by spaces",
				quoted);
	}
	return true;
}

static bool finish_case(struct test_case *test_case, const struct option_source *source,
			GError **error)
{
	const struct rcqt_config *config = test_case->config;

	inspect_schedule(test_case);
	test_case->runs_on_host = true;
	return check_names(source, "package", config->meta_packages, error) &&
	       check_names(source, "debpackagelist", config->deb_packages, error) &&
	       check_names(source, "rpmpackagelist", config->rpm_packages, error);
}

static unsigned count_names(GStrv names)
{
	return names ? g_strv_length(names) : 0;
}

static char *describe(const void *own_config, double forced_s)
{
	const struct rcqt_config *config = own_config;
	const unsigned count = count_names(config->meta_packages);

	(void)forced_s;
	return g_strdup_printf("%u meta package%s, and a list of %u for dpkg or %u for rpm", count,
			       plural_s(count), count_names(config->deb_packages),
			       count_names(config->rpm_packages));
}

static void clear_config(void *own_config)
{
	struct rcqt_config *config = own_config;

	g_strfreev(config->meta_packages);
	g_strfreev(config->deb_packages);
	g_strfreev(config->rpm_packages);
}

static const struct option_group groups[] = { { rcqt_options, 0 }, { 0 } };

MODULE(rcqt) = {
	.name = "rcqt",
	.summary = "Checks that packages are installed. It runs once, and needs no device.",
	.config_size = sizeof(struct rcqt_config),
	.groups = groups,
	.finish_case = finish_case,
	.describe = describe,
	.run = run_rcqt,
	.clear_config = clear_config,
};
