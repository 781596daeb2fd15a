#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "muster/matchmaker.hpp"
#include "traffic/traffic.hpp"

namespace muster::cli {

/// What a report shows of a simulation, beyond its summary.
class Study {
 public:
  /// The tickets of one kind. By role, it counts players.
  struct Group {
    std::vector<double> waits_s{};
    std::vector<double> spreads{};
    std::size_t timed_out = 0;
  };

  struct Mode {
    std::map<double, Group> by_rating{};  ///< By the middle of each step.
    std::map<std::size_t, Group> by_party_size{};
    /// By their first choice. Those who take any role are a group of their own.
    std::map<std::optional<RoleId>, Group> by_role{};
    std::map<std::string, std::size_t> timeouts_by_cause{};
    std::vector<std::pair<Time, std::size_t>> depths{};  ///< After each tick that changed it.
  };

  explicit Study(const Traffic& traffic);

  /// A backfill has only some of its match's tickets, so it has no spread.
  void seated(const Match& match, bool is_backfill);
  void timed_out(const Ticket& ticket, const Explanation& why);
  void queue_changed(const QueueChanged& event);

  /// In the order of the vocabulary.
  [[nodiscard]] const std::vector<Mode>& modes() const { return modes_; }
  [[nodiscard]] const std::vector<std::string>& roles() const { return roles_; }

 private:
  [[nodiscard]] Mode& of(ModeId mode) { return modes_[static_cast<std::size_t>(mode)]; }
  [[nodiscard]] double step_of(double rating) const;

  std::vector<Mode> modes_;
  std::vector<std::string> roles_;
  std::vector<bool> has_roles_;  // By mode.
  // Ratings beyond these count with them, so that a few outliers do not flatten the chart.
  double lowest_rating_ = 0;
  double highest_rating_ = 0;
  double rating_step_ = 10;
};

}  // namespace muster::cli
