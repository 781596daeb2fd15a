"""Plays a shooter's traffic through a real server, and checks that its memory, disk and tick time
level off. The script is the backend: it queues players, accepts their ready checks, hands out game
servers and reports results.

A profile grows until it has its last 16 games, which would take over an hour here. So a first
server records that many for each player, and the one that is measured starts from its data."""

import argparse
import itertools
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from muster_client import (
    Attribute, Cancel, Client, Code, Ping, Player, Ticket, TicketEnded, Wish, groups,
)

DATACENTERS = ["eu-west", "eu-east", "us-east", "us-west", "asia"]
# Round trips to those, in ms, and the share of players who have them.
REGIONS = [([15, 40, 90, 150, 240], 6), ([40, 15, 120, 170, 200], 2), ([90, 120, 15, 70, 220], 3),
           ([150, 170, 70, 15, 120], 1), ([240, 200, 220, 120, 25], 1)]
ROLES = {"tank": 10, "damage": 55, "support": 35}  # Tanks are scarce, so the queue is long.
SEATS = Counter(tank=1, damage=2, support=2)
PARTY_WEIGHTS = [756, 139, 55, 22, 27]
GAME_SECONDS = 60
GAMES_IN_A_PROFILE = 16
# A ticket has 1.4 players, who wait for up to 180 s and then play.
PLAYERS_PER_TICKET_A_SECOND = 350
# History is meant to grow for as long as it is kept, so here that is a few minutes.
FLAGS = ["--history-days", "0.003", "--log-mib", "32"]
MOST_GROWTH = {"memory_mib": 1.03, "disk_mib": 1.03, "tick_ms": 1.25}


@dataclass
class Sample:
    memory_mib: float
    disk_mib: float
    tick_ms: float
    waiting: float
    games: float


class Backend:
    def __init__(self, client: Client, players: list[str]) -> None:
        self.client = client
        self.random = random.Random(1)
        self.idle = deque(players)
        self.cancels: list[tuple[float, Cancel]] = []
        self.games: deque[tuple[float, int]] = deque()
        client.subscribe("soak")

    def first_choices(self, size: int) -> list[str]:
        while True:
            roles = self.random.choices(list(ROLES), list(ROLES.values()), k=size)
            if Counter(roles) <= SEATS:
                return roles

    def new_ticket(self) -> Ticket:
        dice = self.random
        [size] = dice.choices(range(1, 6), PARTY_WEIGHTS)
        [(trips, _)] = dice.choices(REGIONS, [share for _, share in REGIONS])
        rating = dice.gauss(1500, 300)
        players = []
        for role in self.first_choices(size):
            second = self.first_choices(1) if dice.random() < 0.3 else []
            delay = dice.randint(3, 20)
            players.append(Player(
                self.idle.popleft(), rating - dice.uniform(0, 80),
                roles=list(dict.fromkeys([role, *second])),
                pings=[Ping(name, 1000 * (ms + delay)) for name, ms in zip(DATACENTERS, trips)],
                attributes=[Attribute("level", str(max(1, round(dice.gauss(50, 20)))))]))
        maps = Attribute("maps", "|".join(dice.sample("abcde", dice.randint(2, 4))))
        return Ticket(Wish("ranked", [maps] if dice.random() < 0.5 else []), players)

    def enqueue(self, count: int, now: float) -> None:
        tickets = [self.new_ticket() for _ in range(count)]
        for ticket, outcome in zip(tickets, self.client.enqueue_batch(tickets)):
            if outcome.code != Code.OK:
                raise RuntimeError(f"a ticket was refused: {outcome.message}")
            if self.random.random() < 0.05:
                cancel = Cancel(ticket.players[0].id, outcome.id)
                self.cancels.append((now + self.random.uniform(0.5, 30), cancel))

    def do_what_is_due(self, now: float) -> None:
        self.client.cancel_batch(cancel for due, cancel in self.cancels if due <= now)
        self.cancels = [(due, cancel) for due, cancel in self.cancels if due > now]
        while self.games and self.games[0][0] <= now:
            result = groups.Result(groups.ResultKind.WIN, self.random.randrange(2))
            self.client.call(groups.EndGame(self.games.popleft()[1], result=result))

    def hear(self, event: object, now: float) -> None:
        if isinstance(event, groups.ReadyCheck):
            accept = groups.AnswerAction.ACCEPT
            for answer in [self.client.send(groups.Answer(accept, player, event.match))
                           for player in event.players]:
                self.client.wait(answer)
        elif isinstance(event, groups.ServerRequested):
            self.client.call(groups.AssignServer(event.match, "127.0.0.1", 7777))
            self.games.append((now + GAME_SECONDS, event.match))
        elif isinstance(event, groups.Released):
            self.idle.append(str(event.player))
        elif isinstance(event, TicketEnded):
            self.idle.extend(str(player.id) for player in event.ticket.players)

    def play(self, seconds: float, rate: float) -> None:
        start = time.monotonic()
        sent = 0
        while (now := time.monotonic()) < start + seconds:
            due = int((now - start) * rate)
            self.enqueue(due - sent, now)
            sent = due
            self.do_what_is_due(now)
            events = []
            try:
                events = self.client.events(timeout=0.1).events
            except TimeoutError:
                pass
            for event in events:
                self.hear(event.body, now)
            if events:
                self.client.ack(events[-1].sequence)


