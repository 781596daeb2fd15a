#include "server/fleet/agones/messages.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "server/schema/json_reader.hpp"
#include "server/schema/json_writer.hpp"

namespace muster::net::agones {
namespace {

constexpr const char* match_label = "muster/match";
/// Kubernetes allows 256 KiB for all of a server's annotations.
constexpr std::size_t most_roster_bytes = std::size_t{200} << 10U;

std::optional<std::uint16_t> port_in(const nlohmann::json& ports, const std::string& name) {
  for (const nlohmann::json& port : ports) {
    const bool is_wanted = name.empty() ? ports.size() == 1 || port.value("name", "") == "default"
                                        : port.value("name", "") == name;
    if (!is_wanted || !port.at("port").is_number_unsigned()) continue;
    if (const auto number = port.at("port").get<std::uint64_t>(); number > 0 && number <= 65535)
      return static_cast<std::uint16_t>(number);
  }
  return std::nullopt;
}

const AgonesFleet* fleet_for(std::span<const AgonesFleet> fleets,
                             const wire::ServerRequested& match) {
  const auto fleet = std::ranges::find_if(fleets, [&](const AgonesFleet& each) {
    return each.mode.value_or(match.mode) == match.mode &&
           each.build.value_or(match.build) == match.build &&
           each.datacenter.value_or(match.datacenter) == match.datacenter;
  });
  return fleet == fleets.end() ? nullptr : &*fleet;
}

}  // namespace

bool is_label_value(std::string_view text) {
  const auto is_alphanumeric = [](char letter) {
    return absl::ascii_isalnum(static_cast<unsigned char>(letter));
  };
  const auto is_allowed = [&](char letter) {
    return is_alphanumeric(letter) || letter == '-' || letter == '_' || letter == '.';
  };
  return text.empty() || (text.size() <= 63 && is_alphanumeric(text.front()) &&
                          is_alphanumeric(text.back()) && std::ranges::all_of(text, is_allowed));
}

Result<Request, Fault> request_for(std::span<const AgonesFleet> fleets,
                                   const wire::ServerRequested& match, const std::string& label,
                                   schema::IdOfNumber id_of_number) {
  const AgonesFleet* const fleet = fleet_for(fleets, match);
  if (fleet == nullptr)
    return Fault{
        fmt::format("no fleet is for the mode {:?}, the build {:?} and the data centre {:?}",
                    match.mode, match.build, match.datacenter)};
  nlohmann::json labels = nlohmann::json::object();
  for (const auto& [name, pattern] : fleet->labels) {
    const std::string value = absl::StrReplaceAll(
        pattern,
        {{"{mode}", match.mode}, {"{build}", match.build}, {"{datacenter}", match.datacenter}});
    if (!is_label_value(value))
      return Fault{fmt::format("the label {} cannot be {:?}", name, value)};
    labels[name] = value;
  }
  const std::string roster = schema::to_json(match, id_of_number);
  if (roster.size() > most_roster_bytes) return Fault{"the roster has over 200 KiB"};

  nlohmann::json request{{"namespace", fleet->name_space}};
  nlohmann::json& selectors = request["gameServerSelectors"];
  selectors[1] = {{"matchLabels", labels}, {"gameServerState", "READY"}};
  labels[match_label] = label;
  selectors[0] = {{"matchLabels", labels}, {"gameServerState", "ALLOCATED"}};
  request["metadata"]["labels"][match_label] = label;
  request["metadata"]["annotations"]["muster/roster"] = roster;
  return Request{fleet, request.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)};
}

std::vector<std::string> doubts_about(std::span<const AgonesFleet> fleets, const Rules& rules) {
  std::vector<std::string> doubts;
  for (const ModeRules& mode : rules.modes) {
    if (fleets.empty() || std::ranges::count(mode.same, "build") > 0)
      continue;  // Its tickets choose that.
    for (const std::string& datacenter :
         mode.base_ping ? rules.datacenters : std::vector<std::string>(1)) {
      const auto request = request_for(
          fleets, {.mode = mode.name, .build = mode.lobby.build, .datacenter = datacenter}, "",
          [](PlayerId /*nobody*/) { return std::string{}; });
      if (!request) doubts.push_back("Agones cannot be asked: " + request.error().reason);
    }
  }
  return doubts;
}

Result<Endpoint, Fault> endpoint_in(std::string_view reply, const std::string& port_name) try {
  constexpr std::size_t most_address_bytes = 255;
  const nlohmann::json server = schema::parse_json(reply);
  const auto address = server.at("address").get<std::string>();
  const std::optional<std::uint16_t> port = port_in(server.at("ports"), port_name);
  if (address.empty() || address.size() > most_address_bytes)
    return Fault{"the reply has no address"};
  if (!port)
    return Fault{"the reply has no port with the name " +
                 (port_name.empty() ? "default" : port_name)};
  return Endpoint{address, *port};
} catch (const schema::BadInput& fault) {
  return Fault{fault.cause.message};
} catch (const nlohmann::json::exception& fault) {
  return Fault{std::string{"the reply is not an allocation: "} + fault.what()};
}

}  // namespace muster::net::agones
