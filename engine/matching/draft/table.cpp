#include "matching/draft/table.hpp"

#include <algorithm>

#include "buckets/guessed_search.hpp"

namespace muster::matching {
namespace {

constexpr std::size_t always_cut_length = 256;
constexpr std::size_t cards_in_a_deal = 8;

}  // namespace

void Table::load(const Scope& scope, Duration other_wait) {
  mode_ = scope.mode;
  records_ = scope.venue->records;
  is_small_ = scope.is_small();
  lanes_.clear();
  rows_.clear();
  row_ends_.clear();
  families_.clear();
  longest_wait_ = other_wait;
  tickets_ = 0;
  by_size_.assign(mode_->largest_party() + 1, 0);
  has_roamers_ = false;

  for (buckets::Band& band : scope.bands) {
    const std::size_t begin = lanes_.size();
    for (std::uint8_t size = 0; buckets::Queue & queue : band.queues()) {
      ++size;
      add_lanes(scope, queue, {size, size, mode_->roles().any(), mode_->layout().any()});
    }
    for (buckets::KeyedQueue& keyed_queue : band.keyed_queues())
      add_lanes(scope, keyed_queue.queue, Kind::of(keyed_queue));
    if (lanes_.size() == begin) continue;
    rows_.push_back({.key = band.key()});
    row_ends_.push_back(lanes_.size());
    has_roamers_ = has_roamers_ || Mode::ignores_window(band);
  }
  for (std::size_t row = 0, begin = 0; row < rows_.size(); begin = row_ends_[row++]) {
    rows_[row].lanes = lanes().subspan(begin, row_ends_[row] - begin);
  }
  dealer_.start(*mode_, scope.now, longest_wait_, scope.venue->open_datacenters);
  is_crowded() && !has_roamers_ ? scarcity_.load(*this) : scarcity_.clear();
}

void Table::add_lanes(const Scope& scope, buckets::Queue& queue, Kind kind) {
  if (queue.empty()) return;
  tickets_ += queue.size();
  by_size_[kind.seats] += queue.size();
  const std::span<const buckets::Entry> all = queue.all();
  const Duration wait = scope.now - from_ns(all.front().seniority.queued_at_ns);
  longest_wait_ = std::max(longest_wait_, wait);

  std::array<std::size_t, 3> ends{all.size(), all.size(), all.size()};
  if (!is_small_ &&
      queue.size() >= (scope.notes->resume_at > 0 ? Lane::long_length : always_cut_length)) {
    const auto was_searched = [&](const buckets::Entry& entry) {
      return entry.seniority.queued_at_ns <= scope.notes->searched_ns;
    };
    // Few have come since, so the search starts from the end.
    ends[1] = static_cast<std::size_t>(buckets::search_from(all, all.size() - 1, was_searched) -
                                       all.begin());
    ends[0] = ends[1] == 0 ? 0 : scope.notes->resume_at % ends[1];
  }
  for (std::size_t stretch = 0, begin = 0; stretch < ends.size(); begin = ends[stretch++]) {
    if (begin == ends[stretch]) continue;
    add_lane(scope,
             {.undealt = all.subspan(begin, ends[stretch] - begin),
              .queue = &queue,
              .kind = kind,
              .leads_queue = begin == 0},
             begin == 0 ? 0 : stretch);
  }
}

void Table::add_lane(const Scope& scope, Lane lane, std::size_t stretch) {
  const bool mutual = mode_->rules().window_rule == WindowRule::mutual;
  lane.reach = mutual ? scope.window_of(lane.undealt.front()) : unlimited;
  const std::uint64_t family = 4 * std::uint64_t{lane.kind.key()} + stretch;
  lane.family = static_cast<std::size_t>(std::ranges::find(families_, family) - families_.begin());
  if (lane.family == families_.size()) families_.push_back(family);
  lane.flexibility = lane.kind.seats == 1 ? std::popcount(lane.kind.roles) : 0;
  lanes_.push_back(lane);
}

void Table::deal_all() {
  for (Lane& lane : lanes_) {
    while (!lane.undealt.empty()) deal(lane);
  }
}

// Records lie all over the store, so those of the next deal are fetched during this one.
void Table::deal(Lane& lane) {
  const auto prefetch = [&](std::size_t at) {
    if (at < lane.undealt.size() && lane.undealt[at].slot != buckets::no_slot)
      records_->prefetch_whole(lane.undealt[at].slot);
  };
  for (std::size_t at = 0; lane.last == nullptr && at < cards_in_a_deal; ++at) prefetch(at);

  for (std::size_t dealt = 0; dealt < cards_in_a_deal && !lane.undealt.empty();) {
    prefetch(cards_in_a_deal);
    const buckets::Entry& entry = lane.undealt.front();
    lane.undealt = lane.undealt.subspan(1);
    if (entry.slot == buckets::no_slot) continue;
    Card& card = dealer_.deal(TicketRecord::at(records_->at(entry.slot)), lane.kind);
    card.entry = &entry;
    card.lane = &lane;
    card.previous = std::exchange(lane.last, &card);
    (card.previous != nullptr ? card.previous->next : lane.first) = &card;
    ++dealt;
  }
}

void Table::count(Supply& supply) const {
  supply.start(*mode_);
  for (const Lane& lane : lanes_) {
    if (lane.leads_queue) supply.add(lane.kind, lane.queue->size());
  }
}

void Table::set_aside(const Card& card) {
  Lane& lane = *card.lane;
  if (card.next == nullptr) deal(lane);  // So that it still leads on.
  Card*& link = card.previous != nullptr ? card.previous->next : lane.first;
  link->has_left = true;
  link = card.next;
  (card.next != nullptr ? card.next->previous : lane.last) = card.previous;
}

void Table::remove(const Card& card) {
  set_aside(card);
  card.lane->queue->strike(*card.entry);
}

void Table::finish() {
  for (const Lane& lane : lanes_) lane.queue->tidy();
}

}  // namespace muster::matching
