"""Each of core's kernels holds the instructions that its name claims, for every target."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD

KERNELS = BUILD / "kernels"
OBJDUMP = max(Path("/usr/bin").glob("llvm-objdump-2?"), default=None)
NVDISASM = shutil.which("nvdisasm")
PTXAS = shutil.which("ptxas")

NVIDIA_PLAIN = {
    "integer": r"IMAD\.WIDE SHF\.R\.S32 POPC FLO PRMT I?MNMX",
    "fp16": "HFMA2",
    "fp32": "FFMA FMUL FADD I2F",
    "fp64": "DFMA DMUL DADD",
    "special": r"MUFU\.RCP MUFU\.SQRT MUFU\.RSQ MUFU\.EX2 MUFU\.LG2 MUFU\.SIN MUFU\.COS",
    "registers": r"\bR231\b",
    "shared": "LDS STS BAR",
    "shuffles": r"SHFL\.IDX VOTEU?\.ANY",
    "atomics": r"ATOMS\.ADD ATOMS\.XOR ATOMS\.EXCH ATOMS\.AND ATOMS\.OR ATOMS\.CAS",
}
AMPERE = dict(
    fp64="DMMA",
    tf32=r"HMMA\.1688\.F32\.TF32",
    fp16=r"HMMA\.16816\.F32\s",
    bf16=r"HMMA\.16816\.F32\.BF16",
    int8=r"IMMA\.16832\.S8",
)
ADA = dict(AMPERE, e4m3=r"QMMA\.16832\.F32\.E4M3", e5m2=r"QMMA\.16832\.F32\.E5M2")
NVIDIA_MATRIX = {
    "sm_75": dict(fp16=r"HMMA\.1688\.F32", int8=r"IMMA\.8816\.S8"),
    "sm_80": AMPERE,
    "sm_89": ADA,
    "sm_90a": dict(
        fp64="DMMA",
        tf32=r"HGMMA\.64x64x8\.F32\.TF32",
        fp16=r"HGMMA\.64x64x16\.F32\s",
        bf16=r"HGMMA\.64x64x16\.F32\.BF16",
        e4m3=r"QGMMA\.64x64x32\.F32\.E4M3",
        e5m2=r"QGMMA\.64x64x32\.F32\.E5M2",
        int8=r"IGMMA\.64x64x32\.S8",
    ),
    "sm_100": AMPERE,
    "sm_120": ADA,
}

AMD_PLAIN = {
    "integer": r"v_mad(_co)?_u64_u32 v_mad(_co)?_i64_i32 v_ashrrev_i32 v_bcnt v_(ffbh|clz) v_perm v_min_u32",
    "fp16": "v_pk_fma_f16",
    "fp32": r"fma[ac]?_f32 mul_f32 add_f32 v_cvt_f32_i32",
    "fp64": r"v_fmac?_f64 v_mul_f64 v_add_f64",
    "special": "v_rcp_f32 v_sqrt_f32 v_rsq_f32 v_exp_f32 v_log_f32 v_sin_f32 v_cos_f32",
    "registers": r"\bv231\b",
    "shared": "ds_(read|load) ds_(write|store) s_barrier",
    "shuffles": "ds_bpermute",
    "atomics": "ds_add_u32 ds_xor_b32 ds_(wrxchg|storexchg)_rtn ds_and_rtn ds_or_rtn ds_cmpst(ore)?_rtn",
}
CDNA1 = dict(
    fp32="v_mfma_f32_16x16x4_?f32",
    fp16=r"v_mfma_f32_16x16x\d+_?f16",
    bf16=r"v_mfma_f32_16x16x\d+_?bf16",
    int8=r"v_mfma_i32_16x16x\d+_?i8",
)
CDNA2 = dict(CDNA1, fp64="v_mfma_f64_16x16x4_?f64")
RDNA3 = dict(fp16="v_wmma_f32_16x16x16_f16", bf16="v_wmma_f32_16x16x16_bf16", int8="v_wmma_i32_16x16x16_iu8")
NARROW = r"v_mfma_scale_f32_16x16x128_f8f6f4"
AMD_MATRIX = {
    "gfx908": CDNA1,
    "gfx90a|gfx9-4-generic": CDNA2,
    "gfx942": dict(CDNA2, tf32="v_mfma_f32_16x16x8_xf32", e4m3="v_mfma.*_fp8_fp8", e5m2="v_mfma.*_bf8_bf8"),
    "gfx950": dict(
        CDNA2,
        e4m3=NARROW,
        **{name: f"{NARROW}.*cbsz:{code}" for code, name in enumerate(["e5m2", "e2m3", "e3m2", "e2m1"], 1)},
    ),
    "gfx11.*": RDNA3,
    "gfx12.*": dict(RDNA3, e4m3="v_wmma.*_fp8_fp8", e5m2="v_wmma.*_bf8_bf8"),
    "gfx906|gfx9-generic|gfx10.*": {},
}


class Instructions(unittest.TestCase):
    def check(self, command, heading, plain, matrix, spill):
        listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        parts = re.split(heading, listing, flags=re.MULTILINE)
        kernels = dict(zip(parts[1::2], parts[2::2]))
        claims = {**plain, **{f"matrix_{name}": pattern for name, pattern in matrix.items()}}
        self.assertEqual(set(kernels), set(claims))
        for name, patterns in claims.items():
            # The anchor and the body each have a matrix instruction of their own.
            least = 2 if name.startswith("matrix") else 1
            missing = [each for each in patterns.split() if len(re.findall(each, kernels[name])) < least]
            self.assertEqual(missing, [], name)
        self.assertFalse(re.search(spill, kernels["registers"]), "the held values leave the registers")

    def check_nvidia(self, cubin, matrix):
        self.check([NVDISASM, "-c", cubin], r"^\.text\.core_(\w+):", NVIDIA_PLAIN, matrix, r"\b(LDL|STL)")

    def images(self, pattern):
        return sorted(KERNELS.glob(pattern)) or self.skipTest("none was built")

    @unittest.skipUnless(NVDISASM, "nvdisasm is not installed")
    def test_nvidia(self):
        for cubin in self.images("core-sm_*.cubin"):
            with self.subTest(cubin.name):
                self.check_nvidia(cubin, NVIDIA_MATRIX[cubin.stem.removeprefix("core-")])

    @unittest.skipUnless(NVDISASM and PTXAS, "nvdisasm or ptxas is not installed")
    def test_volta_as_turing_runs_it(self):
        (ptx,) = self.images("core-sm_70.image")
        with tempfile.NamedTemporaryFile() as cubin:
            subprocess.run([PTXAS, "--gpu-name", "sm_75", ptx, "-o", cubin.name], check=True)
            self.check_nvidia(cubin.name, dict(fp16=r"HMMA\.884\.F32"))

    @unittest.skipUnless(OBJDUMP, "llvm-objdump is not installed")
    def test_amd(self):
        for image in self.images("core-gfx*.image"):
            with self.subTest(image.name):
                target = image.stem.removeprefix("core-")
                (matrix,) = [table for targets, table in AMD_MATRIX.items() if re.fullmatch(targets, target)]
                spill = "scratch_|buffer_store|v_accvgpr"
                self.check([OBJDUMP, "-d", image], r"^\w+ <core_(\w+)>:", AMD_PLAIN, matrix, spill)
