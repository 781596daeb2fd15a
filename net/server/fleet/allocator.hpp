#pragma once

#include "server/fleet/fleet.hpp"

namespace muster::net {

/// Gets game servers that have no Muster code in them, so their join tokens are JSON Web Tokens.
class Allocator : public Fleet {
 public:
  void begin(State& state) override { state_ = &state; }
  void end() override { state_ = nullptr; }

  [[nodiscard]] bool allocates() const final { return true; }
  [[nodiscard]] bool spawn(InstanceId /*instance*/, const InstanceSpec& /*spec*/) final {
    return true;
  }
  void reclaim(InstanceId /*instance*/) final {}
  [[nodiscard]] std::string sign(const TokenClaims& claims) final;

 protected:
  /// Null between `end` and `begin`.
  [[nodiscard]] State* state() const { return state_; }

 private:
  State* state_ = nullptr;
};

/// Asks with an event, which the backend answers with a request.
class BackendAllocator final : public Allocator {
 public:
  void request(const wire::ServerRequested& request) override {
    state()->publisher.publish(request);
  }
};

}  // namespace muster::net
