#include "support/bound_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace muster::test {
namespace {

constexpr double tolerance = 1e-9;

std::optional<double> own_number(Party ticket, const ModelPlayer& player,
                                 const std::string& attribute, const AttributeReading& reading,
                                 DatacenterId place) {
  if (attribute == "rating") return player.rating;
  if (attribute == "level") return ticket->level;
  if (attribute == "ping")
    return std::ranges::find(player.pings, place, &Ping::datacenter)->time.count() / 1000.0;
  if (player.skill || !reading.default_value) return player.skill;
  return std::stod(*reading.default_value);
}

std::set<std::string> kit_of(Party ticket, const ModelPlayer& player, PartyValue party) {
  std::set<std::string> kit = player.kit;
  for (const ModelPlayer& mate : ticket->players) {
    if (party == PartyValue::all_items) kit.insert(mate.kit.begin(), mate.kit.end());
    if (party == PartyValue::common_items)
      std::erase_if(kit, [&](const std::string& item) { return !mate.kit.contains(item); });
  }
  return kit;
}

}  // namespace

double limit_for(const Limit& limit, int sign, WaitRule usual, Party ticket,
                 const std::vector<Party>& group, Time now) {
  const WaitRule by = limit.relaxation.by.value_or(usual);
  if (by == WaitRule::longest) ticket = std::ranges::min(group, {}, &FullTicket::queued_at);
  if (by == WaitRule::shortest || ticket == nullptr)
    ticket = std::ranges::max(group, {}, &FullTicket::queued_at);
  const std::chrono::duration<double> wait = now - ticket->queued_at;
  double value = sign * limit.start + limit.relaxation.per_second * wait.count();
  for (const LimitStep& step : limit.relaxation.steps) {
    if (now - ticket->queued_at >= step.after) value = std::max(value, sign * step.value);
  }
  return sign * value;
}

std::vector<double> numbers_of(Party ticket, const std::string& attribute,
                               const AttributeReading& reading, DatacenterId place) {
  std::vector<double> own;
  for (const ModelPlayer& player : ticket->players) {
    if (const auto number = own_number(ticket, player, attribute, reading, place))
      own.push_back(*number);
  }
  const PartyValue party = reading.party.value_or(PartyValue::own);
  if (own.empty() || party == PartyValue::own) return own;
  const double mean = std::reduce(own.begin(), own.end()) / static_cast<double>(own.size());
  const auto [least, most] = std::ranges::minmax(own);
  own.assign(ticket->players.size(), party == PartyValue::mean    ? mean
                                     : party == PartyValue::least ? least
                                                                  : most);
  return own;
}

bool BoundModel::all_hold() const {
  const auto is_member = [this](const Bound& bound) {
    return std::ranges::any_of(rules_.bounds, [&](const Bound& group) {
      return std::ranges::count(group.members, bound.name) > 0;
    });
  };
  return std::ranges::all_of(rules_.bounds,
                             [&](const Bound& bound) { return is_member(bound) || holds(bound); });
}

bool BoundModel::group_holds(const Bound& bound) const {
  const auto holding = std::ranges::count_if(bound.members, [this](const std::string& name) {
    return holds(*std::ranges::find(rules_.bounds, name, &Bound::name));
  });
  if (bound.kind == Bound::Kind::all_of) return holding == std::ssize(bound.members);
  if (bound.kind == Bound::Kind::any_of) return holding > 0;
  return holding == (bound.kind == Bound::Kind::one_of ? 1 : 0);
}

bool BoundModel::holds(const Bound& bound) const {
  if (!bound.members.empty()) return group_holds(bound);
  const auto* const measure = std::get_if<Measure>(&bound.reference);
  std::optional<Items> among;
  std::vector<double> reference{measure == nullptr ? std::get<double>(bound.reference) : 0};
  if (bound.kind == Bound::Kind::among) {
    among = items_of(measure->statistic, lists_of(*measure, {}).front());
  } else if (measure != nullptr) {
    reference = take(*measure);
  }
  const auto keeps = [&](const std::optional<Limit>& limit, int sign, double value) {
    return !limit ||
           sign * (limit_for(*limit, sign, WaitRule::shortest, nullptr, everybody(teams_), now_) -
                   value) >=
               (bound.is_strict ? tolerance : -tolerance);
  };
  return reference.empty() || std::ranges::all_of(take(bound.measure, among), [&](double value) {
           value -= reference.front();
           if (bound.kind == Bound::Kind::distance) value = std::abs(value);
           return keeps(bound.at_least, -1, value) && keeps(bound.at_most, 1, value);
         });
}

