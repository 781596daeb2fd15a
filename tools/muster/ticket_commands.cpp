#include "ticket_commands.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include <fmt/format.h>

#include "input/input_error.hpp"
#include "system/crypto.hpp"
#include "system/numbers.hpp"

namespace muster::cli {
namespace {

wire::Player player_named(const std::string& name) {
  if (const auto number = net::parse_number<std::uint64_t>(name)) return {.id = PlayerId{*number}};
  if (name.empty()) throw InputError{"--player must not be empty"};
  wire::Player player{.payload = name};
  std::memcpy(&player.id, net::hmac_sha256("player", name).data(), sizeof player.id);
  return player;
}

wire::Attribute split_pair(const std::string& text, std::string_view flag) {
  const std::size_t sign = text.find('=');
  if (sign == std::string::npos)
    throw InputError{fmt::format("{} needs NAME=VALUE, and not {}", flag, in_quotes(text))};
  return {text.substr(0, sign), text.substr(sign + 1)};
}

wire::Ping ping_from(const std::string& text) {
  const auto [datacenter, value] = split_pair(text, "--ping");
  const double ms = net::parse_number<double>(value).value_or(-1);
  if (std::isnan(ms) || ms < 0 || ms > 1e6)
    throw InputError{"--ping needs milliseconds from 0 to 1000000, and not " + in_quotes(value)};
  return {datacenter, static_cast<std::uint32_t>(std::lround(ms * 1000))};
}

void print_explanation(const wire::Explanation& why) {
  fmt::print("has waited {:.1f} s in {}: {}\n", why.waited_ms / 1e3, printable(why.pool),
             printable(why.summary));
  if (why.window) fmt::print("  window: {:.0f} points\n", *why.window);
  if (why.ping_limit_us) fmt::print("  ping limit: {:.0f} ms\n", *why.ping_limit_us / 1e3);
  fmt::print("  candidates: {}\n", why.candidates);
  for (const auto& [rule, tickets] : why.removed)
    fmt::print("  kept apart by {}: {}\n", printable(rule), tickets);
  if (why.unexamined > 0) fmt::print("  not examined: {}\n", why.unexamined);
  if (why.matches_in_ms)
    fmt::print("  matches in {:.1f} s, if nothing changes\n", *why.matches_in_ms / 1e3);
}

std::string whereabouts_in_words(const wire::Location& where) {
  const std::uint64_t match = net::number_of(where.match);
  switch (where.place) {
    case Whereabouts::Place::ready_check:
      return fmt::format("is in the ready check of match {}", match);
    case Whereabouts::Place::assigned:
      return fmt::format("is assigned to match {}", match);
    case Whereabouts::Place::playing:
      return fmt::format("is playing in match {}", match);
    case Whereabouts::Place::cooldown:
      return fmt::format("is on cooldown for {:.0f} s", where.cooldown_ms / 1e3);
    default:
      return "is not queued";
  }
}

}  // namespace

void enqueue(const PlayerArguments& arguments) {
  wire::Ticket ticket{new_key(),
                      {.mode = arguments.mode, .is_casual = arguments.is_casual},
                      {player_named(arguments.player)}};
  wire::Player& player = ticket.players.front();
  player.rating = arguments.rating;
  player.roles = arguments.roles;
  for (const std::string& ping : arguments.pings) player.pings.push_back(ping_from(ping));
  for (const std::string& pair : arguments.attributes)
    ticket.wish.attributes.push_back(split_pair(pair, "--attribute"));
  const wire::Outcomes reply = value_of(connect(arguments.remote).call(wire::Enqueue{{ticket}}));
  fmt::print("queued as ticket {}\n", require_success(reply.outcomes.at(0)));
}

void cancel(const PlayerArguments& arguments) {
  const wire::Cancel request{new_key(), player_named(arguments.player).id,
                             TicketId{arguments.ticket}};
  const wire::Outcomes reply = value_of(connect(arguments.remote).call(wire::Cancels{{request}}));
  fmt::print("cancelled ticket {}\n", require_success(reply.outcomes.at(0)));
}

void explain(const PlayerArguments& arguments) {
  const PlayerId player = player_named(arguments.player).id;
  Client client = connect(arguments.remote);
  const Reply<wire::Explanation> why = client.call(wire::Explain{player});
  if (why) {
    fmt::print("{} ", printable(arguments.player));
    return print_explanation(why.value());
  }
  if (why.error().code != Code::not_queued) give_up(why.error());
  fmt::print("{} {}\n", printable(arguments.player),
             whereabouts_in_words(value_of(client.call(wire::Locate{player}))));
}

}  // namespace muster::cli
