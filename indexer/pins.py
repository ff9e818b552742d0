"""Which shots an administrator's pins hold for throughout. acl/pieces.py applies them to parts."""

from collections.abc import Mapping

import numpy as np

from catalog.arrays import Floats, Mask
from catalog.shots import Pin
from catalog.spans import covered


def reached(shots: Floats, pins: Mapping[int, list[Pin]], labels: int) -> tuple[Mask, Mask]:
    """(labels, shots) twice: where each label's pins may close a shot, and may also open it."""
    closing, opening = np.zeros((2, labels, len(shots)), np.bool_)
    for label, own in pins.items():
        closing[label] = covered(shots, (pin.span for pin in own))
        opening[label] = covered(shots, (pin.opens for pin in own))
    return closing, opening
