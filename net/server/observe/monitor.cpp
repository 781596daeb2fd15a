#include "server/observe/monitor.hpp"

#include <absl/strings/escaping.h>

#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

/// A bearer token, or the password that a browser has asked for.
std::string key_in(const HttpRequest& request) {
  if (std::optional<std::string> token = request.credentials("Bearer")) return std::move(*token);
  std::string pair;
  const bool is_basic = absl::Base64Unescape(request.credentials("Basic").value_or(""), &pair);
  return is_basic ? pair.substr(pair.find(':') + 1) : "";
}

}  // namespace

std::optional<HttpResponse> answer_probe(const State& state, std::string_view path) {
  if (path != "/healthz" && path != "/readyz") return std::nullopt;
  if (path == "/readyz" && state.is_draining) return HttpResponse{503, "draining\n"};
  if (path == "/readyz" && state.absence) return HttpResponse{503, "not the owner of a store\n"};
  return HttpResponse{200, "ok\n"};
}

HttpResponse Monitor::answer(State& state, const HttpRequest& request) {
  if (request.method != "GET" && request.method != "HEAD")
    return {.status = 405, .body = "it only answers GET\n", .headers = {{"Allow", "GET, HEAD"}}};
  if (std::optional<HttpResponse> probe = answer_probe(state, request.path))
    return std::move(*probe);
  if (request.path == "/metrics") {
    state.measure();
    return {200, state.metrics.text(), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (!Dashboard::has(request.path)) return {404, "there is no such page\n"};
  if (std::optional<HttpResponse> refusal = refusal_of(request, state.settings.keys))
    return std::move(*refusal);
  HttpResponse page = dashboard.answer(state, request, steady_now());
  page.headers.emplace_back("X-Frame-Options", "DENY");
  return page;
}

std::optional<HttpResponse> Monitor::refusal_of(const HttpRequest& request,
                                                const AccessKeys& keys) const {
  if (keys.guards_backends()) {
    if (keys.scope_of_backend(key_in(request))) return std::nullopt;
    HttpResponse refusal{401, "give a backend or admin key as the password\n"};
    // Asked for a password, a browser would hold the page's own requests until they time out.
    if (!request.header("x-muster-page"))
      refusal.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Muster")");
    return refusal;
  }
  if (address_.is_loopback() && request.is_for_this_machine(address_.numeric().host))
    return std::nullopt;
  return HttpResponse{403, "off loopback the dashboard needs a key, and the server has none\n"};
}

}  // namespace muster::net
