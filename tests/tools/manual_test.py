"""Compiles or runs the code in the manual, and follows its links.

install_test.py has the `cmake` blocks and the program in embedding.md, and protocol_test.py the
`frames`.
"""

import contextlib
import json
import os
import re
import shlex
import sqlite3
import subprocess
import sys
import unittest
from pathlib import Path

from command import EXAMPLE_RULES, MUSTER, ROOT
from manual import PAGES, blocks
from server_support import Server, ServerTest, free_port, solo

from muster_client.groups import Profile, SetProfile, Standing

# What the fragments of each page take for granted.
CONTEXT = {
    "clients.md": "muster::PlayerId player; muster::PartyId party; extern muster::Client client;",
    "game-servers.md": "std::string token;",
    "lobby.md": """muster::Rules rules; muster::Time now; muster::PlayerId ann; muster::ModeId duel;
        muster::MatchId match; muster::InstanceReport report; extern muster::Spawner& spawner;
        extern muster::TokenSigner& signer; extern muster::ProfileStore& profiles;
        extern muster::HubListener& listener;""",
    "plugins.md": """muster::Rules rules;
        extern std::shared_ptr<muster::Dimension> clans_apart;
        extern std::shared_ptr<muster::Policy> patient;""",
    "running.md": """extern muster::Matchmaker matchmaker; muster::MatchId id;
        std::uint64_t revision;
        std::span<const muster::TicketRequest> red_parties, blue_parties;""",
}

# They build or test everything, so it is only checked that they are there.
LONG_SCRIPTS = "tools/test", "tools/package", "tools/profile", "tools/image"

ARCHITECTURE = ROOT / "docs" / "architecture.md"

SERVED = ("enqueue", "cancel", "explain", "status", "load", "drain", "cap", "open", "rules", "ban",
          "unban", "profile", "penalties", "match", "erase")


