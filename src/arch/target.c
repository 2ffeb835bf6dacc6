/* Reads the names that runtimes, compilers and users give to architectures. */
#include "arch/arch.h"
#include "base/codes.h"

#include <string.h>

#define HSA_PREFIX "amdgcn-amd-amdhsa--"
#define DIGITS "0123456789"

/* gfx90a, or gfx9-4-generic. */
static bool is_amd_processor(const char *name)
{
	if (!g_str_has_prefix(name, "gfx") || !g_ascii_isdigit(name[strlen("gfx")]))
		return false;
	name += strlen("gfx");
	name += strspn(name, DIGITS "abcdef");
	while (*name == '-' && strspn(name + 1, DIGITS G_CSET_a_2_z))
		name += 1 + strspn(name + 1, DIGITS G_CSET_a_2_z);
	return !*name;
}

/* Drops the letter of sm_90a and sm_100f, which selects instructions and not a chip. */
static bool read_nvidia_processor(char *name)
{
	static const char *const endings[] = { "", "a", "f", NULL };

	if (!g_str_has_prefix(name, "sm_"))
		return false;

	char *number = name + strlen("sm_");
	const size_t digits = strspn(number, DIGITS);

	if (*number == '0' || digits < 2 || digits > 3 ||
	    !g_strv_contains(endings, number + digits))
		return false;
	number[digits] = '\0';
	return true;
}

static bool read_mode(const char *text, struct target *target, GError **error)
{
	const struct arch *arch = arch_find(target->processor);
	const struct {
		const char *name;
		enum arch_feature feature;
		enum target_mode *mode;
	} modes[] = { { "sramecc", ARCH_SRAMECC, &target->sramecc },
		      { "xnack", ARCH_XNACK, &target->xnack } };

	for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
		if (!g_str_has_prefix(text, modes[i].name))
			continue;

		const char *sign = text + strlen(modes[i].name);

		if (strcmp(sign, "+") != 0 && strcmp(sign, "-") != 0)
			break;
		if (*modes[i].mode != TARGET_MODE_ANY)
			return set_problem(error, CODE_USAGE, "%s is set twice", modes[i].name);
		if (arch && !(arch->features & modes[i].feature))
			return set_problem(error, CODE_USAGE, "%s has no %s mode", arch->name,
					   modes[i].name);
		*modes[i].mode = *sign == '+' ? TARGET_MODE_ON : TARGET_MODE_OFF;
		return true;
	}
	return set_problem(error, CODE_USAGE,
			   "each ':' must be followed by sramecc+, sramecc-, xnack+ or xnack-");
}

bool target_parse(const char *text, struct target *target, GError **error)
{
	const bool has_prefix = g_str_has_prefix(text, HSA_PREFIX);
	g_auto(GStrv) parts = g_strsplit(has_prefix ? text + strlen(HSA_PREFIX) : text, ":", 4);
	const bool fits = parts[0] && strlen(parts[0]) < sizeof(target->processor);
	const bool is_nvidia = fits && !has_prefix && !parts[1] && read_nvidia_processor(parts[0]);

	*target = (struct target){ 0 };
	if (!is_nvidia && !(fits && is_amd_processor(parts[0])))
		return set_problem(error, CODE_USAGE,
				   "expected a name such as gfx942, gfx90a:xnack- or sm_90");
	g_strlcpy(target->processor, parts[0], sizeof(target->processor));
	for (char **mode = parts + 1; *mode; mode++)
		if (!read_mode(*mode, target, error))
			return false;
	return true;
}
