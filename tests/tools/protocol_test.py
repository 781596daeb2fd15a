import re
import struct
import unittest
from dataclasses import dataclass, replace

from server_support import (
    ROOT, RULES_WITHOUT_TICKS, ServerTest, deadline, loner, metrics, players_of, solo, take_bodies,
    wait_for_metric,
)

from muster_client import (
    NO_KEY, Attribute, BufferFull, Cancel, CancelBatch, Disconnected, EnqueueBatch, Event, Events,
    Malformed, Outcome, Ping, Player, PlayerInfo, Ticket, TicketEnded, TicketInfo, Wish, new_key,
)
from muster_client.codec import decode, encode
from muster_client.connection import ERROR, EVENTS, REPLY, Frame
from muster_client.events import Ack, ListPage, Subscribe, Subscribed
from muster_client.groups import Locate, Location, Place, SetPenalties, Status
from muster_client.messages import Hello, Outcomes, Request, Welcome


def example_frames():
    """Each as (direction, bytes, a pattern in which the bracketed bytes vary)."""
    block = (ROOT / "docs" / "protocol.md").read_text().split("```frames\n")[1].split("```")[0]
    frames = []
    for direction, text in re.findall(r"([<>])([^<>]+)", re.sub("#.*", "", block)):
        parts = [bytes.fromhex(part) for part in re.split(r"[\[\]]", text)]
        pattern = b"".join(b"." * len(p) if i % 2 else re.escape(p) for i, p in enumerate(parts))
        frames.append((direction, b"".join(parts), re.compile(rb"\A" + pattern + rb"\Z", re.S)))
    return frames


def framed(request, id=1, extra=b""):
    return Frame(request.TYPE, id, encode(request) + extra).to_bytes()


def codes_and_ids(outcomes):
    return [(outcome.code, outcome.id) for outcome in outcomes]


class Codec(unittest.TestCase):
    def test_it_writes_and_reads_the_pages_example(self):
        epoch, time_us = 0x6_6374_103C_3000, 0x6_6374_103E_1240
        ended = TicketEnded(TicketInfo(2, [PlayerInfo(8, 1504)], 3, 2, mode="1v1"), 6016, "")
        keys = b"\xa1" + bytes(15), b"\xa2" + bytes(15)
        messages = [
            (1, 1, Hello()),
            (REPLY, 1, Welcome(1, epoch, True, False)),
            (4, 2, Subscribe("gw", is_shared=True)),
            (REPLY, 2, Subscribed(False)),
            (2, 3, EnqueueBatch([solo(7, 1500, key=keys[0]), solo(8, 1504, key=keys[1])])),
            (REPLY, 3, Outcomes([Outcome(id=1), Outcome(id=2)])),
            (3, 4, CancelBatch([Cancel(8, 2, key=NO_KEY)])),
            (REPLY, 4, Outcomes([Outcome(id=2)])),
            (EVENTS, 0, Events(epoch, False, [Event(1, time_us, 2, encode(ended))])),
            (5, 0, Ack(1)),
        ]
        for (kind, id, message), (_, data, _) in zip(messages, example_frames(), strict=True):
            self.assertEqual(Frame(kind, id, encode(message)).to_bytes().hex(" "), data.hex(" "))
            self.assertEqual(decode(type(message), data[10:]), message)
        self.assertEqual(messages[-2][2].events[0].body, ended)

    def test_a_present_zero_is_not_left_out(self):
        for player in Player(0, rating=0), Player(0, recent=[]), Player(0, streak=0):
            self.assertEqual(decode(Player, encode(player)), player)

    def test_missing_fields_are_zero_and_not_the_defaults(self):
        self.assertEqual(decode(Ticket, b""), Ticket(Wish(), [], key=NO_KEY))

    def test_it_tolerates_what_later_versions_add(self):
        self.assertEqual(decode(Subscribed, b"\2more"), Subscribed(True))
        self.assertEqual(decode(Location, b"\x63").place, 99)
        self.assertIsNone(Event(1, 0, 999, b"anything").body)

    def test_it_refuses_what_does_not_fit(self):
        self.assertRaises(Malformed, decode, Outcome, b"\0\0\1")
        self.assertRaises(Malformed, decode, Outcomes, b"\xff\xff\xff\xff")
        self.assertRaises(ValueError, encode, Player(-1))
        self.assertRaises(ValueError, encode, solo(1, key=b"short"))


