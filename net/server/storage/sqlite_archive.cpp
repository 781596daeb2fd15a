#include "server/storage/sqlite_archive.hpp"

#include <limits>

#include <nlohmann/json.hpp>

#include "base/numbers.hpp"
#include "server/schema/type.hpp"

namespace muster::net {
namespace {

constexpr std::string_view rows_from_newest = R"(
  SELECT id, details, iif(details IS NULL, json_array(made_at, mode, is_casual, datacenter,
      json(teams), json(ratings), ifnull(ended_at, 0), ifnull(ending, 'unknown'), winner,
      json(ifnull(places, '[]'))), NULL)
  FROM matches WHERE id <= ? ORDER BY id DESC)";

wire::PastTeam team_from(const nlohmann::json& seats, double rating) {
  wire::PastTeam team{.rating = rating};
  for (const nlohmann::json& seat : seats) {
    if (seat.is_null()) {
      team.bots.emplace_back();
      continue;
    }
    const std::string id =
        seat.is_string() ? seat.get<std::string>() : std::to_string(seat.get<std::uint64_t>());
    team.tickets.push_back({.players = {{id}}});
  }
  return team;
}

/// A row of format 1 has no `details`.
std::string record_from_columns(MatchId id, const nlohmann::json& row) {
  const auto in_us = [](double seconds) { return static_cast<std::uint64_t>(seconds * 1e6); };
  wire::PastMatch match{.id = id,
                        .time_us = in_us(row.at(0)),
                        .mode = row.at(1),
                        .datacenter = row.at(3),
                        .is_casual = row.at(2) != 0,
                        .ended_us = in_us(row.at(6))};
  for (const nlohmann::json& seats : row.at(4))
    match.teams.push_back(team_from(seats, row.at(5).at(match.teams.size())));
  const auto& endings = schema::type_of<wire::PastMatch::Ending>().choices;
  const auto ending = std::ranges::find(endings, row.at(7).get<std::string>());
  if (ending != endings.end())
    match.ending = static_cast<wire::PastMatch::Ending>(ending - endings.begin());
  row.at(9).get_to(match.result.places);
  if (!match.result.places.empty()) match.result.kind = GameResult::Kind::placements;
  if (!row.at(8).is_null()) match.result = {GameResult::Kind::win, row.at(8)};
  std::string record;
  wire::encode(match, record);
  return record;
}

}  // namespace

bool SqliteArchive::visit_from(MatchId newest, VisitMatch visit) try {
  if (!rows_) rows_ = database_.emplace(path_).prepare(rows_from_newest);
  rows_->with(std::min<std::uint64_t>(number_of(newest), std::numeric_limits<std::int64_t>::max()));
  for (bool goes_on = true; goes_on && rows_->step();) {
    const auto id = static_cast<MatchId>(rows_->number(0));
    goes_on = rows_->bytes(1).empty()
                  ? visit(id, record_from_columns(id, nlohmann::json::parse(rows_->bytes(2))))
                  : visit(id, rows_->bytes(1));
  }
  rows_->with();  // Resets it, or it would keep its read open.
  is_failing_ = false;
  return true;
} catch (const std::exception& fault) {
  if (!std::exchange(is_failing_, true)) log_.error("history_failed", {{"reason", fault.what()}});
  close();
  return false;
}

void SqliteArchive::close() {
  rows_.reset();
  database_.reset();
}

}  // namespace muster::net
