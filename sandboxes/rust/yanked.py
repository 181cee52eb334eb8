"""A view of the crate index, on loopback, in which some crates have no yanked release.

Cargo cannot be told to choose a yanked release, but it accepts one that a lock file already names.
"""

import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import HTTPError
from urllib.request import urlopen


def serve(index, forgiven):
    """Returns the options with which Cargo uses the view. `forgiven` is a set of crates, and may grow later."""

    @cache
    def fetch(path):
        try:
            with urlopen(index + path, timeout=60) as reply:
                return reply.status, reply.read()
        except HTTPError as error:
            if error.code != 404:
                raise
            return error.code, b""

    class View(BaseHTTPRequestHandler):
        def do_GET(self):
            try:
                status, body = fetch(self.path)
            except OSError as error:  # Cargo asks again, and these words tell the engine that no recipe is at fault.
                print(f"503 Service Unavailable: {index}{self.path}: {error}", flush=True)
                status, body = 503, b""
            if self.path.rpartition("/")[2] in forgiven:
                body = re.sub(rb'"yanked": ?true', b'"yanked":false', body)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            """Keeps hundreds of requests out of the build's log."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), View)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    view = f"sparse+http://127.0.0.1:{server.server_port}/"
    settings = ('source.crates-io.replace-with="view"', f'source.view.registry="{view}"', 'http.proxy=""')
    return [f"--config={setting}" for setting in settings]
