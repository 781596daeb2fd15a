#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "muster/wire/codec.hpp"

namespace muster::wire {

// The types of the server's frames.
inline constexpr std::uint16_t reply_type = 128;
inline constexpr std::uint16_t error_type = 129;
inline constexpr std::uint16_t events_type = 130;
inline constexpr std::uint16_t delta_type = 131;

// Limits of the length that a frame states.
inline constexpr std::size_t most_hello_bytes = 4096;
inline constexpr std::size_t most_request_bytes = std::size_t{1} << 20U;
inline constexpr std::size_t most_reply_bytes = std::size_t{4} << 20U;

struct Frame {
  std::uint16_t type = 0;
  std::uint32_t id = 0;
  std::string_view body{};
};

template <Record Body>
void append_frame(std::string& out, std::uint16_t type, std::uint32_t id, const Body& body) {
  detail::Writer writer{out};
  const std::size_t start = writer.open();
  writer.put(type);
  writer.put(id);
  writer.put_fields(body);
  writer.close(start);
}

}  // namespace muster::wire
