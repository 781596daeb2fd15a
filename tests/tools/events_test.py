import multiprocessing
import signal
import time

from server_support import (
    PATIENCE, ServerTest, loner, metrics, players_of, solo, take_bodies, take_events,
    wait_for_metric, wait_until,
)

from muster_client import Cancel, Client, Match, TicketEnded
from muster_client.events import ListPage
from muster_client.groups import Status


def cause_events(client, count):
    """One `ticket_ended` each."""
    client.enqueue_batch(map(loner, range(count)))
    client.cancel_batch(map(Cancel, range(count)))


def sequences(events):
    return [event.sequence for event in events]


def take_sequences(client, count, ack=True):
    return sequences(take_events(client, count, ack))


def waiting_tickets(client, most=0):
    return sorted(ticket.id for page in client.pages(most=most) for ticket in page.tickets)


class Subscriptions(ServerTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.backend = self.connect()

    def leave(self, client):
        connections = metrics(client)["connections"]
        client.close()
        wait_for_metric(self.backend, "connections", connections - 1)

    def test_every_member_gets_every_event_from_the_present_on(self):
        cause_events(self.backend, 2)
        members = [self.subscriber("a"), self.subscriber("a"), self.subscriber("b")]
        before_us = time.time() * 1e6
        cause_events(self.backend, 3)
        first, second, third = (take_events(member, 3) for member in members)
        self.assertEqual(sequences(first), [3, 4, 5])
        self.assertEqual([second, third], [first, first])
        self.assertAlmostEqual(first[0].time_us, before_us, delta=3600e6)

    def test_shared_members_divide_the_events_and_inherit_the_unacknowledged(self):
        staying, leaving = (self.subscriber(is_shared=True, window=3) for _ in range(2))
        cause_events(self.backend, 6)
        kept, held = take_sequences(staying, 3, ack=False), take_sequences(leaving, 3, ack=False)
        self.assertEqual(sorted(kept + held), [1, 2, 3, 4, 5, 6])
        staying.ack(kept[-1])
        leaving.ack(held[0])
        self.leave(leaving)
        self.assertEqual(take_sequences(staying, 2), held[1:])
        self.assert_no_events(staying)
        self.assertEqual(metrics(staying)["events_redelivered_total"], 2)

    def test_one_of_several_who_get_everything_is_not_resumed_without_its_place(self):
        self.serve()
        first, second = self.subscriber(), self.subscriber()
        cause_events(second, 2)
        first.close()
        take_events(second, 2)
        self.assertFalse(self.connect().subscribe("gateway"))

    def test_kinds_filter_the_events(self):
        matches, endings = (self.subscriber(str(kind), kinds=[kind, 999]) for kind in (1, 2))
        cause_events(self.backend, 1)
        self.backend.enqueue_batch([solo(7), solo(8)])
        [event] = take_events(matches, 1)
        self.assertEqual((event.sequence, players_of(event.body)), (2, [7, 8]))
        cause_events(self.backend, 1)
        self.assertEqual(take_sequences(endings, 2), [1, 3])
        self.assert_no_events(matches)

    def test_a_later_member_must_say_the_same_as_the_first(self):
        self.subscriber("s", is_shared=True, kinds=[1])
        self.assert_refused(6305, self.backend.subscribe, "s", kinds=[1])
        self.assert_refused(6305, self.backend.subscribe, "s", is_shared=True, kinds=[2])
        self.assertTrue(self.backend.subscribe("s", is_shared=True, kinds=[1]))

    def test_the_window_bounds_what_is_unacknowledged(self):
        member = self.subscriber(window=3)
        cause_events(self.backend, 9)
        self.assertEqual(take_sequences(member, 3, ack=False), [1, 2, 3])
        self.assert_no_events(member)
        member.ack(2)
        self.assertEqual(take_sequences(member, 2, ack=False), [4, 5])
        self.assert_no_events(member)

    def test_a_known_subscription_goes_on_from_its_first_unacknowledged_event(self):
        for first, is_shared in (1, False), (6, True):
            with self.subTest(is_shared=is_shared):
                member = self.subscriber(str(is_shared), is_shared=is_shared)
                cause_events(self.backend, 3)
                member.ack(take_sequences(member, 3, ack=False)[0])
                self.leave(member)
                cause_events(self.backend, 2)
                member = self.connect()
                self.assertTrue(member.subscribe(str(is_shared), is_shared=is_shared))
                frame = member.events()
                self.assertEqual((frame.epoch, frame.follows_gap), (member.welcome.epoch, False))
                events = frame.events + take_events(member, 4 - len(frame.events))
                self.assertEqual(sequences(events), list(range(first + 1, first + 5)))

    def test_a_place_can_be_named_except_in_a_known_shared_subscription(self):
        self.leave(self.subscriber("known", is_shared=True))
        cause_events(self.backend, 4)
        place = dict(epoch=self.backend.welcome.epoch, after=2)
        new, known = self.connect(), self.connect()
        self.assertTrue(new.subscribe("new", **place))
        self.assertEqual(take_sequences(new, 2), [3, 4])
        self.assertTrue(known.subscribe("known", is_shared=True, **place))
        self.assertEqual(take_sequences(known, 4), [1, 2, 3, 4])

    def test_a_ticket_that_waits_too_long_ends_with_its_reason(self):
        member = self.subscriber()
        self.backend.enqueue(solo(7, waited_ms=3_600_000))
        [ended] = take_bodies(member, 1)
        self.assertEqual(
            (type(ended), ended.ticket.id, ended.code, ended.reason),
            (TicketEnded, 1, 6001, "nobody else in 1v1, ranked"),
        )

    def test_pages_hold_each_waiting_ticket_once(self):
        cause_events(self.backend, 2)
        ids = [outcome.id for outcome in self.backend.enqueue_batch(map(loner, range(1001)))]
        pages = list(self.backend.pages())
        self.assertEqual([(len(p.tickets), p.sequence) for p in pages], [(1000, 2), (1, 2)])
        self.assertEqual(waiting_tickets(self.backend, most=300), ids)


class Gaps(ServerTest):
    def test_a_member_that_comes_back_too_late_is_told_and_resynchronises(self):
        self.serve(event_seconds=0.5)
        backend = self.connect()
        self.subscriber(is_shared=True).close()
        wait_for_metric(backend, "connections", 1)
        backend.enqueue_batch(map(loner, range(7)))
        backend.cancel_batch([Cancel(0), Cancel(3)])
        wait_for_metric(backend, "event_bytes", 0)
        member = self.connect()
        is_resumed = member.subscribe("gateway", is_shared=True)
        self.assertEqual(waiting_tickets(member, most=2), [2, 3, 5, 6, 7])
        backend.cancel(1)
        frame = member.events()
        self.assertTrue(frame.follows_gap or not is_resumed)
        self.assertEqual(sequences(frame.events or take_events(member, 1)), [3])

    def test_a_member_whose_events_expire_behind_its_window_gets_a_gap(self):
        self.serve(event_seconds=0.5)
        member = self.subscriber(window=1)
        cause_events(member, 3)
        self.assertEqual(take_sequences(member, 1, ack=False), [1])
        wait_for_metric(member, "event_bytes", 0)
        member.ack(1)
        cause_events(member, 1)
        frame = member.events()
        self.assertTrue(frame.follows_gap)
        self.assertEqual(sequences(frame.events or take_events(member, 1)), [4])
        self.assertEqual(metrics(member)["event_gaps_total"], 1)

    def test_after_a_restart_delivery_starts_at_the_oldest_of_the_new_epoch(self):
        self.serve()
        old = self.subscriber()
        cause_events(old, 3)
        take_events(old, 3)
        self.server.stop()
        self.serve()
        new = self.connect()
        self.assertGreater(new.welcome.epoch, old.welcome.epoch)
        cause_events(new, 4)
        waiting = [outcome.id for outcome in new.enqueue_batch(map(loner, range(3)))]
        self.assertFalse(new.subscribe("gateway", epoch=old.welcome.epoch, after=3))
        self.assertEqual(take_sequences(new, 4), [1, 2, 3, 4])
        self.assertEqual(waiting_tickets(new, most=2), waiting)

    def test_a_stalled_member_is_cut_off_and_another_goes_on(self):
        self.serve(stall_seconds=2)
        stalled = self.subscriber(is_shared=True, window=2)
        cause_events(self.connect(), 5)
        self.assertEqual(take_sequences(stalled, 2, ack=False), [1, 2])
        live = self.subscriber(is_shared=True)
        self.assertCountEqual(take_sequences(live, 5), [1, 2, 3, 4, 5])
        self.assert_refused(6306, stalled.events)
        self.assertEqual(metrics(live)['connections_cut_total{cause="too_slow"}'], 1)

    def test_a_connection_that_reads_nothing_is_cut_off(self):
        self.serve(stall_seconds=0.5)
        stalled, live = self.connect(), self.connect()
        live.enqueue_batch(map(loner, range(1000)))
        # Far more replies than the kernel holds, for requests that it takes without a wait.
        for _ in range(300):
            stalled.send(ListPage())
        wait_for_metric(live, 'connections_cut_total{cause="too_slow"}', 1)
        self.assertEqual(live.call(Status()).queued, 1000)


def run_gateway(address, pipe):
    """Enqueues the tickets that it is sent, and records each match before it acknowledges it."""
    with Client(address, timeout=PATIENCE) as client:
        client.subscribe("gateways", is_shared=True, kinds=[Match.KIND], window=4)
        pipe.send(("subscribed", True))
        matches_to_record = None
        while True:
            if pipe.poll(None if matches_to_record is None else 0.005):
                tickets, matches_to_record = pipe.recv()
                for ticket, outcome in zip(tickets, client.enqueue_batch(tickets)):
                    pipe.send(("enqueued", (ticket.players[0].id, outcome.check().id)))
            try:
                events = client.events(timeout=0).events
            except TimeoutError:
                continue
            for event in events:
                if matches_to_record:
                    matches_to_record -= 1
                    pipe.send(("recorded", event.body))
                    client.ack(event.sequence)
                else:
                    pipe.send(("held", event.body))


class Gateway:
    def __init__(self, address):
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=run_gateway, args=(address, far_end), daemon=True)
        self.process.start()
        far_end.close()
        self.reports = dict(subscribed=[], enqueued=[], recorded=[], held=[])

    def reported(self, kind):
        while not self.pipe.closed and self.pipe.poll():
            name, value = self.pipe.recv()
            self.reports[name].append(value)
        return self.reports[kind]

    def kill(self):
        self.process.kill()
        self.process.join()
        self.pipe.close()


