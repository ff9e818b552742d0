import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from shotbase.v1 import types_pb2 as _types_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Role(_message.Message):
    __slots__ = ("name", "inherits", "groups", "shares")
    NAME_FIELD_NUMBER: _ClassVar[int]
    INHERITS_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    SHARES_FIELD_NUMBER: _ClassVar[int]
    name: str
    inherits: _containers.RepeatedScalarFieldContainer[str]
    groups: _containers.RepeatedScalarFieldContainer[str]
    shares: bool
    def __init__(self, name: _Optional[str] = ..., inherits: _Optional[_Iterable[str]] = ..., groups: _Optional[_Iterable[str]] = ..., shares: _Optional[bool] = ...) -> None: ...

class Target(_message.Message):
    __slots__ = ("all", "concept", "tag", "event", "video", "start", "end", "collection")
    ALL_FIELD_NUMBER: _ClassVar[int]
    CONCEPT_FIELD_NUMBER: _ClassVar[int]
    TAG_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    COLLECTION_FIELD_NUMBER: _ClassVar[int]
    all: bool
    concept: str
    tag: str
    event: str
    video: str
    start: float
    end: float
    collection: str
    def __init__(self, all: _Optional[bool] = ..., concept: _Optional[str] = ..., tag: _Optional[str] = ..., event: _Optional[str] = ..., video: _Optional[str] = ..., start: _Optional[float] = ..., end: _Optional[float] = ..., collection: _Optional[str] = ...) -> None: ...

class Rule(_message.Message):
    __slots__ = ("allow", "deny", "manage", "mask", "roles", "users", "level", "exceptions", "unless_roles", "valid_from", "valid_until", "name", "rule_id", "text", "caveat", "video_name", "manager", "what", "region")
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    MANAGE_FIELD_NUMBER: _ClassVar[int]
    MASK_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    USERS_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    EXCEPTIONS_FIELD_NUMBER: _ClassVar[int]
    UNLESS_ROLES_FIELD_NUMBER: _ClassVar[int]
    VALID_FROM_FIELD_NUMBER: _ClassVar[int]
    VALID_UNTIL_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    RULE_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CAVEAT_FIELD_NUMBER: _ClassVar[int]
    VIDEO_NAME_FIELD_NUMBER: _ClassVar[int]
    MANAGER_FIELD_NUMBER: _ClassVar[int]
    WHAT_FIELD_NUMBER: _ClassVar[int]
    REGION_FIELD_NUMBER: _ClassVar[int]
    allow: Target
    deny: Target
    manage: Target
    mask: Target
    roles: _containers.RepeatedScalarFieldContainer[str]
    users: _containers.RepeatedScalarFieldContainer[str]
    level: str
    exceptions: _containers.RepeatedScalarFieldContainer[str]
    unless_roles: _containers.RepeatedScalarFieldContainer[str]
    valid_from: _timestamp_pb2.Timestamp
    valid_until: _timestamp_pb2.Timestamp
    name: str
    rule_id: str
    text: str
    caveat: str
    video_name: str
    manager: str
    what: _containers.RepeatedScalarFieldContainer[str]
    region: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, allow: _Optional[_Union[Target, _Mapping]] = ..., deny: _Optional[_Union[Target, _Mapping]] = ..., manage: _Optional[_Union[Target, _Mapping]] = ..., mask: _Optional[_Union[Target, _Mapping]] = ..., roles: _Optional[_Iterable[str]] = ..., users: _Optional[_Iterable[str]] = ..., level: _Optional[str] = ..., exceptions: _Optional[_Iterable[str]] = ..., unless_roles: _Optional[_Iterable[str]] = ..., valid_from: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., valid_until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., name: _Optional[str] = ..., rule_id: _Optional[str] = ..., text: _Optional[str] = ..., caveat: _Optional[str] = ..., video_name: _Optional[str] = ..., manager: _Optional[str] = ..., what: _Optional[_Iterable[str]] = ..., region: _Optional[_Iterable[float]] = ...) -> None: ...

class GetPolicyRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetPolicyResponse(_message.Message):
    __slots__ = ("version", "roles", "rules", "text")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    version: int
    roles: _containers.RepeatedCompositeFieldContainer[Role]
    rules: _containers.RepeatedCompositeFieldContainer[Rule]
    text: str
    def __init__(self, version: _Optional[int] = ..., roles: _Optional[_Iterable[_Union[Role, _Mapping]]] = ..., rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ..., text: _Optional[str] = ...) -> None: ...

