#include "flexmatch/rule_bounds.hpp"

#include <algorithm>

#include "files/input_error.hpp"
#include "flexmatch/expression.hpp"

namespace muster::cli::flexmatch {
namespace {

const std::string reference_key = "referenceValue";

class RuleReader {
  using Shape = Expression::Shape;

 public:
  RuleReader(const Object& rule, RuleSet& rule_set) : rule_{rule}, rule_set_{rule_set} {}

  std::vector<Bound> distance() {
    rule_.allow_only({"name", "type", "measurements", reference_key, "minDistance", "maxDistance",
                      "partyAggregation"});
    Bound bound = with_limits("minDistance", "maxDistance");
    bound.kind = Bound::Kind::distance;
    bound.reference = reference_number();
    return for_each_measurement([&](const Expression& measured) {
      bound.measure = numbers_of(measured);
      return as_range_if_possible(bound);
    });
  }

  std::vector<Bound> comparison() {
    rule_.allow_only(
        {"name", "type", "measurements", reference_key, "operation", "partyAggregation"});
    const std::string operation = rule_.text("operation");
    if (std::ranges::count(std::array{"<", "<=", "=", "!=", ">", ">="}, operation) == 0)
      rule_.fail("its operation is not known");
    if (rule_.find(reference_key) == nullptr && rule_.texts("measurements").size() > 1)
      rule_.fail("without a referenceValue, it must have one measurement");
    std::optional<Bound> with_number;  // It takes the rule's expansion, so it is made only once.
    return for_each_measurement([&](const Expression& measured) {
      if (rule_.find(reference_key) == nullptr) return among_themselves(measured, operation);
      if (!measured.has_numbers()) return with_text(measured, operation);
      if (!with_number) with_number = compared_with_number(operation);
      with_number->measure = measured.measure;
      return *with_number;
    });
  }

  std::vector<Bound> batch_distance() {
    rule_.allow_only({"name", "type", "batchAttribute", "maxDistance", "partyAggregation"});
    const Expression values = read_attribute(rule_.text("batchAttribute"), rule_, rule_set_);
    Bound bound = among_themselves(values, "=");
    if (values.has_numbers()) bound.at_most = rule_set_.limit_of(rule_, "maxDistance", Side::upper);
    if (!bound.at_most) rule_.fail("for numbers, it needs a maxDistance");
    return {bound};
  }

  std::vector<Bound> collection() {
    rule_.allow_only({"name", "type", "measurements", reference_key, "operation", "minCount",
                      "maxCount", "partyAggregation"});
    const Bound limits = with_limits("minCount", "maxCount");
    const std::string operation = rule_.text("operation");
    return for_each_measurement([&](const Expression& measured) {
      if (measured.shape != Shape::players || measured.has_numbers())
        rule_.fail("it must measure the players' lists");
      Bound bound = limits;
      bound.measure = measured.measure;
      if (operation == "intersection" && rule_.find(reference_key) == nullptr) {
        bound.measure.statistic = Statistic::common;
      } else if (operation == "contains" && !has_expression_as_reference()) {
        bound.measure.statistic = Statistic::count;
        bound.measure.items = {rule_.text(reference_key)};
      } else if (operation == "reference_intersection_count") {
        count_among_reference(bound);
      } else {
        rule_.fail("its operation is not known, or does not go with its referenceValue");
      }
      return bound;
    });
  }

  std::vector<Bound> latency() {
    rule_.allow_only(
        {"name", "type", "maxLatency", "maxDistance", "distanceReference", "partyAggregation"});
    const Measure ping{.attribute = "ping", .reading = {party_number_of(rule_)}};
    std::vector<Bound> bounds;
    if (const auto most = rule_set_.limit_of(rule_, "maxLatency", Side::upper))
      bounds.push_back({.measure = ping, .at_most = most});
    if (const auto most = rule_set_.limit_of(rule_, "maxDistance", Side::upper)) {
      const std::string from = rule_.text("distanceReference");
      if (from != "min" && from != "avg") rule_.fail(R"(distanceReference must be "min" or "avg")");
      Measure reference = ping;
      reference.statistic = from == "min" ? Statistic::least : Statistic::mean;
      bounds.push_back({.kind = Bound::Kind::distance,
                        .measure = ping,
                        .reference = reference,
                        .at_most = most});
    }
    if (bounds.empty()) rule_.fail("it needs a maxLatency or a maxDistance");
    return bounds;
  }

 private:
  template <class Make>
  std::vector<Bound> for_each_measurement(const Make& make) {
    std::vector<Bound> bounds;
    for (const std::string& text : rule_.texts("measurements"))
      bounds.push_back(make(read_expression(text, rule_, rule_set_)));
    if (bounds.empty()) rule_.fail("it measures nothing");
    return bounds;
  }

  Bound with_limits(const std::string& least, const std::string& most) {
    Bound bound{.at_least = rule_set_.limit_of(rule_, least, Side::lower),
                .at_most = rule_set_.limit_of(rule_, most, Side::upper)};
    if (!bound.at_least && !bound.at_most) rule_.fail("it needs a " + least + " or a " + most);
    return bound;
  }

  [[nodiscard]] const Measure& numbers_of(const Expression& expression) const {
    if (!expression.has_numbers()) rule_.fail("it must measure numbers");
    return expression.measure;
  }

  [[nodiscard]] bool has_expression_as_reference() const {
    const Json* const value = rule_.find(reference_key);
    return value != nullptr && value->is_string() &&
           rule_.text(reference_key).find("teams[") != std::string::npos;
  }

