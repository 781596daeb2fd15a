#include "matching/intake/screening.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "buckets/short_bytes.hpp"
#include "matching/intake/variant_builder.hpp"

namespace muster::matching {
namespace {

constexpr std::size_t most_destinations_kept = 256;
constexpr unsigned destination_table_bits = 13;
static_assert(3 * (most_destinations_kept + Screening::most_commands) <
              1U << destination_table_bits);
/// Such a pool has most of its bands already, and may be more than one task's share of the work.
constexpr std::size_t least_tickets_to_share = 1024;

/// Null if the owner has to judge the ticket.
[[gnu::always_inline]] inline const Mode* mode_that_accepts(const TicketStore& store,
                                                            const TicketRecord& ticket) {
  if (!store.availability().is_in_rules(ticket.mode)) return nullptr;
  const Mode& mode = store.mode_of(ticket);
  const bool needs_owner = VariantBuilder::may_vary(mode, ticket) ||
                           (mode.may_object_to(ticket) && mode.objection_to(ticket)) ||
                           (ticket.has_player_attributes && mode.same().objection_to(ticket));
  return needs_owner ? nullptr : &mode;
}

// The commands lie one after another.
[[gnu::always_inline]] inline void prefetch_beyond(const std::byte* command, std::size_t bytes) {
  for (std::size_t byte = 0; byte < bytes; byte += buckets::cache_line_bytes)
    buckets::prefetch_ahead_of<32>(command + byte);
}

}  // namespace

void Screening::run(const TicketStore& store, Time now) {
  if (table_.empty() || key_hashes_.size() > most_destinations_kept) {
    key_hashes_.clear();
    destinations_.clear();
    table_.assign(std::size_t{1} << destination_table_bits, 0);
  }
  const std::size_t commands = batch_.commands.size();
  results_.resize(commands);
  placements_.resize(std::max(placements_.size(), commands));
  stripes_.resize(placements_.size());
  players_.resize(std::max(players_.size(), commands));
  judge_all(store, now);
}

// It counts and writes through local variables, which no store to a record can be taken to change.
void Screening::judge_all(const TicketStore& store, Time now) {
  Result* result = results_.data();
  Placement* placement = placements_.data();
  std::uint8_t* stripe = stripes_.data();
  std::span<buckets::HashIndex::Pair> room = players_;
  std::size_t players = 0;
  bool has_copies = false;
  for (std::byte* const command : batch_.commands) {
    const CommandKind kind = kind_of(command);
    Result& own = *result++ = {.kind = kind};
    if (!is_ticket(kind)) continue;
    TicketRecord& ticket = TicketRecord::at(command);
    prefetch_beyond(command, ticket.bytes);
    prepare(ticket, store, now);
    const Mode* const mode = mode_that_accepts(store, ticket);
    if (mode == nullptr) continue;

    // Only the store can tell the kind of a ticket that gets compiled values.
    const bool has_values = mode->compiles(ticket);
    const Slot slot = has_values ? no_slot : store.slot_in_place(ticket);
    has_copies = has_copies || slot == no_slot;
    placement->set_but_for_kind(*mode, ticket, slot);
    if (!has_values) placement->set_kind(*mode, ticket);

    if (players + ticket.party_size > room.size()) [[unlikely]] {
      players_.resize(2 * players + ticket.party_size);
      room = players_;
    }
    for (const PlayerId player : ticket.players()) room[players++] = {store.hash_of(player), slot};
    own.players = ticket.party_size;
    own.destination = destination_of(*mode, ticket);
    destinations_[own.destination].is_used = true;
    *stripe++ = name_pool(own.destination, ticket, *placement++);
    // Other cores have read these lines.
    buckets::prefetch_ahead_of<16>(placement);
    buckets::prefetch_ahead_of<6>(room.data() + players);
  }
  passed_ = static_cast<std::size_t>(placement - placements_.data());
  player_count_ = players;
  has_copies_ = has_copies;
}

[[gnu::always_inline]] inline std::uint16_t Screening::destination_of(const Mode& mode,
                                                                      const TicketRecord& ticket) {
  // Each value has a word for its length.
  std::array<std::uint64_t, 1 + limits::attributes * (2 + limits::attribute_value_bytes / 8)> room;
  std::size_t count = 0;
  std::uint64_t hash = 0;
  const auto append = [&](std::uint64_t word) {
    room[count++] = word;
    hash = (std::rotl(hash, 29) ^ word) * 0x9E37'79B9'7F4A'7C15U;
  };
  append(mode.pool_number(ticket));
  mode.same().for_each_value(ticket, [&](std::string_view value) {
    append(value.size());
    buckets::for_each_word(value, append);
  });
  const std::span<const std::uint64_t> words = std::span{room}.first(count);

  // The table is less than a third full, so this ends.
  for (std::size_t at = hash >> (64 - destination_table_bits);; ++at) {
    std::uint16_t& entry = table_[at % (std::size_t{1} << destination_table_bits)];
    if (entry == 0) entry = add_destination(mode, ticket, words) + 1;
    // With the default comparison it is `memcmp`, whose wide load stalls on the fresh stores.
    if (std::ranges::equal(keys_[entry - 1].words, words, std::equal_to{})) return entry - 1;
  }
}

std::uint16_t Screening::add_destination(const Mode& mode, const TicketRecord& ticket,
                                         std::span<const std::uint64_t> words) {
  const std::size_t number = key_hashes_.size();
  if (number == keys_.size()) keys_.emplace_back();
  mode.write_pool_key(ticket, keys_[number].key);
  keys_[number].words.assign(words.begin(), words.end());
  key_hashes_.push_back(keys_[number].key.hash());
  destinations_.emplace_back();
  return static_cast<std::uint16_t>(number);
}

[[gnu::always_inline]] inline std::uint8_t Screening::name_pool(std::size_t destination,
                                                                TicketRecord& ticket,
                                                                Placement& placement) const {
  const PoolName name = destinations_[destination].name;
  ticket.pool = name.id;
  placement.bands = name.bands;
  placement.shares_pool = name.is_shared;
  return stripe_of(key_hashes_[destination], name.is_shared ? placement.filing.band : 0);
}

void Screening::find_pools(const buckets::PoolTable& pools) {
  if (pools.is_large() && 2 * passed_ >= key_hashes_.size()) pools.prefetch(key_hashes_);
  bool has_changed = false;
  for (std::size_t number = 0; number < destinations_.size(); ++number) {
    if (!destinations_[number].is_used) continue;
    buckets::Pool* const pool = pools.find(keys_[number].key, key_hashes_[number]);
    PoolName name;
    if (pool != nullptr) name = {&pool->bands, pool->id, pool->tickets >= least_tickets_to_share};
    has_changed = has_changed || name != destinations_[number].name;
    destinations_[number] = {pool, pools.freed(), name, pool != nullptr};
  }
  if (has_changed) rename_pools();
}

void Screening::rename_pools() {
  constexpr std::size_t lead = 16;
  for (std::size_t at = 0, passed = 0; at < results_.size(); ++at) {
    if (at + lead < results_.size()) buckets::prefetch_ahead_of<0>(batch_.commands[at + lead]);
    if (results_[at].players == 0) continue;
    stripes_[passed] = name_pool(results_[at].destination, TicketRecord::at(batch_.commands[at]),
                                 placements_[passed]);
    buckets::prefetch_ahead_of<lead>(&placements_[passed++]);
  }
}

}  // namespace muster::matching
