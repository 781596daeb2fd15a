#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "muster/client.hpp"
#include "transport/channel.hpp"

namespace muster {

/// Moves a client's bytes, and sorts the frames that come.
class Client::Connection {
 public:
  /// Throws `std::invalid_argument` for options that cannot work.
  explicit Connection(const ClientOptions& options);

  void send(std::string_view frame);
  /// Runs until `is_done()`, the end of the connection, or the end of `wait`. False for the last.
  bool run_until(const std::function<bool()>& is_done, Duration wait);
  /// The same, and the end of the options' timeout ends the connection.
  void insist_on(const std::function<bool()>& is_done);
  void fail(Code code, std::string message);

  wire::Welcome welcome;
  std::uint32_t last_id = 0;
  std::uint64_t frames_received = 0;
  std::optional<ClientError> ending;
  /// Of each request that has not been collected.
  std::map<std::uint32_t, std::optional<Reply<std::string>>> replies;
  /// The subscription's window bounds these.
  std::deque<std::string> events;
  /// Each applies the body of a delta, and is false if that is malformed.
  std::map<std::uint32_t, std::function<bool(std::string_view)>> watches;

 private:
  void take_frames();
  void sort(const wire::Frame& frame);

  const std::string address_;
  const Duration timeout_;
  net::Loop loop_;
  std::optional<net::Channel> channel_;
  std::string output_;
};

}  // namespace muster
