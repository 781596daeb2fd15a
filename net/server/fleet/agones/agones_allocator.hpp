#pragma once

#include <map>

#include "server/fleet/agones/http_client.hpp"
#include "server/fleet/agones/messages.hpp"
#include "server/fleet/allocator.hpp"

namespace muster::net {

/// Asks Agones's allocator service, which has no idempotency key and takes no server back.
///
/// Invariants:
/// 1. A match has at most one request under way, and all its requests carry one label.
/// 2. None is sent before the match is durable, or another match could get that label.
/// 3. It stores nothing. After a restart the lobby asks again, and the label finds the same server.
class AgonesAllocator final : public Allocator {
 public:
  /// Throws `std::invalid_argument` for a fleet that cannot work.
  explicit AgonesAllocator(const Settings& settings);

  void end() override;
  void request(const wire::ServerRequested& request) override;
  void transmit(Commits commits) override;
  void maintain() override;

 private:
  struct Allocation {
    InstanceId instance{};
    agones::Request request{};
    std::string fault{};  // Why it cannot be asked for.
    std::optional<std::uint64_t> commit{};
    Time due_at{};
    int retries = 0;
    int refusals = 0;
    bool is_under_way = false;
  };

  void send_if_due(MatchId match, Allocation& allocation);
  void hear(MatchId match, const HttpClient::Reply& reply);
  void retry(MatchId match, Allocation& allocation, const HttpClient::Reply& reply);
  void give_up(MatchId match, std::string_view reason);

  const Settings& settings_;
  std::map<MatchId, Allocation> allocations_;
  std::map<std::uint64_t, MatchId> under_way_;  // By tag.
  std::vector<MatchId> without_commit_;
  std::uint64_t last_tag_ = 0;
  Commits commits_;
  HttpClient client_;
};

}  // namespace muster::net
