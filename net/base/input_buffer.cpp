#include "base/input_buffer.hpp"

#include <algorithm>
#include <cstring>

namespace muster::net {

std::span<char> InputBuffer::space() {
  constexpr std::size_t least_bytes = 4096;
  constexpr std::size_t ample_bytes = std::size_t{256} << 10U;
  const bool was_filled = end_ == buffer_.size();
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (end_ == buffer_.size() || (was_filled && buffer_.size() < ample_bytes))
    buffer_.resize(std::max(least_bytes, 2 * buffer_.size()));
  return std::span{buffer_}.subspan(end_);
}

Result<std::optional<wire::Frame>, std::string> InputBuffer::take_frame(std::size_t most_bytes) {
  constexpr std::optional<wire::Frame> incomplete;
  wire::detail::Reader reader{bytes()};
  wire::Frame frame;
  std::uint32_t length = 0;
  if (!reader.get(length)) return incomplete;
  constexpr std::size_t header_bytes = sizeof frame.type + sizeof frame.id;
  if (length < header_bytes || length > most_bytes)
    return "a frame's length is " + std::to_string(length) + ", and must be from 6 to " +
           std::to_string(most_bytes);
  if (reader.rest().size() < length) return incomplete;

  reader.get(frame.type);
  reader.get(frame.id);
  frame.body = reader.rest().substr(0, length - header_bytes);
  drop(sizeof length + length);
  return std::optional{frame};
}

}  // namespace muster::net
