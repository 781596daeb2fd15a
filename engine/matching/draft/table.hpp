#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "matching/draft/card.hpp"
#include "matching/draft/scarcity.hpp"
#include "matching/draft/supply.hpp"
#include "matching/search/scope.hpp"

namespace muster::matching {

/// A stretch of one queue, as a list of cards, oldest first.
struct Lane {
  /// From this length on, a search may give up on the rest of a queue.
  static constexpr std::size_t long_length = 8;

  Card* first = nullptr;
  Card* last = nullptr;
  std::span<const buckets::Entry> undealt{};
  buckets::Queue* queue = nullptr;
  Kind kind{};
  /// Whether it is its queue's first lane, so that a sum over lanes counts each queue once.
  bool leads_queue = true;
  Points reach = 0;  ///< The widest among its cards.
  /// Lanes of one kind, and the same stretch of their queues, have the same number.
  std::size_t family = 0;
  /// Of those who came together, a solo who can take several roles is kept for when one runs short.
  std::int64_t flexibility = 0;
};

/// The tickets of a scope, as cards. They are dealt when a search first reaches them, so a long
/// queue costs what is read of it.
///
/// A bounded search reads only the front of a lane. So a long queue is cut into three: its oldest
/// tickets, those from where the pool's last search gave up, and those that have come since.
class Table {
 public:
  /// Enough cards for the order of arrival to mean something, in a mode with roles.
  static constexpr std::size_t fair_choice = 24;
  /// There, those who have waited less count as having come together.
  static constexpr std::chrono::seconds newcomers_wait{1};

  /// The lanes of one band.
  struct Row {
    buckets::BandKey key = 0;
    std::span<Lane> lanes{};
  };

  /// `other_wait` is the longest among cards that will be dealt beside those of the scope.
  void load(const Scope& scope, Duration other_wait = {});
  /// After this, reading changes nothing, so several threads may read at once.
  void deal_all();

  [[nodiscard]] const Mode& mode() const { return *mode_; }
  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  [[nodiscard]] std::span<Lane> lanes() { return lanes_; }
  [[nodiscard]] std::size_t families() const { return families_.size(); }
  [[nodiscard]] Duration longest_wait() const { return longest_wait_; }
  /// As of `load`.
  [[nodiscard]] std::size_t tickets() const { return tickets_; }
  /// Whether the whole pool is small enough for a search without bounds.
  [[nodiscard]] bool is_small() const { return is_small_; }
  /// Whether a first choice is likely to work out.
  [[nodiscard]] bool is_crowded() const { return tickets_ >= 128 && !mode_->has_plugins(); }
  /// As of `load`.
  [[nodiscard]] bool has_parties_for(const Formation& formation) const {
    return formation.is_open() ||
           std::ranges::equal(by_size_, formation.most, std::greater_equal{});
  }
  [[nodiscard]] const Scarcity& scarcity() const { return scarcity_; }
  /// For cards that are not on the table. Their numbers do not clash with those that are.
  [[nodiscard]] Dealer& dealer() { return dealer_; }

  /// Null at the end of the lane.
  [[nodiscard]] const Card* first(Lane& lane) {
    if (lane.last == nullptr) deal(lane);
    return lane.first;
  }
  /// Null at the end of the lane. If `card` has left, the one that this returns may have left too.
  [[nodiscard]] const Card* after(const Card& card) {
    if (card.next == nullptr) deal(*card.lane);
    return card.next;
  }

  /// Calls `visit(row, gap, distance)` for the rows that the anchor reaches, nearest first, while
  /// that returns true. No card of the row is nearer than `gap` points, and `distance` counts
  /// bands.
  template <class Visit>
  void visit_rows_around(const Card& anchor, const Visit& visit) const {
    const buckets::BandKey home = mode_->band_of(static_cast<Rating>(anchor.rating), false);
    const auto distance_to = [home](const Row& row) {
      return std::abs(std::int64_t{row.key / 2} - home / 2);
    };
    auto above = std::ranges::lower_bound(rows_, home, {}, &Row::key);
    for (auto below = above; below != rows_.begin() || above != rows_.end();) {
      const bool goes_up = below == rows_.begin() ||
                           (above != rows_.end() && distance_to(*above) <= distance_to(below[-1]));
      const Row& row = goes_up ? *above++ : *--below;
      const bool is_unbound = anchor.ignores_window || Mode::is_unbound(row.key);
      const Points gap = is_unbound ? 0 : (distance_to(row) - 1) * mode_->band_width();
      if ((gap > anchor.reach && !has_roamers_) || !visit(row, gap, distance_to(row))) return;
    }
  }

  /// Adds up the tickets that are still in their queues.
  void count(Supply& supply) const;

  /// Takes the card off the table, and leaves its ticket in the queue.
  void set_aside(const Card& card);
  /// Takes it out of the queue too. `finish` must follow before anything else reads that.
  void remove(const Card& card);
  void finish();

 private:
  void add_lanes(const Scope& scope, buckets::Queue& queue, Kind kind);
  void add_lane(const Scope& scope, Lane lane, std::size_t stretch);
  void deal(Lane& lane);

  const Mode* mode_ = nullptr;
  const buckets::RecordStore* records_ = nullptr;
  Dealer dealer_;
  std::vector<Lane> lanes_;
  std::vector<Row> rows_;
  std::vector<std::size_t> row_ends_;
  std::vector<std::uint64_t> families_;
  PartyCounts by_size_;
  Scarcity scarcity_;
  Duration longest_wait_{};
  std::size_t tickets_ = 0;
  bool has_roamers_ = false;  // Tickets that ignore windows.
  bool is_small_ = false;
};

}  // namespace muster::matching
