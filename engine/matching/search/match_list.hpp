#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "buckets/record_store.hpp"
#include "matching/rules/mode.hpp"
#include "matching/teams/balancer.hpp"

namespace muster::matching {

/// Balances the teams of one match at a time.
class Seater {
 public:
  /// Fills `slots` with a match's parties. `party_at(0)`, `party_at(1)` ... are called in that
  /// order, and fill one team after the other.
  template <class PartyAt>
  void seat(const Mode& mode, const PartyAt& party_at, std::span<buckets::Slot> slots) {
    if (slots.size() == mode.team_count()) {  // A party to a team: nothing can be exchanged.
      for (std::size_t at = 0; at < slots.size(); ++at) slots[at] = party_at(at).slot;
      return;
    }
    parties_.resize(slots.size());
    for (std::size_t at = 0; at < slots.size(); ++at) parties_[at] = party_at(at);
    balancer_.balance(parties_, mode.team_size());
    std::ranges::transform(parties_, slots.begin(), &Party::slot);
  }

 private:
  std::vector<Party> parties_;
  Balancer balancer_;
};

/// The matches that one task made, as one array of their tickets.
class MatchList {
 public:
  /// Appends a match of `count` parties, as `Seater` seats them.
  template <class PartyAt>
  void add(const Mode& mode, std::size_t count, const PartyAt& party_at) {
    seater_.seat(mode, party_at, extend(count));
  }

  /// Room for whole matches of `count` parties in all, which the caller must fill.
  [[nodiscard]] std::span<buckets::Slot> extend(std::size_t count) {
    if (slots_.size() + count > slots_.capacity())
      slots_.reserve(std::max(slots_.size() * 5 / 4, slots_.size() + count));
    slots_.resize(slots_.size() + count);
    return std::span{slots_}.last(count);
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
  Seater seater_;
  std::vector<buckets::Slot> slots_;
};

}  // namespace muster::matching
