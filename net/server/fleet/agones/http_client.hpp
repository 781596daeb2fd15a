#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "server/config/settings.hpp"

namespace muster::net {

/// Posts JSON with libcurl, on a thread of its own, so that neither DNS nor TLS holds up the
/// caller. It reads a fleet's certificates again for each new connection.
class HttpClient {
 public:
  struct Request {
    std::uint64_t tag = 0;
    const AgonesFleet* fleet = nullptr;  ///< For the URL and TLS. It must outlive the client.
    std::string path;
    std::string body;
    Duration timeout{};
  };

  struct Reply {
    std::uint64_t tag = 0;
    long status = 0;   ///< 0 if none came.
    std::string body;  ///< Of up to 1 MiB, or else why none came.
  };

  HttpClient();
  /// Drops the requests that are under way.
  ~HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;

  /// Each gets one reply. The caller bounds their number.
  void post(Request request);
  [[nodiscard]] std::vector<Reply> take_replies();

  /// Throws `std::invalid_argument` unless it is an http or https URL, with no user or query.
  static void check_url(const std::string& url);

 private:
  class Worker;
  std::unique_ptr<Worker> worker_;
};

}  // namespace muster::net
