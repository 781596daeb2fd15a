#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "muster/matchmaker.hpp"
#include "traffic/submission.hpp"

namespace muster::cli {

/// The running matches that a player will leave. Each leaver's seat is offered for backfill.
class Games {
 public:
  explicit Games(const Traffic& traffic);

  /// From now on, the ticket of that arrival is `version`, which must outlive this.
  void changed(std::size_t arrival, const Arrival& version) { versions_[arrival] = &version; }
  void started(const Match& match);
  void backfilled(const BackfillFound& event);

  [[nodiscard]] std::optional<Time> next_leaver() const;
  /// Lets those leave whose time has come.
  void offer_seats(Time now, Matchmaker& matchmaker);

 private:
  struct Party {
    std::size_t arrival = 0;
    std::size_t team = 0;
    std::vector<Submission::Seated> players{};
  };
  struct Game {
    ModeId mode{};
    std::uint64_t revision = 0;
    std::optional<DatacenterId> datacenter{};
    std::vector<Party> parties{};
    std::vector<std::size_t> open_seats{};
  };
  /// When, from which match, and which player of which of its parties.
  using Leaver = std::tuple<Time, MatchId, std::size_t, std::size_t>;

  [[nodiscard]] const Arrival& version_of(std::size_t arrival) const;
  void seat(const Match& match, Game& game);
  void offer(MatchId id, Game& game, Matchmaker& matchmaker) const;

  const Traffic& traffic_;
  const bool has_leavers_;
  std::map<MatchId, Game> games_;
  std::map<std::size_t, const Arrival*> versions_;
  std::set<Leaver> leavers_;
};

}  // namespace muster::cli
