import httpx

from ops.listeners import Listening
from tests.support.servers import Server

PAGE = {"shotbase-page": "1"}
WHO_AM_I = "/shotbase.v1.Auth/WhoAmI"
LOGIN = "/shotbase.v1.Auth/Login"


def cookie_parts(response):
    return response.headers["set-cookie"].split("; ")


def test_a_session_is_a_cookie_that_scripts_and_other_sites_cannot_use(visitor, credentials):
    response = visitor.post("/session", data=credentials, headers=PAGE)

    token, *attributes = cookie_parts(response)
    assert set(attributes) == {"HttpOnly", "SameSite=Strict", "Path=/"}
    assert token.partition("=")[2] not in response.text
    session = visitor.get("/session").json()
    assert (session["user"], session["roles"], session["isAdmin"]) == ("ada", ["admin"], True)


def test_signing_in_needs_the_password_and_the_page(visitor, credentials):
    wrong = visitor.post("/session", data={**credentials, "password": "no"}, headers=PAGE)
    forged = visitor.post("/session", data=credentials)

    assert (wrong.status_code, forged.status_code, len(visitor.cookies)) == (401, 403, 0)
    assert wrong.headers["www-authenticate"] == "Bearer"


def test_a_huge_form_is_refused_before_it_is_parsed(visitor, credentials):
    told = visitor.post("/session", data={**credentials, "x": "x" * (3 << 20)}, headers=PAGE).json()

    assert told["code"] == "resource_exhausted"
    assert "2,097,152 bytes" in told["message"]


def test_signing_out_revokes_the_token(signed_in):
    kept = dict(signed_in.cookies)

    signed_in.delete("/session", headers=PAGE)

    assert not signed_in.cookies
    signed_in.cookies.update(kept)
    assert signed_in.post(WHO_AM_I, json={}, headers=PAGE).status_code == 401


def test_a_cookie_counts_only_on_requests_of_the_page(signed_in, video):
    thumbnail = f"/media/shots/{video.shots[0].id}.jpg"
    other_port = {"sec-fetch-site": "same-site"}

    assert signed_in.post(WHO_AM_I, json={}, headers=PAGE).status_code == 200
    assert signed_in.post(WHO_AM_I, json={}).status_code == 403
    assert signed_in.post("/uploads?name=a.mp4", content=b"a").status_code == 403
    assert signed_in.delete("/session").status_code == 403
    assert signed_in.get(thumbnail, headers={"sec-fetch-site": "same-origin"}).status_code == 200
    assert signed_in.get(thumbnail, headers=other_port).status_code == 403
    assert signed_in.get("/", headers=other_port).status_code == 200
    assert "access-control-allow-origin" not in signed_in.options(WHO_AM_I).headers


def test_an_authorization_header_sets_the_cookie_aside(signed_in):
    response = signed_in.post(WHO_AM_I, json={}, headers={"authorization": "Bearer wrong"})

    assert response.status_code == 401


def test_without_tls_a_foreign_host_is_answered_only_with_a_valid_token(
    server, visitor, credentials
):
    foreign = {"host": "videos.example"}

    assert "--behind-tls-proxy" in visitor.get("/", headers=foreign).json()["message"]
    for headers in (foreign, {**foreign, "authorization": "Bearer wrong"}):
        assert visitor.post(LOGIN, json=credentials, headers=headers).status_code == 403
    assert server.http("bo").post(WHO_AM_I, json={}, headers=foreign).status_code == 200
    for host in ("localhost:80", "library.localhost", "[::1]:8080"):
        assert visitor.get("/", headers={"host": host}).status_code == 200


def test_behind_tls_any_host_gets_a_secure_cookie_but_a_plain_origin_none(library, credentials):
    with Server(library, Listening(behind_tls_proxy=True)) as server:

        def sign_in(origin):
            headers = {**PAGE, "host": "videos.example", "origin": origin}
            return httpx.post(f"{server.url}/session", data=credentials, headers=headers)

        token, *attributes = cookie_parts(sign_in("https://videos.example"))
        assert token.startswith("__Host-shotbase=")
        assert "Secure" in attributes
        assert sign_in("http://videos.example").status_code == 403


def test_viewing_as_a_user_reaches_pictures_and_segments(server, signed_in, video):
    server.apply("roles: {student: {}}\nrules: [{allow: {concept: nature}, roles: [student]}]")
    student = server.http("sam", "student")
    surgery = f"/media/shots/{video.shots[1].id}.jpg"
    folder = f"/media/videos/{video.id}"

    segment = signed_in.get(f"{folder}/playlist.m3u8?as=sam").text.splitlines()[-2]

    assert signed_in.get(surgery).status_code == 200
    assert signed_in.get(f"{surgery}?as=sam").status_code == 404
    assert student.get(f"{surgery}?as=ada").status_code == 403
    own = student.get(f"{folder}/{segment.removesuffix('?as=sam')}")
    assert signed_in.get(f"{folder}/{segment}").raise_for_status().content == own.content
