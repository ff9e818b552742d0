"""shotbase.v1.Admin"""

from functools import partial
from itertools import starmap

import numpy as np

from acl import audit
from acl.policy import Policy, Role
from retrieval.scope import Scope
from service.api.caller import Caller
from service.api.handlers.messages import (
    by_falling_id,
    moment_of,
    optional,
    page_size,
    required_moment,
)
from service.api.handlers.rules import (
    change_message,
    explanation_fields,
    role_message,
    rule_as_written,
    rule_message,
)
from service.use_cases.administering import accounts, audit_log, policy_edits, reviews
from service.use_cases.administering.policy_change import Edit, commit, rehearse
from service.use_cases.viewing.listings import shot_fields
from shotbase.v1 import admin_pb2 as pb


def get_policy(caller: Caller, _request: pb.GetPolicyRequest) -> pb.GetPolicyResponse:
    stored, caveats, names, text = policy_edits.show_policy(
        caller.library.engine, caller.actor, caller.managers_scope
    )
    return pb.GetPolicyResponse(
        version=stored.version,
        roles=map(role_message, stored.policy.roles),
        rules=starmap(partial(rule_message, names), caveats.items()),
        text=text,
    )


def apply_policy(caller: Caller, request: pb.ApplyPolicyRequest) -> pb.PolicyChange:
    file, force = request.file_name[:200] or "policy", request.force or request.dry_run
    edit = policy_edits.replace_policy(request.content, file, caller.name, force=force)
    return _change(caller, edit, request.dry_run)


def add_rule(caller: Caller, request: pb.AddRuleRequest) -> pb.PolicyChange:
    return _change(caller, policy_edits.add_rule(rule_as_written(request.rule)), request.dry_run)


def remove_rule(caller: Caller, request: pb.RemoveRuleRequest) -> pb.PolicyChange:
    return _change(caller, policy_edits.remove_rule(request.rule_id), request.dry_run)


def lift_rule(caller: Caller, request: pb.LiftRuleRequest) -> pb.PolicyChange:
    period = moment_of(request, "start"), required_moment(request, "end")
    return _change(caller, policy_edits.lift_rule(request.rule_id, *period), request.dry_run)


def add_role(caller: Caller, request: pb.AddRoleRequest) -> pb.PolicyChange:
    given = request.role
    role = Role(given.name, tuple(given.inherits), tuple(given.groups), given.shares)
    return _change(caller, policy_edits.add_role(role))


def remove_role(caller: Caller, request: pb.RemoveRoleRequest) -> pb.PolicyChange:
    return _change(caller, policy_edits.remove_role(request.name))


def explain(caller: Caller, request: pb.ExplainRequest) -> pb.ExplainResponse:
    scope, policy = _scope_and_policy(caller)
    row, found = reviews.explain_shot(
        caller.library.engine, scope, policy, request.user, request.shot_id
    )
    [shot] = shot_fields(scope, np.array([row]))
    fields = partial(explanation_fields, {int(shot["video_id"], 16): shot["video"]})
    return pb.ExplainResponse(
        shot=shot,
        **fields(max(found, key=lambda stretch: stretch.level)),
        stretches=[stretch.span._asdict() | fields(stretch) for stretch in found],
    )


def list_review_queue(
    caller: Caller, request: pb.ListReviewQueueRequest
) -> pb.ListReviewQueueResponse:
    scope, policy = _scope_and_policy(caller)
    size, token = page_size(request.page_size), request.page_token
    page = reviews.review_page(caller.library.engine, scope, policy, size, token)
    doubts = (
        pb.Doubt(
            shot=shot,
            doubted=sorted({doubt.label for doubt in own}),
            rule_ids=dict.fromkeys(doubt.rule.id for doubt in own),
        )
        for shot, own in zip(shot_fields(scope, page.rows), page.doubts, strict=True)
    )
    return pb.ListReviewQueueResponse(
        doubts=doubts, next_page_token=page.next_token, total=page.total
    )


def list_users(caller: Caller, _request: pb.ListUsersRequest) -> pb.ListUsersResponse:
    found = accounts.all_users(caller.library.engine)
    fields = pb.User.DESCRIPTOR.fields_by_name
    return pb.ListUsersResponse(users=[{f: getattr(user, f) for f in fields} for user in found])


