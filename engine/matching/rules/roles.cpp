#include "matching/rules/roles.hpp"

#include <bit>

namespace muster::matching {

Roles::Roles(std::span<const Role> roles, const NameTable& names) {
  if (roles.empty()) return;
  for (const Role& role : roles) {
    const std::size_t number = names.number_of(role.name);
    by_id_[number] = static_cast<RoleSet>(1U << ids_.size());
    ids_.push_back(static_cast<RoleId>(number));
  }
  const std::size_t sets = std::size_t{1} << roles.size();
  const std::size_t words = (sets + 7) / 8;
  any_ = static_cast<RoleSet>(sets - 1);
  seats_.resize(sets);
  all_vacant_.assign(words, all_guards);
  demands_.resize(sets * words);

  for (std::size_t set = 1; set < sets; ++set) {
    const Role& lowest = roles[static_cast<std::size_t>(std::countr_zero(set))];
    seats_[set] = seats_[set & (set - 1)] + static_cast<std::size_t>(lowest.seats);
    const std::uint64_t one = std::uint64_t{1} << set % 8 * 8;
    all_vacant_[set / 8] += seats_[set] * one;
    for (std::size_t accepted = 0; accepted < sets; ++accepted) {
      if ((accepted & ~set) == 0) demands_[accepted * words + set / 8] += one;
    }
  }
}

std::optional<Objection> Roles::objection_to(const TicketRecord& ticket) const {
  if (empty() || (ticket.party_size == 1 && accepted(ticket.roles_of(0)) != 0)) return std::nullopt;
  std::array<RoleSet, limits::party_size> room;
  const std::span<RoleSet> players = std::span{room}.first(ticket.party_size);
  for (std::size_t player = 0; player < players.size(); ++player)
    players[player] = accepted(ticket.roles_of(player));
  if (std::ranges::count(players, 0) == 0 && can_seat(players)) return std::nullopt;
  return Objection{Code::invalid_roles,
                   "a team has no seats for the roles that the ticket's players accept"};
}

bool Roles::can_seat(std::span<const RoleSet> players) const {
  std::array<std::uint64_t, most_vacancy_words> words;
  return take({words.begin(), std::ranges::copy(all_vacant_, words.begin()).out}, players);
}

const std::uint64_t* Roles::demand_of(std::span<const RoleSet> players,
                                      std::pmr::memory_resource& memory) const {
  const std::size_t words = all_vacant_.size();
  if (words == 0) return nullptr;
  if (players.size() == 1) return &demands_[players.front() * words];
  const Vacancies sum{std::pmr::polymorphic_allocator<std::uint64_t>{&memory}.allocate(words),
                      words};
  std::ranges::fill(sum, 0);
  give_back(sum, players);
  return sum.data();
}

RoleSet Roles::accepted_by_any(const TicketRecord& ticket) const {
  if (empty() || ticket.no_fill) return any_;
  RoleSet roles = 0;
  for (std::size_t player = 0; player < ticket.party_size; ++player)
    roles |= accepted(ticket.roles_of(player));
  return roles;
}

void Roles::read(TicketTerms& ticket, std::pmr::memory_resource& memory) const {
  if (empty() || ticket.kind.seats == 1) return;
  auto* const roles = static_cast<RoleSet*>(memory.allocate(ticket.kind.players, 1));
  for (std::size_t player = 0; player < ticket.kind.players; ++player)
    roles[player] = accepted(ticket.record->roles_of(player));
  ticket.party_roles = roles;
}

}  // namespace muster::matching
