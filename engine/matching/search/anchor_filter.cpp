#include "matching/search/anchor_filter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

namespace muster::matching {
namespace {

/// Up to this many, a ticket is held against each seed under every group rule.
constexpr std::size_t most_few_seeds = 256;
/// What a search costs before it has looked at any ticket.
constexpr std::size_t steps_to_start = 16;
/// Fewer are not worth the choosing of seeds.
constexpr std::size_t least_wasted_steps = 256;
/// Whether a ticket suits a seed's bounds takes a search to tell. After so many steps in vain, only
/// those of the matches that were found for the seeds are anchors.
constexpr std::size_t most_wasted_over_bounds = 4096;

std::uint64_t bit_of(const QueueView& queue) {
  return queue.kind_number < 64 ? std::uint64_t{1} << queue.kind_number : 0;
}

}  // namespace

void AnchorFilter::start(PoolView& view, Seeds& seeds, std::span<const Formation> formations) {
  view_ = &view;
  seeds_ = &seeds;
  formations_ = formations;
  has_pruned_ = false;
  steps_to_prune_ = least_wasted_steps;
  wasted_steps_ = failed_steps_ = 0;
  few_seeds_.clear();
}

bool AnchorFilter::passes(const QueueView& queue) const {
  if (!has_pruned_) return true;
  const auto may_meet = [&](const Seed& seed) {
    if (seed.ticket->is_matched()) return false;
    return seed.ticket->queue == &queue ||
           ((seed.has_no_room_for & bit_of(queue)) == 0 &&
            (queue.ignores_window ||
             seed.constraints.window().admits(queue.lowest, queue.highest, queue.window)));
  };
  return datacenters_at(queue) != 0 &&
         (few_seeds_.empty() || std::ranges::any_of(few_seeds_, may_meet));
}

bool AnchorFilter::passes(const ViewTicket& ticket, MatchSearch& search) {
  const bool is_strict = view_->may_miss_over_bounds() && failed_steps_ > most_wasted_over_bounds;
  if (!has_pruned_ || (is_strict ? seeds_->is_in_a_match(ticket) : may_meet_seed(ticket)))
    return true;
  waste(steps_to_start, search);
  return false;
}

bool AnchorFilter::may_meet_seed(const ViewTicket& ticket) const {
  const auto may_meet = [&](const Seed& seed) {
    return seed.ticket->slot == ticket.slot ||
           ((seed.has_no_room_for & bit_of(*ticket.queue)) == 0 &&
            seed.constraints.admits(ticket) && !seed.ticket->is_matched());
  };
  return (datacenters_at(*ticket.queue) & ticket.datacenters) != 0 &&
         (few_seeds_.empty() || std::ranges::any_of(few_seeds_, may_meet));
}

void AnchorFilter::learn(const ViewTicket& anchor, std::size_t steps, MatchSearch& search) {
  failed_steps_ += steps;
  if (!waste(steps_to_start + steps, search) && !few_seeds_.empty()) ask_for_room(anchor, search);
}

bool AnchorFilter::waste(std::size_t steps, MatchSearch& search) {
  wasted_steps_ += steps;
  const bool is_stale = !has_pruned_ || pruned_at_ != view_->tickets_taken();
  const bool prunes = is_stale && wasted_steps_ >= steps_to_prune_ &&
                      wasted_steps_ >= seeds_->size() * (steps_to_start + view_->mode().seats());
  if (prunes) prune(search);
  return prunes;
}

void AnchorFilter::prune(MatchSearch& search) {
  steps_to_prune_ = std::max(least_wasted_steps, seeds_->prune(search));
  wasted_steps_ = 0;
  has_pruned_ = true;
  pruned_at_ = view_->tickets_taken();
  map_reach();

  // Those that are kept stay in their order, and keep what is known of them.
  const std::span<ViewTicket* const> kept = seeds_->kept();
  if (!few_seeds_.empty()) {
    std::size_t count = 0;
    for (Seed& seed : few_seeds_) {
      if (count < kept.size() && kept[count] == seed.ticket) std::swap(few_seeds_[count++], seed);
    }
    few_seeds_.resize(count);
    return;
  }
  const Mode& mode = view_->mode();
  for (const ViewTicket* ticket : kept.first(kept.size() <= most_few_seeds ? kept.size() : 0)) {
    Constraints& constraints = few_seeds_.emplace_back(Seed{ticket}).constraints;
    constraints.reset(mode.group_rules(), view_->scope().open_datacenters,
                      mode.window().max_spread(view_->longest_wait()));
    constraints.add(*ticket);
  }
}

// A sweep over the ends of the seeds' windows, which counts those that cover it by data centre.
void AnchorFilter::map_reach() {
  struct End {
    Points at;
    int change;
    DatacenterSet datacenters;
  };
  std::vector<End> ends;
  ends.reserve(2 * seeds_->kept().size());
  for (const ViewTicket* seed : seeds_->kept()) {
    const Points window = seed->ignores_window ? unlimited : seed->window;
    const DatacenterSet datacenters = view_->mode().ping() ? seed->datacenters : 1;
    ends.push_back({seed->rating - window - view_->mode().band_width() + 1, 1, datacenters});
    ends.push_back({seed->rating + window + 1, -1, datacenters});
  }
  std::ranges::sort(ends, {}, &End::at);

  reach_.assign(1, {std::numeric_limits<Points>::min(), 0});
  std::array<int, limits::datacenters> seeds{};
  for (const auto [at, change, datacenters] : ends) {
    DatacenterSet reached = reach_.back().datacenters;
    for (DatacenterSet left = datacenters; left != 0; left &= left - 1) {
      const int count = seeds[static_cast<std::size_t>(std::countr_zero(left))] += change;
      reached = count > 0 ? reached | (left & -left) : reached & ~(left & -left);
    }
    if (reached != reach_.back().datacenters) reach_.push_back({at, reached});
  }
}

// Two full parties may be the only match that is left, beside thousands of solos who could meet
// both. So the seeds that let the anchor pass are asked whether any ticket of its kind fits in.
void AnchorFilter::ask_for_room(const ViewTicket& anchor, MatchSearch& search) {
  const Mode& mode = view_->mode();
  const std::uint64_t kind = bit_of(*anchor.queue);
  const auto may_be_partial = [this](const Formation& formation) {
    return !formation.is_complete() && formation.after <= view_->longest_wait();
  };
  if (kind == 0 || mode.is_large() || !formations_.front().is_complete() ||
      std::ranges::any_of(formations_, may_be_partial))
    return;

  const Formation& formation =
      formations_.size() == 1 ? formations_.front() : mode.formations().open();
  for (Seed& seed : few_seeds_) {
    if (seed.asked_at != view_->tickets_taken()) seed.has_room_for = 0;
    seed.asked_at = view_->tickets_taken();
    if (((seed.has_room_for | seed.has_no_room_for) & kind) != 0 || seed.ticket->is_matched() ||
        !seed.constraints.admits(anchor))
      continue;
    const bool has_room = search.may_have_room(*view_, *seed.ticket, anchor.kind, formation,
                                               view_->scope().open_datacenters);
    (has_room ? seed.has_room_for : seed.has_no_room_for) |= kind;
    if (has_room) return;  // Tickets like the anchor will pass, whatever the other seeds say.
  }
}

DatacenterSet AnchorFilter::datacenters_at(const QueueView& queue) const {
  if (queue.ignores_window) return all_datacenters;
  return std::ranges::upper_bound(reach_, queue.band_floor, {}, &Stretch::from)[-1].datacenters;
}

}  // namespace muster::matching
