#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "server/http/message.hpp"

// All that the project uses of Boost.Beast, whose headers take long to compile.
namespace muster::net {

struct HttpFault {
  int status = 400;
  std::string message{};
};

/// Reads one connection's HTTP/1 requests, one after the other.
class HttpParser {
 public:
  /// For the request line and the headers together.
  static constexpr std::size_t most_head_bytes = 16384;

  /// Each request has `has_head` once, before it is `complete`. After `failed`, it is of no use.
  enum class Progress : std::uint8_t { needs_more, has_head, complete, failed };

  explicit HttpParser(std::size_t most_body_bytes);
  ~HttpParser();
  HttpParser(const HttpParser&) = delete;
  HttpParser& operator=(const HttpParser&) = delete;

  /// Removes from `input` what it has used. Give the rest again, with whatever follows it.
  [[nodiscard]] Progress parse(std::string_view& input);

  [[nodiscard]] const HttpRequest& request() const { return request_; }
  [[nodiscard]] const HttpFault& fault() const { return fault_; }
  /// From `has_head` on, until the request is whole.
  [[nodiscard]] bool awaits_body() const;

 private:
  struct Parts;

  [[nodiscard]] Progress read_head();
  [[nodiscard]] Progress fail(int status, std::string message);

  std::size_t most_body_bytes_;
  std::unique_ptr<Parts> parts_;
  HttpRequest request_;
  HttpFault fault_;
};

[[nodiscard]] std::string_view reason_for(int status);

}  // namespace muster::net
