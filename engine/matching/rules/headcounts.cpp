#include "matching/rules/headcounts.hpp"

#include <algorithm>
#include <cmath>

namespace muster::matching {
namespace {

/// How many of `seats` can be taken by the players whom the bound counts, or else by the others,
/// however long they wait.
std::size_t room_under(const Bounds::Node& bound, bool is_on_the_others, std::size_t seats) {
  constexpr double rounding = 1e-6;
  const auto all = static_cast<double>(seats);
  const double most = is_on_the_others ? all - bound.at_least->after(limits::duration)
                                       : bound.at_most->after(limits::duration);
  const double whole = bound.is_strict ? std::ceil(most) - 1 : std::floor(most + rounding);
  return static_cast<std::size_t>(std::clamp(whole, 0.0, all));
}

}  // namespace

Headcounts::Headcounts(const Bounds& bounds, const Layout& layout) {
  for (const std::size_t number : bounds.required()) {
    const Bounds::Node& node = bounds.nodes()[number];
    if (node.kind != Bound::Kind::value) continue;
    const CompiledMeasure& measure = bounds.measures()[node.measure];
    if (measure.statistic == Statistic::count && measure.has_section() && measure.role == 0 &&
        !measure.between_teams && (measure.per_team || measure.factions == layout.any()) &&
        layout.largest_team() <= most_team_size && counts_.size() < most_counts)
      counts_.push_back({number, measure.section});
  }
  list_caps(bounds, layout);
}

void Headcounts::list_caps(const Bounds& bounds, const Layout& layout) {
  caps_.clear();
  for (std::size_t count = 0; count < counts_.size(); ++count) {
    const std::size_t node = counts_[count].node;
    if (std::ranges::count(bounds.required(), node) == 0) continue;
    if (bounds.nodes()[node].at_most) caps_.push_back({count, false});
    if (bounds.nodes()[node].at_least) caps_.push_back({count, true});
  }

  rooms_.resize((layout.teams().size() + 1) * caps());
  for (std::size_t cap = 0; cap < caps(); ++cap) {
    const auto [count, is_on_the_others] = caps_[cap];
    const Bounds::Node& bound = bounds.nodes()[counts_[count].node];
    const CompiledMeasure& measure = bounds.measures()[bound.measure];
    std::size_t in_teams = 0;
    std::size_t place = cap;
    for (const Layout::Team& team : layout.teams()) {
      const bool is_bound = measure.per_team && (team.bit & measure.factions) != 0;
      rooms_[place] = is_bound ? room_under(bound, is_on_the_others, team.size) : team.size;
      in_teams += rooms_[place];
      place += caps();
    }
    rooms_[place] = measure.per_team ? in_teams : room_under(bound, is_on_the_others, in_teams);
  }
}

std::uint16_t Headcounts::count(const TicketRecord& ticket) const {
  unsigned headcounts = 0;
  for (unsigned one = 1; const Count& count : counts_) {
    for (Section rest = section_of(ticket.compiled_values(), count.section); !rest.empty();) {
      const std::optional<Section> items = CompiledMeasure::take_items(rest);
      headcounts += items && !items->empty() ? one : 0;
    }
    one <<= bits_of_a_count;
  }
  return static_cast<std::uint16_t>(headcounts);
}

}  // namespace muster::matching
