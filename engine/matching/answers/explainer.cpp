#include "matching/answers/explainer.hpp"

#include <algorithm>
#include <cassert>

namespace muster::matching {
namespace {

constexpr std::size_t most_own_answers = 256;

}  // namespace

Explanation Explainer::explain(Slot slot, Time now) {
  if (!TicketStore::is_filed(store_[slot])) {
    return {.summary = "new rules are being applied",
            .wait = now - store_[slot].queued_at,
            .cause = Explanation::Cause::paused};
  }
  is_looking_at_timeouts_ = false;
  std::vector<VariantAnswer> answers;
  for (const Slot queued : store_.queued_as(slot)) {
    const TicketRecord& ticket = store_[queued];
    if (answers.empty() || answers.back().mode != &store_.mode_of(ticket))
      look_at_pool_of(ticket, now, {});
    answers.push_back({&store_.mode_of(ticket), ticket.variant, diagnosis_.explain(ticket, false)});
  }
  return join(std::move(answers));
}

void Explainer::start_timeouts(std::span<const Slot> slots, Time now) {
  timed_out_ = slots;
  timed_out_at_ = now;
  pool_begin_ = pool_end_ = 0;
  of_variants_.clear();
}

// Going from pool to pool for each ticket would be slow, so all variants are explained at once.
Explanation Explainer::explain_timeout(std::size_t position) {
  assert(position < timed_out_.size());
  if (store_[timed_out_[position]].variant == 0) return explain_in_its_pool(position);
  const bool is_first = of_variants_.empty();
  for (std::size_t at = 0; is_first && at < timed_out_.size(); ++at) {
    const TicketRecord& ticket = store_[timed_out_[at]];
    if (ticket.variant != 0)
      of_variants_[ticket.id].push_back(
          {&store_.mode_of(ticket), ticket.variant, explain_in_its_pool(at)});
  }
  return join(of_variants_.at(store_[timed_out_[position]].id));
}

Explanation Explainer::explain_in_its_pool(std::size_t position) {
  if (position < pool_begin_ || position >= pool_end_) file_timeouts_around(position);
  const TicketRecord& ticket = store_[timed_out_[position]];
  if (!std::exchange(is_looking_at_timeouts_, true))
    look_at_pool_of(ticket, timed_out_at_, bands_.all());
  if (++explained_ <= most_own_answers) return diagnosis_.explain(ticket, true);

  const auto [shared, is_new] = shared_.try_emplace(likeness_of(ticket));
  if (is_new) shared->second = diagnosis_.explain(ticket, true);
  shared->second.wait = timed_out_at_ - ticket.queued_at;
  return shared->second;
}

void Explainer::look_at_pool_of(const TicketRecord& ticket, Time now,
                                std::span<buckets::Band> timed_out) {
  store_.flush_queues();
  const Mode& mode = store_.mode_of(ticket);
  buckets::PoolKey key;
  mode.write_pool_key(ticket, key);
  Scope scope{.mode = &mode,
              .records = &store_.records(),
              .now = now,
              .open_datacenters = store_.availability().open_datacenters(ticket.mode),
              .more_bands = timed_out};
  QueueCounts elsewhere = store_.counter().of(ticket.mode);
  const std::size_t players_in_mode = elsewhere.players;
  if (buckets::Pool* const pool = store_.pools().find(key)) {
    scope.bands = store_.bands_of(*pool);
    elsewhere.tickets -= std::min(elsewhere.tickets, pool->tickets);
  }
  diagnosis_.look_at(scope, elsewhere.tickets, players_in_mode);
}

// Puts those of one pool back into queues of their own.
void Explainer::file_timeouts_around(std::size_t position) {
  const auto is_in_pool = [&](std::size_t at) {
    return store_[timed_out_[at]].pool == store_[timed_out_[position]].pool;
  };
  for (pool_begin_ = position; pool_begin_ > 0 && is_in_pool(pool_begin_ - 1);) --pool_begin_;
  bands_ = {};
  for (pool_end_ = pool_begin_; pool_end_ < timed_out_.size() && is_in_pool(pool_end_);
       ++pool_end_) {
    const Slot slot = timed_out_[pool_end_];
    Placement{store_.mode_of(store_[slot]), store_[slot], slot, bands_}.push(queue_memory_);
  }
  bands_.tidy(queue_memory_);
  is_looking_at_timeouts_ = false;
  explained_ = 0;
  shared_.clear();
}

std::vector<std::uint64_t> Explainer::likeness_of(const TicketRecord& ticket) const {
  const Mode& mode = store_.mode_of(ticket);
  std::vector<std::uint64_t> likeness;
  mode.compile(ticket, likeness);
  CompiledHead head = CompiledHead::of(likeness.data());
  head.own_rating = 0;
  head.write_to(likeness);
  likeness.push_back(mode.band_of(ticket.rating, ticket.ignores_window));
  likeness.push_back(mode.kind_of(ticket).key());
  if (mode.ping())
    likeness.push_back(mode.ping()->reach_of(ticket, timed_out_at_ - ticket.queued_at));
  return likeness;
}

}  // namespace muster::matching
