#include "support/model_ticket.hpp"

namespace muster::test {
namespace {

std::string as_list(const std::set<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += item + "|";
  return list;
}

std::string as_text(std::optional<int> number) {
  return number ? std::to_string(*number) : "";
}

}  // namespace

ModelRequest::ModelRequest(const FullTicket& ticket) : ticket_{ticket} {
  for (const ModelPlayer& player : ticket.players) {
    set("skill", as_text(player.skill), players_.size());
    set("kit", as_list(player.kit), players_.size());
    players_.push_back({.id = player.id,
                        .rating = player.rating,
                        .roles = player.roles,
                        .pings = player.pings,
                        .streak = player.streak});
  }
  set("input", ticket.input);
  set("maps", as_list(ticket.maps));
  set("level", as_text(ticket.level));
  set("faction", ticket.faction);
  set("min_rating", as_text(ticket.min_rating));
  set("max_level", as_text(ticket.max_level));
  set("accept_input", ticket.accept_input);
}

void ModelRequest::set(const std::string& name, const std::string& value,
                       std::optional<std::size_t> player) {
  if (!value.empty())
    attributes_.push_back({*texts_.insert(name).first, *texts_.insert(value).first, player});
}

TicketRequest ModelRequest::request() const {
  return {.players = players_,
          .attributes = attributes_,
          .ignore_window = ticket_.ignores_window,
          .queued_at = ticket_.queued_at,
          .recent = ticket_.recent,
          .blocked = ticket_.blocked,
          .no_fill = ticket_.no_fill};
}

}  // namespace muster::test
