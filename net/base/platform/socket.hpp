#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/address.hpp"
#include "muster/types.hpp"

namespace muster::net {

/// A socket that never blocks, for those who have no event loop. Children do not inherit it.
class Socket {
 public:
  /// `type` is SOCK_DGRAM or SOCK_STREAM. Throws `std::system_error`.
  Socket(const Address& family_of, int type);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  /// False, with `errno` set, if the address cannot be had.
  [[nodiscard]] bool bind(const Address& address) const;
  [[nodiscard]] Address address() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// A datagram that cannot be sent is lost, like any other.
  void send_to(const Address& to, std::string_view datagram) const;
  /// The next datagram, cut to `buffer`, if one is there.
  [[nodiscard]] std::optional<std::string_view> receive(std::span<char> buffer,
                                                        Address& from) const;
  void wait_until_readable(Duration most) const;

 private:
  int descriptor_;
};

}  // namespace muster::net
