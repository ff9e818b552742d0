"""Holding another Python process to AVX2. ONNX Runtime has no such switch."""

import os
from pathlib import Path


def environment() -> dict[str, str]:
    """For OpenCV, NumPy, OpenBLAS and glibc. `sitecustomize`, in this folder, is for FFmpeg."""
    paths = filter(None, [str(Path(__file__).parent), os.environ.get("PYTHONPATH")])
    return {
        **os.environ,
        "OPENCV_CPU_DISABLE": "AVX512-SKX",
        "OPENCV_IPP": "avx2",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "OPENBLAS_CORETYPE": "Haswell",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW",
        "PYTHONPATH": os.pathsep.join(paths),
    }
