from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from service.store.transactions import changing_content
from shotbase.v1 import admin_pb2 as pb
from shotbase.v1.curation_pb2 import DeleteVideoRequest
from tests.support.servers import add_filed, fails_with

ROLES = "roles: {student: {}}\n"


def apply(admin, text, **options):
    request = pb.ApplyPolicyRequest(content=text.encode(), file_name="p.yaml", **options)
    return admin.ApplyPolicy(request)


def policy(admin):
    return admin.GetPolicy(pb.GetPolicyRequest())


def deny(admin, **target):
    return admin.AddRule(pb.AddRuleRequest(rule=pb.Rule(deny=target, roles=["student"])))


def test_single_edits_hold_on_the_next_request(admin, starts_seen):
    assert starts_seen("ann", "student") == [0, 8]
    [rule] = deny(admin, video="ward.mp4", start=0, end=4).added_rules
    assert starts_seen("ann") == [8]
    admin.RemoveRule(pb.RemoveRuleRequest(rule_id=rule.rule_id))
    assert starts_seen("ann") == [0, 8]


def test_every_field_of_a_rule_comes_back(admin):
    sent = pb.Rule(
        deny=pb.Target(concept="medicine", tag="blood", event="dialog"),
        roles=["student"],
        users=["root"],
        level="play",
        exceptions=["medicine/imaging"],
        unless_roles=["resident"],
        valid_from=datetime(2030, 1, 1, tzinfo=UTC),
        valid_until=datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC),
        name="full",
    )
    admin.AddRule(pb.AddRuleRequest(rule=sent))
    stored = policy(admin).rules[-1]
    stored.rule_id = stored.text = stored.caveat = ""
    assert stored == sent


def test_mistaken_edits_change_nothing(admin):
    before = policy(admin)
    for target, saying in [
        ({}, "either all"),
        ({"all": True, "tag": "blood"}, "either all"),
        ({"concept": ""}, "found nothing"),
        ({"video": "wrad.mp4"}, 'Did you mean "ward.mp4"'),
        ({"video": "ward.mp4", "end": float("nan")}, "not a time"),
    ]:
        with fails_with("INVALID_ARGUMENT", saying):
            deny(admin, **target)
    with fails_with("INVALID_ARGUMENT", "p.yaml:3: no concept"):
        apply(admin, ROLES + "rules:\n- {deny: {concept: surgury}, roles: student}")
    with fails_with("FAILED_PRECONDITION", "already named"):
        rule = pb.Rule(allow={"all": True}, roles=["resident"], name="theatre")
        admin.AddRule(pb.AddRuleRequest(rule=rule))
    with fails_with("NOT_FOUND", 'Did you mean "theatre"'):
        admin.RemoveRule(pb.RemoveRuleRequest(rule_id="theater"))
    with fails_with("FAILED_PRECONDITION", "rule theatre"):
        admin.RemoveRole(pb.RemoveRoleRequest(name="resident"))
    with fails_with("FAILED_PRECONDITION", "already a role"):
        admin.AddRole(pb.AddRoleRequest(role={"name": "resident"}))
    with fails_with("INVALID_ARGUMENT", "no part in inheritance"):
        admin.AddRole(pb.AddRoleRequest(role={"name": "boss", "inherits": ["admin"]}))
    assert policy(admin) == before


def test_a_deny_is_lifted_for_a_period_and_then_holds_again(admin, starts_seen):
    def lift(rule_id="theatre", **fields):
        return admin.LiftRule(pb.LiftRuleRequest(rule_id=rule_id, **fields))

    start, end = datetime(2900, 2, 1, tzinfo=UTC), datetime(2900, 6, 1, tzinfo=UTC)
    rehearsed = lift(start=start, end=end, dry_run=True)
    assert rehearsed.takes_effect.ToDatetime(UTC) == start
    assert [impact.gained.play for impact in rehearsed.impacts] == [0, 1]

    before, after = lift(start=start, end=end).added_rules
    bounds = before.valid_until.ToDatetime(UTC), after.valid_from.ToDatetime(UTC)
    assert (bounds, after.rule_id) == ((start, end), "theatre")
    assert starts_seen("ann", "student") == [0, 8]
    lift(before.rule_id, end=start)
    assert starts_seen("ann") == [0, 4, 8]

    for status, saying, fields in [
        ("INVALID_ARGUMENT", '"end" is missing', {}),
        ("INVALID_ARGUMENT", "must end after", {"start": end, "end": start}),
        ("FAILED_PRECONDITION", "does not hold in that period", {"end": start}),
        ("FAILED_PRECONDITION", "only a deny", {"rule_id": "open", "end": end}),
    ]:
        with fails_with(status, saying):
            lift(**fields)


