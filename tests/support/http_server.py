"""An HTTP server on loopback whose answers come from a function."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    target: str
    # Names are in lower case.
    headers: dict
    body: bytes


@dataclass
class Reply:
    status: int
    body: bytes = b""
    # Names are in lower case. A `content-length` beyond the body makes a reply that is cut short.
    headers: dict = field(default_factory=dict)


@contextmanager
def serve(answer, tls=None):
    """Yields the port. `answer(request)` gives a Reply, or None to hang up without one."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def respond(self):
            length = int(self.headers.get("Content-Length", 0))
            body = self.rfile.read(length)
            headers = {name.lower(): value for name, value in self.headers.items()}
            request = Request(self.command, self.path, headers, body)
            reply = answer(request) if len(body) == length else None
            if reply is None:
                self.close_connection = True
                return
            headers = {"content-length": len(reply.body), **reply.headers}
            self.send_response_only(reply.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(reply.body)
                self.close_connection = int(headers["content-length"]) > len(reply.body)

        do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = respond

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
