#include "base/datagrams/link.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "muster/wire/codec.hpp"

namespace muster::net {
namespace {

/// A socket's usual buffer holds about 90 full datagrams.
constexpr std::size_t burst_parts = 32;
constexpr std::size_t asking_parts = 3;

}  // namespace

Link::Link(Sender side, InstanceId instance, std::string secret, std::uint64_t epoch,
           std::uint64_t first_counter)
    : side_{side},
      instance_{instance},
      secret_{std::move(secret)},
      epoch_{epoch},
      next_counter_{first_counter} {}

Link::Datagrams Link::send(std::string_view message, std::uint64_t now_ms) {
  if (message.size() <= part_bytes) return {stamp({}, message, now_ms)};
  const std::size_t parts = (message.size() + part_bytes - 1) / part_bytes;
  if (parts > most_parts) throw std::length_error{"a message needs over 2,048 datagrams"};
  if (message != outgoing_.bytes)
    outgoing_ = {outgoing_.number + 1, std::string{message}, std::vector<bool>(parts)};
  return next_burst(now_ms);
}

// A receipt never lists all parts, so there is always one to ask with.
Link::Datagrams Link::next_burst(std::uint64_t now_ms) {
  const auto parts = static_cast<std::uint16_t>(outgoing_.has_arrived.size());
  std::vector<std::uint16_t> missing;
  for (std::uint16_t part = 0; part < parts && missing.size() < burst_parts; ++part) {
    if (!outgoing_.has_arrived[part]) missing.push_back(part);
  }
  burst_counter_ = next_counter_;
  Datagrams burst;
  for (const std::uint16_t part : missing) {
    const bool asks = missing.size() - burst.size() <= asking_parts;
    burst.push_back(stamp({.kind = asks ? Header::Kind::asking_part : Header::Kind::part,
                           .message = outgoing_.number,
                           .part = part,
                           .parts = parts},
                          std::string_view{outgoing_.bytes}.substr(part * part_bytes, part_bytes),
                          now_ms));
  }
  return burst;
}

std::string Link::stamp(Header header, std::string_view payload, std::uint64_t now_ms) {
  header.sender = side_;
  header.epoch = epoch_;
  header.instance = instance_;
  header.counter = next_counter_++;
  header.time_ms = now_ms;
  return seal(header, payload, secret_);
}

Link::Arrival Link::receive(const Datagram& datagram, std::uint64_t now_ms) {
  if (const std::optional<Drop> drop = objection_to(datagram, now_ms)) return {.drop = drop};
  if (datagram.header.kind == Header::Kind::receipt)
    return {.answers = take_receipt(datagram, now_ms)};
  if (datagram.header.parts == 1) return {.message = std::string{datagram.payload}};
  return take_part(datagram, now_ms);
}

std::optional<Drop> Link::objection_to(const Datagram& datagram, std::uint64_t now_ms) {
  const std::uint64_t sent_ms = datagram.header.time_ms;
  const std::uint64_t epoch = datagram.header.epoch;
  if (datagram.header.instance != instance_ || !datagram.is_signed_with(secret_))
    return Drop::forged;
  if (std::max(sent_ms, now_ms) - std::min(sent_ms, now_ms) > clock_tolerance_ms)
    return Drop::expired;
  if (side_ == Sender::instance && epoch > epoch_) {
    epoch_ = epoch;
    window_ = {};
    incoming_ = {};
    outgoing_.bytes.clear();
  }
  if (epoch != epoch_) return Drop::old_epoch;
  if (!window_.admit(datagram.header.counter)) return Drop::replayed;
  return std::nullopt;
}

Link::Arrival Link::take_part(const Datagram& datagram, std::uint64_t now_ms) {
  const Header& header = datagram.header;
  if (header.message < incoming_.number) return {};
  if (header.message > incoming_.number)
    incoming_ = {header.message, {}, std::vector<bool>(header.parts)};
  if (header.parts != incoming_.has_arrived.size()) return {.drop = Drop::malformed};

  const bool is_new = !incoming_.has_arrived[header.part];
  if (is_new) {
    const std::size_t start = header.part * part_bytes;
    incoming_.bytes.resize(std::max(incoming_.bytes.size(), start + datagram.payload.size()));
    datagram.payload.copy(&incoming_.bytes[start], datagram.payload.size());
    incoming_.has_arrived[header.part] = true;
  }
  const bool asks = header.kind == Header::Kind::asking_part;
  const bool is_whole =
      std::count(incoming_.has_arrived.begin(), incoming_.has_arrived.end(), false) == 0;
  if (is_whole && (is_new || asks)) return {.message = incoming_.bytes};
  if (!asks) return {};

  std::string receipt;
  wire::detail::Writer{receipt}.put(std::uint64_t{header.counter});
  for (std::size_t part = 0; part < header.parts; ++part) {
    if (part % 8 == 0) receipt += '\0';
    if (incoming_.has_arrived[part])
      receipt.back() = static_cast<char>(receipt.back() | 1 << part % 8);
  }
  return {.answers = {stamp(
              {.kind = Header::Kind::receipt, .message = header.message, .parts = header.parts},
              receipt, now_ms)}};
}

Link::Datagrams Link::take_receipt(const Datagram& datagram, std::uint64_t now_ms) {
  const Header& header = datagram.header;
  wire::detail::Reader reader{datagram.payload};
  std::uint64_t asker = 0;
  reader.get(asker);
  if (outgoing_.bytes.empty() || header.message != outgoing_.number ||
      header.parts != outgoing_.has_arrived.size() || asker < burst_counter_)
    return {};
  for (std::size_t part = 0; part < header.parts; ++part)
    outgoing_.has_arrived[part] = (reader.rest()[part / 8] >> part % 8 & 1) != 0;
  return next_burst(now_ms);
}

}  // namespace muster::net