def add_user(caller: Caller, request: pb.AddUserRequest) -> pb.AddUserResponse:
    generated = accounts.add_user(
        caller.library.engine,
        caller.actor,
        request.name,
        request.roles,
        optional(request, "password"),
        moment_of(request, "expires"),
    )
    return pb.AddUserResponse(password=generated)


def set_roles(caller: Caller, request: pb.SetRolesRequest) -> pb.SetRolesResponse:
    held = accounts.set_roles(caller.library.engine, caller.actor, request.name, request.roles)
    return pb.SetRolesResponse(roles=held)


def set_disabled(caller: Caller, request: pb.SetDisabledRequest) -> pb.SetDisabledResponse:
    accounts.set_disabled(caller.library.engine, caller.actor, request.name, request.disabled)
    return pb.SetDisabledResponse()


def set_expiry(caller: Caller, request: pb.SetExpiryRequest) -> pb.SetExpiryResponse:
    expires = moment_of(request, "expires")
    accounts.set_expiry(caller.library.engine, caller.actor, request.name, expires)
    return pb.SetExpiryResponse()


def set_password(caller: Caller, request: pb.SetPasswordRequest) -> pb.SetPasswordResponse:
    generated = accounts.set_password(
        caller.library.engine, caller.actor, request.name, optional(request, "password")
    )
    return pb.SetPasswordResponse(password=generated)


def remove_user(caller: Caller, request: pb.RemoveUserRequest) -> pb.RemoveUserResponse:
    accounts.remove_user(caller.library.engine, caller.actor, request.name)
    return pb.RemoveUserResponse()


def create_token(caller: Caller, request: pb.CreateTokenRequest) -> pb.CreateTokenResponse:
    expires = moment_of(request, "expires")
    issued = accounts.create_token(
        caller.library.engine, caller.actor, request.user, expires, request.label
    )
    return pb.CreateTokenResponse(token=issued.secret, token_id=issued.token.id)


def list_tokens(caller: Caller, request: pb.ListTokensRequest) -> pb.ListTokensResponse:
    found = accounts.all_tokens(caller.library.engine, request.user)
    return pb.ListTokensResponse(
        tokens=[
            pb.Token(
                token_id=token.id,
                user=token.user,
                label=token.label,
                created=token.created,
                expires=token.expires,
                suspended=token.suspended,
            )
            for token in found
        ]
    )


def revoke_token(caller: Caller, request: pb.RevokeTokenRequest) -> pb.RevokeTokenResponse:
    accounts.revoke_token(caller.library.engine, caller.actor, request.token_id)
    return pb.RevokeTokenResponse()


def resume_tokens(caller: Caller, request: pb.ResumeTokensRequest) -> pb.ResumeTokensResponse:
    which = None if request.all else request.token_id
    count = accounts.resume_tokens(caller.library.engine, caller.actor, which)
    return pb.ResumeTokensResponse(count=count)


def list_audit(caller: Caller, request: pb.ListAuditRequest) -> pb.ListAuditResponse:
    period = moment_of(request, "since"), moment_of(request, "until")
    wanted = audit.AuditFilter(request.actor, request.action, request.containing, *period)
    load = partial(audit_log.read_audit, caller.library.engine, caller.actor, wanted)
    found, token = by_falling_id(request, load, lambda numbered: numbered[0])
    entries = [entry._asdict() | {"video": video} for _, entry, video in found]
    return pb.ListAuditResponse(entries=entries, next_page_token=token)


def prune_audit(caller: Caller, request: pb.PruneAuditRequest) -> pb.PruneAuditResponse:
    engine, before = caller.library.engine, required_moment(request, "before")
    entries = audit_log.prune_audit(engine, caller.actor, before, is_dry_run=request.dry_run)
    return pb.PruneAuditResponse(entries=entries)


def _change(caller: Caller, edit: Edit, is_dry_run: bool = False) -> pb.PolicyChange:
    engine = caller.library.engine
    if is_dry_run:
        return change_message(rehearse(engine, caller.actor, caller.scope, edit))
    return change_message(commit(engine, caller.actor, edit, caller.managers_scope))


def _scope_and_policy(caller: Caller) -> tuple[Scope, Policy]:
    """Of one moment, so that the rules fit the hierarchy."""
    state = caller.state
    return state.scope(caller.principal), state.policy
