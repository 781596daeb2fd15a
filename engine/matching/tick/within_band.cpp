#include "matching/tick/within_band.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

namespace muster::matching {
namespace {

/// So many stay in the cache, and are enough to be dense in every rating.
constexpr std::size_t tickets_in_a_chunk = 4096;
constexpr std::size_t least_chunks_in_a_task = 8;
/// With fewer, whoever avoids others is better served by a search, which has them all to pick from.
constexpr std::size_t least_matches_with_lists = 8;

bool has_any_list(const Scope& scope) {
  return std::ranges::any_of(scope.bands.front().queues(), [&](buckets::Queue& queue) {
    return std::ranges::any_of(queue.oldest(queue.size()), [&](const buckets::Entry& entry) {
      return TicketRecord::at(scope.records->at(entry.slot)).has_avoid_lists;
    });
  });
}

// A counting sort into 64 slices of the entries' ratings. It costs a few nanoseconds a ticket, and
// in a 10-point band is right to a quarter of a point.
void sort_by_rating(std::span<const buckets::Entry> entries,
                    std::span<PlainBandMatcher::Ticket> sorted) {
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
    sorted[places[offset_of(entry.rating) >> shift]++] = {
        entry.rating, entry.slot, static_cast<std::uint32_t>(entry.seniority.id)};
  }
}

}  // namespace

bool PlainBandMatcher::match(const Scope& scope, std::size_t& allowed, PlainMatchList& matches) {
  const Mode& mode = *scope.mode;
  buckets::Band& band = scope.bands.front();
  if (band.has_keyed()) return false;
  waiting_.assign(mode.formations().open().most.size(), 0);
  std::size_t players = 0;
  for (std::size_t size = 1; size <= band.largest_party(); ++size)
    players += size * (waiting_[size] = band.count(size));
  scope_ = &scope;
  has_undone_ = false;
  has_lists_ = std::ranges::any_of(band.queues(), &buckets::Queue::is_marked);
  if (has_lists_ && players < least_matches_with_lists * mode.seats() && has_any_list(scope))
    return false;

  for (const Formation& formation : mode.formations().complete()) {
    if (!formation.within_band) break;
    // Each turn leaves too few of some size for its lineup, which therefore never comes again.
    while (allowed > 0) {
      const std::span<const std::uint8_t> lineup = packer_.fill(mode, formation, waiting_);
      if (lineup.empty()) break;
      lineup_.clear();
      needed_.assign(waiting_.size(), 0);
      parties_by_team_.assign(mode.team_count(), 0);
      for_each_party(lineup, mode.layout(), [this](std::size_t team, std::size_t size) {
        lineup_.push_back(
            {.team = static_cast<std::uint16_t>(team), .seats = static_cast<std::uint8_t>(size)});
        ++needed_[size];
        ++parties_by_team_[team];
      });
      allowed -= make_all(band, allowed, matches);
    }
  }
  return !has_undone_;
}

// Makes as many matches of the lineup as the band has parties for, and returns how many stand.
std::size_t PlainBandMatcher::make_all(buckets::Band& band, std::size_t most,
                                       PlainMatchList& matches) {
  const Mode& mode = *scope_->mode;
  std::size_t count = most;
  for (const Party& party : lineup_)
    count = std::min(count, waiting_[party.seats] / needed_[party.seats]);
  playing_.resize(needed_.size());
  for (const Party& party : lineup_)
    playing_[party.seats] = band.queue(party.seats).oldest(count * needed_[party.seats]);

  const std::size_t parties = lineup_.size();
  const std::size_t total = matches.size() + count * parties;
  if (total > matches.capacity()) matches.reserve(std::max(matches.size() * 5 / 4, total));
  matches.resize(total);
  const std::span<buckets::Slot> slots = std::span{matches}.last(count * parties);

  const std::size_t chunk = tickets_in_a_chunk / parties;
  const std::size_t chunks = (count + chunk - 1) / chunk;
  const std::size_t tasks = std::clamp<std::size_t>(chunks / least_chunks_in_a_task, 1, 64);
  if (scratch_.size() < tasks) scratch_.resize(tasks);
  tasks_.for_each(tasks, [&](std::size_t task) {
    for (std::size_t at = chunks * task / tasks; at < chunks * (task + 1) / tasks; ++at) {
      const std::size_t first = at * chunk;
      const auto some = slots.subspan(first * parties, std::min(chunk, count - first) * parties);
      line_up(first, some.size() / parties, scratch_[task]);
      if (has_lists_) undo_conflicts(scratch_[task]);
      seat_all(mode, some, scratch_[task]);
    }
  });

  undone_.clear();
  for (Scratch& scratch : std::span{scratch_}.first(tasks)) {
    undone_.insert(undone_.end(), scratch.undone.begin(), scratch.undone.end());
    scratch.undone.clear();
  }
  take_out(band, matches, total - slots.size());
  return count - undone_.size() / parties;
}

