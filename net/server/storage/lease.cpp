#include "server/storage/lease.hpp"

#include <algorithm>
#include <utility>

#include "base/crypto.hpp"
#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

constexpr const char* bucket_name = "muster_leases";
constexpr const char* nobody = "-";

Duration between_renewals(Duration lifetime) {
  return std::min<Duration>(lifetime / 5, std::chrono::seconds{1});
}

}  // namespace

Lease::Lease(std::string shard, const std::string& address, Duration lifetime)
    : shard_{std::move(shard)},
      holder_{std::to_string(random_value<std::uint64_t>()) + " " + address},
      lifetime_{lifetime} {}

void Lease::open(jsCtx& jetstream, int replicas) {
  jetstream_ = &jetstream;
  if (replicas_ == 0) nats::check(open_bucket(replicas), "open the bucket of leases");
  replicas_ = replicas;
  // After an outage of NATS the owner has the first turn, as it may only have been cut off too.
  if (rival_heard_at_) note_rival();
}

std::optional<std::string> Lease::take() {
  const bool is_rival_alive =
      rival_heard_at_ && steady_now() < *rival_heard_at_ + lifetime_ - between_renewals(lifetime_);
  const Entry entry = read();
  if (entry == Entry::anothers || (is_rival_alive && entry != Entry::given_up))
    return rivals_address_;
  // If the write is refused, another may have been quicker.
  if (entry != Entry::unreadable && !write(holder_) &&
      (read() == Entry::anothers || is_rival_alive))
    return rivals_address_;
  rival_heard_at_.reset();
  return std::nullopt;
}

void Lease::renew() {
  if (steady_now() < renew_at_) return;
  const Entry entry = is_held_ ? Entry::absent_or_ours : read();
  if (entry == Entry::absent_or_ours || entry == Entry::given_up) write(holder_);
  renew_at_ = steady_now() + between_renewals(lifetime_);
}

// Unlike a deletion, this cannot end another's lease.
void Lease::give_up() {
  if (is_held_) write(nobody);
}

void Lease::note_rival() {
  rival_heard_at_ = steady_now();
}

natsStatus Lease::open_bucket(int replicas) {
  kvStore* opened = nullptr;
  natsStatus status = js_KeyValue(&opened, jetstream_, bucket_name);
  if (status == NATS_NOT_FOUND) {
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = bucket_name;
    config.TTL = std::chrono::nanoseconds{lifetime_}.count();
    config.Replicas = replicas;
    status = js_CreateKeyValue(&opened, jetstream_, &config);
  }
  nats::Owned<kvStore, kvStore_Destroy> bucket{opened};
  kvStatus* about = nullptr;
  if (status == NATS_OK) status = kvStore_Status(&about, opened);
  if (status != NATS_OK) return status;

  lifetime_ = std::chrono::nanoseconds{kvStatus_TTL(about)};  // Whoever made it chose that.
  kvStatus_Destroy(about);
  bucket_ = std::move(bucket);
  return NATS_OK;
}

Lease::Entry Lease::read() {
  is_held_ = false;
  revision_ = 0;
  if (!bucket_ && open_bucket(replicas_) != NATS_OK) return Entry::unreadable;
  kvEntry* found = nullptr;
  const natsStatus status = kvStore_Get(&found, bucket_.get(), shard_.c_str());
  if (status == NATS_NOT_FOUND) return Entry::absent_or_ours;
  if (status != NATS_OK) {
    close();
    return Entry::unreadable;
  }
  const nats::Owned<kvEntry, kvEntry_Destroy> entry{found};
  const std::string holder{static_cast<const char*>(kvEntry_Value(found)),
                           static_cast<std::size_t>(kvEntry_ValueLen(found))};
  revision_ = kvEntry_Revision(found);
  if (holder == holder_) return Entry::absent_or_ours;
  if (holder == nobody) return Entry::given_up;
  rivals_address_ = holder.substr(holder.find(' ') + 1);
  return Entry::anothers;
}

// It fails unless the entry is as this one last saw it.
bool Lease::write(const std::string& value) {
  const char* key = shard_.c_str();
  const natsStatus status =
      revision_ == 0
          ? kvStore_CreateString(&revision_, bucket_.get(), key, value.c_str())
          : kvStore_UpdateString(&revision_, bucket_.get(), key, value.c_str(), revision_);
  is_held_ = status == NATS_OK;
  renew_at_ = steady_now() + between_renewals(lifetime_);
  return is_held_;
}

}  // namespace muster::net
