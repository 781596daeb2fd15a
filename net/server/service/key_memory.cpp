#include "server/service/key_memory.hpp"

#include <bit>
#include <utility>

#include "server/service/outcomes.hpp"

namespace muster::net {

KeyMemory::Halves KeyMemory::halves_of(const wire::Key& key) {
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(key);
  return {low, high};
}

std::size_t KeyMemory::table_of(const wire::Key& key) {
  const auto [low, high] = halves_of(key);
  return ((low + std::rotl(high, 29)) * 0x9E3779B97F4A7C15U) >> 58U;
}

void KeyMemory::prefetch(const wire::Key& key) const {
  newer_.tables[table_of(key)].prefetch(halves_of(key));
  if (older_.keys > 0) older_.tables[table_of(key)].prefetch(halves_of(key));
  asm volatile("");  // Or GCC takes this function to have no effect.
}

std::optional<wire::Outcome> KeyMemory::recall(const wire::Key& key, Time now, Room room) const {
  if (halves_of(key) == Halves{}) return std::nullopt;
  for (const Generation* generation : {&newer_, &older_}) {
    if (generation->keys == 0) continue;
    const auto& table = generation->tables[table_of(key)];
    const auto found = table.find(halves_of(key));
    if (found == table.end()) continue;
    if (found->second >= listed) return generation->outcomes[found->second - listed];
    return wire::Outcome{.id = found->second};
  }
  if (newer_.weight() + older_.weight() <
      most_keys_ + (room == Room::all ? most_keys_ / 16 + 1024 : 0))
    return std::nullopt;
  const Duration until_room = turns_at_ - now + (older_.keys == 0 ? period_ : Duration{});
  return failure(Code::busy, "the memory of idempotency keys is full",
                 std::max(until_room, Duration{1}));
}

bool KeyMemory::remember(const wire::Key& key, const wire::Outcome& outcome) {
  if (halves_of(key) == Halves{}) return false;
  auto& table = newer_.tables[table_of(key)];
  if (asks_for_retry(outcome)) {
    const std::size_t erased = table.erase(halves_of(key));
    newer_.keys -= erased;
    return erased > 0;
  }
  const bool fits = outcome.is_success() && outcome.id < listed;
  const std::uint64_t value = fits ? outcome.id : listed + newer_.outcomes.size();
  if (!fits) newer_.outcomes.push_back(outcome);
  if (table.insert_or_assign(halves_of(key), value).second) ++newer_.keys;
  return true;
}

void KeyMemory::turn(Time until) {
  older_ = std::exchange(newer_, {});
  turns_at_ = until;
}

void KeyMemory::for_each(
    Age age, const std::function<void(const wire::Key&, const wire::Outcome&)>& visit) const {
  const Generation& generation = age == Age::older ? older_ : newer_;
  wire::Outcome success;
  for (const auto& table : generation.tables) {
    for (const auto& [halves, value] : table) {
      success.id = value;
      visit(std::bit_cast<wire::Key>(std::array{halves.first, halves.second}),
            value >= listed ? generation.outcomes[value - listed] : success);
    }
  }
}

}  // namespace muster::net
