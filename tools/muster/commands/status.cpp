#include "commands/status.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/platform/clocks.hpp"
#include "client/player_text.hpp"
#include "files/input_error.hpp"
#include "remote/figures.hpp"

namespace muster::cli {
namespace {

void print_status_as_json(const wire::Status& status) {
  nlohmann::ordered_json object{{"queued", status.queued},
                                {"queued_players", status.queued_players},
                                {"draining", status.is_draining},
                                {"rules_version", status.rules_version}};
  for (const auto& [mode, tickets, players] : status.modes)
    object["modes"][mode] = {{"queued", tickets}, {"queued_players", players}};
  object["outages"] = nlohmann::json::array();
  for (const auto& [mode, datacenter] : status.outages)
    object["outages"].push_back({{"mode", mode}, {"datacenter", datacenter}});
  object["restrictions"] = nlohmann::json::array();
  for (const wire::Restriction& restriction : status.restrictions)
    object["restrictions"].push_back(nlohmann::ordered_json::parse(json_of(restriction)));
  object["are_penalties_off"] = status.are_penalties_off;
  for (const auto& [name, value] : status.metrics) object["metrics"][name] = value;
  fmt::print("{}\n", object.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

}  // namespace

void status(const Remote& remote, bool as_json) {
  Client client = connect(remote);
  const wire::Status status = value_of(client.call(wire::GetStatus{}));
  if (as_json) return print_status_as_json(status);

  fmt::print("{:<16} {:>10} {:>10}\n", "Mode", "Tickets", "Players");
  for (const auto& [mode, tickets, players] : status.modes)
    fmt::print("{:<16} {:>10} {:>10}\n", printable(mode), tickets, players);
  fmt::print("{:<16} {:>10} {:>10}\n\n", "All", status.queued, status.queued_players);
  fmt::print("Matches made: {:.0f}. Rules version: {}.\n",
             metric_of(status, "muster_matches_total"), status.rules_version);
  if (client.welcome().runs_games)
    fmt::print("Matches in the lobby: {:.0f}. Game servers: {:.0f}, of which idle: {:.0f}.\n",
               metric_of(status, "muster_lobby_matches"), metric_of(status, "muster_instances"),
               metric_of(status, "muster_idle_instances"));
  if (const double waiting = metric_of(status, "muster_matches_without_instance"); waiting > 0)
    fmt::print("Matches that wait for a game server: {:.0f}.\n", waiting);
  for (const wire::Outage& outage : status.outages)
    fmt::print("{}\n", printable(net::in_words(outage)));
  for (const wire::Restriction& restriction : status.restrictions) {
    if (!status.is_draining)
      fmt::print("{}\n", printable(net::in_words(restriction, net::wall_us())));
  }
  if (status.are_penalties_off) fmt::print("Penalties are switched off.\n");
  if (status.is_draining) fmt::print("The server is shutting down.\n");
}

}  // namespace muster::cli