// A match takes the next with it, so that the search has others to put its tickets with.
void PlainBandMatcher::undo_conflicts(Scratch& scratch) const {
  const buckets::RecordStore& records = *scope_->records;
  const std::span<Ticket> tickets = scratch.lined_up;
  const std::size_t parties = lineup_.size();
  const std::size_t lead = (12 / parties + 1) * parties;
  scratch.records.resize(parties);
  for (std::size_t begin = 0; begin < tickets.size(); begin += parties) {
    for (std::size_t place = 0; place < parties; ++place) {
      // The lists come before the strings, and end after about a line for each player.
      if (begin + lead < tickets.size())
        records.prefetch_lines(tickets[begin + lead + place].slot, 1U + lineup_[place].seats);
      scratch.records[place] = &TicketRecord::at(records.at(tickets[begin + place].slot));
    }
    if (!scratch.avoid_filter.any_names_another(scope_->mode->avoid_lists(), scratch.records,
                                                scope_->now))
      continue;
    const std::size_t count = std::min(tickets.size(), 2 * parties);
    for (Ticket& ticket : tickets.subspan(std::min(begin, tickets.size() - count), count)) {
      if (ticket.slot != buckets::no_slot)
        scratch.undone.push_back(std::exchange(ticket.slot, buckets::no_slot));
    }
    begin += parties;
  }
}

// Those whose matches were undone stay in their queues.
void PlainBandMatcher::take_out(buckets::Band& band, PlainMatchList& matches,
                                std::size_t first_slot) {
  std::ranges::sort(undone_);
  for (std::size_t size = 1; size < needed_.size(); ++size) {
    if (needed_[size] == 0) continue;
    buckets::Queue& queue = band.queue(size);
    waiting_[size] -= playing_[size].size();
    if (undone_.empty()) {
      queue.pop(playing_[size].size());
      continue;
    }
    for (const buckets::Entry& entry : playing_[size]) {
      if (!std::ranges::binary_search(undone_, entry.slot)) queue.strike(entry);
    }
    queue.tidy();
  }
  if (undone_.empty()) return;
  has_undone_ = true;
  const auto made = std::span{matches}.subspan(first_slot);
  matches.resize(matches.size() - std::ranges::remove(made, buckets::no_slot).size());
}

// Chooses the tickets of `count` matches, from number `first` on.
void PlainBandMatcher::line_up(std::size_t first, std::size_t count, Scratch& scratch) const {
  const std::size_t parties = lineup_.size();
  scratch.lined_up.resize(count * parties);
  for (std::size_t size = 1; size < needed_.size(); ++size) {
    const std::size_t needed = needed_[size];
    if (needed == 0) continue;
    const std::span<const buckets::Entry> entries =
        playing_[size].subspan(first * needed, count * needed);
    if (needed == parties) return sort_by_rating(entries, scratch.lined_up);
    scratch.sorted.resize(std::max(scratch.sorted.size(), entries.size()));
    sort_by_rating(entries, scratch.sorted);
    for (std::size_t place = 0, earlier = 0; place < parties; ++place) {
      if (lineup_[place].seats != size) continue;
      for (std::size_t match = 0; match < count; ++match)
        scratch.lined_up[match * parties + place] = scratch.sorted[match * needed + earlier];
      ++earlier;
    }
  }
}

void PlainBandMatcher::seat_all(const Mode& mode, std::span<buckets::Slot> slots,
                                Scratch& scratch) const {
  const std::span<const Ticket> tickets = scratch.lined_up;
  const std::size_t parties = lineup_.size();
  // With a party to a team, there is nothing to even out.
  const bool is_settled = parties == mode.team_count();
  if (is_settled) std::ranges::transform(tickets, slots.begin(), &Ticket::slot);
  for (std::size_t at = 0; at < slots.size(); at += parties) {
    if (is_settled) {
      TeamOrder::shuffle(slots.subspan(at, parties), tickets[at].id);
    } else {
      seat(mode, tickets.subspan(at, parties), slots.subspan(at, parties), scratch);
    }
  }
}

void PlainBandMatcher::seat(const Mode& mode, std::span<const Ticket> tickets,
                            std::span<buckets::Slot> slots, Scratch& scratch) const {
  const std::uint32_t seed = tickets.front().id;
  scratch.parties = lineup_;
  for (const Ticket* ticket = tickets.data(); Party & party : scratch.parties) {
    party.strength = Points{ticket->rating} * party.seats;
    party.slot = ticket++->slot;
  }
  scratch.balancer.balance(mode, mode.formations().open(), scratch.parties);

  // A shuffle is as good read one way as the other: here, as the team for each place.
  scratch.team_ends.resize(mode.team_count());
  for (std::size_t begin = 0;
       const std::size_t team : scratch.team_order.shuffle(mode.layout(), seed))
    scratch.team_ends[team] = std::exchange(begin, begin + parties_by_team_[team]);
  for (const Party& party : scratch.parties) slots[scratch.team_ends[party.team]++] = party.slot;
}

}  // namespace muster::matching
