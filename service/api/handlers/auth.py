"""shotbase.v1.Auth"""

import acl.login
from catalog.errors import Refused
from service.api.caller import Caller
from service.use_cases.administering.accounts import is_external, log_out
from shotbase.v1 import auth_pb2 as pb


def login(caller: Caller, request: pb.LoginRequest) -> pb.LoginResponse:
    library, address = caller.library, caller.claim.address
    issued = acl.login.log_in(
        library.engine, library.audit, request.user, request.password, address
    )
    return pb.LoginResponse(token=issued.secret, expires=issued.token.expires)


def logout(caller: Caller, _request: pb.LogoutRequest) -> pb.LogoutResponse:
    if caller.token_id is None:
        raise Refused("the data folder's owner has no token to revoke")
    log_out(caller.library.engine, caller.actor, caller.token_id)
    return pb.LogoutResponse()


def change_password(caller: Caller, request: pb.ChangePasswordRequest) -> pb.ChangePasswordResponse:
    if caller.token_id is None or caller.claim.as_user:
        raise Refused("this changes only a signed-in user's own password")
    acl.login.change_password(
        caller.library.engine,
        caller.library.audit,
        caller.principal.name,
        request.old_password,
        request.new_password,
        caller.claim.address,
        kept_token=caller.token_id,
    )
    return pb.ChangePasswordResponse()


def who_am_i(caller: Caller, _request: pb.WhoAmIRequest) -> pb.WhoAmIResponse:
    user = caller.principal
    label = sign_on_label(caller)
    return pb.WhoAmIResponse(
        user=user.name,
        roles=sorted(user.roles),
        is_admin=user.is_admin,
        manages=() if user.is_admin else caller.scope.view.authority.collections,
        sign_on=label,
        is_external=bool(label) and is_external(caller.library.engine, user),
    )


def sign_on_label(caller: Caller) -> str:
    settings = caller.library.settings.sign_on
    return settings.label if settings else ""
