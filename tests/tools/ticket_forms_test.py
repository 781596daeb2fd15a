"""Ticket files and rules as people, Windows and spreadsheets save them."""

import unicodedata

from command import CommandTest

CLEAN = (
    "player,rating,time,region\n"
    "zoë,1480.5,0.25,côte\nbo,1600.5,2,côte\ncy,1000,1.5,eu\n€d,1180.25,3,eu\n"
)
ENDINGS = [("match", 3, ["bo", "zoë"]), ("match", 8, ["cy", "€d"])]
IN_EUROPE = CLEAN.replace(",", ";").replace(".", ",")


class FormsTest(CommandTest):
    def assert_refused(self, tickets, line, words):
        result = self.simulate(tickets)
        self.assertEqual((result.returncode, result.stdout), (2, ""), tickets)
        self.assertIn(f"tickets.csv:{line}: ", result.stderr)
        self.assertIn(words, result.stderr)

    def assert_same(self, *files):
        for tickets in files:
            with self.subTest(tickets):
                self.assertEqual(self.endings(tickets), ENDINGS)


class Encodings(FormsTest):
    def test_each_gives_the_same_events(self):
        names = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"
        self.assert_same(*(CLEAN.replace("\n", "\r\n").encode(name) for name in names))

    def test_each_gives_the_same_rules(self):
        rules = '# für alle\r\n[modes."déjà"]\r\nbase_window = 500\r\n'
        for name in "utf-8-sig", "utf-16", "cp1252":
            [match] = self.events("player,rating\na,0\nb,500\n", rules.encode(name))
            self.assertEqual((match["mode"], match["time"]), ("déjà", 0))

    def test_a_guess_is_told(self):
        self.assertIn("read as Windows-1252", self.simulate(CLEAN.encode("cp1252")).stderr)
        self.assertNotIn("muster:", self.simulate(CLEAN.encode("utf-16")).stderr)

    def test_what_is_none_of_them_is_refused(self):
        self.assert_refused(CLEAN.encode() + "é,1,0,\n".encode("cp1252"), 6, "but others are")
        self.assert_refused(b"player,rating\na\x81,1\n", 2, "neither UTF-8 nor Windows-1252")
        self.assert_refused(CLEAN.encode("utf-16")[:-1], 5, "UTF-16")
        self.assert_refused(b"player,rating\n\na\0,1\n", 3, "zero byte")
        self.assert_refused(b"PK\3\4\x14\0", 1, "save it as CSV")

    def test_an_accent_is_the_same_however_it_is_composed(self):
        self.assert_same(CLEAN.replace("côte", unicodedata.normalize("NFD", "côte"), 1))

    def test_values_that_only_look_alike_get_a_notice(self):
        result = self.simulate(CLEAN.replace("eu", "EU", 1))
        self.assertIn('region has both "EU" and "eu"', result.stderr)


class Headers(FormsTest):
    def test_a_title_is_skipped_with_a_notice(self):
        titles = 'Queue, "May"; week 2\n\n', "Report,,,\n,,,\n", "# a\n# b\n", "sep=,\n"
        self.assert_same(*(title + CLEAN for title in titles), "Warteschlange, Mai\n" + IN_EUROPE)
        self.assertIn("header on line 3 is skipped", self.simulate(titles[0] + CLEAN).stderr)
        self.assert_refused("A title\n" + CLEAN + "x,y,0,\n", 7, "is not a number")

    def test_the_rating_has_three_names(self):
        self.assert_same(CLEAN.replace("rating", "ELO"), CLEAN.replace("rating", " MMR "))
        self.assert_refused("player,elo,mmr\n", 1, "both")
        result = self.simulate("player,elo,rating\na,0,1\nb,9000,2\n")
        self.assertIn('"match"', result.stdout)
        self.assertIn('no rule uses the column "elo"', result.stderr)

    def test_spaces_stand_for_underscores(self):
        tickets = "Player,Rating,Ignore Window\na,0,Y\nb,9000,f\n"
        endings = self.endings(tickets, "[modes.a]\nallow_window_override = true")
        self.assertEqual(endings, [("match", 0, ["a", "b"])])

    def test_players_above_it_and_totals_below_are_refused(self):
        self.assert_refused("ann,1500\nplayer,rating\nzoe,1500\n", 1, "header is below, on line 2")
        self.assert_refused("player,rating\na,1\nb,2\nTotal:,3\nMean,1.5\n", 4, "sums up")
        self.assertEqual(len(self.events("player,rating\na,1\nb,2\nTotal,1500\n")), 2)


class Slips(FormsTest):
    def test_each_gets_a_notice(self):
        for words, tickets in (
            ("column 3 has no name", "player,rating,,\na,1,x,\n"),
            ("as on line 3, arrive at 0", "player,rating,time\na,1,5\nb,1,\n"),
            ("different times", "player,rating,time,party\na,1,5.001,x\nb,1,5.002,x\n"),
            ('"0" counts as', "player,rating,time,party\na,1,0,0\nb,1,0,0\nc,1,5,0\n"),
            ("spreadsheet's dates", "player,rating,time\na,1,45778.5\nb,1,45778.7\n"),
            ("has rounded", "player,rating\n7.65612E+16,1\n"),
            ("goes back on line 3", "player,rating,time\na,1,23:59:50\nb,1,00:00:10\n"),
            ('"Summe" on line 5', "player,rating\na,1\nb,2\nc,3\nSumme,6\n"),
        ):
            with self.subTest(tickets):
                self.assertEqual(self.simulate(tickets).stderr.count(words), 1)

    def test_a_databases_null_is_empty(self):
        tickets = "player,rating,party,cancel\nNULL,1,NULL,\\N\nb,1,NULL,NULL\n"
        self.assertEqual(self.endings(tickets), [("match", 0, ["NULL", "b"])])


