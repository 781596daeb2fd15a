import json

from command import CommandTest, data_of

CLEAN = "player,rating,time,ranked\nann,1500.5,0,false\nbo,1600.5,2,false\ncy,1500,2,true\n"
ENDINGS = [("match", 2, ["ann", "bo"]), ("timeout", 182, ["cy"])]


class Reading(CommandTest):
    def test_spellings_of_one_file_give_one_result(self):
        header, *rows = CLEAN.splitlines(keepends=True)
        for text in (
            CLEAN,
            "\ufeff" + CLEAN,
            CLEAN.rstrip(),
            CLEAN.replace("\n", "\r\n"),
            CLEAN.replace("\n", "\r"),
            CLEAN.replace("\n", "\n\n,,,\n"),
            CLEAN.replace(",", ";"),
            CLEAN.replace(",", "\t"),
            CLEAN.replace(",", " , "),
            CLEAN.replace("false", "NO").replace("true", "1"),
            CLEAN.replace("1500.5", '"+1.5005e3"'),
            header.upper() + "".join(reversed(rows)),
        ):
            with self.subTest(text):
                self.assertEqual(self.endings(text), ENDINGS)

    def test_timestamps_count_from_the_earliest(self):
        for first, second, cancel in (
            ("2025-05-01T00:00:00Z", "2025-05-01T02:00:01.5+02:00", "2025-04-30T23:01-0100"),
            ("2024-02-29 23:59:59", "2024-03-01 00:00:00.5", "2024-03-01T00:00:59"),
            ("20250501T000000Z", "20250501T000002Z", "20250501T000100Z"),
        ):
            tickets = f"player,rating,time,cancel\nb,0,{second},\na,0,{first},\nc,9e3,,{cancel}\n"
            self.assertEqual(
                self.endings(tickets), [("match", 2, ["a", "b"]), ("cancelled", 60, ["c"])]
            )

    def test_a_party_is_the_rows_with_its_name_and_time_wherever_they_stand(self):
        tickets = "player,rating,party,time\na,0,x,0\nc,0,x,1\nb,0,x,0.0\nd,0,x,1\n"
        (match,) = self.events(tickets, "[modes.duos]\nteam_size = 2")
        self.assertCountEqual(match["teams"], [["a", "b"], ["c", "d"]])

    def test_attributes_split_pools_and_the_empty_value_equals_only_itself(self):
        tickets = "player,rating,Region\na,0,eu\nb,0,\nc,0,us\nd,0,\ne,0,eu\n"
        self.assertCountEqual(
            self.endings(tickets),
            [("match", 0, ["a", "e"]), ("match", 0, ["b", "d"]), ("timeout", 180, ["c"])],
        )

    def test_a_column_that_nothing_reads_gets_one_notice(self):
        result = self.simulate("player,rating,parti\na,0,x\nb,0,x\n")
        self.assertEqual(result.returncode, 0)
        self.assertEqual(result.stderr.count('no rule uses the column "parti"'), 1)


class Refusing(CommandTest):
    def check(self, tickets, line, words):
        with self.subTest(tickets):
            result = self.simulate(tickets)
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f"tickets.csv:{line}: ", result.stderr)
            self.assertIn(words, result.stderr)

    def test_headers(self):
        self.check("", 1, "empty")
        self.check("\nplayer,score\n", 2, 'no "rating" column')
        self.check("player,rating,Rating\n", 1, "twice")
        self.check("player,rating" + "," * 2000, 1, "over 1024 fields")

    def test_rows(self):
        self.check('player,rating\n"a\nb",1\n\nc\n', 5, "this row has 1")
        self.check("player,rating\r\na,1500,5\r\n", 2, "this row has 3")
        self.check('player,rating\na,1\nb"c,1\n', 3, "quote is out of place")
        self.check('player,rating\n"a,1\nb,1\n', 2, "never closed")

    def test_values(self):
        self.check("player,rating\n,1\n", 2, "player is empty")
        self.check("player,rating\na,\n", 2, "rating is empty")
        for rating in ("abc", "nan", "inf", "1e999", "15 00", "0x10", '"1,5,0"'):
            self.check(f"player,rating\na,{rating}\n", 2, "is not a number")
        self.check("player,rating\na,\x1b[2J\n", 2, r'"\x1b[2J"')
        self.check("player,rating,ranked\na,1,maybe\n", 2, "neither true nor false")
        self.check("player,rating,leave\na,1,soon\n", 2, 'leave "soon" is not a number')

    def test_times(self):
        header = "player,rating,time,cancel\n"
        for time in ("soon", "1e18", "2025-02-30T00:00:00Z", "01/02", "infinite-future"):
            self.check(f"{header}a,1,{time},\n", 2, "is neither seconds")
        self.check(f"{header}a,1,5,4.9\n", 2, "cancel is before")
        self.check(f"{header}a,1,5,\nb,1,2025-05-01T00:00Z,\n", 3, "first time in the file")
        self.check(f"{header}a,1,2025-05-01T00:00,2025-05-01T00:01Z\n", 2, "without a time zone")
        self.check(f"{header}a,1,,2025-05-01T00:00Z\n", 2, "no ticket has a time")
        self.check(f"{header}a,1,0001-01-01T00:00,\nb,1,9999-01-01T00:00,\n", 3, "earliest")

    def test_parties_that_disagree(self):
        for column, value in (
            ("mode", "2v2"), ("ranked", "false"), ("ignore_window", "true"), ("region", "eu")
        ):
            tickets = f"player,rating,party,{column}\na,1,x,\nb,1,x,{value}\n"
            self.check(tickets, 3, f'party "x" disagrees on {column} with its member on line 2')


