#include "storage/lease.hpp"

#include <algorithm>
#include <utility>

#include "system/clocks.hpp"
#include "system/crypto.hpp"

namespace muster::net {

namespace {

constexpr const char* nobody = "-";

}  // namespace

Lease::Lease(std::string shard, const std::string& address)
    : shard_{std::move(shard)},
      holder_{std::to_string(random_value<std::uint64_t>()) + " " + address} {}

void Lease::open(jsCtx& jetstream, int replicas, Duration lifetime) {
  constexpr const char* name = "muster_leases";
  kvStore* bucket = nullptr;
  natsStatus status = js_KeyValue(&bucket, &jetstream, name);
  if (status == NATS_NOT_FOUND) {
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = name;
    config.TTL = std::chrono::nanoseconds{lifetime}.count();
    config.Replicas = replicas;
    status = js_CreateKeyValue(&bucket, &jetstream, &config);
  }
  nats::check(status, "open the bucket of leases");
  bucket_.reset(bucket);

  // Whoever made the bucket chose its time to live.
  kvStatus* about = nullptr;
  nats::check(kvStore_Status(&about, bucket), "ask about the bucket of leases");
  between_renewals_ = std::min<Duration>(std::chrono::nanoseconds{kvStatus_TTL(about)} / 5,
                                         std::chrono::seconds{1});
  kvStatus_Destroy(about);
}

std::optional<std::string> Lease::take() {
  kvEntry* found = nullptr;
  natsStatus status = kvStore_Get(&found, bucket_.get(), shard_.c_str());
  if (status == NATS_NOT_FOUND) {
    if (kvStore_CreateString(&revision_, bucket_.get(), shard_.c_str(), holder_.c_str()) == NATS_OK)
      return std::nullopt;
    status = kvStore_Get(&found, bucket_.get(), shard_.c_str());  // Another may have been quicker.
  }
  nats::check(status, "read the lease");
  const nats::Owned<kvEntry, kvEntry_Destroy> entry{found};
  const std::string holder{static_cast<const char*>(kvEntry_Value(found)),
                           static_cast<std::size_t>(kvEntry_ValueLen(found))};
  if (holder != nobody && holder != holder_) return holder.substr(holder.find(' ') + 1);
  revision_ = kvEntry_Revision(found);
  nats::check(write(holder_), "take the lease");
  return std::nullopt;
}

void Lease::renew() {
  if (steady_now() >= renew_at_) nats::check(write(holder_), "renew the lease");
}

// Unlike a deletion, this cannot end another's lease.
void Lease::give_up() {
  write(nobody);
}

natsStatus Lease::write(const std::string& value) {
  renew_at_ = steady_now() + between_renewals_;
  return kvStore_UpdateString(&revision_, bucket_.get(), shard_.c_str(), value.c_str(), revision_);
}

}  // namespace muster::net
