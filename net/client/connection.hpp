#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "base/channel.hpp"
#include "client/bookmarks.hpp"
#include "muster/client.hpp"

namespace muster {

/// Finds a client's server, moves its bytes, and sorts the frames that come.
class Client::Connection {
 public:
  /// Throws `std::invalid_argument` for options that cannot work.
  explicit Connection(ClientOptions options);

  /// False, with `ending` set, if none welcomes it in time.
  [[nodiscard]] bool find_server();
  [[nodiscard]] std::uint32_t next_id();
  void send_request(std::uint32_t id, std::string_view frame);
  void send(std::string_view frame);
  /// Runs until `is_done()`, the end of the connection, or the end of `wait`. False for the last.
  /// The time that it takes to find another server does not count.
  bool run_until(const std::function<bool()>& is_done, Duration wait);
  /// The same, and the end of the options' timeout ends the connection.
  void insist_on(const std::function<bool()>& is_done);
  void fail(Code code, std::string message);

  wire::Welcome welcome;
  std::uint64_t frames_received = 0;
  std::optional<ClientError> ending;
  /// Of each request that has not been collected.
  std::map<std::uint32_t, std::optional<Reply<std::string>>> replies;
  /// The subscription's window bounds these.
  std::deque<std::string> events;
  /// Each applies the body of a delta, and is false if that is malformed.
  std::map<std::uint32_t, std::function<bool(std::string_view)>> watches;
  net::Bookmarks bookmarks;

 private:
  [[nodiscard]] bool resumes() const { return options_.resume_time > Duration{}; }
  void greet(std::string address);
  bool pump(const std::function<bool()>& is_done, Time deadline);
  void check_for_silence();
  void take_frames();
  void sort(const wire::Frame& frame);

  const ClientOptions options_;
  const std::vector<net::HostPort> addresses_;
  const std::shared_ptr<net::Tls> tls_;
  net::Loop loop_;
  std::string address_;   // The one in use.
  std::string referral_;  // The one that its last error named.
  std::optional<net::Channel> channel_;
  std::string output_;
  std::uint32_t last_id_ = 0;
  Time heard_at_{};
  std::optional<Time> asked_for_echo_at_;
};

}  // namespace muster
