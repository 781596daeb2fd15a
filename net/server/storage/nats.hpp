#pragma once

#include <memory>
#include <string>

#include <nats/nats.h>

#include "server/config/settings.hpp"

// The NATS client with destructors and exceptions.
namespace muster::net::nats {

template <auto destroy>
struct Destroy {
  void operator()(auto* object) const { destroy(object); }
};
template <class Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroy<destroy>>;

/// Throws `std::runtime_error` unless `status` is NATS_OK.
void check(natsStatus status, const std::string& doing);

/// Throws `std::invalid_argument` if a file of the settings cannot be used.
[[nodiscard]] Owned<natsOptions, natsOptions_Destroy> options_for(const StorageSettings& settings);

/// A connection with its JetStream context. No call waits for more than two seconds.
struct Session {
  explicit Session(natsOptions& options);

  Owned<natsConnection, natsConnection_Destroy> connection;
  Owned<jsCtx, jsCtx_Destroy> jetstream;
};

}  // namespace muster::net::nats
