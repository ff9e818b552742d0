"""Whether the masks of the policy have the model that they need."""

from collections.abc import Iterator

from sqlalchemy import Connection

from acl.policy_store import has_masks, load_policy
from catalog.errors import Unavailable
from catalog.masks import MaskKind
from catalog.settings import Settings
from indexer.masks.face_model import face_model, face_model_path
from ops.doctor.findings import Finding


def check_face_model(connection: Connection, settings: Settings) -> Iterator[Finding]:
    """Says nothing unless a rule masks faces."""
    rules = load_policy(connection).policy.rules if has_masks(connection) else ()
    if not any(MaskKind.FACES in rule.what for rule in rules):
        return
    from indexer.masks.finders import FaceFinder

    path = face_model_path(settings)
    if not (settings.face_model or path.exists()):
        detail = "it is not here, and time under a mask on faces is withheld until examined"
        remedy = "Run `shotbase models fetch`, or set SHOTBASE_FACE_MODEL to a YuNet file."
        yield Finding("face model", "warning", detail, remedy)
        return
    try:
        FaceFinder(face_model(settings), threads=1)
    except Unavailable as error:
        yield Finding("face model", "fault", str(path), str(error))
    else:
        yield Finding("face model", "ok", str(path))
