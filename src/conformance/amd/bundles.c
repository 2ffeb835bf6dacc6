/* Puts the embedded code objects into bundles. */
#include "conformance/amd/offload_bundle.h"
#include "conformance/gpu/vendor.h"
#include "kernels/images.h"

static const void *code_object(enum bundle bundle, const char *target)
{
	g_autofree char *name =
		g_strconcat(bundle == BUNDLE_CASE_KERNELS ? "" : "probe-", target, NULL);

	return target ? kernel_image(name) : NULL;
}

static void add_once(GArray *objects, enum bundle bundle, const char *target)
{
	const struct code_object object = { target, code_object(bundle, target) };

	for (guint i = 0; i < objects->len; i++) {
		if (g_array_index(objects, struct code_object, i).elf == object.elf)
			return;
	}
	if (object.elf)
		g_array_append_val(objects, object);
}

/* With every architecture's code, so that the choice among them is the runtime's. */
const void *vendor_pack(enum bundle bundle, size_t *bytes)
{
	g_autoptr(GArray) objects = g_array_new(FALSE, FALSE, sizeof(struct code_object));

	for (size_t i = 0; arch_at(i); i++) {
		if (bundle != BUNDLE_GENERIC)
			add_once(objects, bundle, arch_at(i)->name);
		add_once(objects, bundle, arch_at(i)->generic_target);
	}
	return offload_bundle_new(&g_array_index(objects, struct code_object, 0), objects->len,
				  bytes);
}

void vendor_require_code(struct test *t, enum bundle bundle)
{
	const struct arch *arch = device_arch(t);
	const bool has_specific = arch && code_object(bundle, arch->name);
	const bool has_generic = arch && code_object(bundle, arch->generic_target);

	if (bundle == BUNDLE_CASE_KERNELS) {
		if (!has_specific && !has_generic)
			test_fail(t, SITE("loading the kernels"), CODE_NOT_BUILT,
				  "none was built for %s", t->info->architecture);
	} else if (!has_generic) {
		test_skip(t, "needs generic code for %s, but this build's clang could not make it",
			  t->info->architecture);
	} else if (!has_specific && (bundle == BUNDLE_MIXED || bundle == BUNDLE_MIXED_COMPRESSED)) {
		test_skip(t, "needs code for %s itself, but this build has only its family's",
			  t->info->architecture);
	}
}