class Code(ServerTest):
    def run_program(self, *command, **options):
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stderr}")
        return result.stdout

    def test_every_block_is_of_a_kind_that_is_tested(self):
        known = {"cmake", "cpp", "csv", "frames", "json", "python", "sh", "sql", "toml", "text"}
        self.assertEqual([each for each in blocks() if each.language not in known], [])

    def test_cpp_compiles(self):
        folders = ROOT / "engine" / "include", ROOT / "net" / "include"
        source = "".join(f"#include <{header.relative_to(folder)}>\n"
                         for folder in folders for header in sorted(folder.rglob("*.hpp")))
        for number, block in enumerate(blocks("cpp")):
            if block.page != "embedding.md":
                source += (f"namespace page{number} {{ using namespace std::chrono_literals;\n"
                           f"{CONTEXT.get(block.page, '')} void example() {{\n"
                           f'#line {block.line} "{block.page}"\n{block.code}}} }}\n')
        self.run_program(os.environ["CXX"], "-std=c++20", "-fsyntax-only",
                         *(f"-I{folder}" for folder in folders), self.write("all.cpp", source))

    def test_rules_are_valid(self):
        for block in blocks("toml"):
            self.run_program(MUSTER, "check", self.write(block.page, block.code))

    def test_the_example_tickets_give_the_example_events(self):
        [tickets], [events] = blocks("csv", "ticket-files.md"), blocks("json")
        self.assertEqual(self.events(tickets.code), list(map(json.loads, events.code.splitlines())))

    def test_each_recipe_makes_the_matches_that_it_shows(self):
        def in_words(match):
            humans = [" ".join(sorted(filter(None, team))) for team in match["teams"]]
            teams = " v ".join(sorted(filter(None, humans)))
            items = "".join(f", on {item}" for item in match.get("shared", {}).values())
            return f"after {match['time']:g} s: {teams}{items}\n"

        recipes = [blocks(language, "recipes.md") for language in ("toml", "csv", "text")]
        self.assertEqual(len(recipes[0]), 5)
        for rules, tickets, outcome in zip(*recipes, strict=True):
            with self.subTest(line=rules.line):
                events = self.events(tickets.code, rules.code)
                matches = [in_words(event) for event in events if event["type"] == "match"]
                self.assertEqual("".join(matches), outcome.code)

    def test_the_worked_example_of_the_search(self):
        rows = re.findall(r"^\| ([A-F]) \| (\w+) \| (\d+) \| (\d+) \| (\d+) \|$",
                          ARCHITECTURE.read_text(), re.M)
        tickets = "time,player,roles,rating,ping.eu,ping.us\n" + "".join(
            f"{second},{','.join(row)}\n" for second, row in enumerate(rows))
        match, *rest = self.events(tickets, """[modes.duo]
            team_size = 2
            roles = { tank = 1, damage = 1 }
            window_growth_per_second = 0
            base_ping = 60""")
        self.assertEqual((match["time"], match["datacenter"]), (5, "eu"))
        self.assertCountEqual(match["teams"], [["A", "E"], ["D", "F"]])
        self.assertEqual([event["players"] for event in rest], [["B"], ["C"]])

    def test_python_runs(self):
        self.serve()
        client = self.connect()
        for block in blocks("python"):
            client.enqueue(solo(8))
            code = block.code.replace("127.0.0.1:7600", self.server.address)
            output = self.run_program(
                sys.executable, "-B", "-c", code,
                env=os.environ | dict(PYTHONPATH=ROOT / "tools" / "python"), timeout=120)
            self.assertIn("Match(", output)

    def test_sql_runs(self):
        self.serve(data="data")
        self.connect().call(SetProfile(7, Profile([Standing("1v1", 1600)])))
        database = sqlite3.connect(self.folder / "data" / "muster.db")
        self.addCleanup(database.close)
        for block in blocks("sql"):
            self.assertEqual(database.execute(block.code).fetchall(), [(7, 1600)])

    def test_commands_run(self):
        self.lay_out_what_commands_name()
        for block in blocks("sh"):
            for line in block.code.splitlines() if block.page != "walkthrough.md" else []:
                with self.subTest(page=block.page, line=line):
                    self.run_line(shlex.split(line, comments=True))

    def test_the_three_curl_commands_show_a_match(self):
        [block] = [each for each in blocks("sh", "README.md") if "curl" in each.code]
        *_, last = (self.run_line(shlex.split(line)) for line in block.code.splitlines())
        self.assertEqual(len(json.loads(last)["match"]["teams"]), 2)

    def test_the_walk_through_ends_in_the_ratings_that_it_names(self):
        start, *steps = (block.code for block in blocks("sh", "walkthrough.md"))
        self.write("rules.toml", blocks("toml", "walkthrough.md")[0].code)
        self.run_line(shlex.split(start))
        script = "".join(steps).replace("localhost:7680", self.server.api).replace(
            "muster match", f"{MUSTER} match --server {self.server.address}")
        output = self.run_program("bash", "-ec", script, env=os.environ | dict(no_proxy="*"))
        self.assertNotIn('"code":6', output)
        self.assertRegex(output, r'(?s)10\.0\.0\.1.*"rating":(1532|1468).*Team 0 won')

    def lay_out_what_commands_name(self):
        for name in "engine", "tools":
            (self.folder / name).symlink_to(ROOT / name)
        (self.folder / "my-game").symlink_to(MUSTER)
        (self.folder / "my_policy.cpp").symlink_to(ROOT / "tools/examples/patient_policy.cpp")
        self.write("rules.toml", "[modes.1v1]")
        self.write("duel.toml", EXAMPLE_RULES[0].read_text())
        self.write("wider.toml", "[modes.duel]\nbase_window = 200")
        self.write("tickets.csv", blocks("csv", "ticket-files.md")[0].code)
        self.write("rule-set.json", (ROOT / "tests/tools/flexmatch/arena.json").read_text())
        self.write("games.csv", blocks("csv", "ratings.md")[0].code)
        self.write("squads.toml", blocks("toml", "quality.md")[0].code)
        self.write("keys.txt", "game-server a-key-for-the-tests")

    def run_line(self, words):
        while words and "=" in words[0]:
            words = words[1:]
        if words[0] == "sudo":
            return  # It would change the machine.
        if words[0] in LONG_SCRIPTS:
            return self.assertTrue(os.access(ROOT / words[0], os.X_OK))
        program, *arguments = words
        if program == "g++":
            return self.run_program(os.environ["CXX"], *arguments)
        if program == "curl":
            arguments = [each.replace("localhost:7680", self.server.api) for each in arguments]
            return self.run_program(program, "--fail", "--noproxy", "*", *arguments)
        if program == "sqlite3":
            with contextlib.closing(sqlite3.connect(self.folder / "copied.db")) as database:
                return database.execute(arguments[1].replace("/backups", str(self.folder)))
        if program == "build/muster-simulation":
            one_seed = arguments[:1] * len(arguments)
            return self.run_program(Path(MUSTER).with_name(Path(program).name), *one_seed)
        if program.startswith("build/"):
            only = "--gtest_list_tests" if program.endswith("-tests") else "--benchmark_list_tests"
            listed = self.run_program(Path(MUSTER).with_name(Path(program).name), *arguments, only)
            return self.assertRegex(listed, r"\w\.\n|/manual_time")
        self.assertIn(program, ("muster", "tools/run"))
        arguments = arguments or ["demo", "--game-seconds", "0.2"]
        if arguments[0] == "serve":
            return self.start_server(arguments[1:])
        if arguments[0] in SERVED:
            arguments += ["--server", self.server.address]
        self.run_program(MUSTER, *arguments)

    def start_server(self, words):
        """With addresses and a folder of the test's own, in place of the page's."""
        dashes = (words + ["--"]).index("--")
        words, spawns = [word for word in words[:dashes] if word != "&"], words[dashes + 1:]
        flags = {name[2:]: value for name, value in zip(words[::2], words[1::2], strict=True)}
        own = {name: "127.0.0.1:0" for name in ("api", "http", "controller")}
        own |= {"data": f"data{free_port()}", "cluster": f"nats://127.0.0.1:{free_port()}"}
        flags |= {name: own[name] for name in flags if name in own} | dict(listen="127.0.0.1:0")
        self.server = server = Server(self.folder, flags, {}, spawns)
        self.addCleanup(server.stop)


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


