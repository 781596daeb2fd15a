#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "buckets/pool_table.hpp"
#include "matching/search/match_search.hpp"
#include "matching/search/window_count.hpp"

namespace muster::matching {

/// A set of tickets such that every match holds one of them: the scarce side, such as all who can
/// play tank, or else those that have arrived or are due for another search, if they are fewer.
///
/// If no seed has a match, nobody has. Seeds only ever spare searches that would fail, so the
/// choice of them changes no match.
class Seeds {
 public:
  /// `memory` is that of the view's pool, or null. Both must outlive the questions.
  void bind(PoolView& view, const buckets::SearchMemory* memory);
  /// The seeds of the matches in `formations`, as for `MatchSearch::find`. They are chosen when
  /// they are first needed.
  void start(std::span<const Formation> formations);

  /// If so, a ticket is a seed of partial matches before it has waited long enough for one. That
  /// makes more seeds, but what is remembered of them lasts, which pays where searches are dear.
  [[nodiscard]] static bool has_lasting_seeds(const Mode& mode) { return mode.has_bounds(); }

  /// It may count some that have left since.
  [[nodiscard]] std::size_t size();
  /// The size of the scarce side, and whether that is what the seeds are.
  [[nodiscard]] std::size_t scarce_side();
  [[nodiscard]] bool are_scarce_side();
  /// The tickets that have come since the pool's last tick.
  [[nodiscard]] std::size_t arrivals();

  /// Calls `visit(seed)` while that returns true. The lowest bands come first: a seed without a
  /// match leaves the view, so the next has nobody below it to consider.
  template <class Visit>
  bool for_each(const Visit& visit) {
    choose();
    for (ViewTicket* seed : listed_) {
      if (!seed->is_matched() && !visit(*seed)) return false;
    }
    for (const auto [queue, least_wait] : queues_) {
      for (ViewTicket* seed = view_->first(*queue); seed != nullptr && seed->wait >= least_wait;
           seed = view_->after(*seed)) {
        if (!visit(*seed)) return false;
      }
    }
    return true;
  }

  /// Begins a round of `has_match`, for the view as it is now. A search in a large mode is dear
  /// unless it soon fails. So after one that does not, only a thorough round searches on.
  void start_round(bool is_thorough = false);
  /// False only if a search finds none.
  [[nodiscard]] bool has_match(ViewTicket& seed, MatchSearch& search);
  [[nodiscard]] bool any_has_match(MatchSearch& search);
  /// Keeps only the seeds that have a match, in their order. Returns the steps that it took.
  std::size_t prune(MatchSearch& search);
  /// After `prune`.
  [[nodiscard]] std::span<ViewTicket* const> kept() const { return listed_; }

  /// Those of this round.
  [[nodiscard]] std::size_t steps() const { return steps_; }
  /// Whether it is in one of the matches that this round has found.
  [[nodiscard]] bool is_in_a_match(const ViewTicket& ticket) const {
    return ticket.matchable_in == mark_;
  }

 private:
  struct QueueFront {
    QueueView* queue;
    Duration least_wait;
  };

  void choose();
  void choose_scarce_side();
  void add_to_scarce_side(KindView& kind, Duration least_wait);
  void list_due();

  PoolView* view_ = nullptr;
  const buckets::SearchMemory* memory_ = nullptr;
  std::optional<std::size_t> arrivals_;
  std::vector<ViewTicket*> due_;
  bool has_listed_due_ = false;

  std::span<const Formation> complete_;
  std::span<const Formation> partial_;
  bool has_chosen_ = false;
  bool are_scarce_side_ = false;
  std::size_t scarce_side_ = 0;
  // One of these is empty.
  std::vector<QueueFront> queues_;
  std::vector<ViewTicket*> listed_;
  std::uint32_t mark_ = 0;
  bool may_stop_ = false;
  bool has_stopped_ = false;
  std::size_t steps_ = 0;

  std::vector<std::pair<std::size_t, KindView*>> kinds_;
  std::vector<ViewTicket*> kept_;
  Supply plentiful_;
  Packer packer_;
  WindowCount window_count_;
};

}  // namespace muster::matching