std::vector<BoundModel::Value> BoundModel::values_of(const Measure& measure, Party ticket,
                                                     const std::optional<Items>& among) const {
  std::vector<Value> values;
  const bool has_items = measure.attribute == "kit" || measure.attribute == "player";
  for (const double number : has_items
                                 ? std::vector<double>{}
                                 : numbers_of(ticket, measure.attribute, measure.reading, place_))
    values.push_back({number, {std::to_string(number)}});
  for (const ModelPlayer& player :
       std::span{ticket->players}.first(has_items ? ticket->players.size() : 0)) {
    Items items = measure.attribute == "kit"
                      ? kit_of(ticket, player, measure.reading.party.value_or(PartyValue::own))
                      : Items{std::to_string(static_cast<std::uint64_t>(player.id))};
    std::erase_if(items, [&](const std::string& item) {
      return (!measure.items.empty() && std::ranges::count(measure.items, item) == 0) ||
             (among && !among->contains(item));
    });
    values.push_back({static_cast<double>(items.size()), items});
  }
  if (measure.role.empty()) return values;
  std::vector<Value> in_role;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const auto role = static_cast<std::size_t>(ticket->players[at].roles.at(0));
    if (rules_.roles[role].name == measure.role) in_role.push_back(values[at]);
  }
  return in_role;
}

std::vector<std::vector<BoundModel::Value>> BoundModel::lists_of(
    const Measure& measure, const std::optional<Items>& among) const {
  const bool is_by_team = measure.per_team || measure.between_teams;
  std::vector<std::vector<Value>> lists(is_by_team ? 0 : 1);
  for (std::size_t team = 0; team < teams_.size(); ++team) {
    if ((!measure.factions.empty() &&
         std::ranges::count(measure.factions, rules_.factions[factions_[team]].name) == 0) ||
        ((rules_.pack_teams || rules_.bot_fill_after) && teams_[team].empty()))
      continue;
    if (is_by_team) lists.emplace_back();
    for (const Party ticket : teams_[team])
      std::ranges::copy(values_of(measure, ticket, among), std::back_inserter(lists.back()));
  }
  return lists;
}

std::vector<double> BoundModel::take(const Measure& measure,
                                     const std::optional<Items>& among) const {
  std::vector<Value> results;
  for (const std::vector<Value>& list : lists_of(measure, among)) {
    if (measure.statistic == Statistic::each) {
      results.insert(results.end(), list.begin(), list.end());
    } else if (const auto result = statistic_of(measure.statistic, list)) {
      results.push_back({*result});
    }
  }
  std::vector<double> numbers;
  if (!measure.between_teams) {
    std::ranges::transform(results, std::back_inserter(numbers), &Value::number);
  } else if (const auto result = statistic_of(*measure.between_teams, results)) {
    numbers.push_back(*result);
  }
  return numbers;
}

BoundModel::Items BoundModel::items_of(Statistic statistic, const std::vector<Value>& values) {
  Items all;
  for (const Value& value : values) all.insert(value.items.begin(), value.items.end());
  for (const Value& value : values) {
    if (statistic == Statistic::common)
      std::erase_if(all, [&](const std::string& item) { return !value.items.contains(item); });
  }
  return all;
}

std::optional<double> BoundModel::statistic_of(Statistic statistic,
                                               const std::vector<Value>& values) {
  using enum Statistic;
  std::vector<double> numbers;
  std::ranges::transform(values, std::back_inserter(numbers), &Value::number);
  std::ranges::sort(numbers);
  const double total = std::reduce(numbers.begin(), numbers.end());
  const auto items =
      static_cast<double>(statistic > count ? items_of(statistic, values).size() : 0);
  if (statistic == sum) return total;
  if (statistic == count)
    return std::ranges::count_if(values, [](const Value& value) { return !value.items.empty(); });
  if (statistic == distinct) return items;
  if (statistic == repeats)
    return std::accumulate(values.begin(), values.end(), -items,
                           [](double before, const Value& value) {
                             return before + static_cast<double>(value.items.size());
                           });
  if (values.empty()) return std::nullopt;
  const double average = total / static_cast<double>(numbers.size());
  double squares = 0;
  for (const double number : numbers) squares += std::pow(number - average, 2);
  switch (statistic) {
    case mean:
      return average;
    case least:
      return numbers.front();
    case most:
      return numbers.back();
    case range:
      return numbers.back() - numbers.front();
    case median:
      return (numbers[numbers.size() / 2] + numbers[(numbers.size() - 1) / 2]) / 2;
    case deviation:
      return std::sqrt(squares / static_cast<double>(numbers.size()));
    default:
      return items;
  }
}

}  // namespace muster::test
