#include "matching/tick/within_band.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

namespace muster::matching {
namespace {

// A counting sort into 64 slices of the entries' ratings. It costs a few nanoseconds a ticket, and
// in a 10-point band is right to a quarter of a point.
void sort_by_rating(std::span<const buckets::Entry> entries, std::uint8_t party_size,
                    std::span<Party> sorted) {
  constexpr std::uint32_t slices = 64;
  Rating lowest = entries.front().rating;
  Rating highest = lowest;
  for (const buckets::Entry& entry : entries) {
    lowest = std::min(lowest, entry.rating);
    highest = std::max(highest, entry.rating);
  }
  const auto offset_of = [&](Rating rating) { return static_cast<std::uint32_t>(rating - lowest); };
  const auto shift = std::bit_width(offset_of(highest) / slices);

  std::array<std::uint32_t, slices> places{};
  for (const buckets::Entry& entry : entries) ++places[offset_of(entry.rating) >> shift];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  for (const buckets::Entry& entry : entries) {
    sorted[places[offset_of(entry.rating) >> shift]++] = {entry.rating, entry.slot, party_size};
  }
}

}  // namespace

void WithinBandPhase::run(const Scope& scope, MatchList& matches) {
  scope.count(waiting_);
  for (const Shape& shape : scope.mode->shapes()) {
    if (!shape.within_band) break;
    // Each turn leaves too few of some size for its lineup, which therefore never comes again.
    while (true) {
      packer_.allow(scope.retreats);
      const auto lineup = packer_.fill(*scope.mode, shape, waiting_);
      if (lineup.empty()) break;
      make_all(scope, lineup, matches);
    }
  }
}

// Makes as many matches of `lineup` as the band has parties for.
void WithinBandPhase::make_all(const Scope& scope, std::span<const std::uint8_t> lineup,
                               MatchList& matches) {
  needed_.assign(waiting_.size(), 0);
  for (const std::size_t size : lineup) ++needed_[size];
  std::size_t count = std::numeric_limits<std::size_t>::max();
  for (const std::size_t size : lineup) count = std::min(count, waiting_[size] / needed_[size]);

  buckets::Band& band = scope.bands.front();
  playing_.resize(needed_.size());
  for (const std::size_t size : lineup)
    playing_[size] = band.queue(size).oldest(count * needed_[size]);

  // In helpings that stay in the cache. They are large enough to be dense in every rating.
  constexpr std::size_t tickets_in_a_helping = 4096;
  constexpr std::size_t least_helpings_in_a_task = 8;
  const std::size_t helping = tickets_in_a_helping / lineup.size();
  const std::size_t helpings = (count + helping - 1) / helping;
  const std::size_t tasks = std::clamp<std::size_t>(helpings / least_helpings_in_a_task, 1, 64);
  if (desks_.size() < tasks) desks_.resize(tasks);
  const std::span<buckets::Slot> slots = matches.extend(count * lineup.size());
  tasks_.for_each(tasks, [&](std::size_t task) {
    for (std::size_t at = helpings * task / tasks; at < helpings * (task + 1) / tasks; ++at) {
      const std::size_t first = at * helping;
      make_some(
          *scope.mode, lineup, first,
          slots.subspan(first * lineup.size(), std::min(helping, count - first) * lineup.size()),
          desks_[task]);
    }
    // Kept by every worker, that of a rush would add up to megabytes.
    if (desks_[task].taken.capacity() > tickets_in_a_helping / 4)
      desks_[task].taken = std::vector<Party>{};
  });

  for (std::size_t size = 1; size < needed_.size(); ++size) {
    if (needed_[size] > 0) band.queue(size).pop(count * needed_[size]);
    waiting_[size] -= count * needed_[size];
  }
}

// Makes the matches from number `first` on that fill `slots`.
void WithinBandPhase::make_some(const Mode& mode, std::span<const std::uint8_t> lineup,
                                std::size_t first, std::span<buckets::Slot> slots,
                                Desk& desk) const {
  const std::size_t count = slots.size() / lineup.size();
  desk.taken.resize(slots.size());
  desk.next.resize(needed_.size());
  for (std::size_t size = 1, begin = 0; size < needed_.size(); begin += count * needed_[size++]) {
    if (needed_[size] == 0) continue;
    desk.next[size] = begin;
    sort_by_rating(playing_[size].subspan(first * needed_[size], count * needed_[size]),
                   static_cast<std::uint8_t>(size), std::span{desk.taken}.subspan(begin));
  }
  if (lineup.size() == mode.team_count()) {
    std::ranges::transform(desk.taken, slots.begin(), &Party::slot);  // They are in order already.
    return;
  }
  const auto party_at = [&](std::size_t at) { return desk.taken[desk.next[lineup[at]]++]; };
  for (; !slots.empty(); slots = slots.subspan(lineup.size()))
    desk.seater.seat(mode, party_at, slots.first(lineup.size()));
}

}  // namespace muster::matching
