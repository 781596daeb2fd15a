"""FlexMatch's rule language, evaluated as it is written. It shares nothing with the importer."""

import json
import operator
import re
import statistics
from collections import namedtuple

# A player's `values` hold their attributes, and their pings under "ping.REGION".
Member = namedtuple("Member", "name ticket values")

COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq,
               "!=": operator.ne, ">": operator.gt, ">=": operator.ge}
FUNCTIONS = dict(
    min=min, max=max, sum=sum, count=len, avg=statistics.fmean, median=statistics.median,
    stddev=statistics.pstdev, set_intersection=lambda lists: frozenset.intersection(*lists))
AGGREGATIONS = dict(
    avg=statistics.fmean, min=min, max=max, union=lambda lists: frozenset.union(*lists),
    intersection=FUNCTIONS["set_intersection"])
SLACK = 1e-6


def load(text):
    def keep_repeats(pairs):
        if [key for key, _ in pairs].count("target") < 2:
            return dict(pairs)
        return [dict(pairs[at:at + 2]) for at in range(0, len(pairs), 2)]

    bare = re.sub(r'("(?:\\.|[^"\\])*")|//.*', lambda found: found[1] or "", text)
    document = json.loads(bare, object_pairs_hook=keep_repeats)
    document["expansions"] = leaves(document.get("expansions", []))
    return document


def leaves(value):
    return [leaf for item in value for leaf in leaves(item)] if isinstance(value, list) else [value]


def is_nested(value):
    return isinstance(value, list) and any(isinstance(item, list) for item in value)


