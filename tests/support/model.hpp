#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "muster/rules.hpp"

namespace muster::test {

struct ModelTicket {
  TicketId id{};
  Time queued_at;
  std::size_t size = 1;
  double rating = 0;
  bool ranked = true;
  bool ignores_window = false;
};

using Group = std::vector<ModelTicket>;

/// The rules of one mode, written out plainly, with a search that tries every subset. It shares no
/// code with the engine.
class Model {
 public:
  /// The party sizes of each team.
  using Split = std::vector<std::vector<std::size_t>>;
  /// Whether it is uneven, the difference in parties per team, and the negated party sizes, biggest
  /// first. The lesser is preferred.
  using Rank = std::tuple<bool, std::size_t, std::vector<int>>;

  explicit Model(ModeRules rules) : rules_{std::move(rules)} {}

  /// Whether these tickets may be in one match, whatever their teams.
  [[nodiscard]] bool may_meet(const Group& group, Time now) const;

  /// Above 12 seats, all splits rank alike.
  [[nodiscard]] Rank rank_of(Split split) const;

  /// The best rank among the matches that can be made from `waiting`, and that hold `anchor` if one
  /// is given.
  [[nodiscard]] std::optional<Rank> best_match(const Group& waiting, Time now,
                                               const std::optional<ModelTicket>& anchor = {});

  /// The least difference between the ratings of two teams with the shapes of these.
  [[nodiscard]] static double least_gap(const Group& ours, const Group& theirs);
  [[nodiscard]] static double rating_of(const Group& team);

  /// Tickets with the same value share a band.
  [[nodiscard]] std::tuple<double, bool, bool, bool> band_of(const ModelTicket& ticket) const;

 private:
  [[nodiscard]] std::size_t team_size() const { return static_cast<std::size_t>(rules_.team_size); }
  [[nodiscard]] std::size_t seats() const {
    return team_size() * static_cast<std::size_t>(rules_.team_count);
  }
  [[nodiscard]] bool plays_apart(const ModelTicket& ticket) const;
  [[nodiscard]] double window_of(const ModelTicket& ticket, Time now) const;
  [[nodiscard]] std::optional<Rank> best_split(const Group& group);
  void each_split(std::vector<std::size_t> sizes, Split& split,
                  const std::function<void()>& visit) const;

  ModeRules rules_;
  std::map<std::vector<std::size_t>, std::optional<Rank>> best_splits_;  // By party sizes.
};

}  // namespace muster::test
