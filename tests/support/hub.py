"""A stand-in for the Hugging Face Hub, and programs that use it."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextmanager
def serving_hub(files):
    """Gives its socket. `files` has the bytes of each `/REPOSITORY/resolve/COMMIT/NAME`."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path in files else 403)
            self.send_header("X-Repo-Commit", self.path.split("/")[-2])
            self.send_header("ETag", "e")
            self.send_header("Content-Length", str(len(files.get(self.path, b""))))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(files.get(self.path, b""))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        yield hub.socket
        hub.shutdown()


def printed_by(script, hub, home, **settings):
    """Its lines. The Hub's client reads its settings once, so this takes a process."""
    environment = {"HOME": str(home), "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}"}
    command, root = [sys.executable, "-c", script], Path(__file__).parents[2]
    output = subprocess.check_output(command, env=environment | settings, cwd=root, text=True)
    return output.splitlines()
