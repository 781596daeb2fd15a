#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "matching/answers/neighbourhood.hpp"
#include "matching/rules/active_rules.hpp"
#include "muster/answers.hpp"

namespace muster::matching {

/// Says why a ticket waits, from the 1,024 tickets of its pool that are nearest to it. It does
/// nothing until it is asked, and changes nothing that a tick would notice.
class Explainer {
 public:
  Explainer(TicketStore& store, const ActiveRules& active_rules)
      : store_{store}, active_rules_{active_rules} {}

  [[nodiscard]] Explanation explain(Slot slot, Time now);

  /// `slots` have just timed out, and each pool's stand together. They count as still waiting.
  void start_timeouts(std::span<const Slot> slots, Time now);
  /// For `slots[position]`. After 64 from one pool, those of one band and kind share an answer.
  [[nodiscard]] Explanation explain_timeout(std::size_t position);

 private:
  struct Crowd {
    std::vector<Slot> nearest;
    std::size_t in_pool = 0;  // Besides the ticket.
    std::size_t in_other_pools = 0;
  };

  [[nodiscard]] Crowd crowd_around(Slot slot);
  void turn_to_pool_at(std::size_t position);
  [[nodiscard]] Explanation diagnose(Slot slot, Crowd crowd, Time now, bool has_ended) const;
  [[nodiscard]] std::string summarise(Neighbourhood& around,
                                      std::span<const Card* const> compatible, Time now,
                                      bool has_ended, Explanation& explanation) const;
  [[nodiscard]] std::string_view stoppage(const Card& ticket) const;

  TicketStore& store_;
  const ActiveRules& active_rules_;

  std::span<const Slot> timed_out_;
  Time timed_out_at_;
  // Of the pool whose timeouts were last asked about.
  std::size_t pool_end_ = 0;
  std::vector<Slot> by_rating_;
  std::size_t explained_ = 0;
  std::map<std::pair<buckets::BandKey, buckets::KeyedQueue::Kind>, Explanation> shared_;
};

}  // namespace muster::matching
