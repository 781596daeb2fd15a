// The input is a ticket file, in any encoding. It must be refused with an InputError, or else give
// traffic that a simulation can rely on.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "files/input_error.hpp"
#include "muster/rules_toml.hpp"
#include "traffic/ticket_file.hpp"

namespace muster::cli {
namespace {

// Between them, they read every kind of column.
constexpr std::string_view rules_text = R"(
[modes.1v1]
same = ["region"]
[modes.2v2]
team_size = 2
roles = { tank = 1, damage = 1 }
base_ping = 50
streak_shift = 10
dimensions = [{ distance = "level", within = 5 }, { shared_item = "maps" }]
)";

bool is_sound(const Traffic& traffic, const Arrival& arrival) {
  const auto is_known = [&traffic](const Person& person) {
    return std::isfinite(person.rating) && person.extras < traffic.extras.size() &&
           !traffic.player_names.at(static_cast<std::size_t>(person.id)).empty();
  };
  return arrival.party_size > 0 && arrival.mode < traffic.mode_names.size() &&
         arrival.attributes < traffic.attribute_values.size() &&
         arrival.cancel.value_or(arrival.time) >= arrival.time &&
         std::ranges::all_of(traffic.players_of(arrival), is_known);
}

void read(std::string bytes) {
  static const Rules rules = parse_rules(rules_text).value();
  try {
    const Traffic traffic = read_ticket_file(decode_text("input", std::move(bytes)),
                                             Vocabulary{{&rules, 1}}, [](std::size_t /*line*/) {})
                                .traffic;
    if (!std::ranges::is_sorted(traffic.arrivals, {}, &Arrival::time)) std::abort();
    for (const Arrival& arrival : traffic.arrivals) {
      if (!is_sound(traffic, arrival)) std::abort();
    }
  } catch (const InputError& error) {
    if (!std::string_view{error.what()}.starts_with("input:")) std::abort();
  }
}

}  // namespace
}  // namespace muster::cli

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  muster::cli::read({data, size});
  return 0;
}
