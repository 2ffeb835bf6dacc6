/* gpuvet occupancy: how many blocks of a kernel one unit holds, with no device. */
#include "base/text.h"
#include "cli/arch_name.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "report/console.h"

#include <string.h>

/* As typed. */
struct occupancy_flags {
	char *arch, *registers, *block, *shared, *scalar_registers, *wave_size;
	gboolean cu_mode, opt_in;
};

struct launch {
	struct kernel_usage kernel;
	uint32_t block_size;
	uint64_t shared_bytes;
};

/* Says which flag the architecture has no use for, or returns NULL. */
static const char *find_misfit(const struct occupancy_flags *own,
			       const struct occupancy_limits *limits)
{
	if (limits->vendor == VENDOR_AMD && own->opt_in)
		return "--opt-in";
	if (limits->vendor != VENDOR_AMD && own->scalar_registers)
		return "--scalar-registers";
	if (!limits->amd.pairs_units && own->cu_mode)
		return "--cu-mode";
	return !limits->amd.pairs_units && own->wave_size ? "--wave-size" : NULL;
}

static bool read_launch(const struct occupancy_flags *own, const struct arch *arch,
			struct launch *launch, GError **error)
{
	const char *misfit = find_misfit(own, arch->limits);
	uint64_t registers = 0;
	uint64_t scalar_registers = 0;
	uint64_t block_size = 0;
	uint64_t shared_bytes = 0;

	if (!occupancy_is_known(arch->limits))
		return set_problem(error, CODE_USAGE, "the table has no occupancy limits for %s",
				   arch->name);
	if (misfit)
		return set_problem(error, CODE_USAGE, "%s does not apply to %s; leave it out",
				   misfit, arch->name);
	if (own->wave_size && strcmp(own->wave_size, "32") != 0 &&
	    strcmp(own->wave_size, "64") != 0)
		return bad_flag("wave-size", own->wave_size, "32 or 64", error);
	if (!flag_number("registers", own->registers, 0, INT32_MAX, &registers, error) ||
	    !flag_number("scalar-registers", own->scalar_registers, 0, INT32_MAX, &scalar_registers,
			 error) ||
	    !flag_number("block", own->block, 1, INT32_MAX, &block_size, error) ||
	    !flag_number("shared", own->shared, 0, INT32_MAX, &shared_bytes, error))
		return false;
	*launch = (struct launch){
		.kernel = {
			.registers = (uint32_t)registers,
			.scalar_registers = (uint32_t)scalar_registers,
			.wave_size = g_strcmp0(own->wave_size, "64") == 0 ? 64 : arch->limits->wave_size,
			.uses_cu_mode = own->cu_mode,
			.max_dynamic_shared_bytes = own->opt_in ? arch->limits->nvidia.shared_bytes_opt_in : 0,
		},
		.block_size = (uint32_t)block_size,
		.shared_bytes = shared_bytes,
	};
	return true;
}

static const char *unit_name(const struct occupancy_limits *limits,
			     const struct kernel_usage *kernel)
{
	if (limits->vendor == VENDOR_NVIDIA)
		return "SM";
	return limits->amd.pairs_units && !kernel->uses_cu_mode ? "WGP" : "CU";
}

static void print_other_readings(const struct occupancy_limits *limits, const struct launch *launch,
				 uint32_t blocks)
{
	struct occupancy_limits readings[OCCUPANCY_MAX_READINGS];
	const size_t count = occupancy_readings(limits, &launch->kernel, readings);
	uint32_t most = blocks;

	for (size_t i = 1; i < count; i++)
		most = MAX(most, occupancy_active(&readings[i], &launch->kernel, launch->block_size,
						  launch->shared_bytes)
					 .blocks);
	if (most > blocks)
		console_line(stdout, "Some ROCm releases answer up to %u.", most);
}

static void print_occupancy(const struct occupancy_limits *limits, const struct launch *launch)
{
	const struct occupancy occupancy =
		occupancy_active(limits, &launch->kernel, launch->block_size, launch->shared_bytes);
	g_autoptr(GString) binding = g_string_new(NULL);

	for (enum occupancy_resource i = 0; i < RESOURCE_COUNT; i++)
		if (occupancy.blocks_allowed_by[i] == occupancy.blocks)
			text_append_item(binding, " and ", occupancy_resource_name(i));
	console_line(stdout, "%u block%s per %s, limited by %s", occupancy.blocks,
		     plural_s(occupancy.blocks), unit_name(limits, &launch->kernel), binding->str);
	for (enum occupancy_resource i = 0; i < RESOURCE_COUNT; i++)
		if (occupancy.blocks_allowed_by[i] != OCCUPANCY_UNLIMITED)
			console_line(stdout, "  %-16s %u", occupancy_resource_name(i),
				     occupancy.blocks_allowed_by[i]);
	print_other_readings(limits, launch, occupancy.blocks);
	if (limits->vendor == VENDOR_NVIDIA && !launch->kernel.max_dynamic_shared_bytes &&
	    launch->shared_bytes > limits->nvidia.shared_bytes_per_block &&
	    launch->shared_bytes <= limits->nvidia.shared_bytes_opt_in)
		console_line(stdout,
			     "A kernel must opt in to that much shared memory; add --opt-in.");
}

static int calculate(const struct occupancy_flags *own, char **operands)
{
	g_autoptr(GError) error = NULL;
	struct target target;
	struct launch launch = { 0 };

	if (operands[0] || !own->arch || !own->registers || !own->block)
		return usage_error("occupancy takes --arch, --registers and --block, and no "
				   "operand; see `gpuvet occupancy --help`");

	const struct arch *arch = arch_named(own->arch, &target, &error);

	if (!arch || !read_launch(own, arch, &launch, &error))
		return usage_error("%s", error->message);
	print_occupancy(arch->limits, &launch);
	return EXIT_PASS;
}

int command_occupancy(char **arguments)
{
	struct occupancy_flags own = { 0 };
	const GOptionEntry entries[] = {
		TEXT_FLAG("arch", own.arch, "Such as gfx942 or sm_90", "NAME"),
		TEXT_FLAG("registers", own.registers,
			  "Registers for each thread (on AMD, VGPRs and AGPRs)", "R"),
		TEXT_FLAG("block", own.block, "Threads in a block", "B"),
		TEXT_FLAG("shared", own.shared,
			  "Bytes of shared memory for each block (default: 0)", "S"),
		SWITCH_FLAG("opt-in", own.opt_in,
			    "NVIDIA: the kernel has raised its limit on shared memory"),
		TEXT_FLAG("scalar-registers", own.scalar_registers,
			  "AMD: SGPRs for each wave (default: too few to matter)", "N"),
		TEXT_FLAG("wave-size", own.wave_size, "RDNA: 32 or 64 (default: 32)", "N"),
		SWITCH_FLAG("cu-mode", own.cu_mode, "RDNA: the kernel is built for CU mode"),
		{ 0 },
	};
	g_autoptr(GOptionContext) parser = command_parser(
		"occupancy", NULL,
		"Show how many blocks of a kernel one SM, CU or WGP holds, and what limits them.");
	g_autoptr(GError) error = NULL;

	g_option_context_add_main_entries(parser, entries, NULL);

	g_auto(GStrv) operands = command_parse(parser, arguments, &error);
	const int status = operands ? calculate(&own, operands) : usage_error("%s", error->message);
	char *const texts[] = { own.arch,   own.registers,	  own.block,
				own.shared, own.scalar_registers, own.wave_size };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		g_free(texts[i]);
	return status;
}
