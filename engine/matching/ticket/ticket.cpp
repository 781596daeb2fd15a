#include "muster/ticket.hpp"

#include <stdexcept>
#include <string>

#include "matching/ticket/encoded_ticket.hpp"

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

bool Ticket::no_fill() const {
  return record_->no_fill;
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

std::string_view Ticket::attribute(std::string_view name, std::size_t player) const {
  return record_->attribute(name, player);
}

std::vector<Attribute> Ticket::attributes() const {
  return record_->attributes();
}

std::span<const PlayerId> Ticket::recent() const {
  return record_->recent();
}

std::span<const PlayerId> Ticket::blocked() const {
  return record_->blocked();
}

std::string_view Ticket::payload() const {
  return record_->payload();
}

struct SavedTicket::Contents {
  explicit Contents(const matching::TicketRecord& original)
      : record{original}, request{views.of(*record)} {}

  matching::RecordCopy record;
  matching::RequestViews views;
  TicketRequest request;
};

SavedTicket::SavedTicket(const Ticket& ticket)
    : contents_{std::make_shared<Contents>(*ticket.record_)} {}

SavedTicket::SavedTicket(const TicketRequest& request, TicketId id) {
  if (const auto refusal = matching::check_request(request))
    throw std::invalid_argument{std::string{refusal->message}};
  matching::EncodedTicket ticket{request, matching::CommandKind::enqueue};
  ticket.record().id = id;
  contents_ = std::make_shared<Contents>(ticket.record());
}

Ticket SavedTicket::view() const {
  return (*contents_->record).view();
}

const TicketRequest& SavedTicket::request() const {
  return contents_->request;
}

}  // namespace muster
