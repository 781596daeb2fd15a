#include <cstdlib>
#include <stdexcept>

#include "base/numbers.hpp"
#include "muster/game_server.hpp"

namespace muster {
namespace {

std::optional<std::string> variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nobody sets any.
  return value == nullptr ? std::nullopt : std::optional<std::string>{value};
}

template <class Number>
std::optional<Number> numeric_variable(const char* name) {
  const std::optional<std::string> text = variable(name);
  if (!text) return std::nullopt;
  if (const auto number = net::parse_number<Number>(*text)) return number;
  throw std::invalid_argument{std::string{name} + " is not a number in its range"};
}

}  // namespace

GameServerOptions GameServerOptions::from_environment() {
  const auto text = [](const char* name) { return variable(name).value_or(""); };
  const auto instance = numeric_variable<std::uint64_t>("MUSTER_INSTANCE");
  return {.controller = text("MUSTER_CONTROLLER"),
          .endpoint = {variable("MUSTER_ADDRESS").value_or(GameServerOptions{}.endpoint.address),
                       numeric_variable<std::uint16_t>("MUSTER_PORT").value_or(0)},
          .spec = {text("MUSTER_BUILD"), text("MUSTER_DATACENTER"), text("MUSTER_MODE")},
          .key = text("MUSTER_GAME_SERVER_KEY"),
          .instance = instance ? std::optional{InstanceId{*instance}} : std::nullopt,
          .secret = text("MUSTER_SECRET"),
          .epoch = numeric_variable<std::uint64_t>("MUSTER_EPOCH").value_or(0)};
}

}  // namespace muster
