#pragma once

#include "base/address.hpp"
#include "server/config/settings.hpp"
#include "server/telemetry/log.hpp"

// Where a server may listen. These throw `std::invalid_argument` where it may not.
namespace muster::net {

[[nodiscard]] Address address_from(const std::string& text);
/// Off loopback, they need a key.
[[nodiscard]] Address address_for_backends(const std::string& text, const AccessKeys& keys);
[[nodiscard]] Address controller_address_for(const Settings& settings,
                                             std::uint16_t listening_port);

/// Of what is allowed, but unsafe or unlikely to work.
void warn_of_exposure(const Settings& settings, const Log& log);

}  // namespace muster::net
