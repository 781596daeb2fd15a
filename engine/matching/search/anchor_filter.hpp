#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "matching/search/seeds.hpp"

namespace muster::matching {

/// Tells which anchors are not worth a search: those that can meet no seed which has a match. At
/// first it lets all pass. It learns from the anchors that fail, and spends on that no more than
/// their searches have cost.
class AnchorFilter {
 public:
  /// `seeds` must have been started on `formations`.
  void start(PoolView& view, Seeds& seeds, std::span<const Formation> formations);

  /// Whether no seed has a match, so that no anchor has.
  [[nodiscard]] bool rules_out_all() const { return has_pruned_ && seeds_->kept().empty(); }
  [[nodiscard]] bool passes(const QueueView& queue) const;
  [[nodiscard]] bool passes(const ViewTicket& ticket, MatchSearch& search);

  /// The search for `anchor` took `steps`, and failed.
  void learn(const ViewTicket& anchor, std::size_t steps, MatchSearch& search);

 private:
  /// From this rating up to the next stretch, seeds reach these data centres.
  struct Stretch {
    Points from;
    DatacenterSet datacenters;
  };
  /// One of few seeds. The sets have a bit for each of the view's first 64 kinds.
  struct Seed {
    const ViewTicket* ticket = nullptr;
    Constraints constraints{};
    std::uint64_t has_no_room_for = 0;
    std::uint64_t has_room_for = 0;  // As of `asked_at`, in tickets taken.
    std::size_t asked_at = 0;
  };

  [[nodiscard]] bool may_meet_seed(const ViewTicket& ticket) const;
  /// True if that led it to prune the seeds.
  bool waste(std::size_t steps, MatchSearch& search);
  void prune(MatchSearch& search);
  void map_reach();
  void ask_for_room(const ViewTicket& anchor, MatchSearch& search);
  [[nodiscard]] DatacenterSet datacenters_at(const QueueView& queue) const;

  PoolView* view_ = nullptr;
  Seeds* seeds_ = nullptr;
  std::span<const Formation> formations_;

  bool has_pruned_ = false;
  std::size_t pruned_at_ = 0;  // In tickets taken.
  std::size_t steps_to_prune_ = 0;
  std::size_t wasted_steps_ = 0;  // Since it last pruned.
  std::size_t failed_steps_ = 0;
  std::vector<Stretch> reach_;
  std::vector<Seed> few_seeds_;  // Empty if there are many.
};

}  // namespace muster::matching
