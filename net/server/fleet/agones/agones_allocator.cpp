#include "server/fleet/agones/agones_allocator.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/random.hpp"

namespace muster::net {
namespace {

/// The allocator's own queue holds 100.
constexpr std::size_t most_under_way = 64;
/// "No server is free" can be false, as the allocator's cache lags.
constexpr int most_refusals = 4;
constexpr std::chrono::milliseconds first_pause{200};
constexpr int most_doublings = 4;
constexpr std::size_t most_logged_bytes = 300;

constexpr long contention = 409;

}  // namespace

AgonesAllocator::AgonesAllocator(const Settings& settings) : settings_{settings} {
  for (const AgonesFleet& fleet : settings.agones_fleets) {
    HttpClient::check_url(fleet.url);
    if (fleet.certificate_file.empty() != fleet.key_file.empty())
      throw std::invalid_argument{"Agones needs a certificate and its key, or neither"};
    if (!fleet.url.starts_with("https") &&
        !(fleet.certificate_file + fleet.ca_file + fleet.server_name).empty())
      throw std::invalid_argument{"the settings for TLS to Agones need an https URL"};
    // Or the mistake would only show when the first match fails.
    if (!fleet.certificate_file.empty())
      std::ignore = tls_for_server(fleet.certificate_file, fleet.key_file);
    if (!fleet.ca_file.empty()) std::ignore = tls_for_client(fleet.ca_file);
  }
}

void AgonesAllocator::end() {
  Allocator::end();
  allocations_.clear();
  under_way_.clear();
  without_commit_.clear();
  commits_ = {};
}

// The lobby calls this, so a match that cannot be asked for is failed later.
void AgonesAllocator::request(const wire::ServerRequested& request) {
  const auto [entry, is_new] = allocations_.try_emplace(request.match);
  Allocation& allocation = entry->second;
  allocation.instance = request.request;
  if (!is_new) return;
  without_commit_.push_back(request.match);
  const std::string label = fmt::format("{}-{}", state()->epochs.first, number_of(request.match));
  auto asked = agones::request_for(settings_.agones_fleets, request, label, state()->player_ids);
  if (asked) {
    allocation.request = std::move(asked).value();
  } else {
    allocation.fault = asked.error().reason;
  }
}

void AgonesAllocator::transmit(Commits commits) {
  commits_ = commits;
  for (const MatchId match : std::exchange(without_commit_, {})) {
    if (const auto entry = allocations_.find(match); entry != allocations_.end())
      entry->second.commit = commits.needed;
  }
}

void AgonesAllocator::maintain() {
  for (const HttpClient::Reply& reply : client_.take_replies()) {
    if (const auto sent = under_way_.extract(reply.tag)) hear(sent.mapped(), reply);
  }
  std::erase_if(allocations_, [this](const auto& entry) {
    return !entry.second.is_under_way && !state()->hub.lobby().holds(entry.second.instance);
  });
  std::vector<std::pair<MatchId, std::string>> impossible;
  for (auto& [match, allocation] : allocations_) {
    if (allocation.fault.empty()) {
      send_if_due(match, allocation);
    } else {
      impossible.emplace_back(match, allocation.fault);
    }
  }
  for (const auto& [match, fault] : impossible) give_up(match, fault);
}

void AgonesAllocator::send_if_due(MatchId match, Allocation& allocation) {
  if (!allocation.commit || *allocation.commit > commits_.durable) return;
  if (allocation.is_under_way || state()->now < allocation.due_at ||
      under_way_.size() >= most_under_way)
    return;
  allocation.is_under_way = true;
  under_way_[++last_tag_] = match;
  client_.post({last_tag_, allocation.request.fleet, std::string{agones::allocation_path},
                allocation.request.body, settings_.agones_time});
}

void AgonesAllocator::hear(MatchId match, const HttpClient::Reply& reply) {
  Allocation& allocation = allocations_.at(match);
  allocation.is_under_way = false;
  if (reply.status != 200) return retry(match, allocation, reply);
  const Result<Endpoint, agones::Fault> endpoint =
      agones::endpoint_in(reply.body, allocation.request.fleet->port_name);
  if (!endpoint) return give_up(match, endpoint.error().reason);
  allocations_.erase(match);
  if (state()->hub.lobby().assign_instance(state()->now, match, endpoint.value()))
    state()->log.warn(
        "server_unused",
        {{"match", match}, {"address", endpoint.value().address}, {"port", endpoint.value().port}});
}

// Contention goes on until the lobby's time for the match is over.
void AgonesAllocator::retry(MatchId match, Allocation& allocation, const HttpClient::Reply& reply) {
  std::string reason = (reply.status == 0 ? "" : fmt::format("status {}: ", reply.status)) +
                       reply.body.substr(0, most_logged_bytes);
  const AgonesFleet& fleet = *allocation.request.fleet;
  // Under TLS 1.3, a client that is turned away sees only a broken connection.
  if (reply.status == 0 && fleet.url.starts_with("https"))
    reason += fleet.certificate_file.empty() ? " (it may want a client certificate)"
                                             : " (it may not trust the client certificate)";
  if (reply.status == 400 || (reply.status != contention && ++allocation.refusals >= most_refusals))
    return give_up(match, reason);
  state()->log.debug("allocation_retried", {{"match", match}, {"reason", reason}});
  const Duration pause = first_pause * (1 << std::min(allocation.retries++, most_doublings));
  allocation.due_at = state()->now + pause / 2 + pause * random_value<std::uint8_t>() / 256;
}

void AgonesAllocator::give_up(MatchId match, std::string_view reason) {
  state()->log.warn("allocation_failed", {{"match", match}, {"reason", reason}});
  allocations_.erase(match);
  std::ignore = state()->hub.lobby().assign_instance(state()->now, match, std::nullopt);
}

}  // namespace muster::net
