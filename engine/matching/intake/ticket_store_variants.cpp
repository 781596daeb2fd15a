// The part of the store that keeps tickets with variants.

#include <algorithm>
#include <cassert>

#include "matching/intake/ticket_store.hpp"

namespace muster::matching {

bool TicketStore::add(TicketRecord& ticket, std::span<RecordCopy> variants) {
  if (holds_any(ticket.players())) return false;
  insert(ticket, variants);
  if (journal_) report_added(ticket, journal_);
  return true;
}

void TicketStore::refile(Slot slot, TicketRecord& ticket, std::span<RecordCopy> variants) {
  erase_unfiled(slot);
  insert(ticket, variants);
}

void TicketStore::insert(TicketRecord& ticket, std::span<RecordCopy> variants) {
  const auto first =
      std::ranges::find(variants, ticket.mode, [](RecordCopy& each) { return (*each).mode; });
  const TicketRecord& shown = first != variants.end() ? **first : *variants.front();
  ticket.mode = shown.mode;
  ticket.rating = shown.rating;
  Variants& entry = variants_[ticket.id] = {insert_outside(ticket, in_variants)};
  counter_.shift_original(ticket.party_size, 1);

  for (RecordCopy& copy : variants) {
    TicketRecord& variant = *copy;
    const Mode& mode = mode_of(variant);
    buckets::Pool& pool = pool_for(variant);
    variant.pool = pool.id;
    if (!entry.waiting.empty() && (*this)[entry.waiting.back()].pool == pool.id)
      pool.has_twins = true;
    else
      counter_.shift_variant(variant.mode, variant.party_size, 1);

    values_.clear();
    const Slot slot =
        records_.allocate(mode.compiles(variant) ? compile(mode, variant) : variant.bytes);
    variant.copy_to(records_.at(slot), values_);
    entry.waiting.push_back(slot);
    ++variant_records_;
    pools_.count_in(pool, variant.party_size);
    queue_writer_.add({mode, (*this)[slot], slot, pool.bands});
  }
}

Slot TicketStore::unfile_variants(Slot slot) {
  Variants& variants = variants_.at((*this)[slot].id);
  for (const Slot waiting : std::vector{variants.waiting}) {
    const TicketRecord& variant = (*this)[waiting];
    queue_writer_.remove({mode_of(variant), variant, waiting, pools_[variant.pool].bands});
    pools_.mark_changed(pools_[variant.pool]);
    release_variant(variants, waiting);
  }
  if (!emptied_pools_.empty()) flush_queues();
  free_emptied_pools();
  end_as(variants, slot);

  TicketRecord& original = TicketRecord::at(records_.at(variants.original));
  original.pool = no_pool;
  counter_.add(original.mode, {.tickets = 1, .players = original.party_size});
  ++unfiled_;
  return variants.original;
}

std::span<const Slot> TicketStore::release_variants(std::span<const std::span<const Slot>> lists) {
  ended_.clear();
  for (const std::span<const Slot> slots : lists) {
    for (const Slot slot : slots) {
      if ((*this)[slot].variant == 0) {
        ended_.push_back(slot);
        continue;
      }
      Variants& variants = variants_.at((*this)[slot].id);
      release_variant(variants, slot);
      while (variants.chosen == slot && !variants.waiting.empty())
        release_variant(variants, variants.waiting.back());
      if (!variants.waiting.empty()) continue;
      end_as(variants, slot);
      ended_.push_back(variants.original);
    }
  }
  return ended_;
}

// Its pool may still be in use, so that is freed later.
void TicketStore::release_variant(Variants& variants, Slot slot) {
  const TicketRecord& variant = (*this)[slot];
  [[maybe_unused]] const std::size_t erased = std::erase(variants.waiting, slot);
  assert(erased == 1);
  const auto is_twin = [&](Slot other) { return (*this)[other].pool == variant.pool; };
  if (std::ranges::none_of(variants.waiting, is_twin))
    counter_.shift_variant(variant.mode, variant.party_size, -1);
  buckets::Pool& pool = pools_[variant.pool];
  pool.players -= variant.party_size;
  if (--pool.tickets == 0) emptied_pools_.push_back(pool.id);
  --variant_records_;
  records_.release(slot);
}

void TicketStore::end_as(Variants& variants, Slot slot) {
  TicketRecord& original = TicketRecord::at(records_.at(variants.original));
  original.mode = (*this)[slot].mode;
  original.rating = (*this)[slot].rating;
  variants.chosen = slot;
  counter_.shift_original(original.party_size, -1);
  ended_variants_.push_back(original.id);
}

void TicketStore::free_emptied_pools() {
  for (const buckets::PoolId id : emptied_pools_) pools_.count_out(pools_[id], 0, 0);
  emptied_pools_.clear();
}

}  // namespace muster::matching
