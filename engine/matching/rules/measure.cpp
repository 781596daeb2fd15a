#include "matching/rules/measure.hpp"

#include <algorithm>
#include <numeric>

namespace muster::matching {
namespace {

AttributeReader reader_for(const Measure& measure, bool reads_lists) {
  const PartyValue party = measure.reading.party.value_or(PartyValue::own);
  const bool is_number = !reads_lists || measure.attribute == "rating" ||
                         (party >= PartyValue::mean && party <= PartyValue::most);
  return {measure.attribute,
          is_number ? AttributeReader::Type::number : AttributeReader::Type::list,
          measure.reading,
          {PartyValue::own, is_number ? IfMissing::reject : IfMissing::empty},
          true};
}

bool is_of_lists(const Measure& measure, bool counts_items) {
  return counts_items || measure.statistic >= Statistic::count || !measure.items.empty();
}

double median_of(std::span<double> numbers) {
  std::ranges::sort(numbers);
  return std::midpoint(numbers[(numbers.size() - 1) / 2], numbers[numbers.size() / 2]);
}

double deviation_of(std::span<const double> numbers, double mean) {
  double squares = 0;
  for (const double number : numbers) squares += (number - mean) * (number - mean);
  return std::sqrt(squares / static_cast<double>(numbers.size()));
}

// Either is at its extremes with the fewest or the most players, who all have an extreme value.
Interval sum_or_mean(Statistic statistic, double sum, double count, OpenSeats more) {
  Interval result = Interval::none();
  for (const std::size_t players : {std::min(more.least, more.most), more.most}) {
    const auto added = static_cast<double>(players);
    for (const double value : {more.values.low, more.values.high})
      result.include((players == 0 ? sum : sum + added * value) /
                     (statistic == Statistic::sum ? 1 : count + added));
  }
  return result;
}

}  // namespace

CompiledMeasure::CompiledMeasure(const Measure& measure, const ModeRules& rules,
                                 const Layout& layout, bool counts_items, std::size_t& sections)
    : statistic{measure.statistic},
      per_team{measure.per_team},
      between_teams{measure.between_teams},
      factions{layout.set_of(measure.factions)},
      party{measure.reading.party.value_or(PartyValue::own)},
      reader{reader_for(measure, is_of_lists(measure, counts_items))} {
  const auto named = std::ranges::find(rules.roles, measure.role, &Role::name);
  if (named != rules.roles.end()) role = static_cast<RoleSet>(1U << (named - rules.roles.begin()));
  for (const std::string& item : measure.items) only_items.push_back(hash_of_item(item));
  if (is_of_lists(measure, counts_items)) source = Source::items;
  if (measure.attribute == "ping") source = Source::ping;
  if (has_section()) section = sections++;
}

void CompiledMeasure::compile(const TicketRecord& ticket, CompiledValues& values) const {
  if (!has_section()) return;
  const auto is_unwanted = [this](std::uint64_t item) {
    return !only_items.empty() && std::ranges::count(only_items, item) == 0;
  };
  const std::size_t begin = values.size();
  for (std::size_t player = 0; player < ticket.party_size; ++player) {
    if (source == Source::numbers) {
      values.push_back(to_word(reader.number_of(ticket, player).value_or(std::nan(""))));
      continue;
    }
    values.push_back(left_out);
    const std::ptrdiff_t first = std::ssize(values);
    if (!reader.append_items(ticket, player, values)) continue;
    values.erase(std::remove_if(values.begin() + first, values.end(), is_unwanted), values.end());
    values.begin()[first - 1] = static_cast<std::uint64_t>(std::ssize(values) - first);
  }
  end_section(values, section, begin);
}

std::optional<Interval> statistic_of(Statistic statistic, std::span<double> numbers,
                                     OpenSeats more) {
  const Interval supply = more.values;
  const std::size_t open = supply.low > supply.high ? 0 : more.most;
  const auto count = static_cast<double>(numbers.size());
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  if (numbers.empty() && statistic != Statistic::sum) {
    if (open == 0) return std::nullopt;
    const bool is_a_spread = statistic == Statistic::range || statistic == Statistic::deviation;
    return more.least == 0 || is_a_spread ? Interval{} : supply;
  }
  if (statistic == Statistic::sum || statistic == Statistic::mean) {
    if (open == 0) return Interval::exactly(statistic == Statistic::sum ? sum : sum / count);
    return sum_or_mean(statistic, sum, count, more);
  }
  const auto [least, most] = std::ranges::minmax(numbers);
  const Interval ever = open == 0
                            ? Interval{least, most}
                            : Interval{std::min(least, supply.low), std::max(most, supply.high)};
  switch (statistic) {
    case Statistic::least:
      return Interval{ever.low, least};
    case Statistic::most:
      return Interval{most, ever.high};
    case Statistic::range:
      return Interval{most - least, ever.high - ever.low};
    case Statistic::median:
      return open > 0 ? ever : Interval::exactly(median_of(numbers));
    default:
      assert(statistic == Statistic::deviation);
      if (open > 0) return Interval{0, ever.high - ever.low};
      return Interval::exactly(deviation_of(numbers, sum / count));
  }
}

// A team that may yet have no value at all is unbounded, so it never narrows the result.
std::optional<Interval> statistic_of(Statistic statistic, std::span<const Interval> teams,
                                     std::vector<double>& scratch) {
  Interval lows = Interval::none();
  Interval highs = Interval::none();
  scratch.clear();
  for (const Interval& team : teams) {
    lows.include(team.low);
    highs.include(team.high);
    if (team.low == team.high) scratch.push_back(team.low);
  }
  if (scratch.size() == teams.size()) return statistic_of(statistic, scratch);
  if (std::ranges::all_of(teams, &Interval::is_unknown)) return Interval{};
  if (statistic == Statistic::least) return Interval{lows.low, highs.low};
  if (statistic == Statistic::most) return Interval{lows.high, highs.high};
  if (statistic == Statistic::range)
    return Interval{std::max(lows.high - highs.low, 0.0), highs.high - lows.low};
  return Interval{};
}

}  // namespace muster::matching
