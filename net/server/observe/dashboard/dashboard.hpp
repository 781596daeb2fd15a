#pragma once

#include <string>

#include "server/http/message.hpp"
#include "server/observe/dashboard/recent_activity.hpp"
#include "server/service/state.hpp"

namespace muster::net {

/// Answers the requests for the page and for what it shows. It changes nothing. The loop's thread
/// only.
class Dashboard {
 public:
  explicit Dashboard(Time now) : activity{now} {}

  [[nodiscard]] static bool has(std::string_view path);
  /// `now` is on the clock of `activity`.
  [[nodiscard]] HttpResponse answer(State& state, const HttpRequest& request, Time now);

  RecentActivity activity;

 private:
  // However many look, the loop makes only a few of these a second.
  std::string overview_;
  Time overview_expires_ = Time::min();
};

}  // namespace muster::net
