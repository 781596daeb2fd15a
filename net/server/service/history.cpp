#include "server/service/history.hpp"

#include <algorithm>
#include <cassert>
#include <map>

#include "base/numbers.hpp"
#include "muster/attributes.hpp"
#include "server/service/state.hpp"
#include "server/service/to_wire.hpp"

namespace muster::net {
namespace {

/// With an archive, memory only spares reading it for the games that are still running.
constexpr std::size_t bytes_beside_an_archive = std::size_t{32} << 20U;
/// The engine's time stops while a commit is overdue, so by then one has come.
constexpr std::chrono::seconds time_to_commit{3};

std::optional<std::uint32_t> ping_to(std::optional<DatacenterId> datacenter, const Ticket& ticket,
                                     std::size_t player) {
  if (!datacenter) return std::nullopt;
  const std::span pings = ticket.player(player).pings;
  const auto ping = std::ranges::find(pings, *datacenter, &Ping::datacenter);
  if (ping == pings.end()) return std::nullopt;
  return static_cast<std::uint32_t>(ping->time.count());
}

double largest_deviation_in(const Ticket& ticket) {
  double largest = 0;
  for (std::size_t player = 0; player < ticket.players().size(); ++player) {
    const std::string_view text = ticket.attribute(attributes::deviation, player);
    largest = std::max(largest, parse_number<double>(text).value_or(0));
  }
  return largest;
}

/// For each of the game's teams, its number in the match. Empty unless each is a different one.
std::vector<std::uint32_t> teams_in(const wire::PastMatch& match, const GameRecord& game,
                                    const PlayerIds& ids) {
  std::map<std::string, std::uint32_t> team_of;
  for_each_player(match, [&](std::size_t team, const auto& /*ticket*/, const auto& player) {
    team_of[player.id] = static_cast<std::uint32_t>(team);
  });
  std::vector<std::uint32_t> numbers;
  bool is_anybody_known = false;
  for (const RatedTeam& team : game.teams) {
    const auto known = std::ranges::find_if(
        team.players, [&](const RatedPlayer& player) { return team_of.contains(ids(player.id)); });
    is_anybody_known = is_anybody_known || known != team.players.end();
    const auto number = known == team.players.end() ? static_cast<std::uint32_t>(numbers.size())
                                                    : team_of[ids(known->id)];
    if (std::ranges::count(numbers, number) > 0) return {};
    numbers.push_back(number);
  }
  return is_anybody_known && numbers.size() == match.teams.size() ? numbers : decltype(numbers){};
}

}  // namespace

History::History(State& state, MatchArchive* archive)
    : state_{state},
      archive_{archive},
      most_bytes_{archive != nullptr ? bytes_beside_an_archive
                                     : state.settings.storage.history_bytes} {}

bool History::is_kept() const {
  return state_.settings.storage.history_time > Duration{};
}

void History::describe(const Match& match, const wire::Match& event, wire::PastMatch& past) const {
  const bool has_deviations = state_.matchmaker().rules(match.mode).window_per_deviation > 0;
  past.teams.resize(event.teams.size());
  for (std::size_t team = 0; team < event.teams.size(); ++team) {
    const wire::Team& source = event.teams[team];
    wire::PastTeam& side = past.teams[team];
    side.rating = source.rating;
    side.odds = source.odds;
    side.bots = source.bots;
    side.tickets.resize(source.tickets.size());
    for (std::size_t at = 0; at < source.tickets.size(); ++at) {
      const Ticket& ticket = match.teams[team].tickets[at];
      const wire::TicketInfo& info = source.tickets[at];
      wire::PastTicket& kept = side.tickets[at];
      kept.id = info.id;
      kept.rating = ticket.rating();
      kept.waited_ms = info.waited_ms;
      kept.party = info.party;
      kept.ignores_window = ticket.ignores_window();
      kept.deviation = has_deviations ? largest_deviation_in(ticket) : 0;
      kept.players.resize(info.players.size());
      for (std::size_t seat = 0; wire::PastPlayer & player : kept.players) {
        state_.player_ids.write(info.players[seat].id, player.id);
        player.rating = info.players[seat].rating;
        set_text(player.role, info.players[seat].role);
        player.ping_us = ping_to(match.datacenter, ticket, seat++);
      }
    }
  }
}

void History::note_match(const Match& match, const wire::Match& event) {
  if (!is_kept()) return;
  described_.id = event.id;
  described_.time_us = state_.wall_us;
  described_.mode = event.mode;
  described_.rules_version = event.rules_version;
  set_text(described_.datacenter, event.datacenter);
  described_.is_casual = event.is_casual;
  describe(match, event, described_);
  put(described_);
}

void History::note_backfill(const Match& newcomers, const wire::Match& event) {
  constexpr std::size_t most_players = 4 * limits::seats;  // A drop-in game can go on for ever.
  amend(event.id, [&](wire::PastMatch& match) {
    std::size_t players = 0;
    for_each_player(match, [&](auto&&... /*seat*/) { ++players; });
    if (match.mode != event.mode || match.teams.size() != event.teams.size() ||
        players >= most_players)
      return;
    wire::PastMatch added;
    describe(newcomers, event, added);
    for (std::size_t team = 0; team < added.teams.size(); ++team) {
      for (wire::PastTicket& ticket : added.teams[team].tickets)
        match.teams[team].tickets.emplace_back(std::move(ticket)).is_backfill = true;
    }
  });
}

void History::note_abort(MatchId match) {
  amend(match, [&](wire::PastMatch& past) {
    past.ending = wire::PastMatch::Ending::never_began;
    past.ended_us = state_.wall_us;
  });
}

void History::note_game(const GameRecord& game, std::optional<EndReason> reason) {
  using Ending = wire::PastMatch::Ending;
  amend(game.match, [&](wire::PastMatch& match) {
    wire::Result result = to_wire(game.result);
    result.figures.clear();
    if (!reason) {
      const std::vector<std::uint32_t> teams = teams_in(match, game, state_.player_ids);
      if (teams.empty()) return;
      if (result.kind == GameResult::Kind::win) result.winner = teams.at(result.winner);
      for (std::size_t at = 0; result.places.size() == teams.size() && at < teams.size(); ++at)
        result.places[teams[at]] = static_cast<std::uint32_t>(game.result.places[at]);
    }
    match.result = std::move(result);
    if (!reason && match.ending != Ending::unknown) return;  // It is a correction.
    match.ending = static_cast<Ending>(number_of(reason.value_or(EndReason::completed)) + 1);
    match.ended_us = state_.wall_us;
  });
}

// A correction adds to what the first result did.
void History::note_ratings(const RatingsChanged& changed) {
  amend(changed.match, [&](wire::PastMatch& match) {
    std::map<std::string, double> changes;
    for (const auto& [player, before, after] : changed.updates)
      changes[state_.player_ids(player)] += after - before;
    for_each_player(match, [&](std::size_t /*team*/, auto& /*ticket*/, wire::PastPlayer& player) {
      if (const auto change = changes.extract(player.id))
        player.rating_change = player.rating_change.value_or(0) + change.mapped();
    });
  });
}

void History::amend(MatchId id, absl::FunctionRef<void(wire::PastMatch&)> change) {
  std::optional<wire::PastMatch> match = is_kept() ? find(id) : std::nullopt;
  if (!match) return;
  change(*match);
  put(*match);
}

std::optional<wire::PastMatch> History::find(MatchId id) const {
  const auto entry = std::ranges::lower_bound(recent_, id, {}, &Entry::id);
  if (entry != recent_.end() && entry->id == id)
    return wire::decode<wire::PastMatch>(entry->record);
  std::optional<wire::PastMatch> match;
  std::ignore = visit_from(id, [&](MatchId found, std::string_view record) {
    if (found == id) match = wire::decode<wire::PastMatch>(record);
    return false;
  });
  return match;
}

bool History::visit_from(MatchId newest, VisitMatch visit) const {
  auto next = std::reverse_iterator{std::ranges::upper_bound(recent_, newest, {}, &Entry::id)};
  bool goes_on = true;
  const auto visit_recent_down_to = [&](MatchId least) {
    for (; goes_on && next != recent_.rend() && next->id >= least; ++next)
      goes_on = visit(next->id, next->record);
  };
  const auto visit_archived = [&](MatchId id, std::string_view record) {
    visit_recent_down_to(MatchId{number_of(id) + 1});
    const bool is_hidden = next != recent_.rend() && next->id == id;
    if (goes_on && !is_hidden) goes_on = visit(id, record);
    return goes_on;
  };
  if (archive_ != nullptr && !archive_->visit_from(newest, visit_archived)) return false;
  visit_recent_down_to(MatchId{});
  return true;
}

void History::put(const wire::PastMatch& match) {
  encoded_.clear();
  wire::encode(match, encoded_);
  keep(match.id, match.time_us, encoded_);
  if (state_.recorder != nullptr) state_.recorder->note_past_match(encoded_);
}

// The id and the time come first, so the rest need not be read.
void History::restore(std::string_view record) {
  const auto head = wire::decode<wire::PastMatch>(record.substr(0, 2 * sizeof(std::uint64_t)));
  if (head && is_kept()) keep(head->id, head->time_us, record);
}

void History::keep(MatchId id, std::uint64_t time_us, std::string_view record) {
  Entry entry{id, time_us, state_.now, std::string{record}};
  bytes_ += entry.bytes();
  if (recent_.empty() || recent_.back().id < id) return recent_.push_back(std::move(entry));
  const auto place = std::ranges::lower_bound(recent_, id, {}, &Entry::id);
  if (place->id != id) {
    recent_.insert(place, std::move(entry));
  } else {
    bytes_ -= std::exchange(*place, std::move(entry)).bytes();
  }
}

void History::shrink() {
  const auto us_ago = [this](Duration time) {
    const auto length = static_cast<std::uint64_t>(time / std::chrono::microseconds{1});
    return state_.wall_us - std::min(state_.wall_us, length);
  };
  const std::uint64_t oldest_us = us_ago(state_.settings.storage.history_time);
  std::vector<Entry> uncommitted;
  for (; !recent_.empty() && (bytes_ > most_bytes_ || recent_.front().time_us < oldest_us);
       recent_.pop_front()) {
    Entry& oldest = recent_.front();
    if (archive_ == nullptr || oldest.changed_at + time_to_commit < state_.now) {
      assert(bytes_ >= oldest.bytes());
      bytes_ -= oldest.bytes();
    } else if (oldest.time_us < us_ago(2 * time_to_commit)) {
      uncommitted.push_back(std::move(oldest));
    } else {
      break;  // All after it are new too.
    }
  }
  std::move(uncommitted.rbegin(), uncommitted.rend(), std::front_inserter(recent_));
}

void History::for_each_unarchived(absl::FunctionRef<void(std::string_view)> visit) const {
  if (archive_ != nullptr) return;
  for (const Entry& entry : recent_) visit(entry.record);
}

}  // namespace muster::net
