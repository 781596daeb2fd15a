"""Who may use the HTTP sockets, and the limits on their sizes and times."""

import contextlib
import http.client
import json
import re
import socket
import ssl

from api_support import ApiTest, ticket_of
from server_support import PATIENCE, split_address

BACKEND, ADMIN = "a-backend-key-for-tests", "an-admin-key-for-tests"
HEAD = b"POST /v1/tickets HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


class HttpTest(ApiTest):
    def open(self, sent=b"", address=None):
        peer = socket.create_connection(split_address(address or self.server.api), PATIENCE)
        with contextlib.suppress(ConnectionError):
            self.enterContext(peer).sendall(sent)
        return peer

    def status_on(self, peer):
        response = http.client.HTTPResponse(peer)
        response.begin()
        response.read()
        return response.status


class Access(HttpTest):
    def test_a_web_page_cannot_drive_a_keyless_server(self):
        self.serve_api()
        for headers, status in [
            (dict(Origin="https://site.example"), 403), (dict(Origin="null"), 403),
            (dict(Sec_Fetch_Site="cross-site"), 403), (dict(Host="site.example"), 403),
            (dict(X_Forwarded_For="192.0.2.1"), 403), (dict(Content_Type="text/plain"), 415),
        ]:
            response = self.request("POST", "/v1/tickets", ticket_of("a"), **headers)
            self.assertEqual(response.status, status, headers)
        self.assertEqual(self.call("GET", "/v1/status", Sec_Fetch_Site="none")["queued"], 0)
        self.assertEqual(self.muster("serve", "--listen", "127.0.0.1:0", "--api",
                                     "0.0.0.0:0").returncode, 2)

    def test_keys_have_their_scopes_and_can_be_withdrawn(self):
        self.serve_api(keys=self.write("keys", f"backend {BACKEND}\nadmin {ADMIN}"))
        self.assertEqual(self.refusal("GET", "/v1/status"), (401, 6302))
        self.assertEqual(self.status_on(self.open(HEAD + b"Content-Length: 9\r\n\r\n")), 401)
        self.key = BACKEND
        self.assertEqual(self.refusal("PUT", "/v1/penalties", dict(is_enabled=True)), (403, 6303))
        stream = self.stream()
        self.write("keys", f"admin {ADMIN}")
        self.server.reload()
        self.assertEqual(stream.until("error")["code"], 6302)
        self.key = ADMIN
        self.call("PUT", "/v1/penalties", dict(is_enabled=True))

    def test_tls(self):
        certificate = self.certify("muster")
        self.serve_api(tls_cert=certificate, tls_key="muster.key")
        self.tls = ssl.create_default_context(cafile=certificate)
        self.assertEqual(self.ticket(self.queue("ann"))["status"], "waiting")


class Limits(HttpTest):
    def test_requests_may_be_pipelined_chunked_or_announced(self):
        self.serve_api()
        bodies = [json.dumps(ticket_of(each)).encode() for each in "abc"]
        peer = self.open(HEAD + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n"
                         % len(bodies[0]))
        self.assertEqual(peer.recv(100), b"HTTP/1.1 100 Continue\r\n\r\n")
        peer.sendall(bodies[0] + b"GET /v1/tickets/1?wait_seconds=0.1 HTTP/1.1\r\n"
                     b"Host: localhost\r\n\r\n" + HEAD + b"Transfer-Encoding: chunked\r\n"
                     b"Connection: close\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
                     % (len(bodies[1]), bodies[1]))
        with peer.makefile("rb") as responses:
            self.assertEqual(re.findall(rb"HTTP/1.1 (\d+)", responses.read()),
                             [b"201", b"200", b"201"])

    def test_what_is_too_large_or_not_http_is_refused_unread(self):
        self.serve_api(http="127.0.0.1:0")
        for sent, status in [
            (b"GET /" + b"a" * 20_000, 431),
            (HEAD + b"A: b\r\n" * 4000, 431),
            (HEAD + b"Transfer-Encoding: chunked\r\n\r\n1;" + b"a" * 20_000, 431),
            (HEAD + b"Content-Length: 1048577\r\n\r\n", 413),
            (HEAD + b"Transfer-Encoding: chunked\r\n\r\n100001\r\n", 413),
            (HEAD + b"Transfer-Encoding: gzip\r\n\r\n", 400),
            (HEAD + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\n", 400),
            (b"\x08\0\0\0\1\0\1\0\0\0\1\0\r\n\r\n", 400),
        ]:
            for address in self.server.api, self.server.http:
                self.assertEqual(self.status_on(self.open(sent, address)), status, sent[:120])

    def test_a_probe_takes_no_body_and_a_poll_outlasts_its_input(self):
        self.serve_api()
        probe = b"GET /healthz HTTP/1.1\r\nContent-Length: 9\r\n\r\n"
        self.assertEqual(self.status_on(self.open(probe)), 400)
        self.queue("ann")
        peer = self.open(b"GET /v1/tickets/1?wait_seconds=0.2 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        peer.shutdown(socket.SHUT_WR)
        self.assertEqual(self.status_on(peer), 200)

    def test_a_slow_request_is_ended(self):
        self.serve_api(hello_seconds=0.3, stall_seconds=0.3)
        peers = [self.open(sent) for sent in (b"", HEAD, HEAD + b"Content-Length: 9\r\n\r\n{")]
        self.assertEqual(list(map(self.status_on, peers)), [408] * 3)

    def test_slow_connections_do_not_keep_a_probe_out(self):
        self.serve_api(http="127.0.0.1:0", max_api_connections=4)
        for _ in range(300):
            self.open(b"GET /hea", self.server.http)
        for _ in range(8):
            self.open(b"GET /hea")
        self.assertEqual(self.server.get("/healthz"), (200, "ok\n"))
        streams = [self.send("GET", "/v1/events") for _ in range(4)]
        self.assertEqual([each.status for each in streams], [200] * 4)
        self.assertEqual(self.status_on(self.open()), 503)
