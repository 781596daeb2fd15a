import os
import pty
import subprocess
import time

from command import MUSTER, CommandTest


class Events(CommandTest):
    def test_an_attribute_without_a_column_gets_a_notice(self):
        result = self.simulate("player,rating\na,1\n", '[modes.d]\nsame = ["regoin"]\n')
        self.assertIn('the rules name "regoin", but there is no such column', result.stderr)

    def test_each_kind_of_ending(self):
        events = self.events(
            "player,rating,mode,party,cancel\n"
            "ann,1500,2v2,a,\nbo,1500,2v2,a,\ncy,1660,2v2,,\ndee,1660,2v2,,\n"
            "di,1500,1v1,,\n"
            "ed,1500,3v3,e,9\nflo,1500,3v3,e,6.5\n"
            "g,1,2v2,g,\nh,1,2v2,g,\ni,1,2v2,g,\n"
        )
        reason = "a party of 3 does not fit a team of 2"
        teams = [["ann", "bo"], ["cy", "dee"]]
        self.assertEqual(events, [
            dict(type="rejected", time=0, players=["g", "h", "i"], code=6002, reason=reason),
            dict(type="match", time=3, mode="2v2", teams=teams, ranked=True, id=1,
                 odds=[0.285, 0.715]),
            dict(type="cancelled", time=7, players=["ed", "flo"]),
            dict(type="timeout", time=180, players=["di"], code=6001, pool="1v1, ranked",
                 reason="nobody else in 1v1, ranked", cause="alone",
                 needs=[dict(players=1, any_of=[])], candidates=0, removed={}),
        ])

    def test_refused_tickets_are_rejected_in_order_and_the_run_goes_on(self):
        events = self.events(
            "player,rating,mode,party,ignore_window,cancel\n"
            "a,1500,,,,\na,1500,,,,0\nb,1500,9v9,,,0\nc,1e9,,,,\n"
            "d,1,2v2,p,,\nd,1,2v2,p,,\ne,1,,,true,\nf,1500,,,,\n"
        )
        codes = [event.get("code") for event in events]
        self.assertEqual(codes, [6003, 6004, 6005, 6008, 6010, None])
        self.assertIn('"9v9"', events[1]["reason"])
        self.assertCountEqual(events[-1]["teams"], [["a"], ["f"]])

    def test_a_cancel_at_a_tick_comes_before_its_matches_and_a_late_one_has_no_event(self):
        tickets = "player,rating,time,cancel\na,0,0,1\nb,0,1,50\nc,0,2,2\nd,0,3,\n"
        self.assertEqual(
            self.endings(tickets),
            [("cancelled", 1, ["a"]), ("cancelled", 2, ["c"]), ("match", 3, ["b", "d"])],
        )

    def test_a_player_can_cancel_and_queue_again_at_one_instant(self):
        tickets = "player,rating,time,cancel\na,0,5,\na,0,0,5\nb,0,6,\n"
        self.assertEqual(self.endings(tickets), [("cancelled", 5, ["a"]), ("match", 6, ["a", "b"])])

    def test_a_wait_counts_from_the_tickets_own_time(self):
        tickets = "player,rating,time\na,0,0.5\nb,110,0.5\nc,5000,-100\n"
        self.assertEqual(self.endings(tickets), [("match", 1, ["a", "b"]), ("timeout", 80, ["c"])])

    def test_ticks_fall_on_exact_multiples_of_a_fraction(self):
        rules = "tick_seconds = 0.1\n[modes.m]\nmax_wait_seconds = 0.3"
        self.assertEqual(
            self.endings("player,rating,time\na,0,0\nb,0,1746057600.7\n", rules),
            [("timeout", 0.3, ["a"]), ("timeout", 1746057601, ["b"])],
        )

    def test_idle_stretches_are_skipped(self):
        # A trillion ticks would never end.
        rules = (
            "tick_seconds = 0.001\n[modes.m]\n"
            "max_wait_seconds = 1e9\nwindow_growth_per_second = 0.001"
        )
        self.assertEqual(
            self.endings("player,rating\na,0\nb,100100\nc,-1000000\n", rules),
            [("match", 99999999.5, ["a", "b"]), ("timeout", 1e9, ["c"])],
        )

    def test_names_stay_text(self):
        names = ['say "hi", \\ there', "zoë\n\x1b[2J\t李"]
        rows = "".join('"{}",1\n'.format(name.replace('"', '""')) for name in names)
        self.assertEqual(self.endings("player,rating\n" + rows), [("match", 0, names)])

    def test_more_tickets_at_once_than_the_ingress_holds(self):
        rows = "".join(f"p{number},{number % 100}\n" for number in range(150_000))
        events = self.events("player,rating\n" + rows)
        self.assertEqual({(event["type"], event["time"]) for event in events}, {("match", 0)})
        self.assertEqual(len(events), 75_000)

    def test_are_the_same_on_any_number_of_threads(self):
        runs = [
            self.muster("simulate", "--sample", "20000", "--events", "-", "--threads", threads)
            for threads in ("1", "2", "8")
        ]
        self.assertGreater(runs[0].stdout.count('"match"'), 3000)
        self.assertTrue(runs[0].stdout == runs[1].stdout == runs[2].stdout)


