#pragma once

#include <functional>
#include <list>
#include <memory>
#include <unordered_map>

#include "server/http/exchange.hpp"
#include "server/service/state.hpp"

namespace muster::net::api {

/// A request that is not over with its turn: a stream, or a poll that waits.
class OpenRequest {
 public:
  enum class Progress : std::uint8_t { up_to_date, has_more, finished };

  explicit OpenRequest(HttpExchange& its_exchange) : exchange{its_exchange} {}
  virtual ~OpenRequest() = default;
  OpenRequest(const OpenRequest&) = delete;
  OpenRequest& operator=(const OpenRequest&) = delete;

  /// Writes a bounded part of what is new.
  [[nodiscard]] virtual Progress advance(Time now) = 0;
  /// Its backlog has been sent. True if it was waiting for that.
  [[nodiscard]] virtual bool resume() { return false; }
  virtual void end(const wire::Outcome& cause) = 0;

  HttpExchange& exchange;
  std::string access_key{};
};

/// Advances open requests in turn, in short slices. However many there are, they make each other
/// late, and not the other requests.
class OpenRequests {
 public:
  /// They get at most one part in `parts_of_time` of the loop's. `wake_at` asks for a call of
  /// `advance`.
  OpenRequests(int parts_of_time, std::function<void(Time)> wake_at)
      : parts_of_time_{parts_of_time}, wake_at_{std::move(wake_at)} {}

  void add(std::unique_ptr<OpenRequest> request);
  void forget(HttpExchange& exchange);
  void note_drained(HttpExchange& exchange);
  /// Any of them may have something to write.
  void note_news() { unvisited_ = requests_.size(); }
  void advance();

  /// Ends those for whose key `cause_for` has a cause.
  void end_if(const std::function<std::optional<wire::Outcome>(const std::string&)>& cause_for);

 private:
  using List = std::list<std::unique_ptr<OpenRequest>>;

  void wake_when_due();

  int parts_of_time_;
  std::function<void(Time)> wake_at_;
  List requests_;  // The next to be advanced comes first.
  std::unordered_map<const HttpExchange*, List::iterator> by_exchange_;
  std::size_t unvisited_ = 0;
  Time next_slice_at_{};
  Time wakes_at_ = Time::min();
};

}  // namespace muster::net::api
