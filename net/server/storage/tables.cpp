#include "server/storage/tables.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "client/player_text.hpp"
#include "server/schema/json_writer.hpp"

namespace muster::net {
namespace {

void append_number(std::int64_t number, std::string& json) {
  std::array<char, 24> digits{};
  json.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  json += ',';
}

// In place of the comma after its last item.
void close_list(std::string& json) {
  if (json.back() == ',') json.pop_back();
  json += ']';
}

/// The column would turn a text such as 007 into the number 7, so that one goes in as a blob.
constexpr std::string_view player_column =
    "iif(typeof(?1) = 'text' AND ?1 = CAST(?1 AS NUMERIC), CAST(?1 AS BLOB), ?1)";

std::string places_of(const wire::Result& result) {
  std::string json = "[";
  for (const std::uint32_t place : result.places) append_number(place, json);
  close_list(json);
  return json;
}

// It has those with whom the match was made.
void append_team(const wire::PastTeam& team, std::string& json) {
  json += '[';
  for (const wire::PastTicket& ticket : team.tickets) {
    if (ticket.is_backfill) continue;
    for (const wire::PastPlayer& player : ticket.players) {
      if (const std::optional<PlayerId> number = plain_number_in(player.id)) {
        append_number(static_cast<std::int64_t>(*number), json);
      } else {
        schema::append_json_text(player.id, json);
        json += ',';
      }
    }
  }
  for (std::size_t bot = 0; bot < team.bots.size(); ++bot) json += "null,";
  close_list(json);
  json += ',';
}

}  // namespace

void Tables::create(sqlite::Database& database) {
  database.run(R"(
    CREATE TABLE IF NOT EXISTS profiles (
      player INTEGER NOT NULL, mode TEXT NOT NULL,
      rating REAL NOT NULL, games INTEGER NOT NULL, streak INTEGER NOT NULL,
      PRIMARY KEY (player, mode)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS matches (
      id INTEGER PRIMARY KEY, made_at REAL NOT NULL, mode TEXT NOT NULL, is_casual INTEGER NOT NULL,
      datacenter TEXT NOT NULL, teams TEXT NOT NULL, ratings TEXT NOT NULL,
      ended_at REAL, ending TEXT, winner INTEGER, places TEXT);
    CREATE VIEW IF NOT EXISTS match_players AS
      SELECT matches.id AS match, team.key AS team, seat.value AS player
      FROM matches, json_each(matches.teams) AS team, json_each(team.value) AS seat;
  )");
  if (database.number("SELECT count(*) FROM pragma_table_info('matches') WHERE name = 'details'") ==
      0)
    database.run("ALTER TABLE matches ADD COLUMN details BLOB");
}

Tables::Tables(sqlite::Database& database, Duration history_time)
    : history_time_{history_time},
      erase_profile_{
          database.prepare(fmt::format("DELETE FROM profiles WHERE player = {}", player_column))},
      add_standing_{database.prepare(
          fmt::format("INSERT INTO profiles VALUES ({}, ?, ?, ?, ?)", player_column))},
      add_match_{database.prepare(
          "INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 0), "
          "nullif(?, 'unknown'), nullif(?, -1), nullif(?, '[]'), ?)")},
      // Ids rise with time, so the old matches are the first, and no index is needed.
      oldest_match_{database.prepare("SELECT made_at FROM matches ORDER BY id LIMIT 1")},
      prune_{database.prepare("DELETE FROM matches WHERE made_at < ? AND id IN (SELECT id FROM "
                              "matches ORDER BY id LIMIT ?)")} {}

void Tables::update(std::string_view batch) {
  store::Reader records{batch};
  text_ids_.clear();
  while (const auto record = records.next_record()) {
    if (record->kind == number_of(Stored::text_id)) note_id(store::Reader{record->body});
    if (record->kind == number_of(Stored::profile)) update_profile(store::Reader{record->body});
    if (record->kind == number_of(Stored::past_match))
      update_match(store::Reader{record->body}.read<std::string_view>());
  }
  if (steady_now() < prune_at_) return;
  prune_at_ = steady_now() + std::chrono::seconds{1};
  const double oldest = static_cast<double>(wall_us()) / 1e6 - seconds_of(history_time_);
  // It keeps up with what is added, and works off a backlog in short steps.
  const std::size_t most = 10'000 + std::exchange(added_since_pruning_, 0);
  if (oldest_match_.with().step() && static_cast<double>(oldest_match_.number(0)) < oldest)
    prune_.with(oldest, most).step();
  oldest_match_.with();  // Resets it, or it would keep its read open.
}

void Tables::note_id(store::Reader read) {
  const auto number = read.read<PlayerId>();
  if (const auto id = read.read<std::string_view>(); !id.empty()) text_ids_[number] = id;
}

void Tables::update_profile(store::Reader read) {
  const auto number = read.read<PlayerId>();
  const Profile profile = read.read<std::optional<Profile>>().value_or(Profile{});
  const auto write = [&](const auto& player) {
    erase_profile_.with(player).step();
    for (const auto& [mode, standing] : profile.modes)
      add_standing_.with(player, mode, standing.rating, standing.games, standing.streak).step();
  };
  const auto text = text_ids_.find(number);
  if (text == text_ids_.end()) return write(number);
  erase_profile_.with(number).step();  // They may have played under the hash of their id.
  write(text->second);
}

void Tables::update_match(std::string_view record) {
  const wire::PastMatch match = wire::decode<wire::PastMatch>(record).value();
  teams_.assign(1, '[');
  ratings_.assign(1, '[');
  for (const wire::PastTeam& team : match.teams) {
    append_team(team, teams_);
    append_number(std::llround(team.rating), ratings_);
  }
  close_list(teams_);
  close_list(ratings_);
  const std::int64_t winner =
      match.result.kind == GameResult::Kind::win ? std::int64_t{match.result.winner} : -1;
  add_match_
      .with(match.id, static_cast<double>(match.time_us) / 1e6, match.mode, match.is_casual,
            match.datacenter, teams_, ratings_, static_cast<double>(match.ended_us) / 1e6,
            schema::type_of<wire::PastMatch::Ending>().choices.at(number_of(match.ending)), winner,
            places_of(match.result), sqlite::Blob{record})
      .step();
  ++added_since_pruning_;
}

}  // namespace muster::net
