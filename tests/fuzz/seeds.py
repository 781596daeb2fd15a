"""Writes the fuzzers' first inputs to the folder that is named."""

import struct
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from muster_client import (  # noqa: E402
    Attribute, Cancel, CancelBatch, EnqueueBatch, Listed, Ping, Player, Ticket, Wish, groups,
)
from muster_client.codec import encode  # noqa: E402
from muster_client.connection import Frame  # noqa: E402
from muster_client.events import Ack, ListPage, Subscribe  # noqa: E402
from muster_client.messages import Hello  # noqa: E402


def conversations():
    wish = Wish("1v1", [Attribute("region", "eu")], b"payload")
    player = Player(1, 1500, b"name", ["tank"], [Ping("eu", 900)])
    enqueue = EnqueueBatch([Ticket(wish, [player]), Ticket(Wish("2v2"), [Player(2), Player(3)])])
    yield [EnqueueBatch([Ticket(wish, [Player(4, 1510)])]), enqueue, Ack(1)]
    yield [enqueue, groups.Explain(1), groups.Locate(2), CancelBatch([Cancel(1)])]
    yield [groups.Watch(groups.Watched(0), 0), enqueue, ListPage(Listed.TICKETS, 0, 1)]
    yield [groups.PartyRequest(groups.PartyAction(n), player, wish=wish) for n in (0, 4, 13, 2)]
    yield [enqueue, groups.ReplaceRules("[modes.2v2]\nteam_size = 2\nroles = { a = 2 }\n")]
    yield [groups.Offer(1, 0, [groups.OfferedTeam([Ticket(wish, [Player(9, 1500)])], 1)]), enqueue]
    teams = [groups.RatedTeam([groups.RatedPlayer(n, 1500)]) for n in (1, 2)]
    yield [groups.RecordGame(1, "1v1", teams, groups.Result(groups.ResultKind.WIN)), enqueue]


def datagram(sender, kind, counter, payload, message=0, part=0, parts=1):
    text = struct.pack("<BBHQQQQIHH", 1, sender, kind, 1, 1, counter, 0, message, part, parts)
    return struct.pack("<I", len(text + payload)) + text + payload


def exchanges():
    for sender, types in (0, range(1, 8)), (1, range(128, 132)):
        for message_type in types:
            yield datagram(sender, 0, 1, struct.pack("<HQIIQ", message_type, 1, 1, 8, 7))
        yield datagram(sender, 2, 1, struct.pack("<QB", 3, 5), 1, 0, 3)
        yield datagram(sender, 1, 1, b"\x82" + bytes(1099), 1, 0, 2) + datagram(
            sender, 1, 2, b"end", 1, 1, 2
        )


def ticket_files():
    yield b"player,rating,time,party,region,cancel\na,1500,0,x,eu,\nb,1.5e3,0,x,eu,9\n"
    yield "Titel\r\nPlayer;ELO;Time\r\nzoë;1.480,5;01.05.2025 12:00\r\n".encode("cp1252")
    yield 'player\tmmr\ttime\n"a""b"\t1,500\t5/1/2025 1:00 PM\nTotal\t2.5\t\n'.encode("utf-16")
    yield (b"player,rating,mode,roles,ping.eu,level,maps,block,recent,streak,leave,ranked,time\n"
           b'a,1,2v2,tank|damage,20,"1,5",x|y,b,c|d,-2,3,no,2025-05-01T12:00:00.5+02:00\n')


def http_requests():
    def request(line, body=""):
        head = f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    def ticket(player):
        return request("POST /v1/tickets", '{"mode":"1v1","key":"%s","attributes":{"a":"b"},'
                       '"players":[{"id":"%s","rating":1500,"blocked":["x"]}]}' % (player, player))

    yield request("GET /v1/events?types=match") + ticket("a") + ticket(7) + request(
        "GET /v1/tickets/1?wait_seconds=1") + request("DELETE /v1/tickets/2")
    yield request("GET /v1/events?subscription=s&window=1") + ticket("a") + ticket("b") + request(
        "POST /v1/events/ack", '{"subscription":"s","sequences":[1]}')
    yield request("GET /v1/watch?list=party&id=1") + request(
        "POST /v1/parties/actions", '{"action":"create","player":{"id":"a"},"mode":"2v2"}')
    yield request("PUT /v1/players/a%2Fb/profile", '{"profile":{"standings":[{"mode":"1v1"}]}}')
    yield ticket("a") + ticket("b") + request("GET /v1/players/a/matches?most=2") + request(
        "DELETE /v1/players/a") + request("GET /v1/players/b?with_last_ticket=true") + request(
        "GET /v1/matches/1") + request("GET /v1/rules")
    yield b"PUT /v1/rules HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n"


def write(name, inputs):
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(content)


def framed(requests, text_ids):
    opened = [Hello(has_text_ids=text_ids), Subscribe("seed", False, 0, 0, [], 0), *requests]
    for request in opened:  # Keys are random, and the seeds must not be.
        for keyed in getattr(request, "tickets", getattr(request, "cancels", [request])):
            keyed.key = b"k" * 16 if keyed is opened[-1] else bytes(16)
    return b"".join(Frame(r.TYPE, id, encode(r, text_ids)).to_bytes()
                    for id, r in enumerate(opened, 1))


write("frames", [framed(each, ids) for ids in (False, True) for each in conversations()])
write("api", http_requests())
write("agones", [b'{"address":"::1","ports":[{"name":"game","port":1},{"name":"default"}]}'])
write("datagrams", exchanges())
write("tickets", ticket_files())
