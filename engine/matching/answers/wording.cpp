#include "matching/answers/wording.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace muster {

std::string_view name_of(Explanation::Cause cause) {
  constexpr auto names =
      std::to_array<std::string_view>({"none", "paused", "cap", "alone", "players", "party_sizes",
                                       "roles", "rule", "wait", "patience"});
  return names.at(static_cast<std::size_t>(cause));
}

namespace matching {
namespace {

void append(std::string& list, std::string_view item, std::string_view separator = ", ") {
  list.append(list.empty() ? "" : separator).append(item);
}

}  // namespace

std::string pool_name(const Mode& mode, const TicketRecord& ticket) {
  std::string name = mode.rules().name;
  const std::string_view stakes = ticket.ranked ? "ranked" : "casual";
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  if (!std::ranges::equal(name, stakes, {}, lower)) append(name, stakes);
  if (mode.is_kept_apart(ticket)) append(name, "full parties");
  if (const std::string values = mode.same().describe(ticket); !values.empty())
    append(name, values);
  return name;
}

std::string in_seconds(Duration duration) {
  const auto thousandths = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  std::string fraction = std::to_string(1000 + thousandths % 1000);
  fraction.front() = '.';
  fraction.erase(fraction.find_last_not_of(".0") + 1);
  return std::to_string(thousandths / 1000) + fraction + " s";
}

std::string in_words(std::span<const Explanation::Need> needs, const Mode& mode) {
  std::string list;
  for (const auto& [players, any_of] : needs) {
    std::string names;
    for (const std::string& name : any_of) append(names, name, " or ");
    std::string need = std::to_string(players);
    const std::string_view noun = players == 1 ? "player" : "players";
    if (any_of.empty()) {
      need.append(" more ").append(noun);
    } else if (mode.roles().empty()) {
      need.append(" for ").append(names);
    } else if (any_of.size() == 1) {
      need.append(" ").append(names);
    } else {
      need.append(" more ").append(names).append(" ").append(noun);
    }
    append(list, need);
  }
  return list.empty() ? "needs others" : "needs " + list;
}

std::size_t removed_by(const Explanation& why, std::string_view rule) {
  const auto removal = std::ranges::find(why.removed, rule, &Explanation::Removal::rule);
  return removal == why.removed.end() ? 0 : removal->tickets;
}

std::string removal_in_words(const Explanation& why) {
  const std::size_t tickets = removed_by(why, why.rule);
  if (tickets == 0) return why.rule + " keeps the others apart";
  std::string words = why.rule + " removes " + std::to_string(tickets);
  if (why.unexamined == 0) return words;
  std::size_t examined = why.candidates - removed_by(why, SameAttributes::name());
  for (const Explanation::Removal& removal : why.removed) examined += removal.tickets;
  return words + " (of " + std::to_string(examined) + " examined)";
}

Explanation join(std::vector<VariantAnswer> answers) {
  std::ranges::sort(answers, {}, &VariantAnswer::variant);
  const auto best_of = [](std::span<const VariantAnswer> some) {
    return std::ranges::min(some, {},
                            [](const VariantAnswer& answer) {
                              return std::pair{answer.why.matches_in.value_or(Duration::max()),
                                               answer.why.cause == Explanation::Cause::paused};
                            })
        .why;
  };
  Explanation why = best_of(answers);
  if (answers.front().mode == answers.back().mode) return why;
  why.summary.clear();
  for (auto first = answers.begin(); first != answers.end();) {
    const Mode* const mode = first->mode;
    const auto end = std::find_if(first, answers.end(),
                                  [&](const VariantAnswer& other) { return other.mode != mode; });
    append(why.summary,
           mode->rules().name + ": " + best_of({std::exchange(first, end), end}).summary, " | ");
  }
  return why;
}

}  // namespace matching
}  // namespace muster