class Requests(ServerTest):
    def test_a_new_server_answers_the_pages_example(self):
        self.serve(RULES_WITHOUT_TICKS)
        connection = self.connect_without_hello()
        for direction, data, pattern in example_frames():
            if direction == ">":
                connection.write(data, deadline())
            else:
                self.assertRegex(connection.read(deadline()).to_bytes(), pattern)

    def test_pipelined_requests_are_answered_in_order_and_need_no_tick(self):
        self.serve(RULES_WITHOUT_TICKS)
        connection = self.connect_without_hello()
        enqueue, cancel = EnqueueBatch([solo(7)]), CancelBatch([Cancel(7)])
        requests = [Hello(), enqueue, Locate(7), cancel, Locate(7)]
        ids = [9, 4, 2**32 - 1, 4, 1]
        connection.write(b"".join(map(framed, requests, ids)), deadline())
        frames = [connection.read(deadline()) for _ in requests]
        self.assertEqual([frame[:2] for frame in frames], [(REPLY, id) for id in ids])
        first = Outcomes([Outcome(id=1)])
        self.assertEqual(
            [decode(request.REPLY, frame.body) for request, frame in zip(requests, frames)][1:],
            [first, Location(Place.QUEUED, 1), first, Location(Place.IDLE)],
        )

    def test_the_client_reads_while_it_writes_and_waits_in_any_order(self):
        self.serve(RULES_WITHOUT_TICKS)
        client = self.connect()
        client.enqueue_batch(Ticket(Wish("1v1", [], bytes(1000)), [Player(p)]) for p in range(500))
        # 16 MB each way is more than the server and the kernel hold together.
        pages = [client.send(ListPage()) for _ in range(32)]
        bulky = Ticket(Wish("1v1", [], bytes(500_000)), [Player(1000)], key=NO_KEY)
        refusals = [client.send(EnqueueBatch([bulky])) for _ in range(32)]
        self.assertEqual([client.wait(each).outcomes[0].code for each in refusals], [6011] * 32)
        self.assertEqual(len(client.wait(pages[-1]).tickets), 500)

    def test_the_client_bounds_what_nobody_collects(self):
        self.serve()
        client = self.connect(max_buffered_bytes=1000)
        with self.assertRaises(BufferFull):
            for _ in range(100):
                client.send(Locate(1))
                client.call(Locate(1))

    def test_each_ticket_of_a_batch_has_its_own_outcome(self):
        self.serve(RULES_WITHOUT_TICKS)
        trio = Ticket(Wish("2v2"), [Player(4), Player(5), Player(6)])
        outcomes = self.connect().enqueue_batch([
            solo(1), solo(1), solo(2, mode="9v9"), solo(3, 1e9), trio, Ticket(Wish("1v1"), []),
            solo(0),
        ])
        self.assertEqual([each.code for each in outcomes], [0, 6003, 6004, 6005, 6002, 6007, 0])
        self.assertIn("no such mode", outcomes[2].message)

    def test_a_match_brings_back_what_its_tickets_had(self):
        self.serve(
            'tick_seconds = 0.02\ndatacenters = ["eu", "us"]\n'
            '[modes.m]\nroles = { tank = 1 }\nbase_ping = 60\nsame = ["region"]\n'
        )
        client = self.subscriber()
        wish = Wish("m", [Attribute("region", "süd")], b"\xff\0", is_casual=True)
        pings = [Ping("eu", 90_000), Ping("us", 20_000), Ping("moon", 1)]
        client.enqueue(Ticket(wish, [Player(7, 1510, b"\xfe", ["tank", "cook"], pings)], trace=77))
        other = client.enqueue(Ticket(wish, [Player(8, pings=pings)], waited_ms=5000))
        [match] = take_bodies(client, 1)
        self.assertEqual(
            (match.mode, match.is_casual, match.datacenter, match.attributes),
            ("m", True, "us", wish.attributes),
        )
        first, second = sorted((team.tickets[0] for team in match.teams), key=lambda t: t.id)
        self.assertEqual([replace(first, waited_ms=0), replace(second, waited_ms=0)], [
            TicketInfo(1, [PlayerInfo(7, 1510, "tank", b"\xfe")], 0, 77, 0, b"\xff\0"),
            TicketInfo(other, [PlayerInfo(8, 1500, "tank")], 0, other, 0, b"\xff\0"),
        ])
        self.assertGreaterEqual(second.waited_ms, 5000)

    def test_a_ticket_inherits_nothing_from_the_request_before(self):
        self.serve()
        client = self.subscriber()
        full = Ticket(Wish("2v2", [Attribute("map", "a")], b"ticket", is_casual=True),
                      [Player(1, 900, b"one", blocked=[4]), Player(2, 900, b"two")], 7, 5000)
        client.enqueue_batch([full, solo(9, 9000)])
        client.enqueue(Ticket(Wish("1v1"), [Player(3)]))
        client.enqueue(solo(4))
        [match] = take_bodies(client, 1)
        self.assertFalse(match.is_casual)
        for ticket in (team.tickets[0] for team in match.teams):
            [player] = ticket.players
            self.assertEqual((ticket.payload, player.payload, player.rating), (b"", b"", 1500))
            self.assertNotEqual(ticket.trace, 7)

    def test_a_later_version_and_its_fields_are_tolerated(self):
        @dataclass
        class LaterCancel(Cancel):
            more: str = "unknown"

        self.serve()
        self.connect().enqueue(solo(7))
        connection = self.connect_without_hello()
        connection.write(framed(Hello(9), extra=bytes(8) + b"more"), deadline())
        self.assertEqual(decode(Welcome, connection.read(deadline()).body).version, 1)
        connection.write(framed(CancelBatch([LaterCancel(7)]), extra=b"more"), deadline())
        self.assertEqual(connection.read(deadline()).body, encode(Outcomes([Outcome(id=1)])))

    def test_a_cancel_ends_only_the_ticket_that_it_expects(self):
        self.serve()
        client = self.connect()
        self.assert_refused(6211, client.cancel, 7)
        old = client.enqueue(solo(7))
        self.assertEqual(client.cancel(7), old)
        new = client.enqueue(solo(7))
        self.assertEqual(self.assert_refused(6308, client.cancel, 7, old).id, new)
        self.assertEqual(client.cancel(7, new), new)


