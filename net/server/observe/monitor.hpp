#pragma once

#include <functional>

#include "base/address.hpp"
#include "server/http/exchange.hpp"
#include "server/observe/dashboard/dashboard.hpp"

namespace muster::net {

/// For /healthz and /readyz, and empty for any other path. The loop answers them, so an answer
/// shows that it turns.
[[nodiscard]] std::optional<HttpResponse> answer_probe(const State& state, std::string_view path);

/// Serves `--http`: the probes, /metrics and the dashboard.
class Monitor final : public HttpHandler {
 public:
  /// `state` gives the present one.
  Monitor(const Address& address, std::function<State&()> state, Time now)
      : dashboard{now}, address_{address}, state_{std::move(state)} {}

  void serve(HttpExchange& exchange, const HttpRequest& request) override {
    exchange.respond(answer(state_(), request));
  }

  Dashboard dashboard;

 private:
  [[nodiscard]] HttpResponse answer(State& state, const HttpRequest& request);
  [[nodiscard]] std::optional<HttpResponse> refusal_of(const HttpRequest& request,
                                                       const AccessKeys& keys) const;

  const Address address_;
  const std::function<State&()> state_;
};

}  // namespace muster::net
