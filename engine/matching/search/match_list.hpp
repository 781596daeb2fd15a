#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"
#include "matching/search/balance.hpp"

namespace muster::matching {

/// The matches that one task made, as one array of their tickets.
class MatchList {
 public:
  /// Appends a match of `count` parties, with its teams balanced. `party_at(0)`, `party_at(1)` ...
  /// are called in that order, and fill one team after the other.
  template <class PartyAt>
  void add(const Mode& mode, std::size_t count, const PartyAt& party_at) {
    if (count == mode.team_count()) {  // A party to a team: nothing can be exchanged.
      for (std::size_t at = 0; at < count; ++at) slots_.push_back(party_at(at).slot);
      return;
    }
    parties_.resize(count);
    for (std::size_t at = 0; at < count; ++at) parties_[at] = party_at(at);
    balancer_.balance(parties_, mode.team_size());
    for (const Party& party : parties_) slots_.push_back(party.slot);
  }

  void clear() { slots_.clear(); }

  /// Marks `count` of the slots for `sweep`, which removes them.
  void drop(std::size_t first, std::size_t count) {
    std::ranges::fill(std::span{slots_}.subspan(first, count), buckets::no_slot);
  }
  void sweep() { std::erase(slots_, buckets::no_slot); }

  /// Match by match, and within a match team by team. A team ends when it is full.
  [[nodiscard]] std::span<const buckets::Slot> slots() const { return slots_; }

 private:
  std::vector<Party> parties_;
  Balancer balancer_;
  std::vector<buckets::Slot> slots_;
};

}  // namespace muster::matching
