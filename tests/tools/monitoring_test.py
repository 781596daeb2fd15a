"""A real Prometheus scrapes a server, and evaluates the alerts and the Grafana dashboard."""

import json
import math
import re
import subprocess
import urllib.parse
import urllib.request

import yaml

from api_support import ApiTest, ticket_of
from server_support import PATIENCE, ROOT, free_port, metrics, wait_until

FOLDER = ROOT / "tools" / "monitoring"
ALERTS = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"][0]["rules"]
GRAFANA = json.loads((FOLDER / "grafana.json").read_text())
RULES = """
tick_seconds = 0.02
datacenters = ["eu", "us"]
[defaults]
lobby = { ready_check = false }
[modes.duel]
base_ping = 50
max_wait_seconds = 1000
[modes.stuck]
max_wait_seconds = 1000
[modes.broken]
"""


class Monitoring(ApiTest):
    def setUp(self):
        super().setUp()
        self.serve_api(RULES, http="127.0.0.1:0", allocator="backend", data="data")
        self.players = 0

    def add(self, mode, rating=1500, waited_ms=0, ping=30):
        self.players += 1
        ticket = ticket_of(f"p{self.players}", mode=mode, rating=rating, waited_ms=waited_ms)
        ticket["players"][0]["pings"] = [dict(datacenter="eu", microseconds=1000 * ping)]
        self.call("POST", "/v1/tickets", ticket)

    def start_prometheus(self):
        self.prometheus = f"127.0.0.1:{free_port()}"
        settings = {
            "global": dict(scrape_interval="200ms", evaluation_interval="200ms"),
            "rule_files": [str(FOLDER / "alerts.yml")],
            "scrape_configs": [dict(job_name="muster",
                                    static_configs=[dict(targets=[self.server.http])])]}
        process = subprocess.Popen(
            ["prometheus", "--config.file", self.write("prometheus.yml", yaml.dump(settings)),
             "--web.listen-address", self.prometheus], cwd=self.folder, stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)

        def has_scraped():
            try:
                return self.query("count_over_time(muster_is_owner[1m]) > 1")
            except OSError:
                return False

        wait_until(has_scraped, "Prometheus")

    def ask_prometheus(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{self.prometheus}/api/v1/{path}", timeout=PATIENCE) as reply:
            return json.load(reply)["data"]

    def query(self, text):
        found = self.ask_prometheus("query?" + urllib.parse.urlencode(dict(query=text)))["result"]
        return [each for each in found if not math.isnan(float(each["value"][1]))]

    def make_trouble(self):
        events = self.stream()
        for _ in range(2):
            self.add("duel", waited_ms=200_000)
        self.add("duel", 99999, waited_ms=1_000_000)
        self.add("stuck", waited_ms=300_000)
        for _ in range(2):
            self.add("broken")
        while not self.call("GET", "/v1/status")["outages"]:
            request = events.until("server_requested")
            if request["mode"] == "broken":
                self.request("POST", f"/v1/matches/{request['match']}/server", dict(has_none=True))
        self.command("drain", "us")

    def test_every_query_has_an_answer(self):
        self.add("duel")
        self.add("duel")
        self.start_prometheus()
        self.make_trouble()
        for panel in GRAFANA["panels"]:
            for target in panel["targets"]:
                text = re.sub(r"\$(mode|datacenter)", ".*", target["expr"])
                wait_until(lambda: self.query(text.replace("$__rate_interval", "1m")), text)
        for variable in GRAFANA["templating"]["list"][1:]:
            name, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", variable["query"]).groups()
            self.assertTrue(self.query(f'{name}{{{label}!=""}}'), variable)
        for alert in ALERTS:
            for series in re.findall(r"\b(?:muster_\w+|up)(?:\{.*?\})?", alert["expr"]):
                wait_until(lambda: self.query(series), series)

        def states():
            rules = self.ask_prometheus("rules")["groups"][0]["rules"]
            self.assertNotIn("err", [rule["health"] for rule in rules])
            return {rule["name"].removeprefix("Muster") for rule in rules if rule["alerts"]}

        expected = {"HasNoGameServers", "StaysDrained", "QueueIsStuck", "TicketsTimeOut",
                    "WaitsAreLong"}
        wait_until(lambda: states() - {"GameServersFail", "TicksAreSlow"} == expected, expected)
        self.server.stop()
        wait_until(lambda: "IsDown" in states(), "the alert for a dead server")

    def test_the_figures_are_those_of_the_match(self):
        self.add("duel", 1500, 7000, ping=30)
        self.add("duel", 1560, 3000, ping=50)
        self.add("stuck", waited_ms=300_000)
        client = self.connect()
        oldest = 'oldest_ticket_seconds{datacenter="eu",mode="stuck"}'
        wait_until(lambda: metrics(client).get(oldest, 0) >= 300, "the oldest ticket")
        figures, labels = metrics(client), '{datacenter="eu",mode="duel"}'
        for name, total, count, tolerance in (
                ("wait_seconds", 10, 2, PATIENCE), ("match_spread", 60, 1, 0),
                ("match_team_gap", 60, 1, 0), ("match_ping_seconds", 0.08, 2, 1e-9)):
            self.assertEqual(figures[f"{name}_count{labels}"], count)
            self.assertTrue(-1e-9 <= figures[f"{name}_sum{labels}"] - total <= tolerance, name)

    def test_every_alert_is_in_the_manual(self):
        manual = (ROOT / "docs" / "on-call.md").read_text()
        self.assertEqual([each["alert"] for each in ALERTS if each["alert"] not in manual], [])
