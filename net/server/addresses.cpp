#include "server/addresses.hpp"

namespace muster::net {
namespace {

Address guarded_address(const std::string& text, bool has_key, const std::string& kind_of_key) {
  const Address address = address_from(text);
  if (address.is_loopback() || has_key) return address;
  throw std::invalid_argument{text + " is not a loopback address, so it needs " + kind_of_key};
}

}  // namespace

Address address_from(const std::string& text) {
  return resolve(HostPort::parse(text)).front();
}

Address address_for_backends(const std::string& text, const AccessKeys& keys) {
  return guarded_address(text, keys.guards_backends(), "a backend or admin key");
}

// Game servers outlive a server that stores them, so they must find the next on the same port.
Address controller_address_for(const Settings& settings, std::uint16_t listening_port) {
  const bool is_stored = !settings.storage.folder.empty() || !settings.storage.cluster.empty();
  const std::string usual =
      HostPort{"127.0.0.1", is_stored ? listening_port : std::uint16_t{0}}.text();
  return guarded_address(settings.controller.empty() ? usual : settings.controller,
                         settings.keys.guards_game_servers(), "a game-server key");
}

void warn_of_exposure(const Settings& settings, const Log& log) {
  const auto is_exposed = [](const std::string& text) {
    return !text.empty() && !address_from(text).is_loopback();
  };
  if (!settings.storage.cluster.empty() && !settings.spawn.command.empty() &&
      settings.spawn.advertised_controller.empty())
    log.warn("no_advertise", {{"reason", "spawned game servers will not find the next owner"}});
  if (settings.certificate_file.empty() &&
      (is_exposed(settings.listen) || is_exposed(settings.api)))
    log.warn("no_tls", {{"reason", "keys cross the network in the clear"}});
  if (is_exposed(settings.http) && !settings.http_has_tls && settings.keys.guards_backends())
    log.warn("no_tls", {{"reason", "the dashboard's key crosses the network in the clear"}});
  if (settings.allocator != AllocatorKind::none && !settings.keys.guards_game_servers())
    log.warn("no_token_key",
             {{"reason", "without a game-server key, anybody can make a join token"}});
}

}  // namespace muster::net
