#include "matching/answers/rating_counts.hpp"

#include <map>
#include <utility>

namespace muster::matching {

std::vector<RatingCount> count_by_rating(TicketStore& store, Points step) {
  const auto floor_of = [step](Points rating) { return rating - (rating % step + step) % step; };
  std::map<std::pair<ModeId, Points>, std::size_t> tickets;
  const auto count = [&](buckets::Queue& queue) {
    if (queue.empty()) return;
    const ModeId mode = store[queue.front().slot].mode;
    const Points floor = floor_of(queue.lowest_rating());
    if (floor == floor_of(queue.highest_rating())) {
      tickets[{mode, floor}] += queue.size();
      return;
    }
    for (const buckets::Entry& entry : queue.all()) {
      if (entry.slot != no_slot) ++tickets[{mode, floor_of(entry.rating)}];
    }
  };
  store.flush_queues();
  store.pools().for_each([&](buckets::Pool& pool) {
    for (buckets::Band& band : pool.bands.all()) band.for_each_queue(count);
    for (const buckets::EntryToFile& each : pool.bands.listed())
      ++tickets[{Mode::id_of(pool), floor_of(each.entry.rating)}];
  });

  std::vector<RatingCount> counts;
  counts.reserve(tickets.size());
  for (const auto& [place, number] : tickets)
    counts.push_back({place.first, from_points(place.second), number});
  return counts;
}

}  // namespace muster::matching
