#include "matching/rules/rating_window.hpp"

#include <string>

#include "matching/rules/attribute_reader.hpp"
#include "muster/attributes.hpp"

namespace muster::matching {
namespace {

AttributeReader deviation_reader() {
  return {std::string{attributes::deviation},
          AttributeReader::Type::number,
          {},
          {PartyValue::most, IfMissing::any}};
}

}  // namespace

std::optional<Objection> RatingWindow::objection_to(const TicketRecord& ticket) const {
  if (ticket.ignores_window && !allows_override_) {
    return Objection{Code::window_override_not_allowed,
                     "ignore_window needs allow_window_override in the mode's rules"};
  }
  return reads_deviation() ? deviation_reader().objection_to(ticket) : std::nullopt;
}

double RatingWindow::extra_of(const TicketRecord& ticket) const {
  if (!reads_deviation()) return 0;
  return extra_for(deviation_reader().number_of(ticket, 0).value_or(0));
}

}  // namespace muster::matching
