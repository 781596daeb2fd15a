import unittest

from server_support import RULES, ServerTest, loner, players_of, solo, take_bodies

from muster_client import Listed, Match, Player, Replica, TicketEnded, Wish
from muster_client import groups as g
from muster_client.codec import encode
from muster_client.groups import Member, ModeCount, PartyAction as Action


class GroupTest(ServerTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.client = self.connect()
        self.call = self.client.call

    def listen(self, *bodies):
        self.client.subscribe("test", kinds=[body.KIND for body in bodies])

    def heard(self, count):
        return take_bodies(self.client, count)

    def act(self, action, player, rating=None, **fields):
        return self.call(g.PartyRequest(action, Player(player, rating), **fields)).id

    def party_of(self, leader, *others):
        party = self.act(Action.CREATE, leader, wish=Wish("2v2"))
        for other in others:
            self.act(Action.JOIN, other, party=party)
        return party

    def start_matching(self, *members):
        for member in members:
            self.act(Action.READY, member)
        return self.act(Action.START_MATCHING, members[0])

    def parties(self):
        return [party for page in self.client.pages(Listed.PARTIES, 1) for party in page.parties]


class Questions(GroupTest):
    def test_status_and_locate(self):
        self.client.enqueue(solo(7))
        party = self.party_of(1, 2)
        ticket = self.start_matching(1, 2)
        status = self.call(g.Status())
        self.assertEqual(
            (status.queued, status.queued_players, status.is_draining, status.rules_version),
            (2, 3, False, 1),
        )
        self.assertEqual(status.modes, [ModeCount("1v1", 1, 1), ModeCount("2v2", 1, 2)])
        self.assertIn(g.Metric('muster_queued_players{mode="2v2"}', 2), status.metrics)
        self.assertEqual(self.call(g.Locate(2)), g.Location(g.Place.QUEUED, ticket, party=party))
        self.assertEqual(self.call(g.Locate(9)), g.Location(g.Place.IDLE))

    def test_explain(self):
        self.assert_refused(6211, self.call, g.Explain(1))
        self.client.enqueue(loner(1, waited_ms=9000))
        self.assertEqual(self.call(g.Explain(1)).summary, "nobody else in 1v1, ranked")
        self.client.enqueue(loner(2))
        why = self.call(g.Explain(1))
        self.assertEqual(
            (why.pool, why.window, why.ping_limit_us, why.removed, why.matches_in_ms),
            ("1v1, ranked", 100, None, [g.Removal("window", 1)], None),
        )
        self.assertGreaterEqual(why.waited_ms, 9000)

    def test_an_estimate_comes_from_matched_tickets(self):
        self.listen(Match)
        self.assertEqual(self.call(g.Estimate("1v1", 1500)), g.WaitEstimate(0, 0, 0))
        self.assert_refused(6004, self.call, g.Estimate("9v9", 1500))
        self.client.enqueue_batch([solo(7, waited_ms=9000), solo(8, waited_ms=9000)])
        waited_ms = self.heard(1)[0].teams[0].tickets[0].waited_ms
        estimate = self.call(g.Estimate("1v1", 1500))
        self.assertEqual(estimate.samples, 2)
        self.assertAlmostEqual(estimate.median_ms, waited_ms, delta=1)
        self.assertAlmostEqual(estimate.p90_ms, waited_ms, delta=1)


class Parties(GroupTest):
    def test_invitations(self):
        self.listen(g.Invitation)
        party = self.party_of(1)
        self.assert_refused(6207, self.act, Action.ACCEPT_INVITATION, 2, party=party)
        self.act(Action.INVITE, 1, other=2)
        self.act(Action.INVITE, 1, other=3)
        self.act(Action.ACCEPT_INVITATION, 2, party=party)
        self.act(Action.DECLINE_INVITATION, 3, party=party)
        state = g.InvitationState
        self.assertEqual(self.heard(4), [
            g.Invitation(party, 2, state.SENT), g.Invitation(party, 3, state.SENT),
            g.Invitation(party, 2, state.ACCEPTED), g.Invitation(party, 3, state.DECLINED),
        ])
        self.assertEqual(self.parties()[0].members, [Member(1, is_leader=True), Member(2)])

    def test_each_way_to_leave(self):
        party = self.party_of(1, 2, 3, 4)
        self.listen(g.MemberLeft)
        self.assert_refused(6203, self.act, Action.KICK, 2, other=3)
        self.act(Action.TRANSFER_LEAD, 1, other=2)
        self.act(Action.KICK, 2, other=3)
        self.act(Action.DISCONNECT, 4)
        self.act(Action.LEAVE, 1)
        reason = g.LeaveReason
        self.assertEqual(self.heard(3), [
            g.MemberLeft(party, player, why, False)
            for player, why in [(3, reason.KICKED), (4, reason.DISCONNECTED), (1, reason.LEFT)]
        ])
        watcher = self.subscriber(kinds=[g.Party.KIND])
        self.act(Action.LEAVE, 2)
        self.assertEqual([(p.id, p.members) for p in take_bodies(watcher, 1)], [(party, [])])
        self.assert_refused(6201, self.act, Action.LEAVE, 2)
        self.assert_refused(6202, self.act, Action.JOIN, 2, party=party)

    def test_stopping_or_being_unready_cancels_the_ticket(self):
        self.listen(TicketEnded)
        party = self.party_of(1, 2)
        self.assert_refused(6205, self.act, Action.START_MATCHING, 1)
        first = self.start_matching(1, 2)
        members = [Member(1, True, True), Member(2, False, True)]
        queued = g.Party(party, 1, members, g.Stage.QUEUED, "2v2", ticket=first)
        self.assertEqual(self.parties(), [queued])
        self.act(Action.STOP_MATCHING, 1)
        second = self.start_matching(1, 2)
        self.act(Action.UNREADY, 2)
        self.assertEqual(
            [(ended.ticket.id, ended.ticket.party, ended.code) for ended in self.heard(2)],
            [(first, party, 6016), (second, party, 6016)],
        )

    def test_a_match_a_return_and_a_rematch(self):
        self.listen(Match)
        party = self.party_of(1)
        self.act(Action.SET_WISH, 1, wish=Wish("1v1", is_casual=True))
        self.act(Action.UPDATE, 1, rating=1540)
        self.assert_refused(6208, self.act, Action.REMATCH, 1)
        self.start_matching(1)
        opponent = solo(7)
        opponent.wish.is_casual = True
        self.client.enqueue(opponent)
        [match] = self.heard(1)
        self.assertEqual(
            {(team.tickets[0].party, team.rating) for team in match.teams},
            {(party, 1540), (0, 1500)},
        )
        [playing] = self.parties()
        self.assertEqual(playing.stage, g.Stage.IN_MATCH)
        self.assertEqual(playing.members, [Member(1, True, True, is_in_match=True)])
        self.act(Action.RETURN_FROM_MATCH, 1)
        back = g.Party(party, 1, [Member(1, True)], g.Stage.IDLE, "1v1", True, can_rematch=True)
        self.assertEqual(self.parties(), [back])
        ticket = self.act(Action.REMATCH, 1)
        self.assertEqual(self.call(g.Locate(1)), g.Location(g.Place.QUEUED, ticket, party=party))

    def test_a_retry_makes_no_second_party(self):
        create = g.PartyRequest(Action.CREATE, Player(1), wish=Wish("2v2"))
        ids = [self.call(create).id, self.party_of(2), self.party_of(3)]
        self.assertEqual(self.connect().call(create).id, ids[0])
        self.assertEqual(sorted(party.id for party in self.parties()), ids)
        self.assert_refused(6200, self.party_of, 1)
        self.assert_refused(6305, self.act, Action(99), 1)


class OwnGames(GroupTest):
    def offer(self, revision, **fields):
        red, blue = [solo(1, mode="2v2"), solo(2, mode="2v2")], [solo(3, mode="2v2")]
        teams = [g.OfferedTeam(red), g.OfferedTeam(blue, open_seats=1)]
        return self.call(g.Offer(50, revision, teams, **fields)).id

    def test_an_offered_seat_is_filled(self):
        self.listen(g.Backfill)
        offered = self.offer(0, lifetime_ms=3_600_000)
        self.client.enqueue(solo(4, mode="2v2"))
        [filled] = self.heard(1)
        self.assertEqual((filled.match.id, filled.open_seats), (50, 0))
        self.assertEqual(players_of(filled.match), [4])
        self.assertEqual([len(team.tickets) for team in filled.match.teams], [0, 1])
        self.assert_refused(6026, self.offer, offered)
        self.assertGreater(self.offer(filled.revision), filled.revision)

    def test_any_revision_is_remembered_with_its_key(self):
        offer = g.Offer(1, 2**63 + 10**9, [])
        self.assertEqual([self.call(offer).id for _ in range(2)], [offer.revision + 1] * 2)

    def test_an_offer_expires(self):
        self.listen(g.OfferEnded)
        self.offer(0, lifetime_ms=1)
        self.assertEqual(self.heard(1), [g.OfferEnded(50, 6029)])

    def test_a_recorded_game_changes_the_profiles_once(self):
        self.listen(g.RatingsChanged)
        teams = [g.RatedTeam([g.RatedPlayer(player, 1500)]) for player in (7, 8)]
        game = g.RecordGame(50, "1v1", teams, g.Result(g.ResultKind.WIN, winner=1))
        self.call(game)
        self.call(game)
        updates = [g.RatingUpdate(7, 1500, 1468), g.RatingUpdate(8, 1500, 1532)]
        self.assertEqual(self.heard(1), [g.RatingsChanged(50, "1v1", updates)])
        self.assert_no_events(self.client)
        loser = g.Profile([g.Standing("1v1", 1468, games=1, streak=-1)], recent_opponents=[8])
        self.assertEqual(self.call(g.GetProfile(7)), loser)
        no_such_team = g.Result(g.ResultKind.WIN, winner=2)
        self.assert_refused(6105, self.call, g.RecordGame(51, "1v1", teams, no_such_team))

    def test_a_penalty_keeps_a_player_out_until_it_is_lifted(self):
        self.listen(g.Penalised)
        self.call(g.Penalise(7))
        self.assertEqual(self.heard(1), [g.Penalised(7, g.Offence.BY_HOST, 60_000)])
        refusal = self.assert_refused(6006, self.client.enqueue, solo(7))
        self.assertIn(refusal.retry_ms, range(1, 60_001))
        self.assertEqual(self.call(g.Locate(7)).place, g.Place.COOLDOWN)
        self.call(g.SetCooldown(7, 0))
        self.assertEqual(self.client.enqueue(solo(7)), 1)

    def test_there_is_no_lobby(self):
        self.assertFalse(self.client.welcome.runs_games)
        self.listen(Match)
        self.client.enqueue_batch([solo(7), solo(8)])
        self.heard(1)
        self.assertEqual([page.matches for page in self.client.pages(Listed.MATCHES)], [[]])
        self.assertEqual(self.call(g.Locate(7)), g.Location(g.Place.IDLE))


class Watches(GroupTest):
    def follow(self, watch, replica, *items):
        """Ends with TimeoutError if the replica never holds just these."""
        while sorted(replica.values(), key=repr) != list(items):
            replica.apply(self.client.delta(watch))

    def test_queue_counts_until_unwatched(self):
        watch, counts = self.client.watch(g.Watched.QUEUE_COUNTS), Replica(ModeCount)
        snapshot = self.client.delta(watch)
        counts.apply(snapshot)
        self.assertTrue(snapshot.is_snapshot)
        self.assertCountEqual(counts.values(), [ModeCount("1v1", 0, 0), ModeCount("2v2", 0, 0)])
        self.client.enqueue(solo(7))
        self.follow(watch, counts, ModeCount("1v1", 1, 1), ModeCount("2v2", 0, 0))
        changes = {count.mode: counts.changes(id) for id, count in counts.items()}
        self.assertEqual(changes, {"1v1": 1, "2v2": 0})
        # Not `unwatch`, after which the client itself would drop the deltas.
        self.call(g.Unwatch(watch))
        later_watch = self.client.watch(g.Watched.QUEUE_COUNTS)
        self.client.enqueue(solo(8, mode="2v2"))
        self.follow(later_watch, counts, ModeCount("1v1", 1, 1), ModeCount("2v2", 1, 1))
        self.client.unwatch(later_watch)
        self.assertRaises(TimeoutError, self.client.delta, watch, timeout=0)

    def test_a_roster_follows_its_party_to_the_end(self):
        party = self.party_of(1, 2)
        watch, roster = self.client.watch(g.Watched.PARTY_MEMBERS, party), Replica(Member)
        self.follow(watch, roster, Member(1, True), Member(2))
        self.act(Action.JOIN, 3, party=party)
        self.act(Action.LEAVE, 2)
        self.act(Action.READY, 1)
        self.follow(watch, roster, Member(1, True, True), Member(3))
        self.assertEqual({id: roster.changes(id) for id in roster}, {1: 1, 3: 0})
        self.act(Action.LEAVE, 3)
        self.act(Action.LEAVE, 1)
        self.follow(watch, roster)

    def test_what_does_not_exist_is_an_empty_list(self):
        for watched in g.Watched.PARTY_MEMBERS, g.Watched.MATCH_SEATS:
            watch = self.client.watch(watched, 9)
            self.assertEqual(self.client.delta(watch), g.Delta(True, [], []))


class Replicas(unittest.TestCase):
    def test_callbacks_see_the_replica_before_a_removal_and_after_the_rest(self):
        calls = []
        roster = Replica(
            Member,
            before_removal=lambda id, item: calls.append(("removal", id, sorted(roster))),
            after_addition=lambda id, item: calls.append(("addition", id, sorted(roster))),
            after_change=lambda id, item, old: calls.append(("change", roster[id], old)),
        )
        one, two, three = (g.Entry(id, 0, encode(Member(id))) for id in (1, 2, 3))
        roster.apply(g.Delta(True, [], [one, two]))
        roster.apply(g.Delta(False, [9, 1], [three, g.Entry(2, 4, encode(Member(2, True)))]))
        roster.apply(g.Delta(True, [], [three]))
        self.assertEqual(calls, [
            ("addition", 1, [1]), ("addition", 2, [1, 2]),
            ("removal", 1, [1, 2]), ("addition", 3, [2, 3]), ("change", Member(2, True), Member(2)),
            ("removal", 2, [2, 3]),
        ])
        self.assertEqual(dict(roster), {3: Member(3)})


class Administration(GroupTest):
    def test_new_rules_keep_the_tickets_that_fit(self):
        self.listen(Match, TicketEnded)
        self.client.enqueue_batch([solo(7), solo(8, mode="2v2")])
        refusal = self.assert_refused(6309, self.call, g.ReplaceRules("[modes.m]\ncolour = 1"))
        self.assertIn("colour", refusal.message)
        self.assertEqual(self.call(g.ReplaceRules(RULES.replace("2v2", "duos"))).id, 2)
        self.assertEqual([(ended.ticket.id, ended.code) for ended in self.heard(1)], [(2, 6025)])
        self.client.enqueue(solo(9))
        self.assertEqual([(players_of(m), m.rules_version) for m in self.heard(1)], [([7, 9], 2)])

    def test_a_mode_is_paused_opened_and_closed(self):
        self.listen(Match, TicketEnded)
        self.assert_refused(6310, self.call, g.SetAvailability("9v9"))
        self.call(g.SetAvailability("1v1", status=g.Availability.PAUSED))
        self.client.enqueue_batch([solo(7), solo(8), loner(9)])
        self.client.enqueue_batch(solo(player, mode="2v2") for player in range(4))
        self.assertEqual([match.mode for match in self.heard(1)], ["2v2"])
        self.assertEqual(self.call(g.Explain(7)).summary, "the mode is paused")
        self.call(g.SetAvailability("1v1"))
        self.assertEqual(players_of(self.heard(1)[0]), [7, 8])
        self.call(g.SetAvailability("1v1", status=g.Availability.CLOSED))
        self.assertEqual([(ended.ticket.id, ended.code) for ended in self.heard(1)], [(3, 6023)])
        self.assert_refused(6023, self.client.enqueue, solo(7))

    def test_cooldowns_and_the_switch_for_penalties(self):
        self.call(g.SetCooldown(7, 3_600_000))
        self.assertIn(self.call(g.Locate(7)).cooldown_ms, range(3_000_000, 3_600_001))
        self.call(g.SetPenalties(False))
        self.call(g.Penalise(8))
        self.assertEqual(self.call(g.Locate(8)), g.Location(g.Place.IDLE))

    def test_a_profile_fills_in_a_ticket_until_it_is_erased(self):
        profile = g.Profile([g.Standing("1v1", 1800, 12, -3)], [8, 9])
        self.call(g.SetProfile(7, profile))
        self.assertEqual(self.call(g.GetProfile(7)), profile)
        self.client.enqueue(solo(7, rating=None))
        self.assertEqual(next(self.client.pages()).tickets[0].players[0].rating, 1800)
        self.call(g.SetProfile(7, None))
        self.assertEqual(self.call(g.GetProfile(7)), g.Profile())