class Layers(unittest.TestCase):
    def test_each_folder_uses_only_those_below_it(self):
        for path, prefix in ("engine/matching", "matching/"), ("net/server", "server/"), (
                "tools/muster", "(?!base|client|muster|server)"):
            table = ARCHITECTURE.read_text().partition(f"| In `{path}/`")[2].split("\n\n")[0]
            layers, top = re.findall(r"^\| `(\w+)/`", table, re.M), ROOT / path
            self.assertCountEqual(layers, [each.name for each in top.iterdir() if each.is_dir()])
            for depth, layer in enumerate(layers):
                for source in (top / layer).rglob("*.[ch]pp"):
                    used = re.findall(rf'#include "{prefix}(\w+)', source.read_text())
                    self.assertLessEqual(set(used), set(layers[depth:]), source)

    def test_the_service_has_no_socket_and_no_clock(self):
        for source in (ROOT / "net" / "server" / "service").iterdir():
            self.assertNotRegex(source.read_text(), r"base/platform/(clocks|loop|socket)")


class Tables(unittest.TestCase):
    def test_every_code_is_listed(self):
        header = (ROOT / "engine/include/muster/result.hpp").read_text()
        listed = re.findall(r"^\| (\d+) \| `(\w+)`", (ROOT / "docs/codes.md").read_text(), re.M)
        self.assertEqual([pair[::-1] for pair in listed],
                         re.findall(r"^  (\w+) = (\d+),", header, re.M))

    def test_every_event_and_enumeration_is_listed_with_its_numbers(self):
        source = (ROOT / "net/server/schema/type.hpp").read_text()
        events, *choices = ("".join(re.findall(r'"(.*?)"', names)).split(", ")
                            for names in re.findall(r"names_of<[\w:]+> =(.*?);", source, re.S))
        listed = re.findall(r"^\| (\d+) \| `(\w+)`", (ROOT / "docs/events.md").read_text(), re.M)
        self.assertEqual(listed, [(str(kind), name) for kind, name in enumerate(events, 1)])
        for names in choices:
            row = ", ".join(f"{number} `{name}`" for number, name in enumerate(names))
            self.assertIn(f"| {row} |", (ROOT / "docs/codes.md").read_text())


class Links(unittest.TestCase):
    def test_each_leads_somewhere(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose_of(page)):
                with self.subTest(page=page.name, link=link):
                    target, _, anchor = link.partition("#")
                    path = page.parent / target if target else page
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(path))
