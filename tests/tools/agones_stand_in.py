"""A stand-in for Agones's allocator service. Unlike the real one, it refuses unknown fields."""

import contextlib
import json
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

LABEL_VALUE = r"([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?"


def require_fields(value, *names):
    if not value.keys() <= set(names):
        raise ValueError(f"unknown fields: {value.keys() - set(names)}")


def check(request):
    require_fields(request, "namespace", "gameServerSelectors", "scheduling", "metadata")
    require_fields(request["metadata"], "labels", "annotations")
    labels = list(request["metadata"]["labels"].values())
    for selector in request["gameServerSelectors"]:
        require_fields(selector, "matchLabels", "gameServerState")
        labels += selector["matchLabels"].values()
    if not request["namespace"] or not all(re.fullmatch(LABEL_VALUE, each) for each in labels):
        raise ValueError("no namespace, or a bad label")


class Agones:
    """`script` lists what it does with the next requests, before it behaves again:

    a status refuses, "lost" allocates and hangs up, and "late" allocates and answers on `release`.
    """

    def __init__(self, test, certificate=None, client_certificate=None):
        self.servers, self.requests, self.faults, self.script = [], [], [], []
        self.release = threading.Event()
        self._lock = threading.Lock()
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def handle(self):
                with contextlib.suppress(OSError):
                    super().handle()

            def do_POST(self):
                answer(self)

            def log_message(self, *_):
                pass

        class Listener(ThreadingHTTPServer):
            request_queue_size = 128

        listener = Listener(("127.0.0.1", 0), Handler)
        if certificate:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client_certificate)
            tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
            tls.verify_mode = ssl.CERT_REQUIRED
            listener.socket = tls.wrap_socket(listener.socket, server_side=True,
                                              do_handshake_on_connect=False)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=[0.02], daemon=True).start()
        for step in (lambda: test.assertEqual(self.faults, []), listener.server_close,
                     listener.shutdown, self.release.set):
            test.addCleanup(step)

    def add(self, count, labels, namespace="default"):
        for _ in range(count):
            self.servers.append(dict(namespace=namespace, state="READY", labels=dict(labels),
                                     annotations={}, port=7000 + len(self.servers)))

    def allocated(self):
        return [server for server in self.servers if server["state"] == "ALLOCATED"]

    def _allocate(self, request):
        for selector in request["gameServerSelectors"]:
            for server in self.servers:
                if (server["namespace"] == request["namespace"]
                        and server["state"] == selector["gameServerState"]
                        and selector["matchLabels"].items() <= server["labels"].items()):
                    server["state"] = "ALLOCATED"
                    for name, values in request["metadata"].items():
                        server[name] |= values
                    return server
        return None

    def _answer(self, handler):
        request = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))
        with self._lock:
            step = self.script.pop(0) if self.script else None
            try:
                if handler.path != "/gameserverallocation":
                    raise ValueError(handler.path)
                check(request)
            except (KeyError, ValueError) as fault:
                self.faults.append(fault)
                step = 400
            server = None if isinstance(step, int) else self._allocate(request)
            self.requests.append(request)
        if step == "lost":
            handler.close_connection = True
            return
        if step == "late":
            self.release.wait()
        reply = dict(code=8, message="refused")
        if server:
            ports = [dict(name="metrics", port=9000), dict(name="default", port=server["port"])]
            reply = dict(gameServerName="gs", address="10.0.0.1", ports=ports, source="local")
        body = json.dumps(reply).encode()
        handler.send_response(200 if server else step if isinstance(step, int) else 429)
        handler.send_header("Content-Length", str(len(body)))
        handler.end_headers()
        handler.wfile.write(body)
