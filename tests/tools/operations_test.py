import json
import signal
import socket
import ssl
import subprocess
import sys

from server_support import (
    MUSTER, ROOT, RULES, ServerTest, environment, loner, metrics, solo, take_bodies, take_events,
    wait_until,
)

from muster_client import Disconnected, MusterError, Refused
from muster_client.groups import SetPenalties, Status

BACKEND, NEXT_BACKEND, ADMIN, GAME_SERVER, WRONG = (
    f"{name}-key-for-the-tests" for name in ("backend", "next", "admin", "game-server", "wrong")
)


class OperationsTest(ServerTest):
    def run_program(self, *arguments, **variables):
        return subprocess.run(
            arguments, cwd=self.folder, env=environment(**variables), capture_output=True,
            text=True, timeout=300,
        )

    def command(self, name, *arguments, exits_with=0, **variables):
        address = self.server.address
        result = self.run_program(MUSTER, name, "--server", address, *arguments, **variables)
        self.assertEqual(result.returncode, exits_with, result.stdout + result.stderr)
        return result.stderr if exits_with else result.stdout

    def can_connect(self, *arguments, **options):
        try:
            self.connect(*arguments, **options).close()
        except (Refused, ssl.SSLCertVerificationError):
            return False
        return True


class Keys(OperationsTest):
    def assert_no_key_is_logged(self):
        self.server.stop()
        self.assertNotIn("-key-for-the-tests", "".join(self.server.lines))

    def test_scopes_from_a_file_and_the_environment(self):
        keys = f"# comment\nbackend {BACKEND}\n\ngame-server  {GAME_SERVER}\n"
        variables = dict(MUSTER_ADMIN_KEY=ADMIN, MUSTER_BACKEND_KEY=NEXT_BACKEND)
        self.serve(keys=self.write("keys", keys), variables=variables, log_level="debug")
        for key in "", WRONG, GAME_SERVER, BACKEND[:-1], BACKEND + "x":
            self.assert_refused(6302, self.connect, key)
        clients = [self.connect(key) for key in (BACKEND, NEXT_BACKEND, ADMIN)]
        self.assertEqual([client.welcome.is_admin for client in clients], [False, False, True])
        self.assertEqual([client.enqueue(loner(i)) for i, client in enumerate(clients)], [1, 2, 3])
        self.assert_refused(6303, clients[0].call, SetPenalties(False))
        self.assertEqual(clients[2].call(SetPenalties(False)).code, 0)
        self.assert_no_key_is_logged()

    def test_rotation_cuts_off_only_those_with_the_old_key(self):
        self.serve(keys=self.write("keys", f"backend {BACKEND}\n"), log_level="debug")
        old = self.connect(BACKEND)
        self.write("keys", f"backend {BACKEND}\nbackend {NEXT_BACKEND}\n")
        self.server.reload()
        wait_until(lambda: self.can_connect(NEXT_BACKEND), "the new key")
        new = self.connect(NEXT_BACKEND)
        self.assertEqual(old.enqueue(loner(1)), 1)
        self.write("keys", f"backend {NEXT_BACKEND}\n")
        self.server.reload()
        self.assert_refused(6302, old.events)
        self.assert_refused(6302, self.connect, BACKEND)
        self.assertEqual(new.enqueue(loner(2)), 2)
        self.assert_no_key_is_logged()

    def test_a_bad_or_empty_file_leaves_the_keys_in_force(self):
        for keys in f"{NEXT_BACKEND} backend\n", "":
            with self.subTest(keys):
                self.serve(keys=self.write("keys", f"backend {BACKEND}\n"))
                self.write("keys", keys)
                self.server.reload()
                self.server.wait_for_log(level="error")
                self.assertEqual([self.can_connect(BACKEND), self.can_connect()], [True, False])
                self.assert_no_key_is_logged()

    def test_it_does_not_start_off_loopback_without_a_key(self):
        # The port is taken, so that even a server without this check could not listen.
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            result = self.run_program(MUSTER, "serve", "--listen", f"0.0.0.0:{port}")
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertIn("key", result.stderr)
        self.assertNotIn('"listening"', result.stderr)

    def test_it_does_not_start_with_a_short_key(self):
        keys = self.write("keys", "backend fifteen-letters\n")
        result = self.run_program(MUSTER, "serve", "--listen", "127.0.0.1:0", "--keys", keys)
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertNotIn("fifteen-letters", result.stderr)


