#pragma once

#include <memory>
#include <vector>

#include "server/api/open_requests.hpp"
#include "server/api/records.hpp"

namespace muster::net::api {

/// Opens streams of server-sent events. Each method throws `schema::BadInput` if it cannot. The
/// streams must end before this does.
class Streams {
 public:
  explicit Streams(State& state) : state_{state} {}

  [[nodiscard]] std::unique_ptr<OpenRequest> open(HttpExchange& exchange,
                                                  const StreamEvents& request);
  [[nodiscard]] std::unique_ptr<OpenRequest> open(HttpExchange& exchange,
                                                  const wire::Watch& request);

 private:
  class Stream;
  class LogStream;
  class SessionStream;

  struct Message {
    std::uint64_t sequence = 0;
    std::string text;
  };

  /// For the fields of a `wire::Event`. It lives until the next call.
  [[nodiscard]] const std::string& message_for(std::string_view event);

  State& state_;
  std::vector<Message> recent_;  // By sequence, so that all streams share one translation.
};

}  // namespace muster::net::api
