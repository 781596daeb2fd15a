#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "matching/draft/criteria.hpp"

namespace muster::matching {

/// Tickets that may share a match, whatever their teams. It grows and shrinks like a stack.
class Group {
 public:
  /// Empties it. The match must be in one of `datacenters`.
  void start(const Mode& mode, DatacenterSet datacenters) {
    mode_ = &mode;
    cards_.clear();
    bounds_.assign(1, {.datacenters = datacenters});
  }

  [[nodiscard]] bool admits(const Card& card) {
    const Bounds& all = bounds_.back();
    if ((card.datacenters & all.datacenters) == 0) return false;
    if (!card.ignores_window &&
        (card.rating < all.floor || card.rating > all.ceiling ||
         card.rating - card.reach > all.lowest || card.rating + card.reach < all.highest)) {
      return false;
    }
    const bool may_object = card.traits != nullptr || ((card.blocked_bits & all.player_bits) |
                                                       (card.player_bits & all.blocked_bits)) != 0;
    return !may_object || each_member_admits(card);
  }

  /// It does not ask `admits`: the players of a running match are in it whatever the rules say.
  void push(const Card& card) {
    Bounds& all = bounds_.emplace_back(bounds_.back());
    all.datacenters &= card.datacenters;
    all.player_bits |= card.player_bits;
    all.blocked_bits |= card.blocked_bits;
    all.longest_wait = std::max(all.longest_wait, card.wait);
    all.seats += card.kind.seats;
    if (!card.ignores_window) {
      all.lowest = std::min(all.lowest, card.rating);
      all.highest = std::max(all.highest, card.rating);
      all.floor = std::max(all.floor, card.rating - card.reach);
      all.ceiling = std::min(all.ceiling, card.rating + card.reach);
    }
    cards_.push_back(&card);
  }

  void pop() {
    bounds_.pop_back();
    cards_.pop_back();
  }

  /// The rules that the longest wait decides: when `formation` opens, and the `oldest` window.
  [[nodiscard]] bool allows(const Formation& formation, Duration longest_wait) const;

  /// No card further than this from `rating` can join, unless it ignores windows.
  [[nodiscard]] Points reach_from(Points rating) const {
    return std::max(rating - bounds_.back().floor, bounds_.back().ceiling - rating);
  }

  [[nodiscard]] std::span<const Card* const> cards() const { return cards_; }
  [[nodiscard]] std::size_t seats() const { return bounds_.back().seats; }
  [[nodiscard]] Duration longest_wait() const { return bounds_.back().longest_wait; }

 private:
  /// Over the cards up to one place in the stack.
  struct Bounds {
    DatacenterSet datacenters = all_datacenters;
    // The ratings of those that windows bind, and the range that all of those accept.
    Points lowest = highest_rating;
    Points highest = -highest_rating;
    Points floor = -highest_rating;
    Points ceiling = highest_rating;
    std::uint64_t player_bits = 0;
    std::uint64_t blocked_bits = 0;
    Duration longest_wait{};
    std::size_t seats = 0;
  };

  [[nodiscard]] bool each_member_admits(const Card& card);

  const Mode* mode_ = nullptr;
  std::vector<const Card*> cards_;
  std::vector<Bounds> bounds_;
};

}  // namespace muster::matching
