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

std::vector<DurableLog::Part> split(Batch& batch, std::size_t most_bytes) {
  batch.checksum = batch.follows;
  std::vector<DurableLog::Part> parts;
  for (std::string_view rest = batch.bytes; !rest.empty();) {
    const std::string_view bytes = rest.substr(0, most_bytes - sizeof(PartHeader));
    rest.remove_prefix(bytes.size());
    PartHeader header{.is_snapshot = static_cast<std::uint8_t>(batch.is_snapshot),
                      .is_last = static_cast<std::uint8_t>(rest.empty()),
                      .part = static_cast<std::uint32_t>(parts.size()),
                      .batch = batch.number,
                      .follows = batch.checksum};
    batch.checksum = header.checksum = checksum_of(header, bytes);
    parts.push_back({{reinterpret_cast<const char*>(&header), sizeof header}, bytes});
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

  if (header.part == 0) {
    batch_ = {header.batch,   header.is_snapshot != 0, {},
              header.follows, header.follows,          header.format};
    parts_ = 0;
  }
  if (header.part != parts_ || header.follows != batch_.checksum) {
    // Its start is gone. The reader will see that a batch is missing.
    return header.is_last != 0 ? std::optional{Batch{}} : std::nullopt;
  }
  ++parts_;
  batch_.checksum = header.checksum;
  batch_.bytes += part;
  if (header.is_last == 0) return std::nullopt;
  return std::exchange(batch_, {});
}

}  // namespace muster::net
