#include "server/service/key_memory.hpp"

#include <bit>
#include <utility>

#include <absl/hash/hash.h>

#include "server/service/outcomes.hpp"

namespace muster::net {
namespace {

/// The bits of a hash that choose its table.
constexpr unsigned table_shift = 58;

}  // namespace

void KeyMemory::Entries::prefetch(Halves key) const {
  const std::uint64_t hash = absl::HashOf(key);
  const std::vector<Place>& places = tables_[hash >> table_shift].places;
  __builtin_prefetch(&places[hash & (places.size() - 1)]);
  asm volatile("");  // Or GCC takes this function to have no effect.
}

std::size_t KeyMemory::Entries::place_of(Halves key, std::uint64_t hash) const {
  const std::vector<Place>& places = tables_[hash >> table_shift].places;
  for (std::size_t at = hash;; ++at) {
    const auto [its_hash, number] = places[at &= places.size() - 1];
    if (number == 0 ||
        (its_hash == static_cast<std::uint32_t>(hash) && all_[number - 1].key == key))
      return at;
  }
}

const KeyMemory::Entry* KeyMemory::Entries::find(Halves key) const {
  const std::uint64_t hash = absl::HashOf(key);
  const Place place = tables_[hash >> table_shift].places[place_of(key, hash)];
  return place.number != 0 ? &all_[place.number - 1] : nullptr;
}

KeyMemory::Entry& KeyMemory::Entries::find_or_add(Halves key) {
  const std::uint64_t hash = absl::HashOf(key);
  Table& table = tables_[hash >> table_shift];
  if (2 * table.used == table.places.size()) table.grow();
  Place& place = table.places[place_of(key, hash)];
  if (place.number != 0) return all_[place.number - 1];
  ++table.used;
  place = {static_cast<std::uint32_t>(hash), static_cast<std::uint32_t>(all_.size() + 1)};
  return all_.emplace_back(Entry{key});
}

void KeyMemory::Entries::Table::grow() {
  const std::vector<Place> old = std::exchange(places, std::vector<Place>(2 * places.size()));
  for (const Place place : old) {
    if (place.number == 0) continue;
    std::size_t at = place.hash;
    while (places[at &= places.size() - 1].number != 0) ++at;
    places[at] = place;
  }
}

KeyMemory::Halves KeyMemory::halves_of(const wire::Key& key) {
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(key);
  return {low, high};
}

void KeyMemory::prefetch(const wire::Key& key) const {
  newer_.entries.prefetch(halves_of(key));
  if (older_.keys > 0) older_.entries.prefetch(halves_of(key));
}

std::optional<wire::Outcome> KeyMemory::recall(const wire::Key& key, Time now, Room room) const {
  if (halves_of(key) == Halves{}) return std::nullopt;
  for (const Generation* generation : {&newer_, &older_}) {
    if (generation->keys == 0) continue;
    const Entry* const entry = generation->entries.find(halves_of(key));
    if (entry == nullptr || entry->value == forgotten) continue;
    if (entry->value >= listed) return generation->outcomes[entry->value - listed];
    return wire::Outcome{.id = entry->value};
  }
  if (newer_.weight() + older_.weight() <
      most_keys_ + (room == Room::all ? most_keys_ / 16 + 1024 : 0))
    return std::nullopt;
  const Duration until_room = turns_at_ - now + (older_.weight() == 0 ? period_ : Duration{});
  return failure(Code::busy, "the memory of idempotency keys is full",
                 std::max(until_room, Duration{1}));
}

bool KeyMemory::remember(const wire::Key& key, const wire::Outcome& outcome) {
  if (halves_of(key) == Halves{}) return false;
  if (asks_for_retry(outcome)) {
    const Entry* const entry = newer_.entries.find(halves_of(key));
    if (entry == nullptr || entry->value == forgotten) return false;
    newer_.entries.find_or_add(halves_of(key)).value = forgotten;
    --newer_.keys;
    return true;
  }
  const bool fits = outcome.is_success() && outcome.id < listed;
  const std::uint64_t value = fits ? outcome.id : listed + newer_.outcomes.size();
  if (!fits) newer_.outcomes.push_back(outcome);
  if (std::exchange(newer_.entries.find_or_add(halves_of(key)).value, value) == forgotten)
    ++newer_.keys;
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
  for (const auto& [halves, value] : generation.entries.all()) {
    if (value == forgotten) continue;
    success.id = value;
    visit(std::bit_cast<wire::Key>(std::array{halves.first, halves.second}),
          value >= listed ? generation.outcomes[value - listed] : success);
  }
}

}  // namespace muster::net
