#include "matching/search/candidate_list.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <limits>

namespace muster::matching {
namespace {

/// Enough tickets for the order of arrival to mean something, in a mode with roles.
constexpr std::size_t fair_choice = 24;
/// There, those who have waited less count as having come together.
constexpr std::chrono::seconds newcomers_wait{1};

// For tickets whose values are equal.
constexpr std::size_t counters_of_equals = 4096;
constexpr std::size_t least_equals = 16;
constexpr std::size_t most_equals_left_out = 16'384;

constexpr Points no_band = std::numeric_limits<Points>::max();

constexpr auto role_counts = [] {
  std::array<std::uint8_t, 256> counts{};
  for (unsigned roles = 0; roles < counts.size(); ++roles)
    counts[roles] = static_cast<std::uint8_t>(std::popcount(roles));
  return counts;
}();

std::size_t position_of(unsigned bit) {
  return static_cast<std::size_t>(std::countr_zero(bit));
}

}  // namespace

void CandidateList::start(PoolView& view, const Query& query) {
  const Mode& mode = view.mode();
  view_ = &view;
  query_ = query;
  has_roles_ = !mode.roles().empty();
  has_caps_ = mode.headcounts().caps() > 0 && query.formation->fill != Formation::Fill::backfill;
  is_choosy_ = query.required.size() > 1 || !query.excluded.empty() || query.heeds_lists ||
               query.bounds != nullptr || query.most_over_best ||
               query.formation->all_after > Duration{};
  scarce_ = {};
  home_floor_ = mode.floor_of(mode.band_of(query.required.front()->rating, false));
  cursors_.clear();
  radius_ = least_radius_ = -1;
  found_.clear();
  combinations_.clear();
  const bool counts_equals = query.limits_equals && mode.bounds().reads_attributes();
  equals_.assign(counts_equals ? counters_of_equals : 0, 0);
  equals_left_out_ = 0;
  tickets_.clear();
  by_size_.assign(query.formation->most.size(), 0);
  for_role_ = {};
  for_faction_ = {};
  exempt_ = {};
  seats_ = 0;
  steps_ = 0;
  is_trimmed_ = false;
  undercounted_roles_ = 0;
  for (const TicketTerms* ticket : query.required) count(*ticket);
  if (!query.heeds_lists) return;
  required_lists_.clear(mode.avoid_lists(), query.required.size());
  for (const TicketTerms* ticket : query.required) required_lists_.push(*ticket);
}

bool CandidateList::grow(std::size_t least_seats) {
  const Formation& formation = *query_.formation;
  const bool is_first = tickets_.empty();
  if (is_first && !find_scarce()) return false;

  const std::size_t had = is_first ? 0 : found_.size();
  std::size_t wanted = is_first ? 0 : had + had / 4 + 1;
  const bool is_whole = formation.only_role == 0;
  if (is_whole && has_roles_) wanted = std::max(wanted, fair_choice);
  while (radius_ < least_radius_ || found_.size() < wanted ||
         (is_whole && !may_suffice(formation.most_seats))) {
    if (widen()) continue;
    if (!may_suffice(least_seats, undercounted_roles_)) undercounted_roles_ = 0;
    if ((!is_first && found_.size() == had) || !may_suffice(least_seats)) return false;
    break;
  }
  sort();
  return true;
}

void CandidateList::complete() {
  assert(tickets_.empty());
  open(false);
  while (widen()) {
  }
  sort();
}

// Most searches fail for lack of what is scarce, so the plentiful kinds are not read until that is
// found. They then catch up, and the list is as if all had been read together.
bool CandidateList::find_scarce() {
  if (query_.formation->is_complete()) scarce_ = view_->supply().scarcest(*query_.formation);
  if (scarce_.amount > 0) {
    const std::size_t& found = scarce_.role != 0      ? for_role_[position_of(scarce_.role)]
                               : scarce_.faction != 0 ? for_faction_[position_of(scarce_.faction)]
                                                      : by_size_[scarce_.party_size];
    open(true);
    while (found < scarce_.amount) {
      if (!widen()) return false;
    }
    if (query_.formation->only_role != 0) return true;
    least_radius_ = std::exchange(radius_, -1);
  }
  open(false);
  return true;
}

void CandidateList::open(bool scarce_kinds) {
  for (KindView& kind : view_->kinds()) {
    if (scarce_.is_served_by(kind.kind) == scarce_kinds) open(kind);
  }
}

void CandidateList::open(KindView& kind) {
  const Mode& mode = view_->mode();
  const Formation& formation = *query_.formation;
  const std::size_t size = kind.kind.seats;
  std::size_t usable = formation.most[size];
  if (formation.is_complete()) {
    for (const TicketTerms* ticket : query_.required)
      usable -= usable > 0 && ticket->kind.seats == size ? 1 : 0;
  }
  if (usable == 0 || (kind.kind.is_barred && formation.fill != Formation::Fill::backfill)) return;

  if (has_roles_ && size == 1)
    usable = std::min(usable, mode.roles().seats(kind.kind.roles) * mode.team_count());
  const bool is_uniform = !has_roles_ || size == 1 || size == mode.team_size();
  std::size_t wanted = std::max(has_roles_ && size == 1 ? fair_choice : 0, usable);
  if (!is_uniform && query_.takes_every_combination)
    wanted = std::numeric_limits<std::size_t>::max();
  if (query_.least_of_a_kind > 0) wanted = usable = std::max(usable, query_.least_of_a_kind);

  const RatingWindow::State& state = query_.constraints->window();
  const MutualRange range = kind.ignores_window ? MutualRange{} : state.ratings;
  const double window = std::min<double>(kind.window, state.max_spread);
  QueueView* const home = std::to_address(
      std::ranges::lower_bound(kind.queues, home_floor_, {}, &QueueView::band_floor));
  // In place: a copy would go through the stack, and stall on reading that back.
  Cursor& cursor = cursors_.emplace_back();
  cursor.kind = &kind;
  cursor.below = cursor.above = home;
  cursor.least_floor =
      std::max(range.floor, range.highest - window) - static_cast<double>(mode.band_width());
  cursor.most_floor = std::min(range.ceiling, range.lowest + window);
  cursor.usable = usable;
  cursor.wanted = wanted;
  cursor.is_uniform = is_uniform;
  aim(cursor);
  if (cursor.distance == no_band) cursors_.pop_back();
}

// Finds the distance to the cursor's next band.
[[gnu::always_inline]] inline void CandidateList::aim(Cursor& cursor) const {
  const std::span<const QueueView> queues = cursor.kind->queues;
  cursor.distance = no_band;
  if (cursor.below != queues.data() &&
      static_cast<double>(cursor.below[-1].band_floor) > cursor.least_floor)
    cursor.distance = home_floor_ - cursor.below[-1].band_floor;
  if (cursor.above != std::to_address(queues.end()) &&
      static_cast<double>(cursor.above->band_floor) <= cursor.most_floor)
    cursor.distance = std::min(cursor.distance, cursor.above->band_floor - home_floor_);
}

// Reads the next ring of bands. The radii are a fixed series, so tickets that the anchor cannot
// meet have no effect on whom it gets.
bool CandidateList::widen() {
  if (cursors_.empty()) return false;
  Points nearest = no_band;
  for (const Cursor& cursor : cursors_) nearest = std::min(nearest, cursor.distance);
  radius_ = std::max<Points>(radius_, 0);
  while (radius_ < nearest) radius_ += std::max(view_->mode().band_width(), radius_ / 4);
  std::erase_if(cursors_, [this](Cursor& cursor) {
    while (cursor.distance <= radius_) {
      const Points distance = cursor.distance;
      read_next_bands(cursor);
      if (cursor.wanted > 0) continue;
      // On the other side, a band that is one further can hold a nearer rating.
      if (distance > 0 && view_->mode().roles().empty() &&
          cursor.distance == distance + view_->mode().band_width())
        read_next_bands(cursor);
      is_trimmed_ = true;
      if (!cursor.is_uniform) undercounted_roles_ |= cursor.kind->kind.roles;
      return true;
    }
    return cursor.distance == no_band;
  });
  return true;
}

[[gnu::always_inline]] inline void CandidateList::read_next_bands(Cursor& cursor) {
  const std::span<const QueueView> queues = cursor.kind->queues;
  while (cursor.above != std::to_address(queues.end()) &&
         cursor.above->band_floor == home_floor_ + cursor.distance)
    read(cursor, *cursor.above++);
  while (cursor.below != queues.data() &&
         cursor.below[-1].band_floor == home_floor_ - cursor.distance)
    read(cursor, *--cursor.below);
  aim(cursor);
}

void CandidateList::read(Cursor& cursor, QueueView& queue) {
  const Constraints& constraints = *query_.constraints;
  const auto may_reach = [&](Rating window) {
    return constraints.window().admits(queue.lowest, queue.highest, window) || queue.ignores_window;
  };
  ++steps_;
  if (queue.tickets == 0 || !may_reach(queue.window)) return;

  const bool by_combination = query_.takes_every_combination && !cursor.is_uniform;
  const DatacenterSet datacenters = constraints.datacenters();
  const std::uint8_t sort = query_.formation->is_complete() ? from_complete : from_partial;
  const buckets::Slot anchor = query_.required.front()->slot;
  std::size_t taken = 0;
  for (const ViewTicket* ticket = view_->first(queue); ticket != nullptr;
       ticket = view_->after(*ticket)) {
    ++steps_;
    if (!PingLimit::admits(datacenters, *ticket))
      continue;  // The commonest reason, and the cheapest.
    if (!constraints.admits(*ticket)) {
      if (may_reach(ticket->window) || view_->mode().window().varies_by_ticket()) continue;
      break;  // Those behind it are younger, and look no further.
    }
    if ((ticket->ruled_out & sort) != 0 || ticket->slot == anchor ||
        (is_choosy_ && !is_wanted(*ticket)) ||
        (by_combination && has_enough_like(*ticket, cursor.usable)))
      continue;
    found_.push_back(ranked(*ticket, cursor.distance));
    count(*ticket);
    if (by_combination || ++taken < cursor.usable) continue;
    cursor.wanted = 0;  // One band has all that a match can use.
    return;
  }
  cursor.wanted -= std::min(cursor.wanted, taken);
}

bool CandidateList::is_wanted(const ViewTicket& ticket) {
  if (ticket.wait < query_.formation->all_after ||
      std::ranges::count(query_.required, ticket.slot, &TicketTerms::slot) > 0 ||
      std::ranges::binary_search(query_.excluded, ticket.slot) || !passes_lists(ticket))
    return false;
  if (query_.most_over_best &&
      ping_over_best(*ticket.record, first_of(query_.constraints->datacenters())) >
          *query_.most_over_best)
    return false;
  return !has_enough_equals(ticket) &&
         (query_.bounds == nullptr || query_.bounds->may_meet(query_.required, &ticket));
}

bool CandidateList::has_enough_equals(const TicketTerms& ticket) {
  if (equals_.empty() || equals_left_out_ == most_equals_left_out) return false;
  std::uint64_t hash = signature_of(ticket);
  const Section values{ticket.values, CompiledHead::of(ticket.values).size};
  for (const std::uint64_t word : values.subspan(CompiledHead::words))
    hash = std::rotl(hash * 0x9E37'79B9'7F4A'7C15U, 29) ^ word;
  std::uint16_t& equals = equals_[buckets::hash_key(hash) % equals_.size()];
  const bool has_enough = equals >= std::max(least_equals, 2 * view_->mode().seats());
  has_enough ? ++equals_left_out_ : ++equals;
  return has_enough;
}

bool CandidateList::passes_lists(const ViewTicket& ticket) const {
  const Mode& mode = view_->mode();
  return !query_.heeds_lists ||
         required_lists_.for_each_conflict(ticket, [&](std::size_t member, AvoidLists::List list) {
           const std::size_t free_seats =
               member < query_.teams.size()
                   ? query_.open_seats[query_.teams[member]]
                   : mode.team_size() - query_.required[member]->kind.seats;
           return AvoidLists::allows_allies(list, mode.layout(), ticket, free_seats);
         });
}

bool CandidateList::has_enough_like(const TicketTerms& ticket, std::size_t usable) {
  const std::uint64_t signature = signature_of(ticket);
  auto known =
      std::ranges::find(combinations_, signature, &decltype(combinations_)::value_type::first);
  if (known == combinations_.end()) known = combinations_.insert(known, {signature, 0});
  return ++known->second > usable;
}

[[gnu::always_inline]] inline void CandidateList::count(const TicketTerms& ticket) {
  ++by_size_[ticket.kind.seats];
  seats_ += ticket.kind.seats;
  for (unsigned factions = ticket.kind.factions; factions != 0; factions &= factions - 1)
    for_faction_[position_of(factions)] += ticket.kind.seats;
  if (has_caps_) view_->mode().headcounts().add(exempt_, ticket.kind);
  if (!has_roles_) return;
  const Roles& roles = view_->mode().roles();
  for (std::size_t role = 0; role < roles.size(); ++role) {
    for_role_[role] += ticket.kind.seats == 1
                           ? unsigned{ticket.kind.roles} >> role & 1U
                           : roles.able(ticket, static_cast<RoleSet>(1U << role));
  }
}

// False only if no match has that many of their seats.
bool CandidateList::may_suffice(std::size_t seats, RoleSet plentiful) const {
  const Mode& mode = view_->mode();
  const Formation& formation = *query_.formation;
  if (seats_ < seats || found_.size() + query_.required.size() < formation.least_factions ||
      (!formation.is_open() && !std::ranges::equal(by_size_, formation.most, std::greater_equal{})))
    return false;
  const std::size_t may_stay_empty = mode.seats() - seats;
  for (std::size_t role = 0; role < mode.roles().size(); ++role) {
    const std::size_t needed =
        mode.roles().seats(static_cast<RoleSet>(1U << role)) * mode.team_count();
    if (for_role_[role] + may_stay_empty < needed && (plentiful >> role & 1) == 0) return false;
  }
  for (std::size_t faction = 0; faction < mode.rules().factions.size(); ++faction) {
    if (for_faction_[faction] + may_stay_empty <
        mode.layout().seats(static_cast<FactionSet>(1U << faction)))
      return false;
  }
  return !has_caps_ || mode.headcounts().may_fill(exempt_, seats);
}

// From the highest bits down: the party's size, in a mode with roles the wait and then the number
// of roles, the distance in rating, and the low bits of the id.
[[gnu::always_inline]] inline CandidateList::Found CandidateList::ranked(const TicketTerms& ticket,
                                                                         Points bands_apart) const {
  constexpr std::uint64_t longest_ns = (std::uint64_t{1} << 56U) - 1;
  const bool by_size = query_.order == Order::largest_parties_first;
  const std::uint64_t size = by_size ? limits::party_size - ticket.kind.seats : 0;
  const std::uint64_t youth =
      longest_ns - std::min(static_cast<std::uint64_t>(ticket.wait.count()), longest_ns);
  const auto distance = static_cast<std::uint64_t>(
      has_roles_ || bands_apart == 0 || !by_size
          ? bands_apart
          : std::abs(Points{ticket.rating} - query_.required.front()->rating));
  Found found{size, &ticket};
  const auto append = [&](std::uint64_t value, unsigned bits) {
    found.rank = found.rank << bits | value;
  };
  if (has_roles_) {
    append(ticket.wait < newcomers_wait ? longest_ns : youth, 56);
    // Of those who came together, a solo with several roles is kept for when one runs short.
    append(ticket.kind.seats == 1 ? role_counts[ticket.kind.roles] : 0, 4);
    append(distance, 32);
  } else {
    append(distance, 36);
    append(youth, 56);
  }
  append(ticket.seniority.id & 0xFFF'FFFFU, 28);
  return found;
}

void CandidateList::sort() {
  std::ranges::sort(found_, {}, &Found::rank);
  tickets_.assign(query_.required.begin(), query_.required.end());
  for (const Found& found : found_) tickets_.push_back(found.ticket);
}

}  // namespace muster::matching
