#include "simulation/script.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "files/input_error.hpp"
#include "files/numbers.hpp"
#include "traffic/moments.hpp"

namespace muster::cli {
namespace {

Action parse_action(const std::string& seconds, const std::string& text) {
  const std::optional<double> number = parse_number(seconds);
  const std::optional<Moment> moment = number ? moment_of(*number) : std::nullopt;
  if (!moment || moment->kind != Moment::Kind::seconds) {
    throw InputError{fmt::format("--at {}: the time must be in seconds", in_quotes(seconds))};
  }
  const auto misread = [&] {
    return InputError{
        fmt::format("--at {} {}: an action is rules=FILE, open=NAME, pause=NAME, close=NAME, "
                    "cap=NAME:MATCHES or explain=PLAYER",
                    seconds, in_quotes(text))};
  };
  constexpr auto verbs =
      std::to_array<std::string_view>({"rules=", "open=", "pause=", "close=", "cap=", "explain="});
  const auto* const verb =
      std::ranges::find_if(verbs, [&](std::string_view each) { return text.starts_with(each); });
  if (verb == verbs.end()) throw misread();

  Action action{Time{moment->offset}, static_cast<Action::Verb>(verb - verbs.begin()),
                text.substr(verb->size())};
  if (action.verb != Action::Verb::cap) return action;
  const std::size_t colon = action.subject.rfind(':');
  if (colon == std::string::npos) throw misread();
  const char* const end = action.subject.c_str() + action.subject.size();
  const auto [after, error] = std::from_chars(action.subject.c_str() + colon + 1, end, action.cap);
  if (error != std::errc{} || after != end) throw misread();
  action.subject.resize(colon);
  return action;
}

}  // namespace

std::vector<Action> parse_script(
    const std::vector<std::pair<std::string, std::string>>& arguments) {
  std::vector<Action> actions;
  actions.reserve(arguments.size());
  for (const auto& [seconds, text] : arguments) actions.push_back(parse_action(seconds, text));
  std::ranges::stable_sort(actions, {}, &Action::time);
  return actions;
}

}  // namespace muster::cli
