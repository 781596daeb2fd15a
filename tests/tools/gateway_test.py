"""Validates the OpenAPI document, and runs the TypeScript gateway on the types made from it."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from agones_stand_in import Agones
from api_support import LOBBY_RULES, ApiTest
from server_support import FLAGS, PATIENCE, ROOT, Server, environment

EXAMPLE = ROOT / "tools" / "examples" / "gateway"
STEPS = {"subscribed", "party_changed", "match", "ready_check", "assignment", "game_ended"}
# The gateway prints each message before it acts on it. With this, it then waits for a byte.
IN_STEP = """const fs = require("fs");
console.log = line => { fs.writeSync(1, line + "\\n"); fs.readSync(0, Buffer.alloc(1)); };"""
RULES = LOBBY_RULES + "[instances]\nanswer_seconds = 1\n"


def npm(folder, *arguments):
    quiet = dict(REDOCLY_TELEMETRY="off", REDOCLY_SUPPRESS_UPDATE_NOTICE="true",
                 npm_config_update_notifier="false")
    result = subprocess.run(["npm", *arguments], cwd=folder, env=os.environ | quiet,
                            capture_output=True, text=True)
    if result.returncode != 0:
        raise AssertionError(result.stdout + result.stderr)


class Gateway(ApiTest):
    @classmethod
    def setUpClass(cls):
        cls.built = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(EXAMPLE, cls.built, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("node_modules"))
        server = Server(cls.built, FLAGS | dict(api="127.0.0.1:0"), {}, ())
        try:
            server.http = server.api
            (cls.built / "openapi.json").write_text(server.get("/v1/openapi.json")[1])
        finally:
            server.stop()
        npm(cls.built, "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
        npm(cls.built, "run", "build")

    def play_through_kills(self, **flags):
        """The server dies as the gateway hears of each step. Returns those steps."""
        self.serve_stored(RULES, **flags)
        gateway = subprocess.Popen(
            ["node", "--require", self.folder / self.write("in_step.cjs", IN_STEP),
             self.built / "gateway.js"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
            env=environment(MUSTER_API=f"http://{self.server.api}"))
        self.addCleanup(gateway.communicate)
        self.addCleanup(gateway.kill)
        events = {}
        for event in map(json.loads, gateway.stdout):
            if is_new := event["type"] not in events:
                self.server.kill()
            gateway.stdin.write(b".")
            if is_new:
                self.serve_stored(RULES, **flags)
            events[event["type"]] = event
        self.assertEqual(gateway.wait(PATIENCE), 0)

        standings = [self.call("GET", f"/v1/players/{each['player']}/profile")["standings"][0]
                     for each in events["ratings_changed"]["updates"]]
        self.assertEqual(sorted((each["rating"], each["games"]) for each in standings),
                         [(1468, 1)] * 2 + [(1532, 1)] * 2)
        self.assertNotIn("penalised", events)
        return events.keys()

    def test_the_document_is_valid_and_the_gateway_is_short(self):
        npm(self.built, "run", "check")
        self.assertLess(len((EXAMPLE / "gateway.ts").read_text().splitlines()), 80)

    def test_with_its_own_allocator(self):
        self.assertLess(STEPS | {"server_requested"}, self.play_through_kills(allocator="backend"))

    def test_with_agones(self):
        agones = Agones(self)
        agones.add(3, {"agones.dev/fleet": "2v2"})
        agones.script = ["lost", 409]
        self.assertLess(STEPS, self.play_through_kills(allocator="agones", agones_url=agones.url))
        self.assertEqual(len(agones.allocated()), 1)
