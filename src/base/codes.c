#include "base/codes.h"

#include <stdarg.h>
#include <string.h>

static const struct code_facts codes[CODE_COUNT] = {
	[CODE_PASS] = { "pass", VERDICT_PASS, "The work was done and checked.", NULL },

	[CODE_FAULTY_UNIT] = { "faulty-unit", VERDICT_FAIL,
			       "A compute unit got a result wrong that others, or the host, got "
			       "right.",
			       "Take the device out of service and request an RMA, quoting the "
			       "unit and the work. A clean retest does not clear it: such faults "
			       "come and go." },
	[CODE_WRONG_RESULT] = { "wrong-result", VERDICT_FAIL, "A computed result was wrong.",
				"Take the device out of service and replay the run on another. If "
				"that passes, request an RMA; if it fails alike, suspect the BLAS "
				"library." },
	[CODE_MEMORY_ERROR] = { "memory-error", VERDICT_FAIL,
				"Memory did not hold what was written to it.",
				"Take the device out of service, reset it and replay the run. If "
				"errors recur, request an RMA." },
	[CODE_CORRUPT_TRANSFER] = { "corrupt-transfer", VERDICT_FAIL,
				    "Data changed on its way across a link.",
				    "Run mem on both ends. If they pass, reseat the card and check "
				    "the link's error counters." },
	[CODE_BELOW_FLOOR] = { "below-floor", VERDICT_FAIL,
			       "A rate is below `min_rate`, `min_share` or `auto_floor`.",
			       "Check that the floor suits this model, then the link's speed and "
			       "width, the clocks, and whether another job is using the device." },
	[CODE_LAGGING] = { "lagging", VERDICT_FAIL,
			   "Twice in a row, a rate was more than `max_lag` behind that of the "
			   "device's siblings or of the baseline.",
			   "Compare its clocks, temperature, power limit and link with theirs, and "
			   "retest. If it stays behind, reseat the card, then request an RMA." },
	[CODE_NOT_PEERS] = { "not-peers", VERDICT_FAIL,
			     "Two devices that the config pairs cannot reach each other directly.",
			     "Check the links between the devices, the fabric manager, and the "
			     "IOMMU and ACS settings." },
	[CODE_TARGET_MISSED] = { "target-missed", VERDICT_FAIL,
				 "A rate, a power or a swing did not reach its target.",
				 "Check that the target suits this model, then its power limit, "
				 "its cooling and whether another job is using it." },
	[CODE_TARGET_NOT_HELD] = { "target-not-held", VERDICT_FAIL,
				   "A rate or a power reached its target, but did not hold it.",
				   "Check the cooling and the power supply, and whether another "
				   "job started on the device." },
	[CODE_OVERHEATED] = { "overheated", VERDICT_FAIL,
			      "The temperature reached the config's limit.",
			      "Check the fans, the airflow or the coolant, and the heat sink." },
	[CODE_NONCONFORMING] = { "nonconforming", VERDICT_FAIL,
				 "The runtime did not do what its API promises.",
				 "Replay it on another device. If that fails alike, change the "
				 "driver or the runtime, and report it to the vendor." },
	[CODE_NOT_AS_REQUIRED] = { "not-as-required", VERDICT_FAIL,
				   "A property of the device is not what the config requires.",
				   "Check that the config suits this model, then the slot, the "
				   "driver and the firmware's settings." },
	[CODE_PACKAGE_MISSING] = { "package-missing", VERDICT_FAIL,
				   "A package is not installed, or not at the required version.",
				   "Install it, or check that the config suits this release." },
	[CODE_OUT_OF_BOUNDS] = { "out-of-bounds", VERDICT_FAIL,
				 "A sensor's reading left the bounds that the config sets.",
				 "Check that the bounds suit this model, then its cooling and its "
				 "power supply." },
	[CODE_CHECK_BLIND] = { "check-blind", VERDICT_FAIL,
			       "A check missed a planted error or did not cover all the work, or a "
			       "timer stood still.",
			       "Trust no result from this device. Retest; if other devices do the "
			       "same, report it as a gpuvet bug." },
	[CODE_DEVICE_FAULT] = { "device-fault", VERDICT_FAIL,
				"The runtime reported an error in work that the device had "
				"accepted.",
				"Read the kernel log, reset the device and retest. If it recurs, "
				"request an RMA." },
	[CODE_DEVICE_MISSING] = { "device-missing", VERDICT_FAIL,
				  "A config names a device that the node lacks.",
				  "Compare the config with `gpuvet list`; if the device should be "
				  "there, read the kernel log." },
	[CODE_HANG] = { "hang", VERDICT_FAIL, "Work was overdue by more than the hang timeout.",
			"Read the kernel log, reset the device or reboot, and retest. If it "
			"recurs, request an RMA." },
	[CODE_CRASH] = { "crash", VERDICT_FAIL,
			 "The process that drives the device ended abruptly.",
			 "Read the kernel log and retest. If every device crashes, suspect the "
			 "driver or its libraries." },
	[CODE_GPU_MISSING] = { "gpu-missing", VERDICT_FAIL,
			       "A GPU is on the PCI bus but not in the runtime, has dropped off "
			       "the bus, or is missing from `--expect-gpus`.",
			       "Read the kernel log, check the driver and the partition mode, and "
			       "power-cycle the node. If it stays missing, reseat or replace the "
			       "GPU." },
	[CODE_ECC_ERROR] = { "ecc-error", VERDICT_FAIL,
			     "The device had a memory error that ECC could not correct.",
			     "Reset the device, so that it retires the memory, and retest. If it "
			     "recurs, request an RMA." },
	[CODE_RESET_NEEDED] = { "reset-needed", VERDICT_FAIL,
				"A repair, such as a row remap, waits for a reset.",
				"Drain the device, reset it and retest." },
	[CODE_MEMORY_WORN_OUT] = { "memory-worn-out", VERDICT_FAIL,
				   "The device can no longer repair its memory.",
				   "Take the device out of service and request an RMA." },
	[CODE_SLOWDOWN] = { "slowdown", VERDICT_FAIL,
			    "Heat or a hardware signal held the clocks down.",
			    "Check the airflow, the heat sink, the power supply and its cables, "
			    "and retest." },
	[CODE_LINK_FAULT] = { "link-fault", VERDICT_FAIL,
			      "A PCIe, NVLink or xGMI link had errors, went down or ran below its "
			      "speed.",
			      "Reset the device and retest. If it recurs, reseat the card and its "
			      "risers, cables or bridges." },
	[CODE_DRIVER_REPORT] = { "driver-report", VERDICT_FAIL,
				 "The driver logged a fault, a hang or a reset of the device.",
				 "Read the kernel log around that message, reset the device and "
				 "retest. If it recurs, request an RMA." },
	[CODE_TEST_FAILED] = { "test-failed", VERDICT_FAIL, "A test of an external suite failed.",
			       "Read its output, and replay it on another device to tell a faulty "
			       "GPU from faulty software." },
	[CODE_TIMEOUT] = { "timeout", VERDICT_FAIL, "A case outran its job's `timeout`.",
			   "Raise the timeout if the case is merely long; otherwise read the "
			   "kernel log." },

	[CODE_USAGE] = { "usage", VERDICT_ERROR, "The command line is wrong; the message says how.",
			 NULL },
	[CODE_BAD_INPUT] = { "bad-input", VERDICT_ERROR,
			     "A file is wrong; the message gives its line and the remedy.", NULL },
	[CODE_NO_DEVICE] = { "no-device", VERDICT_ERROR, "No GPU was found.",
			     "Check the driver and any visibility mask. To test the CPU instead, "
			     "add --platform cpu." },
	[CODE_NOT_BUILT] = { "not-built", VERDICT_ERROR,
			     "This build lacks the plug-in, or kernels for the device.",
			     "Install the vendor's SDK and clang, then build gpuvet again." },
	[CODE_LIBRARY_MISSING] = { "library-missing", VERDICT_ERROR,
				   "A library, or a symbol in one, could not be loaded.",
				   "Install the library, or add its folder to LD_LIBRARY_PATH." },
	[CODE_DRIVER] = { "driver", VERDICT_ERROR,
			  "The driver or its runtime would not start the device.",
			  "Check that the driver is loaded, is new enough for this build, and "
			  "that this user may open the device." },
	[CODE_LIBRARY_CALL] = { "library-call", VERDICT_ERROR,
				"A BLAS call failed on a device that still works.",
				"Check that the library's version suits the driver and the "
				"device." },
	[CODE_OUT_OF_MEMORY] = { "out-of-memory", VERDICT_ERROR,
				 "The work does not fit in the memory that is free.",
				 "Use smaller sizes, or stop the process that holds the memory." },
	[CODE_UNITS_UNSEEN] = { "units-unseen", VERDICT_ERROR,
				"Some compute units never ran the test.",
				"Remove any CU mask or MPS limit, stop other jobs on the device, "
				"and retest." },
	[CODE_NOTHING_RAN] = { "nothing-ran", VERDICT_ERROR,
			       "An external suite did not list its tests, or did not run one.",
			       "Run the suite's program by hand, and check that it is built and "
			       "finds its libraries." },
	[CODE_HEALTH_UNKNOWN] = { "health-unknown", VERDICT_ERROR,
				  "The health counters, or a sensor that a verdict needs, stopped "
				  "answering or began too late; or `--since` cannot read the "
				  "kernel log.",
				  "For the log, run as root. Otherwise see whether nvidia-smi or "
				  "amd-smi answers; if not, reset the device or reboot." },
	[CODE_SYSTEM] = { "system", VERDICT_ERROR,
			  "The host refused something, such as a file or a process.",
			  "Fix the cause on the host and run again." },
	[CODE_INTERRUPTED] = { "interrupted", VERDICT_ERROR,
			       "A signal or a failed watch stopped the run.",
			       "Run again for a verdict." },
	[CODE_INCOMPLETE] = { "incomplete", VERDICT_ERROR,
			      "A results file is cut short or damaged.",
			      "If the node went down under the test, read its logs and suspect "
			      "its power or the GPUs then at work. Run again for a verdict." },
	[CODE_UNTESTED] = { "untested", VERDICT_ERROR,
			    "A node gave no verdict, or its run checked nothing.",
			    "Remove the cause, and run again on that node." },

	[CODE_UNSUPPORTED] = { "unsupported", VERDICT_SKIP,
			       "The device or its software lacks something that the case needs.",
			       NULL },
	[CODE_NOT_SELECTED] = { "not-selected", VERDICT_SKIP,
				"The action selects none of the devices under test.", NULL },
	[CODE_DISABLED] = { "disabled", VERDICT_SKIP,
			    "A list disables the case, or it is hazardous.", NULL },
	[CODE_BUSY] = { "busy", VERDICT_SKIP,
			"Another job is using the device, so no work is put on it.", NULL },
	[CODE_NO_BLAS] = { "no-blas", VERDICT_SKIP,
			   "No BLAS library serves the device, and the action has `without_blas: "
			   "skip`.",
			   NULL },
};