class Exports(CommandTest):
    LADDER = "Name,Elo,Peak,Rank\nann,1500,9000,1\nbo,1510,100,2\ncy,5000,9010,3\n"

    def run_on(self, text, *flags):
        return self.muster("simulate", self.write("t.csv", text), "--events", "-", *flags)

    def pair_in(self, *arguments):
        return sorted(sum(json.loads(self.run_on(*arguments).stdout.split("\n")[0])["teams"], []))

    def test_the_usual_names_are_found_and_any_can_be_given(self):
        self.assertEqual(self.pair_in(self.LADDER), ["ann", "bo"])
        self.assertEqual(self.pair_in(self.LADDER, "--column", "rating=peak"), ["ann", "cy"])
        self.assertEqual(self.pair_in(self.LADDER.replace("Name", "Player"),
                                      "--column", "player=Rank"), ["1", "2"])

    def test_it_asks_where_it_cannot_tell(self):
        for header, flags, words in (
                ("Name,Elo,Peak,ID", [], "--column player=name"),
                ("Who,Elo,Peak,Rank", [], "--column player=HEADER"),
                ("Name,Elo,Peak,Rank", ["--column", "time=When"], '"When", but the header'),
                ("Name,Elo,Peak,Rank", ["--column", "Name"], "written like")):
            result = self.run_on(self.LADDER.replace("Name,Elo,Peak,Rank", header), *flags)
            self.assertEqual(result.returncode, 2)
            self.assertIn(words, result.stderr)

    def test_a_forgotten_argument_destroys_no_file(self):
        self.write("t.csv", self.LADDER)
        for name in "abc":
            self.write(name + ".toml", "[modes.duel]")
        for words in ("compare t.csv --report a.toml b.toml c.toml",
                      "simulate t.csv --events a.toml", "simulate --sample 9 --report t.csv",
                      "generate --rate 1 --tickets 1 --output a.toml"):
            self.assertIn("would overwrite", self.muster(*words.split()).stderr)
        self.assertEqual((self.folder / "a.toml").read_text(), "[modes.duel]")
        for _ in range(2):
            self.assertEqual(self.muster("simulate", "t.csv", "--report", "page").returncode, 0)

    def test_a_comparison_says_which_rules_lack_a_mode(self):
        result = self.muster("compare", self.write("t.csv", self.LADDER),
                             self.write("a.toml", "[modes.duel]"),
                             self.write("b.toml", "[modes.x]"))
        self.assertIn('b.toml has no mode "duel"', result.stdout)

    def test_those_who_take_any_role_are_counted_when_they_time_out_too(self):
        self.muster("simulate", self.write("t.csv", "player,rating,roles\na,1,\nb,1,\nc,9000,\n"),
                    "--config", self.write("r.toml", "[modes.m]\nroles = { tank = 1 }"),
                    "--report", "r.html")
        [group] = data_of((self.folder / "r.html").read_text())["runs"][0]["modes"][0]["charts"][
            "by_role"]
        self.assertEqual((group["key"], group["matched"], group["timed_out"]), ("any role", 2, 1))
