import numpy as np

from acl.view import PieceLevels
from catalog.shot_table import unlabelled
from catalog.vocabulary import Level
from retrieval.permitted_time import permitted_time


def blended(start, end, blend_start):
    """Shots in which each blend goes on for as long after its boundary, but for 0.3 seconds."""
    blend_in = np.minimum(np.append(0, end - blend_start)[:-1], end - start - 0.3).clip(0, 1)
    return unlabelled(start, end, blend_start, start + blend_in)


def permitted_spans(start, end, blend_start, permitted):
    return time_of(blended(start, end, blend_start), permitted).spans()


def time_of(shots, permitted):
    return permitted_time(shots, permitted.astype(np.uint8), PieceLevels(), Level.FIND)