const struct code_facts *code_facts(enum code code)
{
	return &codes[code];
}

enum code code_named(const char *name)
{
	enum code code = CODE_PASS;

	while (code < CODE_COUNT && strcmp(codes[code].name, name) != 0)
		code++;
	return code;
}

const char *code_remedy(enum code code)
{
	static const char set_up[] = "fix the set-up";
	static const char *const remedies[CODE_COUNT] = {
		[CODE_FAULTY_UNIT] = "RMA",	 [CODE_MEMORY_WORN_OUT] = "RMA",
		[CODE_MEMORY_ERROR] = "reset",	 [CODE_DEVICE_FAULT] = "reset",
		[CODE_HANG] = "reset",		 [CODE_GPU_MISSING] = "reset",
		[CODE_ECC_ERROR] = "reset",	 [CODE_RESET_NEEDED] = "reset",
		[CODE_LINK_FAULT] = "reset",	 [CODE_DRIVER_REPORT] = "reset",
		[CODE_TARGET_MISSED] = set_up,	 [CODE_TARGET_NOT_HELD] = set_up,
		[CODE_OVERHEATED] = set_up,	 [CODE_NOT_AS_REQUIRED] = set_up,
		[CODE_PACKAGE_MISSING] = set_up, [CODE_OUT_OF_BOUNDS] = set_up,
		[CODE_SLOWDOWN] = set_up,	 [CODE_BELOW_FLOOR] = set_up,
		[CODE_NOT_PEERS] = set_up,	 [CODE_INTERRUPTED] = "retest",
	};

	if (remedies[code] || codes[code].verdict < VERDICT_ERROR)
		return remedies[code];
	return codes[code].verdict == VERDICT_FAIL ? "retest" : set_up;
}

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[VERDICT_COUNT] = {
		[VERDICT_SKIP] = "skip",
		[VERDICT_PASS] = "pass",
		[VERDICT_ERROR] = "error",
		[VERDICT_FAIL] = "fail",
	};

	return names[verdict];
}

static GQuark problem_domain(void)
{
	return g_quark_from_string("gpuvet");
}

bool set_problem(GError **error, enum code code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error, g_error_new_valist(problem_domain(), (int)code, format, args));
	va_end(args);
	return false;
}

enum code problem_code(const GError *error)
{
	return error->domain == problem_domain() ? (enum code)error->code : CODE_SYSTEM;
}
