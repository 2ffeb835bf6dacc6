/* gpuvet arch: what the architecture table says, with no device. */
#include "base/text.h"
#include "cli/arch_name.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "report/console.h"

#include <inttypes.h>

G_GNUC_PRINTF(2, 3)
static void print_fact(const char *label, const char *format, ...)
{
	FORMATTED_TEXT(value, format);

	console_line(stdout, "%s: %s", label, value);
}

static void print_mode(const char *label, enum target_mode mode)
{
	static const char *const words[] = { [TARGET_MODE_ANY] = "any",
					     [TARGET_MODE_OFF] = "off",
					     [TARGET_MODE_ON] = "on" };

	print_fact(label, "%s", words[mode]);
}

static void print_features(const struct arch *arch, const struct target *target)
{
	static const struct {
		const char *label;
		enum arch_feature feature;
	} features[] = {
		{ "fine-grained memory", ARCH_FINE_GRAINED_MEMORY },
		{ "HMM", ARCH_HMM },
		{ "textures", ARCH_TEXTURES },
	};

	if (arch->features & ARCH_SRAMECC)
		print_mode("sramecc", target->sramecc);
	if (arch->features & ARCH_XNACK)
		print_mode("xnack", target->xnack);
	for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
		print_fact(features[i].label, "%s",
			   arch->features & features[i].feature ? "yes" : "no");
}

static void print_amd_limits(const struct amd_limits *amd)
{
	print_fact("unit", "%s", amd->pairs_units ? "WGP (2 CUs)" : "CU");
	print_fact("SIMDs per CU", "%u", amd->simds);
	print_fact("waves per SIMD", "%u", amd->waves_per_simd);
	print_fact("vector registers per lane", "%u, in steps of %u", amd->vector_registers,
		   amd->vector_granule);
	if (amd->scalar_registers)
		print_fact("scalar registers per SIMD", "%u", amd->scalar_registers);
}

static void print_nvidia_limits(const struct nvidia_limits *nvidia)
{
	print_fact("unit", "SM");
	print_fact("threads per SM", "%u", nvidia->threads_per_unit);
	print_fact("blocks per SM", "%u", nvidia->blocks_per_unit);
	print_fact("registers per SM", "%u", nvidia->registers_per_unit);
	print_fact("shared bytes per block",
		   "%" PRIu64 ", or %" PRIu64 " for a kernel that opts in",
		   nvidia->shared_bytes_per_block, nvidia->shared_bytes_opt_in);
	print_fact("reserved shared bytes per block", "%" PRIu64, nvidia->reserved_shared_bytes);
}

static void print_arch(const struct arch *arch, const struct target *target)
{
	const struct occupancy_limits *limits = arch->limits;
	const bool is_amd = limits->vendor == VENDOR_AMD;

	print_fact("architecture", "%s", arch->name);
	print_fact("vendor", "%s", is_amd ? "AMD" : "NVIDIA");
	print_features(arch, target);
	print_fact("families", "%s", *arch->families ? arch->families : "none");
	print_fact("generic target", "%s", arch->generic_target ? arch->generic_target : "none");
	if (arch->elf_machine)
		print_fact("ELF machine", "0x%02x", arch->elf_machine);
	print_fact("wave size", "%u", limits->wave_size);
	if (!occupancy_is_known(limits)) {
		print_fact("occupancy limits", "unknown");
		return;
	}
	print_fact("threads per block", "%u", limits->threads_per_block);
	if (is_amd)
		print_amd_limits(&limits->amd);
	else
		print_nvidia_limits(&limits->nvidia);
	print_fact(is_amd ? "shared bytes per CU" : "shared bytes per SM", "%" PRIu64,
		   limits->shared_bytes_per_unit);
}

/* False if the name is neither a generic target's nor a family's. */
static bool print_group(const char *name)
{
	struct target target;
	const struct generic_target *generic =
		target_parse(name, &target, NULL) ? generic_target_find(target.processor) : NULL;
	g_autoptr(GString) members = arch_members(generic ? generic->name : name);

	if (!members->len || arch_find(name))
		return false;
	if (generic) {
		print_fact("generic target", "%s", generic->name);
		print_fact("ELF machine", "0x%02x", generic->elf_machine);
	} else {
		print_fact("family", "%s", name);
	}
	print_fact("architectures", "%s", members->str);
	return true;
}

int command_arch(char **arguments)
{
	g_autoptr(GOptionContext) parser = command_parser(
		"arch", "[NAME]",
		"Show the facts of an architecture, such as gfx942:xnack- or sm_90, or the members "
		"of a\nfamily or generic target. With no name, list the architectures.");
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) names = command_parse(parser, arguments, &error);
	struct target target;

	if (!names)
		return usage_error("%s", error->message);
	if (g_strv_length(names) > 1)
		return usage_error("arch takes one name; see `gpuvet arch --help`");
	for (size_t i = 0; !names[0] && arch_at(i); i++)
		puts(arch_at(i)->name);
	if (!names[0] || print_group(names[0]))
		return EXIT_PASS;

	const struct arch *arch = arch_named(names[0], &target, &error);

	if (!arch)
		return usage_error("%s", error->message);
	print_arch(arch, &target);
	return EXIT_PASS;
}
