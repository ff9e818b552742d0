import socket

import pytest

from ops.http_server import HttpServer


def test_a_closed_connection_has_nothing_left_to_send_when_it_is_collected():
    server, (ours, theirs) = HttpServer(("127.0.0.1", 0), None), socket.socketpair()
    connection = server.ConnectionClass(server, ours)
    theirs.close()
    with pytest.raises(BrokenPipeError):
        connection.wfile.write(b"the rest of a response")

    connection.close()

    assert connection.wfile.closed