class Numbers(FormsTest):
    def test_decimal_commas_and_thousands(self):
        self.assert_same(
            IN_EUROPE,
            IN_EUROPE.replace(";", "\t"),
            IN_EUROPE.replace(";1480", ";1.480").replace(";1000", ";1.000"),
            IN_EUROPE.replace(";1480", ";1\u00a0480").replace(";1000", ";1 000"),
            IN_EUROPE.replace("1,5", "1,500"),
            CLEAN.replace("1480.5", '"1,480.5"').replace("1000", '"1,000"'),
            CLEAN.replace("1480.5", '"1480,5"'),
            CLEAN.replace(",", ";").replace("1.5", "1.500"),
        )

    def test_they_reach_the_rules_that_read_numbers(self):
        rules = '[modes.a]\ndimensions = [{ distance = "level", within = 0.5 }]'
        tickets = "player;rating;level\na;0;1,25\nb;0;1,9\nc;0;1,5\n"
        self.assertEqual(self.endings(tickets, rules)[0], ("match", 0, ["a", "c"]))

    def test_a_rule_may_read_numbers_from_a_column_that_is_missing(self):
        rules = '[modes.a]\ndimensions = [{ distance = "level", within = 0.5 }]'
        [event] = self.events("player,rating\na,0\n", rules)
        self.assertEqual(event["type"], "rejected")
        self.assertIn("needs a number in level", event["reason"])

    def test_one_that_could_mean_two_things_is_refused(self):
        self.assert_refused('player,rating\na,900\nb,"1,500"\n', 3, "could be 1500 or 1.5")
        self.assert_refused("player;rating\na;1.500\n", 2, "could be 1.5 or 1500")
        self.assert_refused("player;rating;time\na;1500,5;1.250\n", 2, "could be 1.25 or 1250")
        self.assert_refused("player;rating;time\na;1.500;0.25\n", 2, "could be 1.5 or 1500")

    def test_its_own_column_decides_first(self):
        tickets = 'player,rating,time\na,1.500,0.5\nb,"1.500,5",0.5\n'
        self.assertEqual(self.endings(tickets), [("match", 1, ["a", "b"])])


class Timestamps(FormsTest):
    def wait_of(self, first, second):
        tickets = f'player,rating,time\na,0,"{first}"\nb,0,"{second}"\n'
        return self.events(tickets, "[modes.a]\nmax_wait_seconds = 1e9")[0]["time"]

    def test_the_usual_spellings(self):
        for pair in (
            ("2025-05-01 11:59:00 UTC", "2025-05-01 14:00:00 +02:00"),
            ("2025-05-01 11:59:00+00", "2025-05-01 12:00:00 +0000 UTC"),
            ("2025-05-01 11:59:00,500", "2025-05-01 12:00:00,25"),
            ("2025/05/01 11:59", "2025.05.01 12:00"),
            ("30.04.2025 23:59:00", "01.05.2025 00:00:00"),
            ("4/30/2025 11:59:00 PM", "5/1/2025 12:00:00 AM"),
            ("30/04/2025 23:59", "01/05/2025 00:00"),
            ("5/1/2025 11:59 AM", "5/1/2025 12:00 PM"),
            ("Thu, 01 May 2025 11:59:00 GMT", "Thu, 01 May 2025 07:00:00 -0500"),
            ("May 1, 2025 11:59:00", "01-May-2025 12:00:00"),
            ("1746100740000", "2025-05-01T12:00:00Z"),
            ("0:00:00", "12:01:00 AM"),
            ("4/30/25 23:59", "5/1/25"),
            ("Thu May 01 2025 13:59:00 GMT+0200 (Central European Summer Time)",
             "1746100800000000"),
        ):
            with self.subTest(pair):
                self.assertEqual(self.wait_of(*pair), 60)

    def test_an_unknown_order_of_day_and_month_is_refused(self):
        header = "player,rating,time\n"
        self.assert_refused(header + "a,0,01/02/2025 10:00\nb,0,02/02/2025 10:00\n", 2, "its month")
        self.assert_refused(header + "a,0,13/02/2025 10:00\nb,0,02/13/2025 10:00\n", 2, "its month")
        self.assert_refused(header + "a,0,2025-05-01 12:00:00 CST\n", 2, "is neither")


class Limits(FormsTest):
    def test_input_past_them_is_refused(self):
        self.assert_refused('player,rating\n"a' + "\n" * 2_000_000, 2, "over 1 MiB")
        self.assert_refused("title\n" * 100 + CLEAN, 1, 'no "player" column')
        for name, arguments, mib in ("big.csv", ["simulate"], 2048), ("big.toml", ["check"], 1):
            with open(self.folder / name, "wb") as sparse:
                sparse.truncate((mib << 20) + 1)
            result = self.muster(*arguments, name)
            self.assertEqual(result.returncode, 2)
            self.assertIn(f"over {mib} MiB", result.stderr)