class Gateways(ServerTest):
    def start_gateway(self):
        gateway = Gateway(self.server.address)
        self.addCleanup(gateway.kill)
        return gateway

    def test_a_killed_gateway_loses_no_match_and_its_retries_make_no_ticket(self):
        self.serve()
        doomed, *survivors = gateways = [self.start_gateway() for _ in range(3)]
        wait_until(lambda: all(each.reported("subscribed") for each in gateways), "the gateways")
        tickets = [solo(player) for player in range(180)]

        def recorded():
            return [match for each in gateways for match in each.reported("recorded")]

        # It sends 40 of its 60 tickets, and hangs after two matches. The others read nothing
        # before their first tickets, so they cannot take its share.
        doomed.pipe.send((tickets[:40], 2))
        wait_until(lambda: len(doomed.reported("held")) == 4, "a full window")
        survivors[0].pipe.send((tickets[60:120], len(tickets)))
        survivors[1].pipe.send((tickets[120:], len(tickets)))
        wait_until(lambda: all(each.reported("recorded") for each in survivors), "the others")
        doomed.kill()
        self.assertEqual(doomed.process.exitcode, -signal.SIGKILL)
        survivors[0].pipe.send((tickets[:60], len(tickets)))
        wait_until(lambda: len({match.id for match in recorded()}) == 90, "every match")
        wait_until(lambda: len(survivors[0].reported("enqueued")) == 120, "the retries")

        matches = {match.id: match for match in recorded()}
        self.assertEqual(sorted(sum(map(players_of, matches.values()), [])), list(range(180)))
        for match in doomed.reported("held"):
            self.assertEqual(sum(each.reported("recorded").count(match) for each in survivors), 1)
        self.assertEqual(survivors[0].reported("enqueued")[60:100], doomed.reported("enqueued"))
        counts = metrics(self.connect())
        self.assertEqual(counts['tickets_total{outcome="accepted"}'], 180)
        self.assertEqual(counts['tickets_total{outcome="repeated"}'], 40)
        self.assertEqual(counts["matches_total"], 90)
