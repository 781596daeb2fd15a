#include "commands/administration.hpp"

#include <fmt/format.h>

#include "client/player_text.hpp"
#include "files/input_error.hpp"
#include "files/output_file.hpp"
#include "files/rules_file.hpp"
#include "server/config/names.hpp"

namespace muster::cli {
namespace {

/// With the name in the field that it belongs to, as the server's rules spell it.
wire::SetAvailability request_for(const AvailabilityArguments& arguments, const Rules& rules) {
  std::vector<std::string> modes;
  modes.reserve(rules.modes.size());
  for (const ModeRules& mode : rules.modes) modes.push_back(mode.name);
  const auto found_in = [&](const std::vector<std::string>& names) {
    const std::string name = net::spelt_as_in(names, arguments.name);
    return std::ranges::count(names, name) > 0 ? name : "";
  };
  wire::SetAvailability request{new_key(), arguments.is_datacenter ? "" : found_in(modes),
                                arguments.is_mode ? "" : found_in(rules.datacenters)};
  if (!request.mode.empty() && !request.datacenter.empty())
    throw InputError{in_quotes(arguments.name) +
                     " is both a mode and a data centre: add --mode or --datacenter"};
  if (request.mode.empty() && request.datacenter.empty())
    throw std::runtime_error{printable(fmt::format(
        "the server has no {} {}. Its modes are {}{}{}",
        arguments.is_mode ? "mode" : "mode or data centre", in_quotes(arguments.name),
        fmt::join(modes, ", "), rules.datacenters.empty() ? "" : ", and its data centres are ",
        fmt::join(rules.datacenters, ", ")))};
  return request;
}

std::string_view consequence_of(Availability::Status status) {
  if (status == Availability::Status::open) return "open";
  if (status == Availability::Status::paused)
    return "drained. It makes no new match, and its tickets wait until they time out";
  return "closed. Tickets that can play nowhere else are withdrawn, and new ones refused";
}

}  // namespace

// It reads first, so that a status keeps the cap, and a cap the status.
void set_availability(const AvailabilityArguments& arguments) {
  Client client = connect(arguments.remote);
  wire::SetAvailability request = request_for(arguments, rules_of(client));
  const wire::Status before = value_of(client.call(wire::GetStatus{}));
  for (const wire::Restriction& old : before.restrictions) {
    if (old.mode != request.mode || old.datacenter != request.datacenter) continue;
    request.status = old.status;
    request.max_matches_per_tick = old.max_matches_per_tick;
    if (!arguments.status) request.reason = old.reason;
  }
  request.status = arguments.status.value_or(request.status);
  if (!arguments.status) request.max_matches_per_tick = arguments.cap;
  request.reason = arguments.reason.value_or(request.reason);
  require_success(value_of(client.call(request)));

  fmt::print("{} is {}.\n", printable(request.mode + request.datacenter),
             consequence_of(request.status));
  if (const auto cap = request.max_matches_per_tick)
    fmt::print("Its cap on the matches of a tick is {}.\n", *cap);
  for (const wire::Outage& outage : before.outages) {
    if (outage.mode == request.mode ||
        (request.mode.empty() && outage.datacenter == request.datacenter))
      fmt::print("{}\n", printable(net::in_words(outage)));
  }
}

void show_or_replace_rules(const RulesArguments& arguments) {
  if (!arguments.replacement) {
    Client client = connect(arguments.remote);
    const wire::RulesText rules = value_of(client.call(wire::GetRules{arguments.version}));
    fmt::print(stderr, "muster: these rules have version {}\n", rules.version);
    return print_result(rules.toml);
  }
  const RulesFile file = load_rules_file(arguments.replacement, {});
  for (const std::string& doubt : doubts_about(file.rules))
    fmt::print(stderr, "muster: {}: {}\n", *arguments.replacement, doubt);
  Client client = connect(arguments.remote);
  fmt::print("The rules are in force, as version {}.\n",
             require_success(value_of(client.call(wire::ReplaceRules{new_key(), file.text}))));
}

void set_penalties(const PenaltiesArguments& arguments) {
  Client client = connect(arguments.remote);
  require_success(value_of(client.call(wire::SetPenalties{new_key(), arguments.is_enabled})));
  fmt::print("{}\n", arguments.is_enabled
                         ? "Penalties are on."
                         : "Penalties are off, and all cooldowns and bans are lifted.");
}

}  // namespace muster::cli
