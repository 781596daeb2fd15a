#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "live_traffic.hpp"
#include "muster/events.hpp"

namespace muster::bench {

/// Notes the matches of a running queue while the clock runs, and checks them afterwards against
/// the traffic alone.
class LiveJudge : public Listener {
 public:
  LiveJudge(const ModeRules& rules, std::span<const LiveTicket> traffic)
      : rules_{rules}, traffic_{traffic}, is_seated_(traffic.size()) {}

  void on_match_found(const Match& match) override;
  void on_rejected(const Rejected& /*event*/) override { was_any_rejected_ = true; }

  /// What is wrong with the matches since the last call. Empty if nothing is.
  [[nodiscard]] std::string_view fault();
  [[nodiscard]] std::size_t seated_tickets() const { return seated_tickets_; }

 private:
  struct Seat {
    const LiveTicket* ticket;
    std::size_t team;
    std::size_t first_role;  // In `roles_`.
    double wait_seconds;
  };
  struct Game {
    std::size_t seats;
    std::optional<DatacenterId> datacenter;
  };

  [[nodiscard]] std::string_view fault_in(const Game& game, std::span<const Seat> seats);
  [[nodiscard]] std::string_view fault_in_teams(std::span<const Seat> seats) const;
  [[nodiscard]] std::string_view fault_between(const Seat& ours, const Seat& theirs) const;

  const ModeRules& rules_;
  std::span<const LiveTicket> traffic_;
  std::vector<Game> games_;
  std::vector<Seat> seats_;
  std::vector<RoleId> roles_;
  std::vector<bool> is_seated_;
  std::size_t seated_tickets_ = 0;
  bool was_any_rejected_ = false;
};

}  // namespace muster::bench
