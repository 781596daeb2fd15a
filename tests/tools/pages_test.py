"""The report and the dashboard in headless Chromium.

MUSTER_SCREENSHOTS names a folder for a picture of each page.
"""

import csv
import io
import json
import os
import re
import shutil
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from command import EXAMPLE_RULES
from server_support import MUSTER, ServerTest, free_port, metrics, solo, wait_until

from muster_client import Ping, Player, Ticket, Wish

MARKUP = "</script><img src=x onerror=alert(1)>"
ROLES = next(path for path in EXAMPLE_RULES if path.stem == "roles")
browser = None


def setUpModule():
    global browser
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "window-size=1320,1400",
                 "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    unittest.addModuleCleanup(browser.quit)


def charts():
    """By title: how many points each has, if anything has been painted on it."""
    return dict(browser.execute_script("""
        return Object.values(Chart.instances).map(({canvas, ctx, data}) => [canvas.ariaLabel,
          ctx.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean) &&
          data.datasets.flatMap((set) => set.data).filter((p) => (p?.y ?? p) > 0).length]);
    """))


def text():
    return browser.find_element(By.TAG_NAME, "body").text


class PagesTest(ServerTest):
    def setUp(self):
        super().setUp()
        browser.get("about:blank")
        browser.get_log("browser")

    def assert_clean(self):
        # One is of the test's own reading of the canvases, and the other of a busy machine.
        log = [line for line in browser.get_log("browser")
               if not re.search("getImageData|status of 503", line["message"])]
        self.assertEqual(log, [])
        self.assertEqual(browser.find_elements(By.TAG_NAME, "img"), [])
        loaded = browser.execute_script(
            "return performance.getEntriesByType('resource').map((each) => each.name)")
        self.assertEqual([url for url in loaded if "/dashboard/" not in url], [])
        self.photograph(self._testMethodName)

    def photograph(self, name):
        if folder := os.environ.get("MUSTER_SCREENSHOTS"):
            browser.save_screenshot(f"{folder}/{name}.png")


class Report(PagesTest):
    def open(self, *arguments):
        result = self.muster(*arguments, "--report", "report.html")
        self.assertEqual(result.returncode, 0, result.stderr)
        browser.get((self.folder / "report.html").as_uri())

    def generate(self):
        self.muster("generate", "--config", ROLES, "--rate", "5", "--seconds", "600",
                    "--roles", "tank:1,damage:3,support:2", "--output", "evening.csv")
        return "evening.csv"

    def test_a_simulation_has_every_chart(self):
        self.open("simulate", self.generate(), "--config", ROLES)
        drawn = charts()
        self.assertCountEqual(drawn, [
            *(f"{measure} by {kind}" for measure in ("Wait", "Spread", "Timeouts")
              for kind in ("rating", "party size", "role")),
            "Team gap", "Ping over the best", "Queue depth over time", "Why tickets timed out",
        ])
        self.assertTrue(all(drawn.values()), drawn)
        self.assert_clean()

    def test_a_comparison_shows_the_change(self):
        wide = self.write("wide.toml", ROLES.read_text().replace("= 100", "= 250"))
        self.open("compare", self.generate(), shutil.copy(ROLES, self.folder), wide)
        self.assertRegex(text(), r"wide\.toml [\d,]+ .*\nchange .* -\d+\.\d\d .* \+\d+\.\d ")
        self.assertEqual(charts()["Wait by role"], 2 * 3)
        self.assert_clean()

    def test_a_comparison_says_which_rules_lack_the_mode(self):
        self.open("compare", self.generate(), ROLES, self.write("other.toml", "[modes.other]"))
        self.assertIn('other.toml has no mode "ranked"', text())
        self.assert_clean()

    def test_a_sweep_draws_the_trade_off(self):
        self.muster("generate", "--mode", "1v1", "--rate", "0.5", "--tickets", "3000",
                    "--output", "quiet.csv")
        self.open("compare", "quiet.csv", "--sweep", "base_window=25:800:25")
        self.assertEqual(charts()["Wait against spread"], 32)
        labels = browser.execute_script("return Object.values(Chart.instances)[0].pointLabels")
        named = [value for first, last in re.findall(r"(\d+)(?: to (\d+))?", " ".join(labels))
                 for value in range(int(first), int(last or first) + 1, 25)]
        self.assertCountEqual(named, range(25, 801, 25))
        self.assert_clean()

    def test_names_stay_text_and_each_mode_can_be_chosen(self):
        name = json.dumps(MARKUP)
        rules = f"[modes.plain]\n[modes.{name}]\nteam_size = 2\nroles = {{ {name} = 1, b = 1 }}"
        tickets = io.StringIO()
        csv.writer(tickets).writerows([("player", "rating", "mode"), ("a", 1, "plain"),
                                       *((n, n, MARKUP) for n in range(4)), ("d", 1, "other")])
        self.open("simulate", self.write("<b>@data@.csv", tickets.getvalue()),
                  "--config", self.write("r.toml", rules))
        self.assertIn("<b>@data@.csv", text())
        picker = Select(browser.find_element(By.ID, "mode"))
        picker.select_by_index(2)
        self.assertEqual(charts(), {})
        picker.select_by_index(1)
        self.assertIn(f"{MARKUP}: 4 tickets", text())
        browser.get("about:blank")
        browser.back()
        chosen = Select(browser.find_element(By.ID, "mode")).first_selected_option.text
        wait_until(lambda: browser.find_element(By.TAG_NAME, "h2").text.startswith(chosen), chosen)
        self.assert_clean()

    def test_no_tickets(self):
        self.open("simulate", self.write("t.csv", "player,rating\n"))
        self.assertIn("There are no tickets", text())
        self.assert_clean()


