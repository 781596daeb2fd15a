#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/datagrams/datagram.hpp"
#include "base/datagrams/replay_window.hpp"

namespace muster::net {

/// One end of the talk between the server and an instance. It turns messages into signed datagrams
/// and back, and is handed its time. Repeating a message is the caller's business: a repeat of a
/// long one sends only the parts that are missing.
class Link {
 public:
  using Datagrams = std::vector<std::string>;

  struct Arrival {
    std::optional<Drop> drop{};
    std::optional<std::string> message{};
    Datagrams answers{};  ///< To be sent back.
  };

  Link(Sender side, InstanceId instance, std::string secret, std::uint64_t epoch,
       std::uint64_t first_counter);

  /// Throws `std::length_error` if it needs over `most_parts`.
  [[nodiscard]] Datagrams send(std::string_view message, std::uint64_t now_ms);
  [[nodiscard]] Arrival receive(const Datagram& datagram, std::uint64_t now_ms);

  /// Whether it is from the other end, and later than all that have been taken.
  [[nodiscard]] bool is_latest(const Datagram& datagram) const {
    return datagram.header.counter > window_.highest() && datagram.is_signed_with(secret_);
  }
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }
  [[nodiscard]] const std::string& secret() const { return secret_; }

 private:
  /// The latest message of several parts, in one direction.
  struct LongMessage {
    std::uint32_t number = 0;
    std::string bytes{};
    std::vector<bool> has_arrived{};
  };

  /// If it has none, the counter is used up. An instance also takes on a later epoch here.
  [[nodiscard]] std::optional<Drop> objection_to(const Datagram& datagram, std::uint64_t now_ms);
  [[nodiscard]] Arrival take_part(const Datagram& datagram, std::uint64_t now_ms);
  [[nodiscard]] Datagrams take_receipt(const Datagram& datagram, std::uint64_t now_ms);
  [[nodiscard]] Datagrams next_burst(std::uint64_t now_ms);
  [[nodiscard]] std::string stamp(Header header, std::string_view payload, std::uint64_t now_ms);

  Sender side_;
  InstanceId instance_;
  std::string secret_;
  std::uint64_t epoch_;
  std::uint64_t next_counter_;
  std::uint64_t burst_counter_ = 0;  // That of the latest burst's first datagram.
  ReplayWindow window_;
  LongMessage outgoing_;
  LongMessage incoming_;
};

}  // namespace muster::net