class Retries(ServerTest):
    def test_a_retry_gets_the_first_outcome_anywhere_and_after_the_match(self):
        self.serve()
        first, second, ticket = self.subscriber(), self.connect(), solo(7)
        self.assertEqual([first.enqueue(ticket), second.enqueue(ticket)], [1, 1])
        first.enqueue(solo(8))
        self.assertEqual(players_of(take_bodies(first, 1)[0]), [7, 8])
        self.assertEqual(second.enqueue(ticket), 1)
        self.assertEqual(second.call(Status()).queued, 0)
        self.assertEqual(metrics(second)['tickets_total{outcome="repeated"}'], 2)

    def test_a_key_twice_in_one_batch_is_one_ticket_but_zeros_are_no_key(self):
        self.serve()
        keyed, keyless = loner(1), loner(2, key=NO_KEY)
        outcomes = self.connect().enqueue_batch([keyed, keyed, keyless, keyless])
        self.assertEqual(codes_and_ids(outcomes[:3]), [(0, 1), (0, 1), (0, 2)])
        self.assertEqual(outcomes[3].code, 6003)

    def test_a_refusal_and_a_cancel_are_remembered(self):
        self.serve()
        client, second_ticket, key = self.connect(), solo(7), new_key()
        client.enqueue(solo(7))
        refusal = self.assert_refused(6003, client.enqueue, second_ticket)
        self.assertEqual(client.cancel(7, key=key), 1)
        repeated = self.assert_refused(6003, client.enqueue, second_ticket)
        self.assertEqual(repeated.args, refusal.args)
        later = client.enqueue(solo(7))
        self.assertEqual(client.cancel(7, key=key), 1)
        self.assertEqual(client.call(Locate(7)), Location(Place.QUEUED, later))

    def test_a_full_queue_is_busy_and_that_is_not_remembered(self):
        self.serve(max_tickets=2)
        client, third = self.connect(), loner(3)
        outcomes = client.enqueue_batch([loner(1), loner(2), third])
        self.assertEqual([outcome.code for outcome in outcomes], [0, 0, 6013])
        self.assertGreater(outcomes[2].retry_ms, 0)
        client.cancel(1)
        ticket = client.enqueue(third)
        self.assertEqual(client.call(Locate(3)), Location(Place.QUEUED, ticket))

    def test_a_full_memory_of_keys_is_busy_and_forgets_none(self):
        self.serve(max_keys=20)
        client, tickets = self.connect(), [loner(player) for player in range(20)]
        self.assertEqual([client.enqueue(ticket) for ticket in tickets], list(range(1, 21)))
        self.assertGreater(self.assert_refused(6013, client.enqueue, loner(20)).retry_ms, 0)
        self.assertEqual(client.enqueue(tickets[0]), 1)
        self.assertEqual(client.enqueue(loner(20, key=NO_KEY)), 21)
        self.assertEqual(client.cancel(0), 1)

    def test_a_key_is_forgotten_in_time(self):
        self.serve(key_seconds=0.05)
        client, ticket = self.connect(), solo(7)
        client.enqueue(ticket)
        wait_for_metric(client, "remembered_keys", 0)
        self.assert_refused(6003, client.enqueue, ticket)


