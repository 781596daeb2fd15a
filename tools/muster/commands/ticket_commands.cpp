#include "commands/ticket_commands.hpp"

#include <cmath>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "client/player_text.hpp"
#include "files/input_error.hpp"

namespace muster::cli {
namespace {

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

}  // namespace

void enqueue(const PlayerArguments& arguments) {
  const std::string& id = arguments.player;
  wire::Ticket ticket{new_key(),
                      {.mode = arguments.mode, .is_casual = arguments.is_casual},
                      {{.payload = net::plain_number_in(id) ? "" : id}}};
  wire::Player& player = ticket.players.front();
  player.rating = arguments.rating;
  player.roles = arguments.roles;
  for (const std::string& ping : arguments.pings) player.pings.push_back(ping_from(ping));
  for (const std::string& pair : arguments.attributes)
    ticket.wish.attributes.push_back(split_pair(pair, "--attribute"));
  Client client = connect(arguments.remote);
  player.id = number_for(arguments.player, client, Purpose::change);
  const wire::Outcomes reply = value_of(client.call(wire::Enqueue{{ticket}}));
  fmt::print("queued as ticket {}\n", require_success(reply.outcomes.at(0)));
}

void cancel(const PlayerArguments& arguments) {
  Client client = connect(arguments.remote);
  const wire::Cancel request{new_key(), number_for(arguments.player, client, Purpose::ask),
                             TicketId{arguments.ticket}};
  const wire::Outcomes reply = value_of(client.call(wire::Cancels{{request}}));
  fmt::print("cancelled ticket {}\n", require_success(reply.outcomes.at(0)));
}

void explain(const PlayerArguments& arguments) {
  Client client = connect(arguments.remote);
  const PlayerId player = number_for(arguments.player, client, Purpose::ask);
  const Reply<wire::Explanation> why = client.call(wire::Explain{player});
  if (!why && why.error().code != Code::not_queued) give_up(why.error());
  std::vector lines = why ? net::in_words(why.value())
                          : net::in_words(value_of(client.call(wire::Locate{player, true})));
  lines.front().insert(0, arguments.player + " ");
  for (const std::string& line : lines) fmt::print("{}\n", printable(line));
}

}  // namespace muster::cli
