#include "server/http/message.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include <absl/strings/match.h>
#include <curl/curl.h>
#include <fmt/compile.h>

#include "server/http/parser.hpp"

namespace muster::net {

std::optional<std::string> HttpRequest::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &NamedTexts::value_type::first);
  return found == headers.end() ? std::nullopt : std::optional{found->second};
}

std::optional<std::string> HttpRequest::credentials(const std::string& scheme) const {
  const std::string value = header("authorization").value_or("");
  if (!absl::StartsWithIgnoreCase(value, scheme + ' ')) return std::nullopt;
  return value.substr(scheme.size() + 1);
}

bool HttpRequest::is_for_this_machine(const std::string& own_host) const {
  std::string host = header("host").value_or("");
  if (!host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  constexpr std::array of_proxies{"forwarded", "via", "x-forwarded-for", "x-forwarded-host",
                                  "x-real-ip"};
  const bool is_forwarded = std::ranges::any_of(
      of_proxies, [this](std::string_view name) { return header(name).has_value(); });
  return !is_forwarded &&
         (host == "localhost" || host == "127.0.0.1" || host == "[::1]" || host == own_host);
}

void append_head(const HttpResponse& response, std::optional<std::size_t> length, bool keeps_alive,
                 std::string& out) {
  out += fmt::format(FMT_COMPILE("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nConnection: {}\r\n"
                                 "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"),
                     response.status, reason_for(response.status), response.type,
                     keeps_alive ? "keep-alive" : "close");
  if (length) out.append("Content-Length: ").append(std::to_string(*length)).append("\r\n");
  for (const auto& [name, value] : response.headers)
    out.append(name).append(": ").append(value).append("\r\n");
  out += "\r\n";
}

std::string percent_decoded(std::string_view text) {
  if (text.empty()) return {};  // To libcurl, a length of 0 is none.
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> decoded{
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free};
  if (!decoded) throw std::bad_alloc{};
  return {decoded.get(), static_cast<std::size_t>(size)};
}

}  // namespace muster::net
