#include "base/datagrams/datagram.hpp"

#include <cstring>

#include "muster/wire/codec.hpp"

namespace muster::net {
namespace {

bool is_well_formed(const Header& header, std::size_t payload_bytes) {
  if (header.version != Header{}.version || header.kind > Header::Kind::receipt) return false;
  if (header.part >= header.parts || header.parts > most_parts || payload_bytes > part_bytes)
    return false;
  if (header.kind == Header::Kind::receipt)
    return payload_bytes == sizeof header.counter + (header.parts + 7U) / 8U;
  return header.part + 1 == header.parts || payload_bytes == part_bytes;
}

}  // namespace

std::optional<Datagram> Datagram::read(std::string_view bytes, Sender sender) {
  if (bytes.size() < sizeof(Header) + mac_bytes) return std::nullopt;
  Datagram datagram{
      .payload = bytes.substr(sizeof(Header), bytes.size() - sizeof(Header) - mac_bytes),
      .bytes = bytes};
  std::memcpy(&datagram.header, bytes.data(), sizeof(Header));
  if (datagram.header.sender != sender || !is_well_formed(datagram.header, datagram.payload.size()))
    return std::nullopt;
  return datagram;
}

bool Datagram::is_signed_with(std::string_view secret) const {
  const std::size_t signed_bytes = bytes.size() - mac_bytes;
  return are_equal_secrets(bytes.substr(signed_bytes),
                           hmac_sha256(secret, bytes.substr(0, signed_bytes)));
}

std::string seal(const Header& header, std::string_view payload, std::string_view secret) {
  std::string bytes{reinterpret_cast<const char*>(&header), sizeof header};
  bytes += payload;
  return bytes + hmac_sha256(secret, bytes);
}

std::string secret_of(InstanceId instance, std::string_view key) {
  std::string label = "instance";
  wire::detail::Writer{label}.put(instance);
  return hmac_sha256(key, label);
}

}  // namespace muster::net
