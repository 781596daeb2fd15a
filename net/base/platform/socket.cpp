#include "base/platform/socket.hpp"

#include <cerrno>
#include <chrono>
#include <system_error>

#include <poll.h>
#include <unistd.h>

namespace muster::net {

Socket::Socket(const Address& family_of, int type)
    : descriptor_{socket(family_of.storage.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)} {
  if (descriptor_ < 0)
    throw std::system_error{errno, std::system_category(), "cannot make a socket"};
  // Both are wishes, and the system may grant less.
  const int value = type == SOCK_DGRAM ? 4 << 20 : 1;
  setsockopt(descriptor_, SOL_SOCKET, type == SOCK_DGRAM ? SO_RCVBUF : SO_REUSEADDR, &value,
             sizeof value);
}

Socket::~Socket() {
  close(descriptor_);
}

bool Socket::bind(const Address& address) const {
  return ::bind(descriptor_, address.data(), address.size) == 0;
}

Address Socket::address() const {
  Address own;
  getsockname(descriptor_, own.data(), &own.size);
  return own;
}

void Socket::send_to(const Address& to, std::string_view datagram) const {
  sendto(descriptor_, datagram.data(), datagram.size(), 0, to.data(), to.size);
}

std::optional<std::string_view> Socket::receive(std::span<char> buffer, Address& from) const {
  from.size = sizeof from.storage;
  const ssize_t size =
      recvfrom(descriptor_, buffer.data(), buffer.size(), 0, from.data(), &from.size);
  if (size < 0) return std::nullopt;
  return std::string_view{buffer.data(), static_cast<std::size_t>(size)};
}

void Socket::wait_until_readable(Duration most) const {
  pollfd wanted{descriptor_, POLLIN, 0};
  poll(&wanted, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(most).count()));
}

}  // namespace muster::net
