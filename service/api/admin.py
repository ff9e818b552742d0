"""shotbase.v1.Admin"""

from itertools import starmap

import numpy as np

from acl import audit, tokens, users
from acl.policy import Role
from service.admin import accounts, policy_edits, reviews
from service.admin.messages import (
    change_message,
    match_message,
    moment_of,
    required_moment,
    role_message,
    rule_as_written,
    rule_message,
)
from service.admin.paging import last_id, page_size
from service.api.messages import shot_fields
from service.caller import Caller
from shotbase.v1 import admin_pb2 as pb


def get_policy(caller: Caller, _request: pb.GetPolicyRequest) -> pb.GetPolicyResponse:
    stored, caveats, text = policy_edits.show_policy(caller)
    return pb.GetPolicyResponse(
        version=stored.version,
        roles=map(role_message, stored.policy.roles),
        rules=starmap(rule_message, caveats.items()),
        text=text,
    )


def apply_policy(caller: Caller, request: pb.ApplyPolicyRequest) -> pb.PolicyChange:
    file = request.file_name[:200] or "policy"
    change = policy_edits.apply_policy(
        caller, request.content, file, force=request.force, is_dry_run=request.dry_run
    )
    return change_message(change)


def add_rule(caller: Caller, request: pb.AddRuleRequest) -> pb.PolicyChange:
    rule = rule_as_written(request.rule)
    return change_message(policy_edits.add_rule(caller, rule, is_dry_run=request.dry_run))


def remove_rule(caller: Caller, request: pb.RemoveRuleRequest) -> pb.PolicyChange:
    change = policy_edits.remove_rule(caller, request.rule_id, is_dry_run=request.dry_run)
    return change_message(change)


def lift_rule(caller: Caller, request: pb.LiftRuleRequest) -> pb.PolicyChange:
    period = moment_of(request, "start"), required_moment(request, "end")
    change = policy_edits.lift_rule(caller, request.rule_id, *period, is_dry_run=request.dry_run)
    return change_message(change)


def add_role(caller: Caller, request: pb.AddRoleRequest) -> pb.PolicyChange:
    role = Role(request.role.name, tuple(request.role.inherits))
    return change_message(policy_edits.add_role(caller, role))


def remove_role(caller: Caller, request: pb.RemoveRoleRequest) -> pb.PolicyChange:
    return change_message(policy_edits.remove_role(caller, request.name))


def explain(caller: Caller, request: pb.ExplainRequest) -> pb.ExplainResponse:
    scope, row, found = reviews.explain_shot(caller, request.user, request.shot_id)
    return pb.ExplainResponse(
        shot=shot_fields(scope, np.array([row]))[0],
        level=found.level.label,
        reason=found.reason,
        decided_by=match_message(found.decided_by) if found.decided_by else None,
        matches=map(match_message, found.matches),
    )


def list_review_queue(
    caller: Caller, request: pb.ListReviewQueueRequest
) -> pb.ListReviewQueueResponse:
    page = reviews.review_page(caller, page_size(request.page_size), request.page_token)
    doubts = (
        pb.Doubt(
            shot=shot,
            doubted=sorted({label for match in matches for label in match.doubted}),
            rule_ids=[match.rule.id for match in matches],
        )
        for shot, matches in zip(shot_fields(page.scope, page.rows), page.matches, strict=True)
    )
    return pb.ListReviewQueueResponse(
        doubts=doubts, next_page_token=page.next_token, total=page.total
    )


def list_users(caller: Caller, _request: pb.ListUsersRequest) -> pb.ListUsersResponse:
    with caller.library.engine.connect() as connection:
        found = users.list_users(connection)
    return pb.ListUsersResponse(users=[pb.User(name=u.name, roles=sorted(u.roles)) for u in found])


def add_user(caller: Caller, request: pb.AddUserRequest) -> pb.AddUserResponse:
    generated = accounts.add_user(caller, request.name, request.roles, _password(request))
    return pb.AddUserResponse(password=generated)


def set_roles(caller: Caller, request: pb.SetRolesRequest) -> pb.SetRolesResponse:
    accounts.set_roles(caller, request.name, request.roles)
    return pb.SetRolesResponse()


def set_password(caller: Caller, request: pb.SetPasswordRequest) -> pb.SetPasswordResponse:
    generated = accounts.set_password(caller, request.name, _password(request))
    return pb.SetPasswordResponse(password=generated)


def remove_user(caller: Caller, request: pb.RemoveUserRequest) -> pb.RemoveUserResponse:
    accounts.remove_user(caller, request.name)
    return pb.RemoveUserResponse()


def create_token(caller: Caller, request: pb.CreateTokenRequest) -> pb.CreateTokenResponse:
    expires = moment_of(request, "expires")
    issued = accounts.create_token(caller, request.user, expires, request.label)
    return pb.CreateTokenResponse(token=issued.secret, token_id=issued.token.id)


def list_tokens(caller: Caller, request: pb.ListTokensRequest) -> pb.ListTokensResponse:
    with caller.library.engine.connect() as connection:
        user = users.find_user(connection, request.user).name if request.user else None
        found = tokens.list_tokens(connection, user)
    return pb.ListTokensResponse(
        tokens=[
            pb.Token(
                token_id=t.id, user=t.user, label=t.label, created=t.created, expires=t.expires
            )
            for t in found
        ]
    )


def revoke_token(caller: Caller, request: pb.RevokeTokenRequest) -> pb.RevokeTokenResponse:
    accounts.revoke_token(caller, request.token_id)
    return pb.RevokeTokenResponse()


def list_audit(caller: Caller, request: pb.ListAuditRequest) -> pb.ListAuditResponse:
    period = moment_of(request, "since"), moment_of(request, "until")
    wanted = audit.AuditFilter(request.actor, request.action, request.containing, *period)
    size, before = page_size(request.page_size), last_id(request.page_token)
    caller.library.audit.flush()
    with caller.library.engine.connect() as connection:
        found = list(audit.read_entries(connection, wanted, size + 1, before).items())
    asked = {f"filter_{name}": value for name, value in wanted._asdict().items() if value}
    caller.audit("audit.read", **asked)
    return pb.ListAuditResponse(
        entries=[entry._asdict() for _, entry in found[:size]],
        next_page_token=str(found[size - 1][0]) if len(found) > size else "",
    )


def prune_audit(caller: Caller, request: pb.PruneAuditRequest) -> pb.PruneAuditResponse:
    before = required_moment(request, "before")
    caller.library.audit.flush()
    with caller.library.engine.begin() as connection:  # it may be long, so it locks no library
        entries = audit.prune(connection, before, is_dry_run=request.dry_run)
        if not request.dry_run:
            caller.record(connection, audit.PRUNING, before=before, entries=entries)
    return pb.PruneAuditResponse(entries=entries)


def _password(request: pb.AddUserRequest | pb.SetPasswordRequest) -> str | None:
    return request.password if request.HasField("password") else None
