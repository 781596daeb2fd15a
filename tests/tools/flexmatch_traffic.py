"""Random tickets for a FlexMatch rule set, and the judge's verdict on what became of them."""

import csv
import io
import random

from flexmatch_judge import Judge, Member

REGIONS = "east", "west"


class Traffic:
    """`choices` has, for each attribute, the values to draw from. None leaves it out."""

    def __init__(self, choices, tickets=300, rate=4, largest_party=2, seed=1):
        draw = random.Random(seed)
        self.players, self.arrivals, time = {}, {}, 0
        for ticket in range(tickets):
            self.arrivals[ticket] = time = round(time + draw.expovariate(rate), 3)
            pings = {"ping." + region: draw.choice([15, 30, 45, 70, 120]) for region in REGIONS}
            for _ in range(draw.choice([1, 1, 1, draw.randint(1, largest_party)])):
                values = {name: draw.choice(options) for name, options in choices.items()}
                values |= {name: ping + draw.randint(0, 9) for name, ping in pings.items()}
                name = f"p{len(self.players)}"
                self.players[name] = Member(name, ticket, {
                    key: value(draw, len(self.players)) if callable(value) else value
                    for key, value in values.items() if value is not None})
        self.columns = [*choices, *pings]
        self.ratings = {name: draw.randint(0, 3000) for name in self.players}

    def as_csv(self):
        text = io.StringIO()
        rows = csv.writer(text)
        rows.writerow(["player", "rating", "time", "party", *self.columns])
        for name, ticket, values in self.players.values():
            fields = (values.get(column, "") for column in self.columns)
            rows.writerow([name, self.ratings[name], self.arrivals[ticket], ticket,
                           *("|".join(field) if isinstance(field, list) else field
                             for field in fields)])
        return text.getvalue()

    def broken(self, document, match):
        teams = [[self.players[name] for name in team] for team in match["teams"]]
        waits = [match["time"] - self.arrivals[player.ticket] for player in sum(teams, [])]
        return Judge(document, teams, match.get("datacenter", REGIONS[0]), waits).broken()
