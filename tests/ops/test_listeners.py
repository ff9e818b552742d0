import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import grpc
import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from typer.testing import CliRunner

from catalog.errors import InvalidInput, Unavailable
from ops.cli.main import app
from ops.listeners import Listening, serving_grpc
from shotbase import Client
from shotbase.v1.auth_pb2 import WhoAmIRequest
from tests.support.servers import Server, add_filed, fails_with


@pytest.fixture
def tls(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=shotbase")
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    certificate = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (tmp_path / "cert").write_bytes(certificate.public_bytes(pem))
    (tmp_path / "key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    return Listening(certificate=tmp_path / "cert", key=tmp_path / "key")


def test_with_tls_both_ports_speak_it_and_nothing_else(library, tls):
    with Server(library, tls) as server:
        token = server.token("ann", "admin")
        with Client(server.address, token=token, tls=tls.certificate) as client:
            assert client.auth.WhoAmI(WhoAmIRequest()).user == "ann"
        with Client(server.address, token=token, retry=False) as client, fails_with("UNAVAILABLE"):
            client.auth.WhoAmI(WhoAmIRequest())

        reply = httpx.post(
            f"{server.url}/shotbase.v1.Auth/WhoAmI",
            json={},
            headers={"authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=tls.certificate),
        )
        assert (reply.url.scheme, reply.json()["user"]) == ("https", "ann")


def test_listening_beyond_loopback_needs_tls_or_the_operators_word(tls):
    with pytest.raises(InvalidInput, match="unencrypted"):
        Listening("0.0.0.0")
    with pytest.raises(InvalidInput, match="not a PEM certificate"):
        Listening("0.0.0.0", certificate=tls.key, key=tls.key)

    assert Listening("0.0.0.0", behind_tls_proxy=True).address(1) == "0.0.0.0:1"


def test_a_second_server_cannot_share_the_port(server):
    taken = Listening(grpc_port=int(server.address.rpartition(":")[2]))

    with pytest.raises(Unavailable, match="--grpc-port"), serving_grpc(server.library, taken):
        pass


@pytest.mark.parametrize("option", ["grpc", "http"])
def test_a_taken_port_is_found_before_the_library_is_opened(option, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ports = ["--grpc-port=0", "--http-port=0", f"--{option}-port={taken.getsockname()[1]}"]
        result = CliRunner().invoke(app, ["serve", *ports], env={"SHOTBASE_DATA": str(tmp_path)})

    assert str(result.exception).endswith(f"has that port. Choose another with --{option}-port.")
    assert not list(tmp_path.iterdir())


def test_health_and_reflection_need_no_token(server):
    with grpc.insecure_channel(server.address) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        services = ProtoReflectionDescriptorDatabase(channel).get_services()

    assert health.status == health.SERVING
    assert {"shotbase.v1.Auth", "shotbase.v1.Library"} <= set(services)


def test_http_gives_the_answers_of_grpc_as_json(server, library):
    add_filed(library, "meal.mp4", ["food", "sport"])

    reply = server.http("root", "admin").post(
        "/shotbase.v1.Library/Search", json={"concept": "food"}
    )

    [expected] = server.admin.search(concept="food")
    assert [hit["shotId"] for hit in reply.json()["hits"]] == [expected.shot_id]


@pytest.mark.parametrize("body", ['{"concept": "food", "evnet": "dialog"}', '{"k": -1}', "{", "[]"])
def test_a_misspelt_or_malformed_json_request_is_refused(server, body):
    reply = server.http("root", "admin").post(
        "/shotbase.v1.Library/Search", content=body, headers={"content-type": "application/json"}
    )

    assert (reply.status_code, reply.json()["code"]) == (400, "invalid_argument")


def test_a_client_that_never_shakes_hands_stalls_nobody(library, tls):
    with Server(library, tls) as server:
        url, trust = httpx.URL(server.url), ssl.create_default_context(cafile=tls.certificate)
        for _ in range(3):
            server.enter_context(socket.create_connection((url.host, url.port))).sendall(b"\x16")

        assert httpx.get(f"{url}/readyz", verify=trust, timeout=9).status_code == 200