def test_a_role_comes_and_goes(admin):
    role = pb.Role(name="fellow", inherits=["resident"])
    assert list(admin.AddRole(pb.AddRoleRequest(role=role)).added_roles) == [role]
    assert list(admin.RemoveRole(pb.RemoveRoleRequest(name="fellow")).removed_roles) == [role]


def test_a_dry_run_counts_shots_and_changes_nothing(admin, starts_seen):
    text = ROLES + "rules: [{allow: {concept: medicine}, roles: student, level: preview}]"
    impacts = {impact.roles[0]: impact for impact in apply(admin, text, dry_run=True).impacts}
    assert impacts["student"].gained == pb.ShotCounts(find=1, preview=1)
    assert impacts["student"].lost == pb.ShotCounts(find=1, preview=1, play=2)
    assert impacts["resident"].lost == pb.ShotCounts(find=3, preview=3, play=3)
    assert starts_seen("ann", "student") == [0, 8]


def test_of_two_edits_of_one_version_only_one_is_applied(admin):
    text = policy(admin).text
    edits = [f"{text}  - {{deny: {{tag: {tag}}}, roles: student}}" for tag in ("blood", "face")]
    with ThreadPoolExecutor() as pool:
        errors = [job.exception() for job in [pool.submit(apply, admin, edit) for edit in edits]]
    assert [error.code().name for error in errors if error] == ["ABORTED"]
    assert len(policy(admin).rules) == 3


def test_a_file_without_a_version_cannot_undo_another_admin(server, admin):
    deny(server.user("eve", "admin").admin, tag="blood")
    deny(admin, tag="face")
    with fails_with("ABORTED", "by eve, root"):
        apply(admin, ROLES)
    assert len(apply(admin, ROLES, force=True).removed_rules) == 4
    assert apply(admin, ROLES + "rules: [{allow: all, roles: student}]").added_rules


def test_a_rule_outlives_its_video(server, admin, starts_seen):
    deny(admin, video="ward.mp4", end=4)
    server.admin.curation.DeleteVideo(DeleteVideoRequest(video="ward.mp4"))
    text = policy(admin).text
    assert "deleted" in text
    assert apply(admin, text + "  - {deny: {tag: face}, roles: student}").added_rules
    add_filed(server.library, "ward.mp4", ["sport", "sport"])
    assert starts_seen("ann", "student") == [4]


def test_a_name_that_two_videos_have_is_refused(server, admin):
    add_filed(server.library, "other.mp4", ["sport"])
    with changing_content(server.library.engine) as connection:
        connection.exec_driver_sql("UPDATE videos SET name = 'ward.mp4'")
    with fails_with("INVALID_ARGUMENT", "several videos"):
        deny(admin, video="ward.mp4")


def test_a_rule_that_does_not_act_says_so(server):
    server.user("boss", "admin")
    change = server.apply("""
        roles: [student]
        rules:
          - {allow: all, roles: [student], until: 2020-01-01}
          - {allow: all, roles: [student], from: 2999-01-01}
          - {deny: all, users: [boss]}
          - {deny: {tag: blood}, roles: [student]}
    """)
    policy = server.admin.admin.GetPolicy(pb.GetPolicyRequest())

    caveats = [
        "it has expired, and does nothing",
        "it is not yet in force",
        "it does nothing to boss, since admins see everything",
        "",
    ]
    assert [rule.caveat for rule in policy.rules] == caveats
    assert [rule.caveat for rule in change.added_rules] == caveats
    assert [line.partition("; ")[2] for line in policy.text.splitlines()[-4:]] == caveats
