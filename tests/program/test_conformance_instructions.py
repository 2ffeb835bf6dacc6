"""The kernels of the device-side cases hold the instructions that the cases mean to test."""

import re
import subprocess
import unittest

from test_core_instructions import KERNELS, NVDISASM, OBJDUMP

NVIDIA = {
    "apply_atomics": " ".join(
        [rf"ATOMG?\.E\.{name}" for name in r"ADD\.64 ADD\.F32 ADD\.F64 AND OR XOR MIN\.S MAX EXCH CAS INC DEC".split()]
        + [rf"ATOMS\.{name}" for name in r"ADD AND OR XOR MIN\.S32 MAX EXCH CAS INC DEC".split()]
    ),
    # Turing takes a vote for all by a ballot.
    "exchange_in_wave": r"SHFL\.IDX SHFL\.UP SHFL\.DOWN SHFL\.BFLY VOTE\.ANY VOTE\.ALL|VOTEU\.ANY",
    "exchange_messages": r"MEMBAR\.SC\.CTA MEMBAR\.SC\.GPU MEMBAR\.SC\.SYS LDG\S*STRONG\.GPU STG\S*STRONG\.GPU",
    "relay_in_block": r"BAR\.SYNC LDS STS",
    "relay_in_grid": r"BAR\.SYNC MEMBAR\.SC\.GPU GLOBALTIMER",
}
AMD = {
    "apply_atomics": " ".join(
        [f"global_atomic_{name}" for name in "add sub and or xor s?min u?max swap cmpswap inc dec".split()]
        + [f"ds_{name}_rtn" for name in "add sub and or xor min max (wr|store)xchg cmpst(ore)? inc dec".split()]
    ),
    "exchange_in_wave": "ds_bpermute",
    "exchange_messages": "buffer_(wbinvl1|inv|gl1_inv)|global_inv",
    "relay_in_block": "s_barrier ds_(read|load) ds_(write|store)",
    "relay_in_grid": "s_barrier s_memrealtime|s_sendmsg_rtn",
}


class Instructions(unittest.TestCase):
    def kernels_in(self, pattern, command, heading):
        images = sorted(KERNELS.glob(pattern)) or self.skipTest("none was built")
        for image in images:
            listing = subprocess.run([*command, image], capture_output=True, text=True, check=True).stdout
            parts = re.split(heading, listing, flags=re.MULTILINE)
            yield image.stem, dict(zip(parts[1::2], parts[2::2]))

    def check(self, target, kernels, claims):
        for name, patterns in claims.items():
            missing = [each for each in patterns.split() if not re.search(each, kernels[name])]
            self.assertEqual(missing, [], (target, name))

    @unittest.skipUnless(NVDISASM, "nvdisasm is not installed")
    def test_nvidia(self):
        for target, kernels in self.kernels_in("conformance-nvidia/sm_*.cubin", [NVDISASM, "-c"], r"^\.text\.(\w+):"):
            self.check(target, kernels, NVIDIA)

    @unittest.skipUnless(OBJDUMP, "llvm-objdump is not installed")
    def test_amd(self):
        for target, kernels in self.kernels_in("conformance-amd/gfx*.image", [OBJDUMP, "-d"], r"^\w+ <(\w+)>:"):
            self.check(target, kernels, AMD)
            # These drop a float addition to fine-grained memory, so there it must be a loop.
            if re.fullmatch("gfx90[8a]|gfx11.*", target):
                self.assertIn("cmpswap", kernels["count_atomically"], target)
