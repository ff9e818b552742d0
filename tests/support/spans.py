from catalog.shot_table import unlabelled
from retrieval.permitted_time import permitted_time


def permitted_spans(start, end, blend_start, permitted):
    return permitted_time(unlabelled(start, end, blend_start), permitted).spans()
