#include "matching/rules/avoid_lists.hpp"

#include <bit>
#include <cassert>

namespace muster::matching {
namespace {

/// So that most look-ups find an empty bucket.
constexpr std::size_t buckets_per_name = 8;

}  // namespace

bool AvoidFilter::any_names_another(const AvoidLists& rule,
                                    std::span<const TicketRecord* const> tickets, Time now) {
  filter_.clear();
  for (const TicketRecord* ticket : tickets) filter_.add(ticket->players());
  return std::ranges::any_of(tickets, [&](const TicketRecord* ticket) {
    if (!ticket->has_avoid_lists) return false;
    const AvoidedPlayers lists = avoid_lists_of(*ticket);
    const std::span<const PlayerId> listed =
        now - ticket->queued_at < rule.recent_time() ? lists.both() : lists.blocked;
    const auto is_another = [&](const PlayerId& player) {
      return filter_.may_have_any({&player, 1}) &&
             std::ranges::any_of(tickets, [&](const TicketRecord* other) {
               return other != ticket && std::ranges::count(other->players(), player) > 0;
             });
    };
    return std::ranges::any_of(listed, is_another);
  });
}

void AvoidIndex::clear(const AvoidLists& rule, std::size_t members) {
  demands_ = &rule.demands();
  while (!members_.empty()) pop();
  if (buckets_.size() < 4 * buckets_per_name * members) rehash(4 * buckets_per_name * members);
}

void AvoidIndex::push(const TicketTerms& ticket) {
  for_each_listed(ticket, [this](PlayerId player, List list) {
    insert(player, list);
    return true;
  });
  if (ticket.has_demands) demanding_.push_back(static_cast<std::uint16_t>(members_.size()));
  push_players(ticket);
}

void AvoidIndex::push_players(const TicketTerms& ticket) {
  for (const PlayerId player : ticket.record->players()) insert(player, std::nullopt);
  members_.push_back(&ticket);
}

void AvoidIndex::pop() {
  assert(!members_.empty());
  members_.pop_back();
  if (!demanding_.empty() && demanding_.back() == members_.size()) demanding_.pop_back();
  for (; !names_.empty() && names_.back().member == members_.size(); names_.pop_back())
    buckets_[bucket_of(names_.back().player)] = names_.back().next;
}

void AvoidIndex::insert(PlayerId player, std::optional<List> list) {
  if (buckets_per_name * names_.size() >= buckets_.size()) rehash(2 * buckets_.size());
  const auto position = static_cast<std::uint32_t>(names_.size());
  names_.push_back({player, std::exchange(buckets_[bucket_of(player)], position),
                    static_cast<std::uint16_t>(members_.size()), list});
}

void AvoidIndex::rehash(std::size_t buckets) {
  assert(buckets > 1);
  buckets_.assign(std::bit_ceil(buckets), none);
  shift_ = 64U - static_cast<unsigned>(std::countr_zero(buckets_.size()));
  for (std::uint32_t position = 0; Name & name : names_)
    name.next = std::exchange(buckets_[bucket_of(name.player)], position++);
}

}  // namespace muster::matching
