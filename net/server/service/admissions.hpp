#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "muster/hub.hpp"
#include "server/service/outcomes.hpp"

namespace muster::net {

/// Lets a request answer for its tickets' admission, which the hub reports to its listener.
class Admissions {
 public:
  /// Tickets must be submitted with nothing else in between, so that their ids are a range.
  void expect(TicketId ticket) {
    if (first_ == TicketId{}) first_ = ticket;
    last_ = ticket;
  }

  /// False if the ticket is not expected.
  [[nodiscard]] bool take(const Rejected& event) {
    if (event.ticket.id() < first_ || event.ticket.id() > last_) return false;
    rejections_[event.ticket.id()] =
        outcome_of(Refusal{event.code, event.reason, event.retry_after});
    return true;
  }

  /// Admits, and corrects the outcomes that name a ticket which was rejected.
  void settle(Hub& hub, Time now, std::span<wire::Outcome> outcomes) {
    hub.admit(now);
    for (wire::Outcome& outcome : outcomes) {
      if (rejections_.empty()) break;
      const auto rejection = rejections_.find(TicketId{outcome.id});
      if (rejection != rejections_.end()) outcome = rejection->second;
    }
    *this = {};
  }

  wire::Outcome last_update;

 private:
  TicketId first_{};
  TicketId last_{};
  std::map<TicketId, wire::Outcome> rejections_;
};

}  // namespace muster::net
