#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "muster/events.hpp"
#include "workload.hpp"

namespace muster::bench {

/// Notes every ticket of every match while the clock runs, and checks them afterwards against the
/// population alone.
class Judge : public Listener {
 public:
  struct Verdict {
    std::optional<std::string> fault;
    std::size_t seated_players = 0;
    double mean_spread = 0;
  };

  /// Its memory is all allocated here.
  Judge(const Workload& workload, const Population& population);

  void on_match_found(const Match& match) override;
  void on_rejected(const Rejected& /*event*/) override { fault_ = "a ticket was rejected"; }

  /// Judges the matches since the last call, in which no ticket can have waited over `wait`.
  [[nodiscard]] Verdict verdict(Duration wait = {});

 private:
  static constexpr std::uint32_t end_of_team = UINT32_MAX - 1;
  static constexpr std::uint32_t end_of_match = UINT32_MAX;

  /// What a match with roles adds to the notes, for each of its tickets.
  struct Seat {
    std::uint32_t ticket = 0;
    std::uint8_t team = 0;
    DatacenterId datacenter{};
    std::array<RoleId, 5> roles{};
    Duration wait{};
  };

  void note_seats(const Match& match);
  void judge_seats(std::span<const Seat> seats, Verdict& verdict) const;
  void judge_pairs(std::span<const std::uint32_t> notes, Duration wait, Verdict& verdict) const;
  [[nodiscard]] double judge_match(std::span<const std::uint32_t> notes, Verdict& verdict);

  const ModeRules rules_;
  const Population& population_;
  std::vector<std::uint32_t> notes_;  // Ticket numbers, and the two marks above.
  std::size_t noted_ = 0;
  std::vector<Seat> seats_;
  std::vector<bool> seated_;
  std::optional<std::string> fault_;
};

}  // namespace muster::bench