class Errors(ServerTest):
    def assert_last_frame(self, code, data, after_hello=False):
        connection = self.connect_without_hello()
        if after_hello:
            connection.write(framed(Hello()), deadline())
            self.assertEqual(connection.read(deadline()).type, REPLY)
        connection.write(data, deadline())
        frame = connection.read(deadline())
        self.assertEqual((frame.type, decode(Outcome, frame.body).code), (ERROR, code))
        self.assertRaises(Disconnected, connection.read, deadline())

    def test_a_malformed_frame_closes_only_its_own_connection(self):
        self.serve()
        bystander = self.connect()
        too_many = Subscribe("s", kinds=[1] * 65_537)
        cases = [
            ("before hello", False, framed(Status())),
            ("a hello over 4 KiB", False, framed(Hello(1, "k" * 4096))),
            ("over 1 MiB", True, struct.pack("<IHI", 2**20 + 1, 2, 1)),
            ("ends in its header", True, struct.pack("<IH", 2, 16)),
            ("ends in a number", True, Frame(Locate.TYPE, 1, b"\7\0\0").to_bytes()),
            ("ends in a list", True, Frame(2, 1, struct.pack("<II", 2, 0)).to_bytes()),
            ("a list over 65,536", True, framed(too_many)),
        ]
        for name, after_hello, data in cases:
            with self.subTest(name):
                self.assert_last_frame(6300, data, after_hello)
        self.assertEqual(bystander.enqueue(solo(7)), 1)
        self.assertEqual(metrics(bystander)['connections_cut_total{cause="malformed"}'], len(cases))

    def test_an_unsupported_version(self):
        self.serve()
        self.assert_last_frame(6301, framed(Hello(0)))

    def test_a_wrong_key_ends_the_connection_and_a_lesser_one_does_not(self):
        self.serve(variables=dict(MUSTER_BACKEND_KEY="b" * 16))
        self.assert_last_frame(6302, framed(Hello(1, "x" * 16)))
        client = self.connect("b" * 16)
        self.assert_refused(6303, client.call, SetPenalties(False))
        self.assertEqual(client.enqueue(solo(7)), 1)

    def test_unknown_and_invalid_requests_leave_the_connection_open(self):
        @dataclass
        class Later(Request):
            TYPE = 99
            REPLY = Outcome
            text: str = "unknown"

        self.serve()
        client = self.connect()
        self.assert_refused(6304, client.call, Later())
        self.assert_refused(6305, client.enqueue_batch, [solo(7)] * 4097)
        self.assert_refused(6305, client.cancel_batch, [Cancel(7)] * 4097)
        self.assert_refused(6305, client.subscribe, "n" * 65)
        client.subscribe("n" * 64)
        self.assert_refused(6305, client.subscribe, "second")
        self.assertEqual(client.enqueue_batch([]), [])
        self.assertEqual(client.enqueue_batch([solo(7)] * 4096), [Outcome(id=1)] * 4096)

    def test_no_hello_in_time(self):
        self.serve(hello_seconds=0.05)
        self.assert_last_frame(6306, b"")

    def test_a_connection_past_the_limit_is_busy_until_another_leaves(self):
        self.serve(max_connections=2)
        staying, leaving = self.connect(), self.connect()
        self.assert_last_frame(6013, b"")
        self.assertGreater(self.assert_refused(6013, self.connect).retry_ms, 0)
        leaving.close()
        wait_for_metric(staying, "connections", 1)
        self.assertEqual(self.connect().enqueue(solo(7)), 1)
