#include "commands/generate.hpp"

#include <algorithm>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "files/input_error.hpp"
#include "files/numbers.hpp"
#include "files/output_file.hpp"
#include "files/rules_file.hpp"
#include "traffic/submission.hpp"
#include "traffic/written_columns.hpp"

namespace muster::cli {
namespace {

[[noreturn]] void misread(std::string_view flag, std::string_view form, const std::string& text) {
  throw InputError{fmt::format("{} is written like {}, and not {}", flag, form, in_quotes(text))};
}

/// Empty unless each is a number.
std::vector<double> numbers_in(const std::vector<std::string>& texts) {
  std::vector<double> numbers;
  for (const std::string& text : texts) {
    const std::optional<double> number = parse_number(text);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

bool are_weights(const std::vector<double>& numbers) {
  return !numbers.empty() && std::ranges::min(numbers) >= 0 && std::ranges::max(numbers) > 0 &&
         std::ranges::max(numbers) <= 1e12;
}

/// From NAME:WEIGHT,NAME:WEIGHT. A weight that is left out is 1.
Mix parse_mix(std::string_view flag, std::string_view form, const std::string& text) {
  Mix mix;
  std::vector<std::string> weights;
  for (const std::string& item : std::vector<std::string>{absl::StrSplit(text, ',')}) {
    const std::size_t colon = item.rfind(':');
    mix.names.push_back(item.substr(0, colon));
    weights.push_back(colon == std::string::npos ? "1" : item.substr(colon + 1));
  }
  mix.weights = numbers_in(weights);
  if (!are_weights(mix.weights)) misread(flag, form, text);
  return mix;
}

Recipe::Ratings parse_ratings(const std::string& text) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits(':', 1));
  const std::vector<double> numbers = numbers_in(absl::StrSplit(parts.second, ','));
  if (numbers.size() == 2 && std::abs(numbers[0]) <= limits::rating &&
      std::abs(numbers[1]) <= limits::rating) {
    using enum Recipe::Ratings::Kind;
    if (parts.first == "normal" && numbers[1] >= 0) return {normal, numbers[0], numbers[1]};
    if (parts.first == "uniform" && numbers[0] <= numbers[1])
      return {uniform, numbers[0], numbers[1]};
  }
  misread("--ratings", "normal:1500,300 or uniform:800,2400, within 1000000", text);
}

void check_length(const Recipe& recipe) {
  const bool has_time = recipe.time != Duration::max();
  if (has_time && recipe.tickets_per_second * net::seconds_of(recipe.time) > most_made_up_tickets)
    throw InputError{"that would be over 10000000 tickets"};
  if (!has_time && static_cast<double>(recipe.tickets) / recipe.tickets_per_second > 1e8)
    throw InputError{"those tickets would take over 100000000 seconds to arrive"};
}

Recipe recipe_of(const GenerateArguments& arguments) {
  Recipe recipe = arguments.recipe;
  check_length(recipe);
  if (arguments.ratings) recipe.ratings = parse_ratings(*arguments.ratings);
  if (arguments.parties) {
    recipe.party_sizes = numbers_in(absl::StrSplit(*arguments.parties, ','));
    if (!are_weights(recipe.party_sizes) || recipe.party_sizes.size() > limits::party_size)
      misread("--parties", "70,20,10 for solos, duos and trios", *arguments.parties);
  }
  if (arguments.modes) recipe.modes = parse_mix("--mode", "1v1 or 1v1:3,2v2:1", *arguments.modes);
  if (arguments.roles) recipe.roles = parse_mix("--roles", "tank:1,damage:6", *arguments.roles);
  for (const std::string& text : arguments.attributes) {
    constexpr std::string_view form = "region=eu:3,us:1";
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos) misread("--attribute", form, text);
    recipe.attributes[text.substr(0, sign)] = parse_mix("--attribute", form, text.substr(sign + 1));
  }
  return recipe;
}

std::string seconds_text(Time time) {
  return fmt::format("{:.6f}", net::seconds_of(time - Time{}));
}

void write_tickets(const Traffic& traffic, const Matchmaker& names, const std::string& path) {
  const net::TicketWriter writer{columns_to_write(traffic.vocabulary)};
  OutputFile file{path, "the tickets"};
  Submission submission;
  std::string rows = writer.header();
  for (std::size_t number = 0; const Arrival& arrival : traffic.arrivals) {
    writer.append(submission.of(traffic, arrival, number),
                  {number + 1, seconds_text(arrival.time),
                   arrival.cancel ? seconds_text(*arrival.cancel) : ""},
                  names, rows);
    file.write(rows);
    rows.clear();
    ++number;
  }
  file.write(rows);
  file.close();
}

}  // namespace

void generate(const GenerateArguments& arguments) {
  refuse_to_overwrite("--output", arguments.output, table_output,
                      std::array{arguments.config.value_or("")});
  Rules rules = load_rules_file(arguments.config, {}).rules;
  const Traffic traffic = make_up_traffic(Vocabulary{{&rules, 1}}, recipe_of(arguments));
  traffic.vocabulary.name_datacenters_in(rules);
  write_tickets(traffic, Matchmaker{rules, {.threads = 1, .submitting_threads = 1}},
                arguments.output);
}

}  // namespace muster::cli
