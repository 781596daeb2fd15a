#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace muster::net {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

struct HttpRequest {
  std::string method{};
  std::string target{};  ///< The path and the query, as they came.
  std::string path{};    ///< Still with its percent signs.
  NamedTexts query{};    ///< Decoded.
  NamedTexts headers{};  ///< With names in lower case.
  std::string body{};
  bool keeps_alive = false;

  [[nodiscard]] std::optional<std::string> header(std::string_view name) const;
  /// What follows `scheme`, such as "Bearer", in its `Authorization`.
  [[nodiscard]] std::optional<std::string> credentials(const std::string& scheme) const;
  /// False if it has come through a proxy, or under a name that any site can point at loopback.
  [[nodiscard]] bool is_for_this_machine(const std::string& own_host) const;
};

struct HttpResponse {
  int status = 200;
  std::string body{};
  std::string_view type = "text/plain; charset=utf-8";
  NamedTexts headers{};
};

/// The status line and the headers. Without a length, the body ends with the connection.
void append_head(const HttpResponse& response, std::optional<std::size_t> length, bool keeps_alive,
                 std::string& out);

[[nodiscard]] std::string percent_decoded(std::string_view text);

}  // namespace muster::net
