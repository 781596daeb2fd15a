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
    put_in_queue(modes_[static_cast<std::size_t>(ticket->mode)], *ticket, slot, *bands,
                 queue_memory_);
  }
  items.clear();
}

}  // namespace muster::matching
