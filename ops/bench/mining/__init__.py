"""The parts of `shotbase bench mine` that concern shots, keyframes and the picture pass."""

from typing import TypeAlias

Row: TypeAlias = dict[str, str | float]
