"""Runs a real `muster serve` on loopback. Import it before muster_client, which it makes known."""

import contextlib
import http.client
import json
import os
import random
import signal
import socket
import subprocess
import sys
import threading
import time

from command import MUSTER, ROOT, CommandTest

sys.path.insert(0, str(ROOT / "tools" / "python"))

from muster_client import Client, Player, Refused, Ticket, Wish  # noqa: E402
from muster_client.connection import Connection, split_address  # noqa: E402
from muster_client.groups import Status  # noqa: E402

# Only a failing test waits this long.
PATIENCE = 60

# Windows never widen, so who meets whom does not depend on the machine's speed.
MODES = """
[defaults]
window_growth_per_second = 0
max_wait_seconds = 3600
[modes.1v1]
[modes.2v2]
team_size = 2
"""
RULES = "tick_seconds = 0.02\n" + MODES
RULES_WITHOUT_TICKS = "tick_seconds = 100000\n" + MODES

# A slow machine must not cut a test off, and a stop need not wait for acknowledgements.
FLAGS = dict(listen="127.0.0.1:0", hello_seconds=600, stall_seconds=600, drain_seconds=0.01)


def deadline():
    return time.monotonic() + PATIENCE


def wait_until(condition, what):
    end = deadline()
    while not (result := condition()):
        if time.monotonic() > end:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.005)
    return result


def free_port(taken=set()):
    """Below those that the system hands out by itself, and unlike other suites' at the time."""
    while True:
        port = random.SystemRandom().randrange(10_000, 30_000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in taken:
                taken.add(port)
                return port


def is_alive(pid):
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(") ")[2][0] != "Z"


def environment(**variables):
    """Without the keys of whoever runs the tests."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("MUSTER_")}
    return kept | variables


def solo(player, rating=1500, mode="1v1", **fields):
    return Ticket(Wish(mode), [Player(player, rating)], **fields)


def loner(player, **fields):
    """Too far in rating from every other loner to be matched."""
    return solo(player, 10_000 + 200 * player, **fields)


def players_of(match):
    return sorted(p.id for team in match.teams for ticket in team.tickets for p in ticket.players)


def take_events(client, count, ack=True):
    """At least so many: frames are taken whole, so that a surplus shows."""
    events = []
    while len(events) < count:
        events += client.events().events
        if ack and events:
            client.ack(events[-1].sequence)
    return events


def take_bodies(client, count):
    return [event.body for event in take_events(client, count)]


def metrics(client):
    return {each.name.removeprefix("muster_"): each.value for each in client.call(Status()).metrics}


def wait_for_metric(client, name, value):
    wait_until(lambda: metrics(client)[name] == value, f"{name} to be {value}")


class Repeater:
    """Calls `step` again and again on a thread of its own, until `stop`."""

    def __init__(self, step):
        self._is_stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[step])
        self._thread.start()

    def _run(self, step):
        while not self._is_stopped.is_set():
            step()

    def stop(self):
        self._is_stopped.set()
        self._thread.join(PATIENCE)


class Server:
    def __init__(self, folder, flags, variables, spawns, program=MUSTER):
        arguments = [*program, "serve"] if isinstance(program, list) else [program, "serve"]
        for name, value in flags.items():
            for each in value if isinstance(value, list) else [value]:
                arguments += ["--" + name.replace("_", "-")] + ([] if each is True else [str(each)])
        if spawns:
            arguments += ["--", *spawns]
        self.lines = []
        self.was_killed = False
        self.process = subprocess.Popen(
            arguments, cwd=folder, env=environment(**variables), stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE, text=True, errors="replace",
        )
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        try:
            listening = self.wait_for_log(event="listening")
        except BaseException:
            self.stop()
            raise
        self.address = listening["address"]
        self.api = listening.get("api")
        self.http = listening.get("http")
        self.controller = listening.get("controller")

    def _read_log(self):
        with self.process.stderr as lines:
            for line in lines:
                self.lines.append(line)

    def logs(self, **fields):
        # A sanitizer's report is not JSON.
        entries = [json.loads(line) for line in self.lines[:] if line.startswith("{")]
        return [entry for entry in entries if fields.items() <= entry.items()]

    def wait_for_log(self, **fields):
        wait_until(lambda: not self._reader.is_alive() or self.logs(**fields), f"the log {fields}")
        if not (found := self.logs(**fields)):
            raise AssertionError(f"the server ended without {fields}:\n{''.join(self.lines)}")
        return found[0]

    def get(self, path):
        connection = http.client.HTTPConnection(*split_address(self.http), timeout=PATIENCE)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def reload(self):
        self.process.send_signal(signal.SIGHUP)

    def wait_for_exit(self):
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.wait()
            self._reader.join(5)

    def kill(self):
        """As a crash would. Its children may go on writing to its log."""
        self.was_killed = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.was_killed:
            return 0
        self.process.terminate()
        return self.wait_for_exit()


class ServerTest(CommandTest):
    def serve(self, rules=RULES, variables=None, spawns=(), program=MUSTER, **flags):
        """The server that `connect` then reaches. It must exit with 0 after the test."""
        if rules:
            flags["config"] = self.write("rules.toml", rules)
        server = self.server = Server(self.folder, FLAGS | flags, variables or {}, spawns, program)
        self.addCleanup(lambda: self.assertEqual(server.stop(), 0, "".join(server.lines[-60:])))
        return server

    def command(self, *arguments, status=0):
        """What it prints when it is run against the server: its errors, if it is to fail."""
        result = self.muster(*map(str, arguments), "--server", self.server.address)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result.stderr if status else result.stdout

    def background(self, *arguments):
        process = subprocess.Popen([MUSTER, *arguments], stdout=subprocess.PIPE, env=environment())
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def certify(self, name, subject="IP:127.0.0.1"):
        """Writes a self-signed NAME.pem, and its NAME.key."""
        result = subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-days", "2", "-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}",
             "-keyout", f"{name}.key", "-out", f"{name}.pem"],
            cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return self.folder / f"{name}.pem"

    def connect(self, access_key="", **options):
        client = Client(self.server.address, access_key, timeout=PATIENCE, **options)
        return self.enterContext(client)

    def subscriber(self, name="gateway", **options):
        client = self.connect()
        client.subscribe(name, **options)
        return client

    def connect_without_hello(self):
        connection = Connection(self.server.address, PATIENCE)
        self.addCleanup(connection.close)
        return connection

    def assert_refused(self, code, action, *arguments, **options):
        with self.assertRaises(Refused) as caught:
            action(*arguments, **options)
        self.assertEqual(caught.exception.code, code, caught.exception)
        return caught.exception

    def assert_no_events(self, client):
        # Two round trips, as events may follow the reply of the same turn.
        client.call(Status())
        client.call(Status())
        with self.assertRaises(TimeoutError):
            self.fail(client.events(timeout=0))
