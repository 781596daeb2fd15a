#include "matching/answers/neighbourhood.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace muster::matching {

Neighbourhood::Neighbourhood(const TicketStore& store, Slot ticket, std::vector<Slot> others,
                             DatacenterSet open)
    : store_{store},
      mode_{store.mode_of(store[ticket])},
      venue_{&store.records(), open},
      ticket_{ticket},
      others_{std::move(others)} {
  file();
}

void Neighbourhood::file() {
  pool_.bands = {};
  pool_.tickets = 1 + others_.size();
  Placement{mode_, store_[ticket_], ticket_, pool_.bands}.push(memory_);
  for (const Slot slot : others_) Placement{mode_, store_[slot], slot, pool_.bands}.push(memory_);
  pool_.bands.tidy();
}

void Neighbourhood::look_at(Time time) {
  table_.load({pool_, mode_, venue_, time});
  other_cards_.clear();
  for (Lane& lane : table_.lanes()) {
    for (const Card* card = table_.first(lane); card != nullptr; card = table_.after(*card)) {
      (card->entry->slot == ticket_ ? ticket_card_ : other_cards_.emplace_back()) = card;
    }
  }
}

const Proposal* Neighbourhood::match() {
  scout_.start_afresh();
  if (!scout_.find(table_, ticket(), mode_.formations(), all_datacenters)) return nullptr;
  const Proposal& proposal = scout_.proposal();
  return std::ranges::count(proposal.seats, ticket_card_, &Seat::card) > 0 ? &proposal : nullptr;
}

bool Neighbourhood::has_match_at(Time time) {
  look_at(time);
  return match() != nullptr;
}

// Rules only relax, so for given tickets the time is a bisection. If one of them would be gone by
// then, it tries again without those who are.
std::optional<Time> Neighbourhood::forecast(Time now) {
  using std::chrono::milliseconds;
  constexpr int most_tries = 16;
  milliseconds too_soon{0};
  const auto left = std::chrono::floor<milliseconds>(timeout_of(ticket_) - now);
  for (int attempt = 0; attempt < most_tries && left > too_soon && has_match_at(now + left);
       ++attempt) {
    milliseconds enough = left;
    while (enough - too_soon > milliseconds{1}) {
      const milliseconds middle = too_soon + (enough - too_soon) / 2;
      (has_match_at(now + middle) ? enough : too_soon) = middle;
    }
    if (std::erase_if(others_, [&](Slot slot) { return timeout_of(slot) < now + enough; }) > 0)
      file();
    if (has_match_at(now + enough)) return now + enough;
  }
  return std::nullopt;
}

}  // namespace muster::matching
