#include "matching/tick/variant_claims.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace muster::matching {

std::span<const buckets::PoolId> VariantClaims::settle(std::span<Outcome::Matches* const> matches,
                                                       Time now) {
  bids_.clear();
  for (Outcome::Matches* each : matches) {
    for (std::size_t match = 0; match < each->searched.size(); ++match)
      enter(each->searched, match, now);
  }
  std::ranges::sort(
      bids_, {}, [](const Bid& bid) { return std::tie(bid.overdue, bid.mean_choice, bid.oldest); });

  lost_.clear();
  for (const Bid& bid : bids_) {
    const std::span<const Slot> slots = (*bid.list)[bid.match].slots;
    if (std::ranges::any_of(slots, [this](Slot slot) { return is_claimed(slot); })) {
      lost_.insert(lost_.end(), slots.begin(), slots.end());
      bid.list->drop(bid.match);
    } else {
      for (const Slot slot : slots) claim(slot);
    }
  }
  for (Outcome::Matches* each : matches) each->searched.sweep();

  pools_.clear();
  for (const Slot slot : lost_) give_back(slot);
  std::ranges::sort(pools_);
  pools_.erase(std::ranges::unique(pools_).begin(), pools_.end());
  return pools_;
}

void VariantClaims::enter(MatchList& list, std::size_t match, Time now) {
  constexpr buckets::Seniority last{std::numeric_limits<std::int64_t>::max()};
  buckets::Seniority oldest = last;
  double choices = 0;
  double variants = 0;
  const std::span<const Slot> slots = list[match].slots;
  for (const Slot slot : slots) {
    const TicketRecord& ticket = store_[slot];
    oldest = std::min(oldest, ticket.seniority());
    if (ticket.variant == 0) continue;
    ++variants;
    // The variants of one mode stand together, and count as one choice.
    for (buckets::PoolId pool = ticket.pool;
         const Slot other : store_.variants().at(ticket.id).waiting) {
      if (store_[other].pool == ticket.pool) break;
      choices += std::exchange(pool, store_[other].pool) != store_[other].pool ? 1 : 0;
    }
  }
  if (variants == 0) return;
  const Duration priority_after = store_.mode_of(store_[slots.front()]).rules().priority_after;
  const bool is_overdue = now - from_ns(oldest.queued_at_ns) >= priority_after;
  bids_.push_back({is_overdue ? oldest : last, choices / variants, oldest, &list, match});
}

bool VariantClaims::is_claimed(Slot slot) const {
  return store_[slot].variant != 0 && store_.variants().at(store_[slot].id).chosen != no_slot;
}

void VariantClaims::claim(Slot slot) {
  if (store_[slot].variant == 0) return;
  Variants& variants = store_.variants().at(store_[slot].id);
  variants.chosen = slot;
  for (const Slot other : variants.waiting) {
    if (store_[other].pool != store_[slot].pool) store_.take_out(other);
  }
}

// The search took all the ticket's variants in that pool.
void VariantClaims::give_back(Slot slot) {
  if (is_claimed(slot)) return;
  const TicketRecord& ticket = store_[slot];
  pools_.push_back(ticket.pool);
  if (ticket.variant == 0) return store_.put_back(slot);
  for (const Slot twin : store_.variants().at(ticket.id).waiting) {
    if (store_[twin].pool == ticket.pool) store_.put_back(twin);
  }
}

void put_back_whole(Slot slot, TicketStore& store) {
  if (store[slot].variant == 0) return store.put_back(slot);
  Variants& variants = store.variants().at(store[slot].id);
  variants.chosen = no_slot;
  for (const Slot variant : variants.waiting) store.put_back(variant);
}

}  // namespace muster::matching
