#pragma once

#include <optional>
#include <string_view>

#include "server/http/parser.hpp"

namespace muster::net {

/// A connection, as a handler sees it. Each request gets one response or one stream, at once or
/// later, and the next request waits for that.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  virtual void respond(const HttpResponse& response) = 0;
  /// The response's body is only its beginning. The connection ends with the stream.
  virtual void begin_stream(const HttpResponse& response) = 0;
  virtual void write(std::string_view bytes) = 0;
  virtual void end_stream() = 0;
  /// The bytes that have been written and not yet sent.
  [[nodiscard]] virtual std::size_t backlog() const = 0;
};

/// It has no socket, so a fuzzer can run it.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  /// Before the body is read. With a response, the request goes no further.
  [[nodiscard]] virtual std::optional<HttpResponse> objection_to(const HttpRequest& /*head*/) {
    return std::nullopt;
  }
  /// The request lives only for the call, and the exchange until `forget`.
  virtual void serve(HttpExchange& exchange, const HttpRequest& request) = 0;
  [[nodiscard]] virtual HttpResponse response_for(const HttpFault& fault) {
    return {fault.status, fault.message + '\n'};
  }
  /// A stream's backlog has come down to 0.
  virtual void note_drained(HttpExchange& /*exchange*/) {}
  virtual void forget(HttpExchange& /*exchange*/) {}
};

}  // namespace muster::net
