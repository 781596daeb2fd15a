#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "muster/hub.hpp"
#include "muster/wire/history.hpp"

namespace muster::net {

struct State;

/// It gets a match's id and its encoded `wire::PastMatch`, and returns whether to go on.
using VisitMatch = absl::FunctionRef<bool(MatchId, std::string_view)>;

/// Storage that keeps every match that `Recorder::note_past_match` was given, once it is committed.
class MatchArchive {
 public:
  virtual ~MatchArchive() = default;
  /// Visits those up to that id, newest first. False if it cannot be read now.
  [[nodiscard]] virtual bool visit_from(MatchId newest, VisitMatch visit) = 0;
};

/// The matches that have been made, and what came of them.
///
/// The newest are in memory. Without an archive that is all, and snapshots hold them.
///
/// Invariants:
/// 1. `recent_` is in the order of ids, and has no id twice.
/// 2. With an archive, a match stays in memory until its last change is committed. So what is in
///    memory hides what the archive has.
class History {
 public:
  History(State& state, MatchArchive* archive);

  void note_match(const Match& match, const wire::Match& event);
  void note_backfill(const Match& newcomers, const wire::Match& event);
  void note_abort(MatchId match);
  /// Also for a game that the backend ran, whose teams may be in another order.
  void note_game(const GameRecord& game, std::optional<EndReason> reason);
  void note_ratings(const RatingsChanged& changed);

  /// Empty if there is no such match, or the archive cannot be read.
  [[nodiscard]] std::optional<wire::PastMatch> find(MatchId id) const;
  /// As `MatchArchive::visit_from`. The visitor must not change the history.
  [[nodiscard]] bool visit_from(MatchId newest, VisitMatch visit) const;
  void put(const wire::PastMatch& match);
  /// Drops from memory what is too old or too much. Call it often.
  void shrink();
  [[nodiscard]] bool is_kept() const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Takes a record as it was stored.
  void restore(std::string_view record);
  /// Those that only a snapshot keeps.
  void for_each_unarchived(absl::FunctionRef<void(std::string_view)> visit) const;

 private:
  struct Entry {
    MatchId id{};
    std::uint64_t time_us = 0;
    Time changed_at{};
    std::string record{};

    [[nodiscard]] std::size_t bytes() const { return sizeof(Entry) + record.size(); }
  };

  void keep(MatchId id, std::uint64_t time_us, std::string_view record);
  void describe(const Match& match, const wire::Match& event, wire::PastMatch& past) const;
  void amend(MatchId id, absl::FunctionRef<void(wire::PastMatch&)> change);

  State& state_;
  MatchArchive* const archive_;
  const std::size_t most_bytes_;
  std::deque<Entry> recent_;
  std::size_t bytes_ = 0;
  // A tick's matches are alike, so these keep their memory.
  wire::PastMatch described_;
  std::string encoded_;
};

/// Calls `visit(team number, ticket, player)` for each player of a `wire::PastMatch`.
void for_each_player(auto& match, const auto& visit) {
  for (std::size_t team = 0; team < match.teams.size(); ++team) {
    for (auto& ticket : match.teams[team].tickets) {
      for (auto& player : ticket.players) visit(team, ticket, player);
    }
  }
}

}  // namespace muster::net