class Meter:
    def __init__(self, pid: int, folder: Path, http: str) -> None:
        self.pid, self.folder, self.http = pid, folder, http
        self.before: dict[str, float] = {}

    def read(self) -> Sample:
        """The tick time and the games are those since the last call."""
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                f"http://{self.http}/metrics") as page:
            found = re.findall(r"^muster_(\w+)\S* (\S+)$", page.read().decode(), re.MULTILINE)
        now = {name: float(value) for name, value in found}
        new = {name: value - self.before.get(name, 0) for name, value in now.items()}
        self.before = now
        [kib] = re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        return Sample(int(kib) / 2**10,
                      sum(file.stat().st_size for file in self.folder.iterdir()) / 2**20,
                      1000 * new["tick_seconds_sum"] / new["tick_seconds_count"],
                      now["queued_tickets"], new["games_ended_total"])


def await_addresses(server: "subprocess.Popen[bytes]", log: Path) -> tuple[str, str]:
    while server.poll() is None:
        for line in log.read_text().splitlines(keepends=True):
            if line.endswith("\n") and (entry := json.loads(line))["event"] == "listening":
                return entry["address"], entry["http"]
        time.sleep(0.05)
    sys.exit(f"the server did not start: {log.read_text()}")


@contextmanager
def serving(command: str, folder: Path, *flags: str) -> Iterator[tuple[Client, Meter]]:
    log = folder / "log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [command, "serve", "--config", Path(__file__).with_name("soak.toml"), "--data",
             folder / "data", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", *FLAGS, *flags],
            stderr=output)
    try:
        address, http = await_addresses(server, log)
        with Client(address, text_ids=True) as client:
            yield client, Meter(server.pid, folder / "data", http)
    finally:
        server.terminate()
        server.wait()


def fill_profiles(client: Client, players: list[str]) -> None:
    dice = random.Random(2)
    matches = itertools.count(2**40)  # Far from those that the server gives out.
    for _ in range(GAMES_IN_A_PROFILE):
        order = dice.sample(players, len(players))
        teams = [groups.RatedTeam([groups.RatedPlayer(player, 1500) for player in order[at:at + 5]])
                 for at in range(0, len(order), 5)]
        calls = [client.send(groups.RecordGame(
            next(matches), "ranked", teams[at:at + 2], groups.Result(groups.ResultKind.WIN, 0)))
            for at in range(0, len(teams), 2)]
        for call in calls:
            outcome = client.wait(call)
            if outcome.code != Code.OK:
                raise RuntimeError(f"a game was refused: {outcome.message}")


def soak(command: str, minutes: float, rate: float, folder: Path) -> list[Sample]:
    players = [f"player-{at}" for at in range(PLAYERS_PER_TICKET_A_SECOND * math.ceil(rate))]
    with serving(command, folder) as (client, _):
        fill_profiles(client, players)
    samples = []
    with serving(command, folder, "--allocator", "backend") as (client, meter):
        print("minute  memory MiB  disk MiB  tick ms  waiting  games")
        backend = Backend(client, players)
        for step in range(1, 21):
            backend.play(60 * minutes / 20, rate)
            samples.append(last := meter.read())
            print(f"{minutes * step / 20:6.1f} {last.memory_mib:11.0f} {last.disk_mib:9.0f} "
                  f"{last.tick_ms:8.1f} {last.waiting:8.0f} {last.games:6.0f}", flush=True)
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/soak", description=__doc__)
    parser.add_argument("command", help=argparse.SUPPRESS)
    parser.add_argument("--minutes", type=float, default=20, help="the first 10 only fill it up")
    parser.add_argument("--rate", type=float, default=100, help="tickets a second")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        samples = soak(arguments.command, arguments.minutes, arguments.rate, Path(folder))
    faults = [] if samples[-1].games > 0 else ["no games are played"]
    for name, most in MOST_GROWTH.items():
        before, after = (statistics.mean(getattr(sample, name) for sample in fifth)
                         for fifth in (samples[-8:-4], samples[-4:]))
        print(f"{name}: {after:.1f} in the last fifth, {after / before:.2f} times the fifth before")
        if after > most * before:
            faults.append(f"{name} is still growing")
    sys.exit("; ".join(faults) or None)


if __name__ == "__main__":
    main()
