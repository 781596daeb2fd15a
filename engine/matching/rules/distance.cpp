#include "matching/rules/distance.hpp"

#include <charconv>
#include <cmath>

namespace muster::matching {

std::optional<Objection> Distance::objection_to(const TicketRecord& ticket) const {
  if (parse_mean(ticket)) return std::nullopt;
  return Objection{Code::invalid_attribute, "every player needs a number in " + attribute()};
}

void Distance::compile(const TicketRecord& ticket, CompiledValues& values) const {
  values[number()] = std::bit_cast<std::uint64_t>(parse_mean(ticket).value());
}

std::optional<double> Distance::parse_mean(const TicketRecord& ticket) const {
  double mean = 0;
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    const std::string_view text = ticket.attribute(attribute(), player);
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value))
      return std::nullopt;
    mean += value / ticket.party_size;
  }
  return mean;
}

}  // namespace muster::matching
