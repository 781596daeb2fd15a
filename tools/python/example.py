"""A gateway that queues two players and prints their match: example.py HOST:PORT"""

import os
import sys

from muster_client import Client, Match, Player, Ticket, Wish

if len(sys.argv) != 2:
    sys.exit(__doc__)

with Client(sys.argv[1], os.environ.get("MUSTER_KEY", "")) as client:
    client.subscribe("example", kinds=[Match.KIND])  # First, or the match could come before it.
    waiting = {
        client.enqueue(Ticket(Wish("1v1"), [Player(player, rating)]))
        for player, rating in [(7, 1500), (8, 1504)]
    }
    while waiting:
        for event in client.events().events:
            if isinstance(match := event.body, Match):
                teams = [[p.id for t in team.tickets for p in t.players] for team in match.teams]
                print(f"match {match.id} in {match.mode}:", " v ".join(map(str, teams)))
                waiting -= {ticket.id for team in match.teams for ticket in team.tickets}
            client.ack(event.sequence)
