"""The first default hierarchy, and how a library that began with it catches up."""

from dataclasses import replace
from importlib import resources

import yaml

from catalog.hierarchy import Hierarchy
from catalog.hierarchy_file import default_hierarchy


def first_default_hierarchy() -> Hierarchy:
    changes = yaml.safe_load((resources.files("catalog") / "default_changes.yaml").read_bytes())
    return Hierarchy(
        replace(c, descriptions=tuple(changes["reworded"].get(c.path, c.descriptions)))
        for c in default_hierarchy().concepts
        if c.path not in changes["added"]
    )


def with_newest_defaults(hierarchy: Hierarchy) -> Hierarchy:
    """What an administrator has reworded, moved or removed stays so, and no position changes."""
    first = {concept.path: concept.descriptions for concept in first_default_hierarchy().concepts}
    newest = {concept.path: concept for concept in default_hierarchy().concepts}
    concepts = [
        replace(concept, descriptions=newest[concept.path].descriptions)
        if concept.descriptions == first.get(concept.path)
        else concept
        for concept in hierarchy.concepts
    ]
    parents = {concept.path for concept in concepts if not concept.is_tag}
    added = [
        concept
        for path, concept in newest.items()
        if path not in first and path not in hierarchy and concept.parent_path in parents
    ]
    return Hierarchy([*concepts, *added])
