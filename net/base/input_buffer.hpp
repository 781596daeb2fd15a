#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "muster/result.hpp"
#include "muster/wire/frame.hpp"

namespace muster::net {

/// Bytes that have been read and not yet used. It grows while reads fill it, to 256 KiB, and beyond
/// that only to hold one frame.
class InputBuffer {
 public:
  /// Room for the next read. It may move the bytes, which nothing else does.
  [[nodiscard]] std::span<char> space();
  void add(std::size_t bytes) { end_ += bytes; }

  [[nodiscard]] std::string_view bytes() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void drop(std::size_t bytes) { begin_ += bytes; }

  /// Takes the next frame, if all of it has come. The error is for one whose length cannot be.
  [[nodiscard]] Result<std::optional<wire::Frame>, std::string> take_frame(std::size_t most_bytes);

 private:
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace muster::net
