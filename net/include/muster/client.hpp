#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "muster/replicated_list.hpp"
#include "muster/wire/changes.hpp"
#include "muster/wire/frame.hpp"

namespace muster {

struct ClientOptions {
  /// HOST:PORT, or several with commas. They are tried in turn, and so is an owner that one names.
  std::string address = "127.0.0.1:7600";
  std::string access_key{};
  /// The server's certificate must be for the host in `address`.
  bool tls = false;
  /// Trusted in place of the system's authorities. It implies `tls`.
  std::string ca_file{};
  /// For connecting, for each reply, and for room to send. Then the connection is closed.
  Duration timeout = std::chrono::seconds{30};
  std::string shard{};
  /// For so long it looks for a server, at first and whenever it loses one. It then subscribes and
  /// watches as before, and sends what was unanswered again: so give every change a key.
  Duration resume_time{};
};

/// Why a request has no reply: the server's error or, once the connection has ended, the cause of
/// that.
struct ClientError {
  Code code{};
  std::string message{};
  Duration retry_after{};
};

template <class Value>
using Reply = Result<Value, ClientError>;

/// A request whose reply has not been collected.
template <class Value>
struct Pending {
  std::uint32_t id = 0;
};

/// A random idempotency key. Any thread.
[[nodiscard]] wire::Key new_key();

/// A connection to `muster serve`. One thread at a time. It starts none: bytes move only during
/// its calls.
class Client {
 public:
  [[nodiscard]] static Reply<Client> connect(const ClientOptions& options);
  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  [[nodiscard]] const wire::Welcome& welcome() const;

  /// It waits only while 1 MiB is unsent. The reply is kept until `wait` collects it.
  template <class Request>
  [[nodiscard]] Pending<typename Request::Reply> send(const Request& request) {
    const std::uint32_t id = next_id();
    std::string frame;
    wire::append_frame(frame, Request::type, id, request);
    send_request(id, frame);
    return {id};
  }

  /// A ticket or change that was refused is still a value: check its `Outcome`. Throws
  /// `std::logic_error` if the reply has been collected before.
  template <class Value>
  Reply<Value> wait(Pending<Value> pending) {
    const Reply<std::string> body = wait_for_body(pending.id);
    if (!body) return body.error();
    std::optional<Value> value = wire::decode<Value>(body.value());
    if (!value) return fail_as_malformed();
    return std::move(*value);
  }

  /// Whether `wait` would return at once. It reads nothing itself, and throws as `wait` does.
  template <class Value>
  [[nodiscard]] bool is_answered(Pending<Value> pending) const {
    return has_body(pending.id);
  }

  template <class Request>
  Reply<typename Request::Reply> call(const Request& request) {
    return wait(send(request));
  }

  /// The next frame of events. It has none if `wait` has passed, or if a reply or a delta came
  /// first.
  Reply<wire::Events> next_events(Duration wait);
  /// With a `resume_time`, acknowledge a frame's events before asking for the next frame.
  void ack(std::uint64_t sequence);

  /// Keeps `replica` up to date, during the calls that wait. It must outlive the watch, and its
  /// callbacks must not call the client. Returns the watch's id.
  Reply<std::uint32_t> watch_queues(Replica<wire::ModeCount>& replica);
  Reply<std::uint32_t> watch(PartyId party, Replica<wire::Member>& replica);
  Reply<std::uint32_t> watch(MatchId match, Replica<wire::Seat>& replica);
  /// The replica is left alone from now on.
  void unwatch(std::uint32_t watch);

 private:
  class Connection;
  explicit Client(std::unique_ptr<Connection> connection);

  [[nodiscard]] std::uint32_t next_id();
  void send_request(std::uint32_t id, std::string_view frame);
  Reply<std::string> wait_for_body(std::uint32_t id);
  [[nodiscard]] bool has_body(std::uint32_t id) const;
  [[nodiscard]] ClientError fail_as_malformed();
  template <class Item>
  Reply<std::uint32_t> follow(const wire::Watch& request, Replica<Item>& replica);

  std::unique_ptr<Connection> connection_;
};

}  // namespace muster
