#include "server/storage/parts.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <xxhash.h>

#include "muster/store/archive.hpp"

namespace muster::net {
namespace {

/// As it lies before each part: see docs/storage.md.
struct PartHeader {
  std::uint16_t format = store::present_format;
  std::uint8_t is_snapshot = 0;
  std::uint8_t is_last = 0;
  std::uint32_t part = 0;
  std::uint64_t batch = 0;
  std::uint64_t follows = 0;
  std::uint64_t checksum = 0;
};
static_assert(sizeof(PartHeader) == 32);

std::uint64_t checksum_of(const PartHeader& header, std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(),
                              XXH3_64bits(&header, offsetof(PartHeader, checksum)));
}

}  // namespace

std::vector<DurableLog::Part> BatchSplitter::take(std::size_t bytes, std::size_t most_part_bytes) {
  std::vector<DurableLog::Part> parts;
  for (std::size_t taken = 0; taken < bytes && !is_done(); taken += parts.back().bytes.size()) {
    const std::string_view piece = rest_.substr(0, most_part_bytes - sizeof(PartHeader));
    rest_.remove_prefix(piece.size());
    PartHeader header{.is_snapshot = static_cast<std::uint8_t>(is_snapshot_),
                      .is_last = static_cast<std::uint8_t>(is_done()),
                      .part = parts_++,
                      .batch = number_,
                      .follows = checksum_};
    checksum_ = header.checksum = checksum_of(header, piece);
    parts.push_back({{reinterpret_cast<const char*>(&header), sizeof header}, piece});
  }
  return parts;
}

std::optional<Batch> Assembler::add(std::string_view part) {
  PartHeader header;
  part.remove_prefix(part.copy(reinterpret_cast<char*>(&header), sizeof header));
  if (header.format > store::present_format)
    throw store::Unreadable{
        "it has format " + std::to_string(header.format) + ", and this release reads up to " +
        std::to_string(store::present_format) + ": it is damaged, or needs a later release"};
  if (header.checksum != checksum_of(header, part))
    throw store::Unreadable{"it is damaged: batch " + std::to_string(header.batch) +
                            " fails its checksum"};

  const bool is_snapshot = header.is_snapshot != 0;
  auto& [batch, parts] = is_snapshot ? snapshot_ : batch_;
  if (header.part == 0) {
    batch = {header.batch, is_snapshot, {}, header.follows, header.follows, header.format};
    parts = 0;
  }
  if (header.part != parts || header.follows != batch.checksum)
    return header.is_last != 0 ? std::optional{Batch{.is_snapshot = is_snapshot}} : std::nullopt;
  ++parts;
  batch.checksum = header.checksum;
  batch.bytes += part;
  if (header.is_last == 0) return std::nullopt;
  return std::exchange(batch, {});
}

}  // namespace muster::net
