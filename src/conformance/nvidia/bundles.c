/*
 * Puts the embedded PTX into fat binaries, beside the machine code if the toolkit could make any.
 * Registration takes no other container, and not every toolkit has the program that writes one.
 */
#include "conformance/gpu/vendor.h"
#include "kernels/images.h"

#include <stdlib.h>

struct fatbin_header {
	uint32_t magic;
	uint16_t version;
	uint16_t header_bytes;
	uint64_t member_bytes;
};

struct member_header {
	uint16_t kind;
	uint16_t version;
	uint32_t header_bytes;
	uint64_t content_bytes;
	uint32_t compressed_bytes;
	uint32_t options_offset;
	uint16_t ptx_minor, ptx_major;
	uint32_t sm;
	uint32_t name_offset, name_bytes;
	uint64_t flags;
	uint64_t reserved[2];
	/* The driver follows options_offset here even when there are none. */
	struct {
		uint32_t offset, bytes;
		char text[8];
	} options;
};

static unsigned number_after(const char *text, const char *label)
{
	return (unsigned)strtoul(strstr(text, label) + strlen(label), NULL, 10);
}

static struct member_header describe_ptx(const char *ptx)
{
	enum {
		KIND_PTX = 1,
		FLAG_64_BIT = 0x01,
		FLAG_LINUX = 0x10,
	};
	const char *version = strstr(ptx, ".version");

	return (struct member_header){
		.kind = KIND_PTX,
		.version = 0x101,
		.header_bytes = sizeof(struct member_header),
		.content_bytes = divide_up(strlen(ptx) + 1, 8) * 8,
		.options_offset = offsetof(struct member_header, options),
		.options.offset = offsetof(struct member_header, options.text),
		.ptx_major = (uint16_t)number_after(version, " "),
		.ptx_minor = (uint16_t)number_after(version + 1, "."),
		.sm = number_after(ptx, ".target sm_"),
		.flags = FLAG_64_BIT | FLAG_LINUX,
	};
}

static const void *pack(const struct fatbin_header *machine_code, const char *ptx, size_t *bytes)
{
	const struct member_header member = describe_ptx(ptx);
	const uint64_t machine_bytes = machine_code ? machine_code->member_bytes : 0;
	const struct fatbin_header header = {
		.magic = 0xba55ed50,
		.version = 1,
		.header_bytes = sizeof(header),
		.member_bytes = machine_bytes + sizeof(member) + member.content_bytes,
	};

	*bytes = sizeof(header) + header.member_bytes;

	char *fatbin = g_malloc0(*bytes);
	char *at = mempcpy(fatbin, &header, sizeof(header));

	if (machine_code)
		at = mempcpy(at, (const char *)machine_code + machine_code->header_bytes,
			     machine_bytes);
	g_stpcpy(mempcpy(at, &member, sizeof(member)), ptx);
	return fatbin;
}

/* Machine code also runs on later minor versions, except on integrated GPUs. */
static bool has_machine_code(struct test *t)
{
	const hipDeviceProp_t *device = device_properties(t);

	for (int minor = device->minor; minor >= (device->integrated ? device->minor : 0);
	     minor--) {
		g_autofree char *name = g_strdup_printf("probe-sm_%d%d", device->major, minor);

		if (kernel_image(name))
			return true;
	}
	return false;
}

static void require_unset(struct test *t, const char *variable)
{
	if (g_strcmp0(g_getenv(variable), "1") == 0)
		test_skip(t, "needs the driver's own choice of code, but %s is set", variable);
}

void vendor_require_code(struct test *t, enum bundle bundle)
{
	if (bundle == BUNDLE_GENERIC || bundle == BUNDLE_GENERIC_COMPRESSED)
		require_unset(t, "CUDA_DISABLE_PTX_JIT");
	if (bundle != BUNDLE_MIXED && bundle != BUNDLE_MIXED_COMPRESSED)
		return;
	require_unset(t, "CUDA_FORCE_PTX_JIT");
	if (!has_machine_code(t))
		test_skip(t, "needs machine code for %s, but this build has only PTX for it",
			  t->info->architecture);
}

const void *vendor_pack(enum bundle bundle, size_t *bytes)
{
	if (bundle == BUNDLE_CASE_KERNELS)
		return pack(kernel_image("fatbin"), kernel_image("ptx"), bytes);
	return pack(bundle == BUNDLE_MIXED ? kernel_image("probe-fatbin") : NULL,
		    kernel_image("probe-ptx"), bytes);
}
