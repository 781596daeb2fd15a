#include "server/storage/lease.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/platform/clocks.hpp"
#include "base/platform/random.hpp"

namespace muster::net {
namespace {

constexpr const char* nobody = "-";

Duration between_renewals(Duration lifetime) {
  return std::min<Duration>(lifetime / 5, std::chrono::seconds{1});
}

}  // namespace

Lease::Lease(JetStream& nats, const NodeAddress& address, Duration lifetime)
    : nats_{nats},
      holder_{std::to_string(random_value<std::uint64_t>()) + "," + address.api + " " +
              address.protocol},
      lifetime_{lifetime} {}

void Lease::reconnect() {
  is_open_ = is_held_ = false;
  if (!has_ever_opened_) open_bucket();
  // After an outage of NATS the owner has the first turn, as it may only have been cut off too.
  if (rival_heard_at_) note_rival();
}

std::optional<NodeAddress> Lease::take() {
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

void Lease::open_bucket() {
  lifetime_ = nats_.open_bucket(lifetime_);  // Whoever made it chose that.
  is_open_ = has_ever_opened_ = true;
}

Lease::Entry Lease::read() try {
  is_held_ = false;
  revision_ = 0;
  if (!is_open_) open_bucket();
  const std::optional<JetStream::Entry> entry = nats_.get();
  if (!entry) return Entry::absent_or_ours;
  revision_ = entry->revision;
  if (entry->value == holder_) return Entry::absent_or_ours;
  if (entry->value == nobody) return Entry::given_up;
  const std::string& value = entry->value;
  const std::size_t space = value.find(' ');
  const std::size_t comma = value.find(',');
  rivals_address_ = {value.substr(space + 1),
                     comma < space ? value.substr(comma + 1, space - comma - 1) : ""};
  return Entry::anothers;
} catch (const std::runtime_error& /*the bucket fails*/) {
  is_open_ = false;
  return Entry::unreadable;
}

// It fails unless the entry is as this one last saw it.
bool Lease::write(const std::string& value) {
  try {
    revision_ = nats_.put(value, revision_);
    is_held_ = true;
  } catch (const std::runtime_error& /*refused, or the bucket fails*/) {
    is_held_ = false;
  }
  renew_at_ = steady_now() + between_renewals(lifetime_);
  return is_held_;
}

}  // namespace muster::net
