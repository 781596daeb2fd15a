#include "matching/rules/distance.hpp"

namespace muster::matching {

void Distance::compile(const TicketRecord& ticket, CompiledValues& values) const {
  MutualRange range;
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    if (const std::optional<double> own = reader().number_of(ticket, player)) range.add(*own, 0);
  }
  const std::size_t begin = values.size();
  if (range.lowest <= range.highest) values.push_back(to_word(range.lowest));
  if (range.lowest < range.highest) values.push_back(to_word(range.highest));
  end_section(values, number(), begin);
}

}  // namespace muster::matching
