"""A backend that keeps its own records while the server is being killed, and then judges them."""

import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from server_support import PATIENCE, solo, wait_until

from muster_client import Match, ResumingClient
from muster_client.groups import (
    GetProfile, RatedPlayer, RatedTeam, RatingsChanged, RecordGame, Result, ResultKind,
)

# For a longer run: MUSTER_KILLS=100 tools/test -R storage
KILLS = int(os.environ.get("MUSTER_KILLS", 0))


class Witness:
    """One thread queues new players. Another takes the matches, and reports a result for each."""

    def __init__(self, test, addresses):
        self.test = test
        self.acknowledged = {}  # Tickets by player.
        self.events = {}  # By sequence.
        self.longest_outage = 0
        self._addresses = addresses
        self._is_queueing = self._is_listening = True
        self._subscribed = threading.Event()
        self._pool = ThreadPoolExecutor()
        self._listener = self._pool.submit(self._listen)
        self._sender = self._pool.submit(self._queue)
        test.addCleanup(self._stop)

    def await_progress(self):
        """Until tickets that are sent from now on are acknowledged, and a random moment more."""
        wanted = len(self.acknowledged) + 21
        wait_until(lambda: self._raise_faults() or len(self.acknowledged) >= wanted, "service")
        time.sleep(random.uniform(0, 0.2))

    def judge(self):
        self._is_queueing = False
        self._sender.result()
        with self._connect() as client:
            wait_until(lambda: self._raise_faults() or self._has_all_endings(client), "endings")
            self._stop()
            self._raise_faults()
            self.test.assertEqual(sorted(self.events), list(range(1, len(self.events) + 1)))
            seated = [(t.players[0].id, t.id) for m in self._of(Match) for t in tickets_of(m)]
            self.test.assertEqual(sorted(seated + waiting(client)),
                                  sorted(self.acknowledged.items()))
            self.test.assertEqual(len(set(self.acknowledged.values())), len(self.acknowledged))
            self.test.assertEqual(
                sorted(each.match for each in self._of(RatingsChanged)),
                sorted({each.id for each in self._of(Match)}),
            )
            profiles = [client.send(GetProfile(player)) for player, _ in seated]
            self.test.assertEqual({client.wait(each).standings[0].games for each in profiles}, {1})
        print(f"{len(seated)} tickets matched; longest outage {self.longest_outage:.1f} s")

    def _has_all_endings(self, client):
        left = len(waiting(client))  # Only the first and the last can lack a partner.
        matches = len(self._of(Match))
        is_rated = len(self._of(RatingsChanged)) >= matches
        return is_rated and left <= 2 and 2 * matches + left >= len(self.acknowledged)

    def _of(self, kind):
        return [body for body in list(self.events.values()) if isinstance(body, kind)]

    def _connect(self):
        return ResumingClient(self._addresses, timeout=PATIENCE, resume_seconds=PATIENCE)

    def _raise_faults(self):
        for thread in self._sender, self._listener:
            if thread.done():
                thread.result()

    def _stop(self):
        self._is_queueing = self._is_listening = False
        self._pool.shutdown()

    def _queue(self):
        self._subscribed.wait(PATIENCE)
        with self._connect() as client:
            while self._is_queueing:
                players = range(len(self.acknowledged) + 1, len(self.acknowledged) + 11)
                # Each pair is by itself, so that many wait for their partners at any moment.
                tickets = [solo(player, player // 2 * 300 % 900_000) for player in players]
                start = time.monotonic()
                outcomes = client.enqueue_batch(tickets)
                while any(each.retry_ms for each in outcomes):
                    time.sleep(0.01)
                    outcomes = client.enqueue_batch(tickets)
                self.longest_outage = max(self.longest_outage, time.monotonic() - start)
                self.acknowledged |= {p: each.check().id for p, each in zip(players, outcomes)}
                time.sleep(0.005)

    def _listen(self):
        with self._connect() as client:
            client.subscribe("witness", is_shared=True)
            self._subscribed.set()
            while self._is_listening:
                try:
                    frame = client.events(timeout=0.1)
                except TimeoutError:
                    continue
                self.test.assertFalse(frame.follows_gap)
                for event in frame.events:
                    first = self.events.setdefault(event.sequence, event.body)
                    self.test.assertEqual(first, event.body)
                # A match that comes again is reported again, with a new key.
                results = [client.send(result_of(e.body))
                           for e in frame.events if isinstance(e.body, Match)]
                for pending in results:
                    client.wait(pending)
                client.ack(frame.events[-1].sequence)


def tickets_of(match):
    return [ticket for team in match.teams for ticket in team.tickets]


def waiting(client):
    return [(ticket.players[0].id, ticket.id) for page in client.pages() for ticket in page.tickets]


def result_of(match):
    teams = [RatedTeam([RatedPlayer(t.players[0].id, 1500)]) for t in tickets_of(match)]
    return RecordGame(match.id, match.mode, teams, Result(ResultKind.WIN))
