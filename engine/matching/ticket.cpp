#include "muster/ticket.hpp"

#include <stdexcept>

#include "matching/ticket_record.hpp"

namespace muster {

TicketId Ticket::id() const {
  return record_->id;
}

TraceId Ticket::trace() const {
  return record_->has_trace ? record_->trace : static_cast<TraceId>(record_->id);
}

PartyId Ticket::party() const {
  return record_->party;
}

ModeId Ticket::mode() const {
  return record_->mode;
}

bool Ticket::ranked() const {
  return record_->ranked;
}

bool Ticket::ignores_window() const {
  return record_->ignores_window;
}

Time Ticket::queued_at() const {
  return record_->queued_at;
}

double Ticket::rating() const {
  return matching::from_points(record_->rating);
}

std::span<const PlayerId> Ticket::players() const {
  return record_->players();
}

Player Ticket::player(std::size_t index) const {
  if (index >= record_->party_size) throw std::out_of_range{"the ticket has no such player"};
  return record_->player(index);
}

std::string_view Ticket::attribute(std::string_view name) const {
  return record_->attribute(name);
}

std::string_view Ticket::payload() const {
  return record_->payload();
}

}  // namespace muster
