#include "traffic/games_file.hpp"

#include <algorithm>
#include <array>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/numbers.hpp"
#include "muster/limits.hpp"
#include "traffic/columns.hpp"
#include "traffic/interner.hpp"
#include "traffic/labels.hpp"
#include "traffic/moments.hpp"
#include "traffic/table.hpp"

namespace muster::cli {
namespace {

constexpr std::size_t most_games_mebibytes = 1024;
// Seconds count from the start, or from 1970. A first time between these may be meant as a date.
constexpr std::chrono::seconds latest_from_zero{10'000};
constexpr std::chrono::seconds earliest_since_1970{100'000'000};
constexpr auto games_columns =
    std::to_array<std::string_view>({"game", "time", "player", "team", "place"});

class GamesReader {
 public:
  GamesReader(const TextFile& file, const ColumnNames& renamed);
  [[nodiscard]] PastGames read() &&;

 private:
  void add_row(std::span<const std::string> fields);
  [[nodiscard]] Duration time_of(const std::string& text);
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError{table_.rows.path, line_, cause};
  }

  Table table_;
  std::array<std::size_t, games_columns.size()> columns_{};
  std::size_t line_ = 0;
  PastGames past_;
  Interner<std::string> games_;
  Interner<std::string> players_;
  absl::flat_hash_map<std::pair<std::size_t, std::string>, std::size_t>
      teams_;                                                        // By game and name.
  absl::flat_hash_set<std::pair<std::size_t, std::size_t>> seated_;  // Game and player.
  std::vector<std::size_t> seats_;                                   // By game.
  TimestampReader timestamps_;
  std::optional<Moment> first_;
};

GamesReader::GamesReader(const TextFile& file, const ColumnNames& renamed) {
  RequiredColumns required;
  for (const std::string_view name : games_columns) required.push_back({name});
  table_ = find_table(file, required, renamed);
  line_ = table_.header_line;
  for (std::size_t at = 0; const std::string& written : table_.header) {
    const auto* const known = std::ranges::find(games_columns, column_name(written));
    if (known == games_columns.end()) {
      if (!written.empty())
        past_.notices.push_back("nothing uses the column " + in_quotes(written));
    } else if (std::ranges::count(table_.header, *known, column_name) > 1) {
      fail(fmt::format("the column {} stands twice", in_quotes(written)));
    } else {
      columns_.begin()[known - games_columns.begin()] = at;
    }
    ++at;
  }
  if (file.is_taken_for_windows_1252)
    past_.notices.emplace_back("the file is not UTF-8, so it is read as Windows-1252");
}

PastGames GamesReader::read() && {
  for_each_csv_row(table_.rows, [this](std::size_t line, std::span<const std::string> fields) {
    line_ = line;
    add_row(fields);
  });
  if (past_.games.empty()) fail("there is no game below the header");
  const auto alone =
      std::ranges::count_if(past_.games, [](const auto& game) { return game.teams.size() < 2; });
  if (alone > 0)
    past_.notices.push_back(
        fmt::format("{} games have only one team, and change no rating", alone));
  past_.player_names = std::move(players_).values();
  return std::move(past_);
}

void GamesReader::add_row(std::span<const std::string> fields) {
  const auto is_filled = [](const std::string& field) { return !field.empty(); };
  if (std::ranges::any_of(fields.subspan(std::min(fields.size(), table_.header.size())), is_filled))
    fail("the row has more fields than the header");
  std::array<std::string, games_columns.size()> row;
  for (std::size_t at = 0; at < row.size(); ++at) {
    if (columns_[at] < fields.size()) row[at] = attribute_value(fields[columns_[at]]);
    if (row[at].empty()) fail(fmt::format(R"(the row has no "{}")", games_columns[at]));
  }
  const auto& [game_name, time_text, player_name, team_name, place_text] = row;
  const NumberReadings readings = read_number(place_text);
  if (!readings.is_number() || readings.is_ambiguous())
    fail(fmt::format("the place {} is not a plain number", in_quotes(place_text)));
  const double place = readings.with_point ? *readings.with_point : *readings.with_comma;

  const Duration time = time_of(time_text);
  const std::size_t number = games_(game_name);
  if (number == past_.games.size()) {
    if (number > 0 && time < past_.games.back().time)
      fail("this game is earlier than the one above: sort the file by time, oldest first");
    past_.games.push_back({time});
    seats_.push_back(0);
  }
  PastGames::Game& game = past_.games[number];
  if (game.time != time)
    fail(fmt::format("the game {} has another time above", in_quotes(game_name)));
  if (++seats_[number] > limits::seats) fail("a game has at most 1024 players");

  const auto [team, is_new] =
      teams_.try_emplace({number, absl::AsciiStrToLower(team_name)}, game.teams.size());
  if (is_new) game.teams.push_back({.place = place});
  if (game.teams[team->second].place != place)
    fail(fmt::format("the team {} has another place above", in_quotes(team_name)));
  const std::size_t player = players_(player_name);
  if (!seated_.emplace(number, player).second)
    fail(fmt::format("the player {} is in this game twice", in_quotes(player_name)));
  game.teams[team->second].players.push_back(player);
}

Duration GamesReader::time_of(const std::string& text) {
  std::optional<Moment> moment;
  if (const std::optional<double> seconds = parse_number(text)) {
    moment = moment_of(*seconds);
  } else if (const auto [day_first, month_first] = timestamps_.read(text);
             day_first == month_first) {
    moment = day_first;
  } else {
    fail(fmt::format("the time {} does not have its year first: write dates as 2025-05-01",
                     in_quotes(text)));
  }
  if (!moment)
    fail(fmt::format("the time {} is not in seconds, or like 2025-05-01 or 2025-05-01 18:30:00",
                     in_quotes(text)));
  if (!first_) {
    first_ = moment;
    if (moment->kind == Moment::Kind::seconds && moment->offset > latest_from_zero &&
        moment->offset < earliest_since_1970)
      past_.notices.push_back(fmt::format(
          "the time {} is read as seconds: write dates as 2025-05-01", in_quotes(text)));
  }
  if (moment->kind != first_->kind)
    fail(fmt::format("this time is {}, and the first is {}", describe(moment->kind),
                     describe(first_->kind)));
  if (std::chrono::abs(moment->offset - first_->offset) > max_time_offset)
    fail("this time is over 126 years from the first");
  return moment->offset - first_->offset;
}

}  // namespace

PastGames read_games_file(const std::string& path, const ColumnNames& renamed) {
  const TextFile file = read_text_file(path, most_games_mebibytes);
  return GamesReader{file, renamed}.read();
}

}  // namespace muster::cli
