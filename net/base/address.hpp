#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <sys/socket.h>

namespace muster::net {

struct HostPort {
  std::string host{};
  std::uint16_t port = 0;

  /// From HOST:PORT or [IPV6]:PORT. Throws `std::invalid_argument` otherwise.
  [[nodiscard]] static HostPort parse(std::string_view text);
  /// The same for a list with commas. It has from 1 to 64.
  [[nodiscard]] static std::vector<HostPort> parse_list(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// An IPv4 or IPv6 address with its port.
struct Address {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  [[nodiscard]] sockaddr* data() { return reinterpret_cast<sockaddr*>(&storage); }
  [[nodiscard]] const sockaddr* data() const { return reinterpret_cast<const sockaddr*>(&storage); }
  [[nodiscard]] HostPort numeric() const;
  [[nodiscard]] bool is_loopback() const;
  /// The same, or loopback if this stands for every interface.
  [[nodiscard]] HostPort reachable() const;
};

/// It may be a mistake, or a passing failure of DNS.
class UnknownHost : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// At least one, IPv4 first. Throws `UnknownHost`.
[[nodiscard]] std::vector<Address> resolve(const HostPort& where);

}  // namespace muster::net
