#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "muster/parties.hpp"

namespace muster::for_tests {

/// For a host's own tests: a party of `size` players, numbered from its `leader` on, who are all
/// ready. Throws `std::invalid_argument` if that is refused.
inline PartyId ready_party(Parties& parties, Time now, PlayerId leader, std::size_t size,
                           const Wish& wish = {}) {
  const auto require = [](const Verdict& refusal) {
    if (refusal) throw std::invalid_argument{std::string{refusal->message}};
  };
  const Result<PartyId> party = parties.create(now, {.id = leader}, wish);
  if (!party) require(party.error());
  for (std::size_t seat = 0; seat < size; ++seat) {
    const PlayerId player{static_cast<std::uint64_t>(leader) + seat};
    if (seat > 0) require(parties.join(now, party.value(), {.id = player}));
    require(parties.set_ready(now, player, true));
  }
  return party.value();
}

}  // namespace muster::for_tests