class Tls(OperationsTest):
    def serve_tls(self):
        self.serve(tls_cert="server.pem", tls_key="server.key")

    def test_only_a_client_that_trusts_the_certificate_gets_through(self):
        trusted, other = self.certify("server"), self.certify("other")
        self.serve_tls()
        self.assertRaises(ssl.SSLCertVerificationError, self.connect, ca_file=other)
        self.assertRaises(ssl.SSLCertVerificationError, self.connect, tls=True)
        self.assertRaises(MusterError, self.connect)
        self.command("status", "--ca", other, exits_with=1)
        self.command("status", "--tls", exits_with=1)
        client = self.connect(ca_file=trusted)
        client.subscribe("gateway")
        client.enqueue_batch(map(solo, range(2000)))  # Many TLS records each way.
        self.assertEqual(len(take_events(client, 1000)), 1000)
        status = json.loads(self.command("status", "--json", "--ca", trusted))
        self.assertEqual(status["queued"], 0)

    def test_a_certificate_for_another_name_is_refused_until_sighup_replaces_it(self):
        certificate = self.certify("server", "DNS:elsewhere.invalid")
        self.serve_tls()
        self.assertRaisesRegex(ssl.SSLError, "mismatch", self.connect, ca_file=certificate)
        self.command("status", "--ca", certificate, exits_with=1)
        self.certify("server")
        self.server.reload()
        wait_until(lambda: self.can_connect(ca_file=certificate), "the new certificate")


class Signals(OperationsTest):
    def test_sighup_takes_good_rules_and_logs_bad_ones(self):
        self.serve()
        client = self.connect()
        client.enqueue(solo(7))
        self.write("rules.toml", RULES + "[modes.new]\ncolour = 1\n")
        self.server.reload()
        self.assertIn("colour", json.dumps(self.server.wait_for_log(level="error")))
        self.assertEqual(client.call(Status()).rules_version, 1)
        self.write("rules.toml", RULES + "[modes.new]\n")
        self.server.reload()
        wait_until(lambda: client.call(Status()).rules_version == 2, "the new rules")
        client.enqueue(solo(8, mode="new"))
        counts = {each.mode: each.tickets for each in client.call(Status()).modes}
        self.assertEqual(counts, {"1v1": 1, "2v2": 0, "new": 1})

    def test_sigterm_withdraws_the_tickets_and_waits_for_the_acknowledgement(self):
        server = self.serve(http="127.0.0.1:0", drain_seconds=3600)
        client, first = self.subscriber(), loner(1)
        client.enqueue_batch([first, loner(2)])
        server.process.terminate()
        events = take_events(client, 2, ack=False)
        endings = [(event.body.ticket.id, event.body.code) for event in events]
        self.assertCountEqual(endings, [(1, 6307), (2, 6307)])
        self.assertGreater(self.assert_refused(6307, client.enqueue, loner(3)).retry_ms, 0)
        self.assertEqual(client.enqueue(first), 1)
        self.assertTrue(client.call(Status()).is_draining)
        self.assertEqual([server.get("/healthz")[0], server.get("/readyz")[0]], [200, 503])
        client.ack(events[-1].sequence)
        self.assertEqual(server.wait_for_exit(), 0)
        self.assertRaises((Disconnected, Refused), client.events)

    def test_a_drain_ends_without_the_acknowledgement(self):
        server = self.serve(drain_seconds=0.1)
        self.subscriber().enqueue(solo(7))
        server.process.send_signal(signal.SIGINT)
        self.assertEqual(server.wait_for_exit(), 0)


