#include "server/api/open_requests.hpp"

#include <algorithm>

#include "base/platform/clocks.hpp"

namespace muster::net::api {
namespace {

constexpr std::chrono::milliseconds longest_slice{1};
/// About what the system calls take, which come only later in the turn.
constexpr std::chrono::microseconds cost_of_sending{25};
constexpr std::chrono::nanoseconds cost_of_a_byte{2};

}  // namespace

void OpenRequests::add(std::unique_ptr<OpenRequest> request) {
  const HttpExchange* const exchange = &request->exchange;
  by_exchange_[exchange] = requests_.insert(requests_.begin(), std::move(request));
  ++unvisited_;
}

void OpenRequests::forget(HttpExchange& exchange) {
  const auto entry = by_exchange_.extract(&exchange);
  if (entry.empty()) return;
  requests_.erase(entry.mapped());
  unvisited_ = std::min(unvisited_, requests_.size());
}

void OpenRequests::note_drained(HttpExchange& exchange) {
  const auto entry = by_exchange_.find(&exchange);
  if (entry == by_exchange_.end() || !(*entry->second)->resume()) return;
  note_news();
  wake_when_due();
}

void OpenRequests::advance() {
  if (unvisited_ == 0) return;
  const Time start = steady_now();
  if (start < next_slice_at_) return wake_when_due();

  Time now = start;
  Duration sending{};
  while (unvisited_ > 0 && now - start + sending < longest_slice) {
    --unvisited_;
    OpenRequest& request = *requests_.front();
    requests_.splice(requests_.end(), requests_, requests_.begin());
    const std::size_t backlog = request.exchange.backlog();
    const OpenRequest::Progress progress = request.advance(now);
    const auto written = static_cast<Duration::rep>(request.exchange.backlog() - backlog);
    if (written > 0) sending += cost_of_sending + written * cost_of_a_byte;
    if (progress == OpenRequest::Progress::has_more) note_news();
    if (progress == OpenRequest::Progress::finished) forget(request.exchange);
    now = steady_now();
  }
  next_slice_at_ = now + (parts_of_time_ - 1) * (now - start + sending);
  if (unvisited_ > 0) wake_when_due();
}

void OpenRequests::wake_when_due() {
  if (std::exchange(wakes_at_, next_slice_at_) != next_slice_at_) wake_at_(next_slice_at_);
}

void OpenRequests::end_if(
    const std::function<std::optional<wire::Outcome>(const std::string&)>& cause_for) {
  for (auto next = requests_.begin(); next != requests_.end();) {
    OpenRequest& request = **next++;
    const std::optional<wire::Outcome> cause = cause_for(request.access_key);
    if (!cause) continue;
    request.end(*cause);
    forget(request.exchange);
  }
}

}  // namespace muster::net::api
