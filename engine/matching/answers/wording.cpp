#include "matching/answers/wording.hpp"

#include <algorithm>
#include <chrono>

#include "matching/draft/criteria.hpp"

namespace muster::matching {
namespace {

void append(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ", ") + item;
}

std::string in_seconds(Duration duration) {
  const auto thousandths = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  std::string fraction = std::to_string(1000 + thousandths % 1000);
  fraction.front() = '.';
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return std::to_string(thousandths / 1000) + fraction + " s";
}

std::string what_relaxes(const Mode& mode, const Formation& formation,
                         std::span<const Card* const> members) {
  if (std::ranges::max(members, {}, &Card::wait)->wait < formation.after) {
    if (formation.is_complete()) return "when its shape opens";
    return formation.fill == Formation::Fill::bots ? "when bots may fill in"
                                                   : "when it may start short-handed";
  }
  DatacenterSet common = all_datacenters;
  bool has_met = false;
  for (const Card* one : members) {
    common &= one->datacenters;
    for (const Card* other : members) {
      if (one == other) continue;
      if (!windows_allow(*one, *other)) return "as the window widens";
      if (const DimensionRule* rule = objecting_dimension(mode, *one, *other)) {
        return "as the rule on " + (rule->attribute.empty() ? "solos" : rule->attribute) +
               " relaxes";
      }
      has_met = has_met || met_recently(*one, *other);
    }
  }
  if (common == 0) return "as the ping limit widens";
  return has_met ? "when recent opponents may meet again" : "as the rules relax";
}

}  // namespace

std::string shared_values(const Mode& mode, const TicketRecord& ticket) {
  std::string values;
  for (const std::string& name : mode.rules().same) {
    const std::string_view value = ticket.attribute(name);
    if (!value.empty()) append(values, name + "=" + std::string{value});
  }
  return values;
}

std::string pool_name(const Mode& mode, const TicketRecord& ticket) {
  std::string name = mode.rules().name;
  append(name, ticket.ranked ? "ranked" : "casual");
  if (mode.rules().full_party_only_vs_full_party && ticket.party_size == mode.team_size())
    append(name, "full parties");
  if (const std::string values = shared_values(mode, ticket); !values.empty()) append(name, values);
  return name;
}

std::string shortage(const Mode& mode, std::span<const Card* const> cards) {
  Supply supply;
  supply.start(mode);
  for (const Card* card : cards) supply.add(*card);

  std::string needs;
  std::size_t named = 0;
  const auto need = [&](std::size_t seats, const auto& seats_of, const std::string& what) {
    for (const Card* card : cards) seats -= std::min<std::size_t>(seats, seats_of(*card));
    if (seats > 0) append(needs, std::to_string(seats) + " " + what);
    named += seats;
  };
  for (std::size_t role = 0; role < mode.roles().size(); ++role) {
    const auto bit = static_cast<RoleSet>(1U << role);
    const auto players_for_it = [bit](const Card& card) {
      const auto accept =
          std::ranges::count_if(card.roles, [bit](RoleSet roles) { return (roles & bit) != 0; });
      return static_cast<std::size_t>(accept) + card.kind.seats - card.kind.players;
    };
    need(mode.roles().seats(bit) * mode.team_count(), players_for_it,
         mode.rules().roles[role].name);
  }
  for (std::size_t faction = 0; faction < mode.rules().factions.size() && named == 0; ++faction) {
    const auto bit = static_cast<FactionSet>(1U << faction);
    const auto players_for_it = [bit](const Card& card) {
      return (card.kind.factions & bit) != 0 ? card.kind.seats : 0U;
    };
    need(mode.layout().seats(bit), players_for_it, "for " + mode.rules().factions[faction].name);
  }
  if (const std::size_t missing = mode.seats() - supply.most_seats(); missing > named) {
    append(needs, std::to_string(missing - named) +
                      (missing - named == 1 ? " more player" : " more players"));
  }
  if (!needs.empty()) return "needs " + needs;

  const auto has_parties = [&](const Formation& formation) {
    return supply.has_parties_for(formation) && supply.most_packed() == mode.seats();
  };
  return std::ranges::any_of(mode.complete_formations(), has_parties)
             ? "needs others: those that it could meet do not make a match together"
             : "needs parties of other sizes to fill the teams";
}

std::string prospect(const Mode& mode, Duration in, const Formation& formation,
                     std::span<const Card* const> members) {
  return "matches in " + in_seconds(in) + " " + what_relaxes(mode, formation, members);
}

std::string_view rule_between(const Mode& mode, const Card& one, const Card& other) {
  const bool is_mutual = mode.rules().window_rule == WindowRule::mutual;
  // Under `oldest`, a third ticket could bring a wider window. This judges the two by themselves.
  const bool is_near = is_mutual ? windows_allow(one, other)
                                 : one.ignores_window || other.ignores_window ||
                                       std::abs(one.rating - other.rating) <=
                                           mode.window(std::max(one.wait, other.wait));
  if (!is_near) return "window";
  if ((one.datacenters & other.datacenters) == 0) return "ping";
  if (either_blocks(one, other)) return "block";
  if (must_face_again(mode, one, other)) return "recent";
  const DimensionRule* const rule = objecting_dimension(mode, one, other);
  if (rule == nullptr) return {};
  return rule->kind == DimensionRule::Kind::solos_apart ? std::string_view{"solos_apart"}
                                                        : rule->attribute;
}

}  // namespace muster::matching
