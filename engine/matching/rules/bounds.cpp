#include "matching/rules/bounds.hpp"

#include <algorithm>
#include <set>

namespace muster::matching {
namespace {

/// Beyond this, a group is judged as a whole, which is as exact but prunes later.
constexpr std::size_t most_alternatives = 16;
/// The last stage holds any further steps.
constexpr std::size_t most_stages = 8;

}  // namespace

Bounds::Bounds(const ModeRules& rules, const Layout& layout, const RuleSet& group_rules)
    : sections_{rules.dimensions.size()} {
  for (const Bound& bound : rules.bounds) add(bound, rules, layout);
  add_built_in(rules, layout, group_rules);
  judges_groups_ = !std::ranges::all_of(measures_, &CompiledMeasure::is_for_each_team);
  judges_teams_ = names_factions_ || !rules.plugins.team_rules.empty() ||
                  std::ranges::any_of(measures_, &CompiledMeasure::is_for_each_team);
  const auto is_on_a_whole_team = [this](const Node& node) {
    if (node.is_group()) return false;
    const CompiledMeasure& measure = measures_[node.measure];
    const bool only_grows =
        measure.statistic >= Statistic::count || measure.statistic == Statistic::range;
    return (measure.is_for_each_team() || names_factions_) &&
           (!only_grows || node.at_least || node.reference || measure.between_teams);
  };
  judges_whole_teams_ =
      !rules.plugins.team_rules.empty() || std::ranges::any_of(nodes_, is_on_a_whole_team);
  for (const Preference& preference : rules.preferences) {
    preferences_.push_back({add(preference.measure, rules, layout), preference.weight});
    prefers_a_split_ = prefers_a_split_ || measures_.back().is_for_each_team() ||
                       !preference.measure.factions.empty();
  }
  list_alternatives();
}

std::size_t Bounds::add(const Measure& measure, const ModeRules& rules, const Layout& layout,
                        bool counts_items) {
  const CompiledMeasure& added =
      measures_.emplace_back(measure, rules, layout, counts_items, sections_);
  measured_roles_ |= added.role;
  reads_ping_ = reads_ping_ || added.source == CompiledMeasure::Source::ping;
  names_factions_ = names_factions_ || !measure.factions.empty();
  return measures_.size() - 1;
}

void Bounds::add(const Bound& bound, const ModeRules& rules, const Layout& layout) {
  using enum RelaxingLimit::Side;
  Node node{.name = bound.name, .kind = bound.kind, .is_strict = bound.is_strict};
  for (const std::string& name : bound.members) {
    const auto member = std::ranges::find(nodes_, name, &Node::name) - nodes_.begin();
    std::erase(required_, node.members.emplace_back(static_cast<std::size_t>(member)));
  }
  if (!node.is_group()) {
    const bool is_among = bound.kind == Bound::Kind::among;
    node.measure = add(bound.measure, rules, layout, is_among);
    if (const auto* const reference = std::get_if<Measure>(&bound.reference)) {
      node.reference = add(*reference, rules, layout);
    } else {
      node.constant = std::get<double>(bound.reference);
    }
  }
  if (bound.at_least) node.at_least.emplace(*bound.at_least, lower, WaitRule::shortest);
  if (bound.at_most) node.at_most.emplace(*bound.at_most, upper, WaitRule::shortest);
  required_.push_back(nodes_.size());
  nodes_.push_back(std::move(node));
}

void Bounds::add_built_in(const ModeRules& rules, const Layout& layout,
                          const RuleSet& group_rules) {
  using Source = CompiledMeasure::Source;
  const auto cap = [&](std::string_view name, const Measure& measure, const RelaxingLimit& limit,
                       std::optional<Source> source = {}) {
    const std::size_t sections = sections_;
    required_.push_back(nodes_.size());
    nodes_.push_back(
        {.name = std::string{name}, .measure = add(measure, rules, layout), .at_most = limit});
    if (!source) return;
    measures_.back().source = *source;
    sections_ = sections;
  };
  if (rules.max_team_gap) {
    cap("team_gap",
        {.statistic = Statistic::mean, .attribute = "rating", .between_teams = Statistic::range},
        {*rules.max_team_gap, RelaxingLimit::Side::upper, WaitRule::shortest,
         rules.team_gap_growth_per_second},
        Source::team_rating);
  }
  const RatingWindow& window = group_rules.window;
  if (window.is_mutual() && window.limit().needs_whole_match())
    cap(RatingWindow::name(), {Statistic::range, "rating"}, window.limit(), Source::ticket_rating);
  if (const auto& ping = group_rules.ping; ping && ping->limit().needs_whole_match())
    cap(PingLimit::name(), {Statistic::each, "ping", {rules.party_ping}}, ping->limit());
  for (const Distance& distance : group_rules.distances) {
    if (!distance.within().needs_whole_match()) continue;
    const DimensionRule& rule = rules.dimensions[distance.number()];
    Measure range{Statistic::range, rule.attribute, rule.reading};
    range.reading.party = range.reading.party.value_or(*Distance::usual_reading().party);
    cap(rule.attribute, range, distance.within());
  }
}

std::vector<Bounds::Conjunction> Bounds::multiply_out(const Conjunction& nodes) const {
  std::vector<Conjunction> product(1);
  for (const std::size_t number : nodes) {
    const Node& node = nodes_[number];
    std::vector<Conjunction> factor;
    if (node.kind == Bound::Kind::all_of) factor = multiply_out(node.members);
    for (const std::size_t member : node.members) {
      if (node.kind == Bound::Kind::any_of)
        std::ranges::move(multiply_out({member}), std::back_inserter(factor));
    }
    if (factor.empty() || factor.size() * product.size() > most_alternatives) factor = {{number}};
    for (const Conjunction& before : std::exchange(product, {})) {
      for (const Conjunction& more : factor)
        std::ranges::copy(more, std::back_inserter(product.emplace_back(before)));
    }
  }
  return product;
}

// A newcomer and a ticket that needs a later step may each suit the anchor, but not each other.
void Bounds::list_alternatives() {
  std::set<Duration> stages{Duration{}};
  for (const Node& node : nodes_) {
    for (const auto& limit : {node.at_least, node.at_most}) {
      if (!limit || limit->by() == WaitRule::longest || measures_[node.measure].is_for_each_team())
        continue;
      for (const LimitStep& step : limit->steps()) stages.insert(step.after);
    }
  }
  while (stages.size() > most_stages) stages.erase(std::prev(stages.end()));
  alternatives_.clear();
  for (const Duration from : stages) {
    const auto next = stages.upper_bound(from);
    for (Conjunction& nodes : multiply_out(required_))
      alternatives_.push_back(
          {std::move(nodes), from, next == stages.end() ? Duration::max() : *next});
  }
}

std::optional<Objection> Bounds::objection_to(const TicketRecord& ticket) const {
  for (const CompiledMeasure& measure : measures_) {
    if (!measure.has_section()) continue;
    if (auto objection = measure.reader.objection_to(ticket)) return objection;
  }
  return std::nullopt;
}

void Bounds::compile(const TicketRecord& ticket, CompiledValues& values) const {
  for (const CompiledMeasure& measure : measures_) measure.compile(ticket, values);
}

void Bounds::waive(std::string_view name) {
  std::erase_if(required_, [&](std::size_t node) {
    return nodes_[node].name == name || name == Bounds::name();
  });
  list_alternatives();
}

}  // namespace muster::matching
