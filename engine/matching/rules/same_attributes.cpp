#include "matching/rules/same_attributes.hpp"

namespace muster::matching {

std::optional<Objection> SameAttributes::objection_to(const TicketRecord& ticket) const {
  for (const std::string& name : names_) {
    const std::string_view shared = ticket.attribute(name, 0);
    for (std::size_t player = 1; player < ticket.party_size; ++player) {
      if (ticket.attribute(name, player) != shared)
        return Objection{Code::invalid_attribute, "the players of a party must agree on " + name};
    }
  }
  return std::nullopt;
}

void SameAttributes::append_to_pool_key(const TicketRecord& ticket, std::string& text) const {
  for (const std::string& name : names_) {
    const std::string_view value = ticket.attribute(name, 0);
    text.push_back(static_cast<char>(value.size()));
    text.append(value);
  }
}

std::string SameAttributes::describe(const TicketRecord& ticket) const {
  std::string text;
  for (const std::string& name : names_) {
    if (const std::string_view value = ticket.attribute(name, 0); !value.empty())
      text.append(text.empty() ? "" : ", ").append(name).append("=").append(value);
  }
  return text;
}

}  // namespace muster::matching
