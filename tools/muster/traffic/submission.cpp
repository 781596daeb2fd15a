#include "traffic/submission.hpp"

namespace muster::cli {

const TicketRequest& Submission::of(const Traffic& traffic, const Arrival& ticket,
                                    std::size_t number) {
  start(traffic, ticket);
  for (std::size_t position = 0; position < ticket.party_size; ++position)
    add(traffic, ticket, position);
  return finish(ticket, number);
}

const TicketRequest& Submission::of(const Traffic& traffic, const Arrival& ticket,
                                    std::size_t number, std::span<const Seated> seated) {
  start(traffic, ticket);
  for (const Seated& player : seated) {
    add(traffic, ticket, player.position);
    if (player.role) players_.back().roles = {&*player.role, 1};
  }
  return finish(ticket, number);
}

void Submission::start(const Traffic& traffic, const Arrival& arrival) {
  players_.clear();
  attributes_.clear();
  recent_.clear();
  blocked_.clear();
  const std::vector<std::string>& values = traffic.attribute_values[arrival.attributes];
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (!values[at].empty())
      attributes_.push_back(
          {traffic.vocabulary.modes[arrival.mode].ticket_attributes[at], values[at]});
  }
}

void Submission::add(const Traffic& traffic, const Arrival& arrival, std::size_t position) {
  const Person& person = traffic.players_of(arrival)[position];
  const Extras& extras = traffic.extras[person.extras];
  for (const auto& [name, text] : extras.attributes)
    attributes_.push_back({name, text, players_.size()});
  players_.push_back({.id = person.id,
                      .rating = person.rating,
                      .roles = extras.roles,
                      .pings = extras.pings,
                      .streak = extras.streak});
  recent_.insert(recent_.end(), extras.recent.begin(), extras.recent.end());
  blocked_.insert(blocked_.end(), extras.blocked.begin(), extras.blocked.end());
}

const TicketRequest& Submission::finish(const Arrival& arrival, std::size_t number) {
  return request_ = {.mode = static_cast<ModeId>(arrival.mode),
                     .players = players_,
                     .attributes = attributes_,
                     .ranked = arrival.ranked,
                     .ignore_window = arrival.ignore_window,
                     .queued_at = arrival.time,
                     .trace = TraceId{number},
                     .recent = recent_,
                     .blocked = blocked_,
                     .no_fill = arrival.no_fill};
}

}  // namespace muster::cli
