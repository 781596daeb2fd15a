#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "muster/instances.hpp"
#include "muster/wire/codec.hpp"
#include "muster/wire/commands.hpp"
#include "muster/wire/result.hpp"

/// The messages of docs/game-servers.md that a game has no need to see.
namespace muster::net {

struct Introduction {
  std::string build{};
  std::string datacenter{};
  std::string mode{};
  std::string address{};
  std::uint16_t port = 0;

  MUSTER_FIELDS(build, datacenter, mode, address, port);
};

struct Register : Introduction {
  static constexpr std::uint16_t type = 1;
};

struct Ready : Introduction {
  static constexpr std::uint16_t type = 2;
};

struct Heartbeat {
  static constexpr std::uint16_t type = 3;

  std::vector<std::uint64_t> refused_datagrams{};  ///< By `Drop`.
  std::vector<std::uint64_t> refused_tokens{};     ///< As in `token_refusal_names`.

  MUSTER_FIELDS(refused_datagrams, refused_tokens);
};

struct CommandAck {
  static constexpr std::uint16_t type = 4;

  std::uint64_t number = 0;

  MUSTER_FIELDS(number);
};

struct PlayerEvent {
  enum class Kind : std::uint8_t { joined, left, eliminated };

  std::uint64_t number = 0;
  Kind kind{};
  PlayerId player{};

  MUSTER_FIELDS(number, kind, player);
};

struct PlayerEvents {
  static constexpr std::uint16_t type = 5;

  std::vector<PlayerEvent> events{};

  MUSTER_FIELDS(events);
};

struct GameOver {
  static constexpr std::uint16_t type = 6;

  std::uint64_t number = 0;
  EndReason reason{};
  wire::Result result{};

  MUSTER_FIELDS(number, reason, result);
};

struct Stopped {
  static constexpr std::uint16_t type = 7;

  MUSTER_FIELDS();
};

struct Heard {
  static constexpr std::uint16_t type = 128;

  std::uint64_t number = 0;

  MUSTER_FIELDS(number);
};

template <class Message>
[[nodiscard]] std::string encode_message(const Message& message) {
  std::string bytes;
  wire::detail::Writer{bytes}.put(Message::type);
  wire::encode(message, bytes);
  return bytes;
}

/// Calls `handle` with the message, if it is one of these. False if it is malformed.
template <class... Messages, class Handle>
[[nodiscard]] bool decode_message(std::string_view bytes, const Handle& handle) {
  wire::detail::Reader reader{bytes};
  std::uint16_t type = 0;
  const auto take = [&handle](const auto& message) {
    if (message) handle(*message);
    return message.has_value();
  };
  return reader.get(type) &&
         ((type != Messages::type || take(wire::decode<Messages>(reader.rest()))) && ...);
}

}  // namespace muster::net
