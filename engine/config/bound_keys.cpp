#include "bound_keys.hpp"

#include <charconv>

#include "key_table.hpp"

namespace muster::config {
namespace {

void read_steps(const Setting& setting, Limit& limit) {
  constexpr std::string_view example = "of seconds and values, such as [[5, 50], [15, 100]]";
  for (const Setting& step : setting.items(example)) {
    const std::vector<Setting> pair = step.items(example);
    step.require(pair.size() == 2, "be a list " + std::string{example});
    pair[0].read(limit.relaxation.steps.emplace_back().after);
    pair[1].read(limit.relaxation.steps.back().value);
  }
}

/// The keys of a bound, or of a preference or a reference, which have only some of them.
struct Entry {
  Bound bound{};
  double weight = 1;
  int subjects = 0;  // Statistics and groups.
  int references = 0;
};

Entry read_entry(const Setting& table, std::string_view what);

template <auto field>
void into_measure(const Setting& setting, Entry& entry) {
  setting.read(entry.bound.measure.*field);
}

template <auto read_key>
void into_reading(const Setting& setting, Entry& entry) {
  read_key(setting, entry.bound.measure.reading);
}

template <Statistic statistic>
void of_statistic(const Setting& setting, Entry& entry) {
  entry.bound.measure.statistic = statistic;
  setting.read(entry.bound.measure.attribute);
  ++entry.subjects;
}

template <Bound::Kind kind>
void of_group(const Setting& setting, Entry& entry) {
  entry.bound.kind = kind;
  setting.read(entry.bound.members);
  ++entry.subjects;
}

template <Bound::Kind kind>
void of_reference(const Setting& setting, Entry& entry) {
  entry.bound.kind = kind;
  ++entry.references;
  if (setting.is_number()) return setting.read(entry.bound.reference.emplace<double>());
  const Bound inner = read_entry(setting, "a measure").bound;
  setting.require(inner == Bound{.measure = inner.measure} && setting.count_of({"weight"}) == 0,
                  R"(be a number or a measure alone, such as { mean = "level" })");
  entry.bound.reference = inner.measure;
}

void read_between_teams(const Setting& setting, Entry& entry) {
  entry.bound.measure.between_teams = static_cast<Statistic>(
      1 + setting.one_of({"mean", "sum", "least", "most", "range", "median", "deviation"}));
}

void read_exactly(const Setting& setting, Entry& entry) {
  setting.read(entry.bound.at_least.emplace().start);
  entry.bound.at_most = entry.bound.at_least;
}

constexpr auto entry_keys = std::to_array<Key<Entry>>({
    {"each", of_statistic<Statistic::each>},
    {"mean", of_statistic<Statistic::mean>},
    {"sum", of_statistic<Statistic::sum>},
    {"least", of_statistic<Statistic::least>},
    {"most", of_statistic<Statistic::most>},
    {"range", of_statistic<Statistic::range>},
    {"median", of_statistic<Statistic::median>},
    {"deviation", of_statistic<Statistic::deviation>},
    {"count", of_statistic<Statistic::count>},
    {"distinct", of_statistic<Statistic::distinct>},
    {"repeats", of_statistic<Statistic::repeats>},
    {"common", of_statistic<Statistic::common>},
    {"items", into_measure<&Measure::items>},
    {"role", into_measure<&Measure::role>},
    {"factions", into_measure<&Measure::factions>},
    {"per_team", into_measure<&Measure::per_team>},
    {"between_teams", read_between_teams},
    {"party", into_reading<read_party>},
    {"missing", into_reading<read_missing>},
    {"default", into_reading<read_default>},
    {"minus", of_reference<Bound::Kind::difference>},
    {"distance_from", of_reference<Bound::Kind::distance>},
    {"among", of_reference<Bound::Kind::among>},
    {"at_least", [](const Setting& setting, Entry& entry) { read(setting, entry.bound.at_least); }},
    {"at_most", [](const Setting& setting, Entry& entry) { read(setting, entry.bound.at_most); }},
    {"exactly", read_exactly},
    {"strict", [](const Setting& setting, Entry& entry) { setting.read(entry.bound.is_strict); }},
    {"all_of", of_group<Bound::Kind::all_of>},
    {"any_of", of_group<Bound::Kind::any_of>},
    {"one_of", of_group<Bound::Kind::one_of>},
    {"none_of", of_group<Bound::Kind::none_of>},
    {"weight", [](const Setting& setting, Entry& entry) { setting.read(entry.weight); }},
});

Entry read_entry(const Setting& table, std::string_view what) {
  Entry entry;
  read_table(table, entry_keys, what, entry);
  const auto require = [&](bool holds, std::string_view requirement) {
    if (!holds) table.fail(in_quotes(table.key()) + " must " + std::string{requirement});
  };
  require(entry.subjects == 1, R"(have one statistic, as in mean = "level", or be one group)");
  require(entry.references <= 1, "have only one of minus, distance_from and among");
  require(
      table.count_of({"exactly"}) == 0 || table.count_of({"at_least", "at_most", "strict"}) == 0,
      "not have exactly beside at_least, at_most or strict");
  return entry;
}

template <class Named, class Read>
void merge_by_name(const Setting& table, std::vector<Named>& all, const Read& read_one) {
  for (const Setting& setting : table.table()) {
    auto place = std::ranges::find(all, setting.key(), &Named::name);
    if (setting.is_false()) {
      if (place == all.end())
        setting.fail("there is no " + in_quotes(setting.key()) + " to remove");
      all.erase(place);
      continue;
    }
    if (place == all.end()) place = all.emplace(place);
    *place = read_one(setting);
    place->name = setting.key();
  }
}

}  // namespace

void read(const Setting& setting, Limit& limit) {
  constexpr auto keys = std::to_array<Key<Limit>>({
      {"start", into<&Limit::start>},
      {"per_second", [](const Setting& rate, Limit& own) { rate.read(own.relaxation.per_second); }},
      {"steps", read_steps},
      {"by",
       [](const Setting& wait, Limit& own) {
         own.relaxation.by = static_cast<WaitRule>(wait.one_of({"own", "shortest", "longest"}));
       }},
  });
  limit = {};
  if (!setting.is_table()) return setting.read(limit.start);
  read_table(setting, keys, "a limit", limit);
  setting.require(setting.count_of({"start"}) == 1, "have a start");
}

void read(const Setting& setting, std::optional<Limit>& limit) {
  read(setting, limit.emplace());
}

void read(const Setting& setting, PartyValue& value) {
  value = static_cast<PartyValue>(
      setting.one_of({"own", "mean", "least", "most", "union", "intersection"}));
}

void read_party(const Setting& setting, AttributeReading& reading) {
  read(setting, reading.party.emplace());
}

void read_missing(const Setting& setting, AttributeReading& reading) {
  reading.missing = static_cast<IfMissing>(setting.one_of({"reject", "any", "empty"}));
}

void read_default(const Setting& setting, AttributeReading& reading) {
  if (!setting.is_number()) return setting.read(reading.default_value);
  double number = 0;
  setting.read(number);
  std::array<char, 32> text{};
  reading.default_value.emplace(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
}

void read(const Setting& table, std::vector<Bound>& bounds) {
  merge_by_name(table, bounds, [](const Setting& setting) {
    if (setting.count_of({"weight"}) > 0) setting.fail("only a preference has a weight");
    return read_entry(setting, "a bound").bound;
  });
}

void read(const Setting& table, std::vector<Preference>& preferences) {
  merge_by_name(table, preferences, [](const Setting& setting) {
    const Entry entry = read_entry(setting, "a preference");
    if (entry.bound != Bound{.measure = entry.bound.measure})
      setting.fail("a preference has only a measure and a weight: put limits under bounds");
    return Preference{.measure = entry.bound.measure, .weight = entry.weight};
  });
}

}  // namespace muster::config
