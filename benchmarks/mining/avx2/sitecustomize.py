"""Python runs this as it starts. It takes AVX-512 from the FFmpeg of PyAV and that of OpenCV."""

import ctypes
import sysconfig
from pathlib import Path

_AVX512 = 0x100000 | 0x200000  # AV_CPU_FLAG_AVX512 and AV_CPU_FLAG_AVX512ICL

for _path in Path(sysconfig.get_path("platlib")).glob("*.libs/libavutil*"):
    _library = ctypes.CDLL(str(_path))
    _library.av_force_cpu_flags(_library.av_get_cpu_flags() & ~_AVX512)