class Dashboard(PagesTest):
    RULES = f"""
        tick_seconds = 0.1
        warm_pool = {{ enabled = true, keep = [{{ mode = "1v1", size = 2 }}] }}
        [modes.1v1]
        [modes.{json.dumps(MARKUP)}]
        team_size = 50
    """

    def test_it_follows_the_server_and_explains_a_player(self):
        self.serve(self.RULES, http="127.0.0.1:0", drain_seconds=10,
                   spawns=[MUSTER, "instance", "--port", "0"])
        browser.get(f"http://{self.server.http}/")
        client = self.connect()
        client.enqueue_batch([solo(n, 1000 + 7 * n, MARKUP) for n in range(1, 61)])
        client.enqueue_batch([solo(n, waited_ms=3000) for n in (71, 72)])
        wait_until(lambda: all(charts().values()) and "2 of 2" in text(), "every chart to fill")
        self.assertEqual(len(charts()), 7)
        self.assertIn("Tickets waiting\n60", text())
        self.assertIn(f"{MARKUP} open 60 60", text())

        box = browser.find_element(By.ID, "player")
        for player, words in (MARKUP, f"{MARKUP} is not queued"), ("30", "more players"):
            box.clear()
            box.send_keys(player + "\n")
            wait_until(lambda: words in browser.find_element(By.ID, "explanation").text, words)
        self.assert_clean()
        self.server.stop()
        wait_until(lambda: re.search(r"does not answer. These figures are \d+ s old", text()),
                   "the alarm")
        self.photograph("stale")

    def test_a_stuck_queue_looks_stuck_in_both_themes(self):
        self.serve(ROLES.read_text() + "[modes.duel]\n[instances]\nspawn_seconds = 2",
                   http="127.0.0.1:0", spawns=["false"])
        client = self.connect()
        pings = [Ping("eu-west", 20_000)]
        client.enqueue_batch([
            Ticket(Wish("ranked"), [Player(n, 1200 + 9 * n, roles=["damage"], pings=pings)],
                   waited_ms=5000 * n) for n in range(1, 62)] + [solo(99, 99999, "duel")])
        self.command("drain", "us-east", "--reason", MARKUP)
        self.background("load", "--players", "100", "--mode", "duel", "--no-auto-queue",
                        "--server", self.server.address)
        browser.get(f"http://{self.server.http}/")
        wait_until(lambda: metrics(client)["connections"] == 2, "the players")
        client.enqueue_batch([solo(n, mode="duel") for n in (71, 72)])
        browser.find_element(By.ID, "player").send_keys("30\n")
        for words in ("In ranked, .* timed out", "In duel, .* failed to start", "duel is paused",
                      "us-east was drained .*: " + re.escape(MARKUP), r"Oldest ticket, s\n\d\d\d",
                      r"30 has waited 15\d.\d s in ranked: needs"):
            wait_until(lambda: re.search(words, text()), words)
        client.cancel(30)
        wait_until(lambda: "Their ticket was cancelled" in text(), "a fresh answer")
        self.assert_clean()

        def axis_colour():
            return browser.execute_script(
                "return Object.values(Chart.instances)[0].scales.x.options.ticks.color")

        light = axis_colour()
        self.addCleanup(browser.execute_cdp_cmd, "Emulation.setEmulatedMedia", dict(features=[]))
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dict(
            features=[dict(name="prefers-color-scheme", value="dark")]))
        wait_until(lambda: axis_colour() != light, "the charts to follow")
        self.photograph("dark")

    def test_a_node_that_does_not_serve_shows_dashes(self):
        self.serve(http="127.0.0.1:0", cluster=f"nats://127.0.0.1:{free_port()}", shard="eu")
        browser.get(f"http://{self.server.http}/")
        wait_until(lambda: "Not serving" in text(), "the first figures")
        self.assertIn("Tickets waiting\n–", text())
        self.assert_clean()

    def test_a_browser_can_give_the_key(self):
        key = "backend-key-for-the-tests"
        self.serve(http="0.0.0.0:0", keys=self.write("keys", f"backend {key}"))
        browser.get(f"http://anyone:{key}@127.0.0.1:{self.server.http.rpartition(':')[2]}/")
        wait_until(lambda: "rules version 1" in text(), "the first figures")
        self.write("keys", f"backend another-{key}")
        self.server.reload()
        wait_until(lambda: "has refused the key" in text(), "the refusal")
        self.photograph("refused")