class Summary(CommandTest):
    def test_gives_the_figures_of_each_mode(self):
        tickets = "player,rating,mode\na,0,\nb,160,\nc,9000,\nd,9010,\ne,0,5v5\nf,0,nope\n"
        result = self.muster("simulate", self.write("t.csv", tickets), "--events", "e.jsonl")
        text = " ".join(result.stdout.split())
        self.assertIn("Simulated 6 tickets over 180 s.", text)
        self.assertIn("1v1: 4 tickets, 2 matches matched 4, timed out 0, cancelled 0", text)
        self.assertIn("wait (s) 1.50 3.00 3.00 3.00 3.00 rating spread 85.00 160.00", text)
        self.assertIn("team gap 85.00", text)
        self.assertIn("tick time (ms)", text)
        self.assertIn("5v5: 1 tickets, 0 matches matched 0, timed out 1", text)
        self.assertIn("(unknown modes): 1 tickets", text)
        self.assertEqual(result.stderr, "")
        self.assertEqual(len((self.folder / "e.jsonl").read_text().splitlines()), 4)

    def test_goes_to_standard_error_when_events_take_standard_output(self):
        result = self.simulate("player,rating\n")
        self.assertEqual((result.returncode, result.stdout), (0, ""))
        self.assertIn("Simulated 0 tickets", result.stderr)

    def test_a_slow_run_shows_progress_on_a_terminal_only(self):
        for on_terminal in (True, False):
            ours, theirs = pty.openpty() if on_terminal else os.pipe()
            with subprocess.Popen(
                [MUSTER, "simulate", "/dev/stdin"],
                stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=theirs,
            ) as process:
                os.close(theirs)
                # More than a pipe holds, so that the command is running once this has returned.
                process.stdin.write(b"player,rating\na,1\n" + b"\n" * 2_000_000)
                time.sleep(0.5)
            shown = os.read(ours, 1000)
            os.close(ours)
            self.assertEqual(b"reading line 2" in shown, on_terminal, shown)


class Usage(CommandTest):
    def check(self, code, words, *arguments):
        result = self.muster(*arguments)
        self.assertEqual((result.returncode, result.stdout), (code, ""), arguments)
        self.assertIn(words, result.stderr)

    def test_bad_usage_exits_2(self):
        tickets = self.write("t.csv", "player,rating\na,1\n")
        self.check(2, "simulate")
        self.check(2, "frobnicate", "frobnicate")
        self.check(2, "TICKETS", "simulate")
        self.check(2, "--threads", "simulate", tickets, "--threads", "0")
        self.check(2, "--sample", "simulate", tickets, "--sample", "5")
        self.check(2, "absent.csv: cannot be read: No such file", "simulate", "absent.csv")
        self.check(2, ".: cannot be read", "simulate", ".")

    def test_bad_rules_name_their_file_and_line(self):
        rules = self.write("r.toml", "[modes.a]\nteam_size = 0\n")
        message = 'r.toml:2: mode "a": team_size must be at least 1'
        self.check(2, message, "simulate", "--sample", "1", "--config", rules)

    def test_no_file_is_overwritten_by_mistake(self):
        tickets = self.write("t.csv", "player,rating\na,oops\n")
        events = self.write("e.jsonl", "earlier")
        self.check(2, "overwrite", "simulate", tickets, "--events", "./t.csv")
        self.check(2, "oops", "simulate", tickets, "--events", events)
        self.assertEqual((self.folder / events).read_text(), "earlier")

    def test_events_that_cannot_be_written_exit_1(self):
        self.check(1, "No such file", "simulate", "--sample", "5", "--events", "absent/e.jsonl")
        for tickets in ("5", "5000"):
            self.check(1, "No space left", "simulate", "--sample", tickets, "--events", "/dev/full")
