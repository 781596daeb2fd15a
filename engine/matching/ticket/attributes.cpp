#include "muster/attributes.hpp"

#include <stdexcept>

#include "matching/ticket/item_list.hpp"
#include "matching/ticket/ticket_record.hpp"

namespace muster::attributes {

std::string rating(std::string_view role, std::string_view mode) {
  std::string name = "rating";
  if (!role.empty()) name.append(".").append(role);
  if (!mode.empty()) name.append("@").append(mode);
  return name;
}

RatingInPlay rating_in(const Ticket& ticket, std::size_t player, std::string_view mode,
                       std::string_view role) {
  const matching::TicketRecord& record = matching::TicketRecord::of(ticket);
  if (player >= record.party_size) throw std::out_of_range{"the ticket has no such player"};
  const double usual = matching::from_points(record.player_ratings()[player]);
  if (!record.has_variants) return {usual};
  const auto given = [&](std::string_view in_role, std::string_view in_mode) {
    return matching::number_in(ticket.attribute(rating(in_role, in_mode), player));
  };
  if (!role.empty()) {
    if (const auto number = given(role, mode)) return {*number, true};
    if (const auto number = given(role, {})) return {*number, true};
  }
  return {given({}, mode).value_or(usual)};
}

}  // namespace muster::attributes
