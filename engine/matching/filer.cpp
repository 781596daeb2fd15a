#include "matching/filer.hpp"

#include <utility>

namespace muster::matching {

void Filer::finish() {
  helper_.wait();
  put_away(arriving_);
}

void Filer::hand_over() {
  helper_.wait();
  std::swap(arriving_, handed_over_);
  helper_.start([this] { put_away(handed_over_); });
}

void Filer::put_away(std::vector<Item>& items) {
  for (const auto& [ticket, bands, slot] : items) {
    const Mode& mode = modes_[static_cast<std::size_t>(ticket->mode)];
    buckets::Band& band = (*bands)[mode.band_of(ticket->rating, ticket->ignores_window)];
    band.push(ticket->party_size, {ticket->seniority(), ticket->rating, slot}, queue_memory_);
  }
  items.clear();
}

}  // namespace muster::matching
