#include "matching/intake/screening.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "buckets/short_bytes.hpp"
#include "matching/intake/variant_builder.hpp"

namespace muster::matching {

void Screening::run(const TicketStore& store, Time now) {
  constexpr std::size_t most_destinations_kept = 256;
  if (key_hashes_.size() > most_destinations_kept) {
    key_hashes_.clear();
    table_ = {};
  }
  for (Destination& destination : std::span{destinations_}.first(key_hashes_.size()))
    destination.written_id = destination.found_id;

  constexpr std::size_t lead = 24;
  const std::span<std::byte* const> commands = batch_.commands;
  results_.resize(commands.size());
  players_.clear();
  for (std::size_t at = 0; at < commands.size(); ++at) {
    if (at + lead < commands.size()) buckets::prefetch_ahead_of<0>(commands[at + lead]);
    if (const CommandKind kind = kind_of(commands[at]); !is_ticket(kind)) {
      results_[at] = {.kind = kind};
      continue;
    }
    TicketRecord& ticket = TicketRecord::at(commands[at]);
    prepare(ticket, store, now);
    results_[at] = judge(store, ticket);
  }
}

[[gnu::always_inline]] inline Screening::Result Screening::judge(const TicketStore& store,
                                                                 TicketRecord& ticket) {
  if (!store.availability().is_in_rules(ticket.mode)) return {.kind = ticket.kind};
  const Mode& mode = store.mode_of(ticket);
  if (VariantBuilder::may_vary(mode, ticket) ||
      (mode.may_object_to(ticket) && mode.objection_to(ticket)) ||
      (ticket.has_player_attributes && mode.same().objection_to(ticket)))
    return {.kind = ticket.kind};

  for (const PlayerId player : ticket.players()) players_.push_back(store.hash_of(player));
  const std::uint16_t destination = destination_of(mode, ticket);
  ticket.pool = destinations_[destination].written_id;
  return {destination, ticket.bytes, ticket.kind, ticket.party_size, mode.compiles(ticket)};
}

[[gnu::always_inline]] inline std::uint16_t Screening::destination_of(const Mode& mode,
                                                                      const TicketRecord& ticket) {
  std::uint64_t hash = 0;
  const auto append = [&](std::uint64_t word) {
    words_.push_back(word);
    hash = (std::rotl(hash, 29) ^ word) * 0x9E37'79B9'7F4A'7C15U;
  };
  words_.clear();
  append(mode.pool_number(ticket));
  mode.same().read_values(ticket, values_);
  for (const std::string_view value : values_) {
    append(value.size());
    buckets::for_each_word(value, append);
  }

  // The table is less than a third full, so this ends.
  for (std::size_t at = hash >> 52U;; ++at) {
    std::uint16_t& entry = table_[at % table_.size()];
    if (entry == 0) entry = add_destination(mode, ticket) + 1;
    // With the default comparison it is `memcmp`, whose wide load stalls on the fresh stores.
    if (std::ranges::equal(destinations_[entry - 1].words, words_, std::equal_to{}))
      return entry - 1;
  }
}

std::uint16_t Screening::add_destination(const Mode& mode, const TicketRecord& ticket) {
  const std::size_t number = key_hashes_.size();
  if (number == destinations_.size()) destinations_.emplace_back();
  Destination& added = destinations_[number];
  mode.write_pool_key(ticket, added.key);
  added.words = words_;
  added.pool = nullptr;
  key_hashes_.push_back(added.key.hash());
  return static_cast<std::uint16_t>(number);
}

}  // namespace muster::matching
