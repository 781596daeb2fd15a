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
  empty_room_.assign(words, all_guards);
  demands_.resize(sets * words);

  for (std::size_t set = 1; set < sets; ++set) {
    const Role& lowest = roles[static_cast<std::size_t>(std::countr_zero(set))];
    seats_[set] = seats_[set & (set - 1)] + static_cast<std::size_t>(lowest.seats);
    const std::uint64_t one = std::uint64_t{1} << set % 8 * 8;
    empty_room_[set / 8] += seats_[set] * one;
    for (std::size_t accepted = 0; accepted < sets; ++accepted) {
      if ((accepted & ~set) == 0) demands_[accepted * words + set / 8] += one;
    }
  }
}

}  // namespace muster::matching