class Observation(OperationsTest):
    def test_metrics_and_health_need_no_key(self):
        server = self.serve(http="127.0.0.1:0", variables=dict(MUSTER_BACKEND_KEY=BACKEND))
        client = self.connect(BACKEND)
        client.subscribe("gateway")
        client.enqueue_batch([solo(7), solo(8), loner(1), loner(2), solo(9, mode="9v9")])
        client.cancel(1)
        take_events(client, 2)
        paths = "/healthz", "/readyz", "/metrics", "/other"
        self.assertEqual([server.get(path)[0] for path in paths], [200, 200, 200, 404])
        client.call(Status())  # It brings the metrics up to date.
        lines = server.get("/metrics")[1].splitlines()
        for line in (
            'muster_queued_tickets{mode="1v1"} 1',
            'muster_tickets_total{outcome="accepted"} 4',
            'muster_tickets_total{outcome="refused"} 1',
            'muster_tickets_ended_total{ending="matched"} 2',
            'muster_tickets_ended_total{ending="cancelled"} 1',
            "muster_matches_total 1",
            "muster_events_total 2",
            "muster_connections 1",
            "# TYPE muster_tick_seconds histogram",
        ):
            self.assertIn(line, lines)
        self.assertGreater(metrics(client)['tick_phase_seconds_total{phase="delivery"}'], 0)

    def test_a_trace_follows_its_ticket_through_the_debug_log(self):
        server = self.serve(log_level="debug")
        client = self.subscriber()
        client.enqueue_batch([solo(7, trace=700), solo(8), loner(9, trace=900)])
        client.cancel(9)
        take_bodies(client, 2)
        server.stop()
        for trace, ending in (700, "ticket_matched"), (2, "ticket_matched"), (900, "ticket_ended"):
            story = [entry["event"] for entry in server.logs(trace=trace)]
            self.assertEqual(story, ["ticket_accepted", ending])
        for line in server.lines:
            self.assertLessEqual({"time", "level", "event"}, json.loads(line).keys())


class Commands(OperationsTest):
    def test_enqueue_explain_status_and_cancel(self):
        self.serve(rules=None)
        ticket = "--player", "first", "--mode", "1v1", "--rating", "1700", "--casual"
        self.assertRegex(self.command("enqueue", *ticket, "--attribute", "region=oce"), r"\b1\b")
        [waiting] = next(self.connect().pages()).tickets
        self.assertEqual((waiting.players[0].rating, waiting.players[0].payload), (1700, b"first"))
        self.assertIn("nobody else in region=oce", self.command("explain", "--player", "first"))
        status = json.loads(self.command("status", "--json"))
        self.assertEqual(
            [status[name] for name in ("queued", "queued_players", "draining", "rules_version")],
            [1, 1, False, 1],
        )
        self.assertLessEqual({"modes", "metrics"}, status.keys())
        self.assertIn("1v1", self.command("status"))
        self.assertIn("6003", self.command("enqueue", *ticket, exits_with=1))
        self.command("cancel", "--player", "first", "--ticket", "9", exits_with=1)
        self.command("cancel", "--player", "first", "--ticket", "1")
        self.assertIn("6211", self.command("cancel", "--player", "first", exits_with=1))
        self.assertIn("not queued", self.command("explain", "--player", "first"))

    def test_the_key_comes_from_a_file_or_the_environment(self):
        self.serve(variables=dict(MUSTER_BACKEND_KEY=BACKEND))
        self.command("status", exits_with=1)
        self.assertNotIn(WRONG, self.command("status", MUSTER_KEY=WRONG, exits_with=1))
        self.command("status", MUSTER_KEY=BACKEND)
        self.command("status", "--key-file", self.write("key", BACKEND + "\n"))

    def test_bad_usage_names_its_cause(self):
        self.serve()
        ticket = "enqueue", "--player", "7", "--mode", "1v1"
        for cause, arguments in [
            ("--player", ["enqueue", "--mode", "1v1"]),
            ("--mode", ["enqueue", "--player", "7"]),
            ("--rating", [*ticket, "--rating", "high"]),
            ("--ping", [*ticket, "--ping", "eu"]),
            ("--player", ["cancel"]),
            ("--player", ["explain"]),
            ("--colour", ["status", "--colour"]),
            ("--tickets", ["load"]),
            ("--tickets", ["load", "--tickets", "many"]),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.command(*arguments, exits_with=2))
        self.assertEqual(self.connect().call(Status()).queued, 0)

    def test_load_accounts_for_every_ticket(self):
        self.serve('tick_seconds = 0.02\n[modes.1v1]\nsame = ["region"]\n')
        report = json.loads(self.command("load", "--tickets", "400", "--batch", "30", "--json"))
        counts = dict(accepted=400, refused=0, matched=400, lost=0, duplicated=0)
        self.assertEqual({name: report[name] for name in counts}, counts)
        figures = {"tickets_per_second", "seconds_to_last_match", "ack_p50_ms", "ack_p99_ms"}
        self.assertLessEqual(figures, report.keys())
        self.command("load", "--tickets", "4", "--mode", "9v9", exits_with=1)

    def test_the_python_example(self):
        self.serve()
        example = ROOT / "tools" / "python" / "example.py"
        result = self.run_program(sys.executable, "-B", example, self.server.address)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"^match \d+ in 1v1: \[(7\] v \[8|8\] v \[7)\]\n$")