class ApplyPolicyRequest(_message.Message):
    __slots__ = ("content", "file_name", "dry_run", "force")
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    FILE_NAME_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    FORCE_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    file_name: str
    dry_run: bool
    force: bool
    def __init__(self, content: _Optional[bytes] = ..., file_name: _Optional[str] = ..., dry_run: _Optional[bool] = ..., force: _Optional[bool] = ...) -> None: ...

class AddRuleRequest(_message.Message):
    __slots__ = ("rule", "dry_run")
    RULE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    rule: Rule
    dry_run: bool
    def __init__(self, rule: _Optional[_Union[Rule, _Mapping]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class RemoveRuleRequest(_message.Message):
    __slots__ = ("rule_id", "dry_run")
    RULE_ID_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    rule_id: str
    dry_run: bool
    def __init__(self, rule_id: _Optional[str] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class LiftRuleRequest(_message.Message):
    __slots__ = ("rule_id", "start", "end", "dry_run")
    RULE_ID_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    rule_id: str
    start: _timestamp_pb2.Timestamp
    end: _timestamp_pb2.Timestamp
    dry_run: bool
    def __init__(self, rule_id: _Optional[str] = ..., start: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class AddRoleRequest(_message.Message):
    __slots__ = ("role",)
    ROLE_FIELD_NUMBER: _ClassVar[int]
    role: Role
    def __init__(self, role: _Optional[_Union[Role, _Mapping]] = ...) -> None: ...

class RemoveRoleRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class PolicyChange(_message.Message):
    __slots__ = ("version", "added_roles", "removed_roles", "added_rules", "removed_rules", "impacts", "takes_effect")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    ADDED_ROLES_FIELD_NUMBER: _ClassVar[int]
    REMOVED_ROLES_FIELD_NUMBER: _ClassVar[int]
    ADDED_RULES_FIELD_NUMBER: _ClassVar[int]
    REMOVED_RULES_FIELD_NUMBER: _ClassVar[int]
    IMPACTS_FIELD_NUMBER: _ClassVar[int]
    TAKES_EFFECT_FIELD_NUMBER: _ClassVar[int]
    version: int
    added_roles: _containers.RepeatedCompositeFieldContainer[Role]
    removed_roles: _containers.RepeatedCompositeFieldContainer[Role]
    added_rules: _containers.RepeatedCompositeFieldContainer[Rule]
    removed_rules: _containers.RepeatedCompositeFieldContainer[Rule]
    impacts: _containers.RepeatedCompositeFieldContainer[Impact]
    takes_effect: _timestamp_pb2.Timestamp
    def __init__(self, version: _Optional[int] = ..., added_roles: _Optional[_Iterable[_Union[Role, _Mapping]]] = ..., removed_roles: _Optional[_Iterable[_Union[Role, _Mapping]]] = ..., added_rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ..., removed_rules: _Optional[_Iterable[_Union[Rule, _Mapping]]] = ..., impacts: _Optional[_Iterable[_Union[Impact, _Mapping]]] = ..., takes_effect: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Impact(_message.Message):
    __slots__ = ("roles", "user", "gained", "lost", "after", "gained_seconds", "lost_seconds", "after_seconds", "videos", "video_count")
    ROLES_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    GAINED_FIELD_NUMBER: _ClassVar[int]
    LOST_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    GAINED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LOST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    AFTER_SECONDS_FIELD_NUMBER: _ClassVar[int]
    VIDEOS_FIELD_NUMBER: _ClassVar[int]
    VIDEO_COUNT_FIELD_NUMBER: _ClassVar[int]
    roles: _containers.RepeatedScalarFieldContainer[str]
    user: str
    gained: ShotCounts
    lost: ShotCounts
    after: ShotCounts
    gained_seconds: Seconds
    lost_seconds: Seconds
    after_seconds: Seconds
    videos: _containers.RepeatedCompositeFieldContainer[VideoImpact]
    video_count: int
    def __init__(self, roles: _Optional[_Iterable[str]] = ..., user: _Optional[str] = ..., gained: _Optional[_Union[ShotCounts, _Mapping]] = ..., lost: _Optional[_Union[ShotCounts, _Mapping]] = ..., after: _Optional[_Union[ShotCounts, _Mapping]] = ..., gained_seconds: _Optional[_Union[Seconds, _Mapping]] = ..., lost_seconds: _Optional[_Union[Seconds, _Mapping]] = ..., after_seconds: _Optional[_Union[Seconds, _Mapping]] = ..., videos: _Optional[_Iterable[_Union[VideoImpact, _Mapping]]] = ..., video_count: _Optional[int] = ...) -> None: ...

class Seconds(_message.Message):
    __slots__ = ("find", "preview", "play", "export")
    FIND_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    EXPORT_FIELD_NUMBER: _ClassVar[int]
    find: float
    preview: float
    play: float
    export: float
    def __init__(self, find: _Optional[float] = ..., preview: _Optional[float] = ..., play: _Optional[float] = ..., export: _Optional[float] = ...) -> None: ...

class VideoImpact(_message.Message):
    __slots__ = ("video_id", "video", "gained_seconds", "lost_seconds")
    VIDEO_ID_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    GAINED_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LOST_SECONDS_FIELD_NUMBER: _ClassVar[int]
    video_id: str
    video: str
    gained_seconds: float
    lost_seconds: float
    def __init__(self, video_id: _Optional[str] = ..., video: _Optional[str] = ..., gained_seconds: _Optional[float] = ..., lost_seconds: _Optional[float] = ...) -> None: ...

class ShotCounts(_message.Message):
    __slots__ = ("find", "preview", "play", "export")
    FIND_FIELD_NUMBER: _ClassVar[int]
    PREVIEW_FIELD_NUMBER: _ClassVar[int]
    PLAY_FIELD_NUMBER: _ClassVar[int]
    EXPORT_FIELD_NUMBER: _ClassVar[int]
    find: int
    preview: int
    play: int
    export: int
    def __init__(self, find: _Optional[int] = ..., preview: _Optional[int] = ..., play: _Optional[int] = ..., export: _Optional[int] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("rule", "doubted")
    RULE_FIELD_NUMBER: _ClassVar[int]
    DOUBTED_FIELD_NUMBER: _ClassVar[int]
    rule: Rule
    doubted: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rule: _Optional[_Union[Rule, _Mapping]] = ..., doubted: _Optional[_Iterable[str]] = ...) -> None: ...

class ExplainRequest(_message.Message):
    __slots__ = ("user", "shot_id")
    USER_FIELD_NUMBER: _ClassVar[int]
    SHOT_ID_FIELD_NUMBER: _ClassVar[int]
    user: str
    shot_id: str
    def __init__(self, user: _Optional[str] = ..., shot_id: _Optional[str] = ...) -> None: ...

class ExplainResponse(_message.Message):
    __slots__ = ("shot", "level", "reason", "decided_by", "matches", "stretches")
    class Stretch(_message.Message):
        __slots__ = ("start", "end", "level", "reason", "decided_by", "matches")
        START_FIELD_NUMBER: _ClassVar[int]
        END_FIELD_NUMBER: _ClassVar[int]
        LEVEL_FIELD_NUMBER: _ClassVar[int]
        REASON_FIELD_NUMBER: _ClassVar[int]
        DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
        MATCHES_FIELD_NUMBER: _ClassVar[int]
        start: float
        end: float
        level: str
        reason: str
        decided_by: Match
        matches: _containers.RepeatedCompositeFieldContainer[Match]
        def __init__(self, start: _Optional[float] = ..., end: _Optional[float] = ..., level: _Optional[str] = ..., reason: _Optional[str] = ..., decided_by: _Optional[_Union[Match, _Mapping]] = ..., matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ...) -> None: ...
    SHOT_FIELD_NUMBER: _ClassVar[int]
    LEVEL_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    STRETCHES_FIELD_NUMBER: _ClassVar[int]
    shot: _types_pb2.Shot
    level: str
    reason: str
    decided_by: Match
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    stretches: _containers.RepeatedCompositeFieldContainer[ExplainResponse.Stretch]
    def __init__(self, shot: _Optional[_Union[_types_pb2.Shot, _Mapping]] = ..., level: _Optional[str] = ..., reason: _Optional[str] = ..., decided_by: _Optional[_Union[Match, _Mapping]] = ..., matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ..., stretches: _Optional[_Iterable[_Union[ExplainResponse.Stretch, _Mapping]]] = ...) -> None: ...

class ListReviewQueueRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class Doubt(_message.Message):
    __slots__ = ("shot", "doubted", "rule_ids")
    SHOT_FIELD_NUMBER: _ClassVar[int]
    DOUBTED_FIELD_NUMBER: _ClassVar[int]
    RULE_IDS_FIELD_NUMBER: _ClassVar[int]
    shot: _types_pb2.Shot
    doubted: _containers.RepeatedScalarFieldContainer[str]
    rule_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, shot: _Optional[_Union[_types_pb2.Shot, _Mapping]] = ..., doubted: _Optional[_Iterable[str]] = ..., rule_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ListReviewQueueResponse(_message.Message):
    __slots__ = ("doubts", "next_page_token", "total")
    DOUBTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOTAL_FIELD_NUMBER: _ClassVar[int]
    doubts: _containers.RepeatedCompositeFieldContainer[Doubt]
    next_page_token: str
    total: int
    def __init__(self, doubts: _Optional[_Iterable[_Union[Doubt, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., total: _Optional[int] = ...) -> None: ...

class User(_message.Message):
    __slots__ = ("name", "roles", "state", "expires", "given_roles", "issuer", "full_name", "groups")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    GIVEN_ROLES_FIELD_NUMBER: _ClassVar[int]
    ISSUER_FIELD_NUMBER: _ClassVar[int]
    FULL_NAME_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    name: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    state: str
    expires: _timestamp_pb2.Timestamp
    given_roles: _containers.RepeatedScalarFieldContainer[str]
    issuer: str
    full_name: str
    groups: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ..., state: _Optional[str] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., given_roles: _Optional[_Iterable[str]] = ..., issuer: _Optional[str] = ..., full_name: _Optional[str] = ..., groups: _Optional[_Iterable[str]] = ...) -> None: ...

class ListUsersRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListUsersResponse(_message.Message):
    __slots__ = ("users",)
    USERS_FIELD_NUMBER: _ClassVar[int]
    users: _containers.RepeatedCompositeFieldContainer[User]
    def __init__(self, users: _Optional[_Iterable[_Union[User, _Mapping]]] = ...) -> None: ...

class AddUserRequest(_message.Message):
    __slots__ = ("name", "roles", "password", "expires")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    name: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    password: str
    expires: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ..., password: _Optional[str] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class AddUserResponse(_message.Message):
    __slots__ = ("password",)
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    password: str
    def __init__(self, password: _Optional[str] = ...) -> None: ...

class SetRolesRequest(_message.Message):
    __slots__ = ("name", "roles")
    NAME_FIELD_NUMBER: _ClassVar[int]
    ROLES_FIELD_NUMBER: _ClassVar[int]
    name: str
    roles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, name: _Optional[str] = ..., roles: _Optional[_Iterable[str]] = ...) -> None: ...

class SetRolesResponse(_message.Message):
    __slots__ = ("roles",)
    ROLES_FIELD_NUMBER: _ClassVar[int]
    roles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, roles: _Optional[_Iterable[str]] = ...) -> None: ...

class SetDisabledRequest(_message.Message):
    __slots__ = ("name", "disabled")
    NAME_FIELD_NUMBER: _ClassVar[int]
    DISABLED_FIELD_NUMBER: _ClassVar[int]
    name: str
    disabled: bool
    def __init__(self, name: _Optional[str] = ..., disabled: _Optional[bool] = ...) -> None: ...

class SetDisabledResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SetExpiryRequest(_message.Message):
    __slots__ = ("name", "expires")
    NAME_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    name: str
    expires: _timestamp_pb2.Timestamp
    def __init__(self, name: _Optional[str] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class SetExpiryResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SetPasswordRequest(_message.Message):
    __slots__ = ("name", "password")
    NAME_FIELD_NUMBER: _ClassVar[int]
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    name: str
    password: str
    def __init__(self, name: _Optional[str] = ..., password: _Optional[str] = ...) -> None: ...

class SetPasswordResponse(_message.Message):
    __slots__ = ("password",)
    PASSWORD_FIELD_NUMBER: _ClassVar[int]
    password: str
    def __init__(self, password: _Optional[str] = ...) -> None: ...

class RemoveUserRequest(_message.Message):
    __slots__ = ("name",)
    NAME_FIELD_NUMBER: _ClassVar[int]
    name: str
    def __init__(self, name: _Optional[str] = ...) -> None: ...

class RemoveUserResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Token(_message.Message):
    __slots__ = ("token_id", "user", "label", "created", "expires", "suspended")
    TOKEN_ID_FIELD_NUMBER: _ClassVar[int]
    USER_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    SUSPENDED_FIELD_NUMBER: _ClassVar[int]
    token_id: str
    user: str
    label: str
    created: _timestamp_pb2.Timestamp
    expires: _timestamp_pb2.Timestamp
    suspended: bool
    def __init__(self, token_id: _Optional[str] = ..., user: _Optional[str] = ..., label: _Optional[str] = ..., created: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., suspended: _Optional[bool] = ...) -> None: ...

class CreateTokenRequest(_message.Message):
    __slots__ = ("user", "label", "expires")
    USER_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_FIELD_NUMBER: _ClassVar[int]
    user: str
    label: str
    expires: _timestamp_pb2.Timestamp
    def __init__(self, user: _Optional[str] = ..., label: _Optional[str] = ..., expires: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CreateTokenResponse(_message.Message):
    __slots__ = ("token", "token_id")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    TOKEN_ID_FIELD_NUMBER: _ClassVar[int]
    token: str
    token_id: str
    def __init__(self, token: _Optional[str] = ..., token_id: _Optional[str] = ...) -> None: ...

class ListTokensRequest(_message.Message):
    __slots__ = ("user",)
    USER_FIELD_NUMBER: _ClassVar[int]
    user: str
    def __init__(self, user: _Optional[str] = ...) -> None: ...

class ListTokensResponse(_message.Message):
    __slots__ = ("tokens",)
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    tokens: _containers.RepeatedCompositeFieldContainer[Token]
    def __init__(self, tokens: _Optional[_Iterable[_Union[Token, _Mapping]]] = ...) -> None: ...

class RevokeTokenRequest(_message.Message):
    __slots__ = ("token_id",)
    TOKEN_ID_FIELD_NUMBER: _ClassVar[int]
    token_id: str
    def __init__(self, token_id: _Optional[str] = ...) -> None: ...

class RevokeTokenResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ResumeTokensRequest(_message.Message):
    __slots__ = ("token_id", "all")
    TOKEN_ID_FIELD_NUMBER: _ClassVar[int]
    ALL_FIELD_NUMBER: _ClassVar[int]
    token_id: str
    all: bool
    def __init__(self, token_id: _Optional[str] = ..., all: _Optional[bool] = ...) -> None: ...

class ResumeTokensResponse(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...

class ListAuditRequest(_message.Message):
    __slots__ = ("actor", "action", "containing", "since", "until", "page_size", "page_token")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    CONTAINING_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    actor: str
    action: str
    containing: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    page_size: int
    page_token: str
    def __init__(self, actor: _Optional[str] = ..., action: _Optional[str] = ..., containing: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class AuditEntry(_message.Message):
    __slots__ = ("time", "actor", "address", "action", "detail", "video")
    TIME_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    actor: str
    address: str
    action: str
    detail: str
    video: str
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., actor: _Optional[str] = ..., address: _Optional[str] = ..., action: _Optional[str] = ..., detail: _Optional[str] = ..., video: _Optional[str] = ...) -> None: ...

class ListAuditResponse(_message.Message):
    __slots__ = ("entries", "next_page_token")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[AuditEntry]
    next_page_token: str
    def __init__(self, entries: _Optional[_Iterable[_Union[AuditEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class PruneAuditRequest(_message.Message):
    __slots__ = ("before", "dry_run")
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    DRY_RUN_FIELD_NUMBER: _ClassVar[int]
    before: _timestamp_pb2.Timestamp
    dry_run: bool
    def __init__(self, before: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., dry_run: _Optional[bool] = ...) -> None: ...

class PruneAuditResponse(_message.Message):
    __slots__ = ("entries",)
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    entries: int
    def __init__(self, entries: _Optional[int] = ...) -> None: ...