class Judge:
    """One match. `teams` has the players of each, in the order of the rule set."""

    def __init__(self, document, teams, region, waits):
        self.document, self.region = document, region
        definitions = [team for team in document["teams"]
                       for _ in range(int(team.get("quantity", 1)))]
        self.teams = list(zip(definitions, teams, strict=True))
        self.everybody = sum(teams, [])
        is_by_oldest = document.get("algorithm", {}).get("expansionAgeSelection") == "oldest"
        self.age = max(waits) if is_by_oldest else min(waits)
        self.rules = {rule["name"]: rule for rule in document.get("rules", [])}

    def broken(self):
        """The names of the teams and rules that the match does not keep."""
        statements = " ".join(rule.get("statement", "") for rule in self.rules.values())
        combined = set(re.findall(r"[\w-]+", statements))
        return [team["name"] for team, players in self.teams
                if not self.limit("teams", team,
                                  "minPlayers") <= len(players) <= int(team["maxPlayers"])
                ] + [name for name in self.rules if name not in combined and not self.holds(name)]

    def limit(self, kind, owner, key, otherwise=None):
        value = owner.get(key, otherwise)
        for expansion in self.document["expansions"]:
            target = re.fullmatch(r"(\w+)\[(.*)\]\.(\w+)", expansion["target"])
            if (target[1], target[3]) == (kind, key) and {owner["name"],
                                                          "*"} & set(re.split(", *", target[2])):
                for step in sorted(expansion["steps"],
                                   key=lambda step: float(step["waitTimeSeconds"])):
                    if self.age >= float(step["waitTimeSeconds"]) - SLACK:
                        value = step["value"]
        return float(value)

    def is_within(self, rule, least, most, numbers):
        least = self.limit("rules", rule, least, "-inf")
        most = self.limit("rules", rule, most, "inf")
        return all(least - SLACK <= number <= most + SLACK for number in numbers)

    def holds(self, name):
        rule = self.rules[name]
        return rule["type"].endswith("Sort") or getattr(self, rule["type"].lower())(rule)

    def value_of(self, player, name, rule):
        definitions = {each["name"]: each for each in self.document.get("playerAttributes", [])}
        definition = definitions.get(name, dict(type="number"))
        party = [mate.values.get(name, definition.get("default", [])) for mate in self.everybody
                 if mate.ticket == player.ticket]
        if definition["type"] == "string":
            return player.values.get(name, definition.get("default"))
        if definition["type"] == "number":
            return AGGREGATIONS[rule.get("partyAggregation", "avg")](list(map(float, party)))
        return AGGREGATIONS[rule.get("partyAggregation", "union")](list(map(frozenset, party)))

    def evaluate(self, text, rule):
        if call := re.fullmatch(r"\s*(\w+)\((.*)\)\s*", text):
            argument = self.evaluate(call[2], rule)
            if call[1] == "flatten":
                return leaves(argument)
            function = FUNCTIONS[call[1]]
            if not is_nested(argument):
                return function(leaves(argument))
            return [function(inner) for inner in argument if inner or function in (len, sum)]
        names, attribute = re.fullmatch(
            r"teams\[(.*?)\]\.players(?:\[playerId\]|\.attributes\[(.*)\])?", text.strip()).groups()
        lists = [[self.value_of(player, attribute, rule) if attribute else player.name
                  for player in players]
                 for team, players in self.teams
                 if {team["name"], "*"} & set(re.split(", *", names))]
        return lists if len(lists) > 1 else lists[0]

    def measured(self, rule):
        return [self.evaluate(text, rule) for text in leaves(rule["measurements"])]

    def lists(self, rule):
        return [inner for value in self.measured(rule)
                for inner in (value if is_nested(value) else [value])]

    def reference(self, rule):
        value = rule["referenceValue"]
        return self.evaluate(value, rule) if "teams[" in str(value) else value

    def distance(self, rule):
        (reference,) = leaves(self.reference(rule))
        return self.is_within(rule, "minDistance", "maxDistance",
                              [abs(value - float(reference))
                               for value in leaves(self.measured(rule))])

    def comparison(self, rule):
        if "referenceValue" not in rule:
            return all(len(set(values)) == (min(1, len(values)) if rule["operation"] == "="
                                            else len(values))
                       for values in self.lists(rule))
        (reference,) = leaves(self.reference(rule))
        compare = COMPARISONS[rule["operation"]]
        return all(compare(value, reference) if isinstance(value, str) else
                   compare(round(value - self.limit("rules", rule | dict(referenceValue=reference),
                                                    "referenceValue"), 6), 0)
                   for value in leaves(self.measured(rule)))

    def batchdistance(self, rule):
        values = [self.value_of(player, rule["batchAttribute"], rule) for player in self.everybody]
        if isinstance(values[0], str):
            return len(set(values)) == 1
        return self.is_within(rule, "minDistance", "maxDistance", [max(values) - min(values)])

    def collection(self, rule):
        def items(value):
            return frozenset([value]) if isinstance(value, str) else value

        lists = [list(map(items, values)) for values in self.lists(rule)]
        if rule["operation"] == "intersection":
            counts = [len(frozenset.intersection(*values)) for values in lists if values]
        elif rule["operation"] == "contains":
            counts = [sum(rule["referenceValue"] in value for value in values) for values in lists]
        else:
            reference = frozenset().union(*map(items, leaves(self.reference(rule))))
            counts = [len(value & reference) for value in leaves(lists)]
        return self.is_within(rule, "minCount", "maxCount", counts)

    def latency(self, rule):
        pings = [self.value_of(player, "ping." + self.region, rule) for player in self.everybody]
        reference = AGGREGATIONS[rule.get("distanceReference", "min")](pings)
        return (self.is_within(rule, "minLatency", "maxLatency", pings)
                and self.is_within(rule, "minDistance", "maxDistance",
                                   [abs(ping - reference) for ping in pings]))

    def compound(self, rule):
        formulas = {"and": all, "or": any, "xor": lambda parts: sum(parts) == 1,
                    "not": lambda parts: not parts[0]}
        stack = [(all, [])]
        for word, mark in re.findall(r"([\w-]*)\s*([(),]|$)", rule["statement"]):
            if mark == "(":
                stack.append((formulas[word], []))
            elif word:
                stack[-1][1].append(self.holds(word))
            if mark == ")":
                formula, parts = stack.pop()
                stack[-1][1].append(formula(parts))
        return all(stack[0][1])
