#pragma once

#include <string>

#include "dashboard/vitals.hpp"
#include "monitoring/http_server.hpp"
#include "service/state.hpp"

namespace muster::net {

/// Answers the requests for the page and for what it shows. It changes nothing. The loop's thread
/// only.
class Dashboard {
 public:
  explicit Dashboard(Time now) : vitals{now} {}

  /// `now` is on the clock of `vitals`.
  [[nodiscard]] PageReply answer(State& state, const PageRequest& request, Time now);

  Vitals vitals;

 private:
  // However many look, the loop makes only a few of these a second.
  std::string overview_;
  Time overview_expires_ = Time::min();
};

}  // namespace muster::net
