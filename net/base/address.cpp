#include "base/address.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <stdexcept>

#include <netdb.h>

#include "base/numbers.hpp"

namespace muster::net {

HostPort HostPort::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const auto port = parse_number<std::uint16_t>(text.substr(colon + 1));
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (colon == std::string_view::npos || host.empty() || !port)
    throw std::invalid_argument{"\"" + std::string{text} +
                                "\" is not HOST:PORT, with a port up to 65535"};
  return {std::string{host}, *port};
}

std::vector<HostPort> HostPort::parse_list(std::string_view text) {
  std::vector<HostPort> all;
  for (std::size_t comma = 0; comma != std::string_view::npos; text.remove_prefix(comma + 1)) {
    if (all.size() == 64) throw std::invalid_argument{"a list can have at most 64 addresses"};
    comma = text.find(',');
    all.push_back(parse(text.substr(0, comma)));
  }
  return all;
}

std::string HostPort::text() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return (is_ipv6 ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

HostPort Address::numeric() const {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  getnameinfo(data(), size, host.data(), host.size(), port.data(), port.size(),
              NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), parse_number<std::uint16_t>(port.data()).value_or(0)};
}

bool Address::is_loopback() const {
  const std::string host = numeric().host;
  return host.starts_with("127.") || host == "::1";
}

HostPort Address::reachable() const {
  HostPort where = numeric();
  if (where.host == "0.0.0.0") where.host = "127.0.0.1";
  if (where.host == "::") where.host = "::1";
  return where;
}

std::vector<Address> resolve(const HostPort& where) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  const int error =
      getaddrinfo(where.host.c_str(), std::to_string(where.port).c_str(), &hints, &first);
  if (error != 0)
    throw UnknownHost{"cannot resolve \"" + where.host + "\": " + gai_strerror(error)};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{first, freeaddrinfo};

  std::vector<Address> addresses;
  for (const addrinfo* found = first; found != nullptr; found = found->ai_next) {
    Address& address = addresses.emplace_back(Address{.size = found->ai_addrlen});
    std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
  }
  std::partition(addresses.begin(), addresses.end(),
                 [](const Address& address) { return address.storage.ss_family == AF_INET; });
  return addresses;
}

}  // namespace muster::net
