#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/input_buffer.hpp"
#include "base/platform/loop.hpp"

namespace muster::net {

/// A stream with its buffers. It reads only when asked to, which is how its owner pushes back.
class Channel {
 public:
  /// `on_change` is called from the loop whenever the stream has opened, read, written or failed.
  /// It may destroy the channel.
  Channel(std::unique_ptr<Stream> stream, std::function<void()> on_change);
  /// Closes the stream. What is unsent is lost.
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  [[nodiscard]] InputBuffer& input();
  /// Starts a read, unless one is under way. It ends the life of views into `input`.
  void read();
  /// Takes all of `bytes`, unless it is still busy with the last.
  void write(std::string& bytes);
  void end_output();

  [[nodiscard]] std::size_t unsent_bytes() const;
  /// When the unsent bytes were taken, or last became fewer.
  [[nodiscard]] Time written_at() const;
  [[nodiscard]] bool has_input_ended() const;
  [[nodiscard]] std::error_code error() const;

 private:
  struct State;
  std::shared_ptr<State> state_;  // Shared with the operations under way.
};

}  // namespace muster::net