  [[nodiscard]] std::variant<double, Measure> reference_number() const {
    if (!has_expression_as_reference()) return rule_.required_number(reference_key);
    Expression reference = read_expression(rule_.text(reference_key), rule_, rule_set_);
    if (reference.shape == Shape::players && reference.has_numbers() && is_one_seat(reference)) {
      reference.measure.statistic = Statistic::mean;
    } else if (reference.shape != Shape::number) {
      rule_.fail("its referenceValue must be one number");
    }
    return reference.measure;
  }

  [[nodiscard]] bool is_one_seat(const Expression& players) const {
    const auto has_it = [&](const TeamDefinition& team) {
      return team.max_players == 1 && players.measure.factions == std::vector{team.name};
    };
    return players.teams == 1 && std::ranges::any_of(rule_set_.teams(), has_it);
  }

  // The distance from the least to the greatest of the same numbers.
  static Bound as_range_if_possible(Bound bound) {
    const auto* const reference = std::get_if<Measure>(&bound.reference);
    if (reference == nullptr) return bound;
    Measure ours = bound.measure;
    Measure theirs = *reference;
    const auto to_range = [](Measure& measure) {
      return std::exchange(measure.between_teams ? *measure.between_teams : measure.statistic,
                           Statistic::range);
    };
    const std::array ends{to_range(ours), to_range(theirs)};
    if (ours != theirs ||
        !std::ranges::is_permutation(ends, std::array{Statistic::least, Statistic::most}))
      return bound;
    return {.measure = ours, .at_least = bound.at_least, .at_most = bound.at_most};
  }

  Bound compared_with_number(const std::string& operation) {
    Bound bound{.reference = reference_number(),
                .is_strict = operation.size() == 1 ? operation != "=" : operation == "!="};
    const bool is_constant = std::holds_alternative<double>(bound.reference);
    if (operation == "!=") {
      bound.kind = Bound::Kind::distance;
      bound.at_least.emplace();
      return bound;
    }
    const Side side = operation.front() == '<' ? Side::upper : Side::lower;
    Limit limit;
    if (is_constant) limit.start = std::exchange(std::get<double>(bound.reference), 0);
    if (is_constant && operation != "=") limit = *rule_set_.limit_of(rule_, reference_key, side);
    if (!is_constant) bound.kind = Bound::Kind::difference;
    if (operation.front() != '<') bound.at_least = limit;
    if (operation.front() != '>') bound.at_most = limit;
    return bound;
  }

  [[nodiscard]] Bound with_text(const Expression& measured, const std::string& operation) const {
    if (measured.shape != Shape::players || measured.type != PlayerAttribute::Type::string ||
        has_expression_as_reference() || (operation != "=" && operation != "!="))
      rule_.fail("text can only be compared with a given text, by = or !=");
    Bound bound{.measure = measured.measure};
    bound.measure.items = {rule_.text(reference_key)};
    (operation == "=" ? bound.at_least : bound.at_most) = Limit{operation == "=" ? 1.0 : 0.0};
    return bound;
  }

  /// "All the same" or "all different".
  [[nodiscard]] Bound among_themselves(const Expression& measured,
                                       const std::string& operation) const {
    if (operation != "=" && operation != "!=") rule_.fail("that operation needs a referenceValue");
    Bound bound{.measure = measured.measure, .at_most = Limit{}};
    if (measured.shape == Shape::teams && (operation == "=" || measured.teams == 2)) {
      bound.measure.per_team = false;
      bound.measure.between_teams = Statistic::range;
      if (operation == "!=")
        bound = {.measure = bound.measure, .at_least = Limit{}, .is_strict = true};
    } else if (measured.shape != Shape::players || measured.type == PlayerAttribute::Type::list) {
      rule_.fail("what it measures cannot be compared among itself here");
    } else if (operation == "!=") {
      bound.measure.statistic = Statistic::repeats;
    } else {
      bound.measure.statistic = measured.has_numbers() ? Statistic::range : Statistic::distinct;
      bound.at_most->start = measured.has_numbers() ? 0 : 1;
    }
    return bound;
  }

  void count_among_reference(Bound& bound) const {
    if (!has_expression_as_reference()) {
      bound.measure.items = rule_.texts(reference_key);
      if (bound.measure.items.empty()) rule_.fail("its referenceValue is an empty list");
      if (bound.measure.items.front().starts_with('['))
        rule_.fail("its referenceValue must be a JSON list, and not one written inside a text");
      return;
    }
    Expression reference = read_expression(rule_.text(reference_key), rule_, rule_set_);
    if (reference.has_numbers() || reference.measure.per_team)
      rule_.fail("its referenceValue must be one list");
    if (reference.shape == Shape::players) reference.measure.statistic = Statistic::distinct;
    bound.kind = Bound::Kind::among;
    bound.reference = reference.measure;
  }

  const Object& rule_;
  RuleSet& rule_set_;
};

}  // namespace

std::vector<Bound> bounds_of(const Object& rule, RuleSet& rule_set) {
  const std::string type = rule.text("type");
  RuleReader reader{rule, rule_set};
  if (type == "distance") return reader.distance();
  if (type == "comparison") return reader.comparison();
  if (type == "batchDistance") return reader.batch_distance();
  if (type == "collection") return reader.collection();
  if (type != "latency") rule.fail("its type " + in_quotes(type) + " is not known");
  return reader.latency();
}

}  // namespace muster::cli::flexmatch
