#include "server/storage/high_water_mark.hpp"

#include <stdexcept>
#include <string>
#include <utility>

#include "base/numbers.hpp"

namespace muster::net {

HighWaterMark::HighWaterMark(std::filesystem::path path) : path_{std::move(path)} {
  std::string text;
  if (path_.empty() || !(std::ifstream{path_} >> text)) return;
  const std::optional<std::uint64_t> batch = parse_number<std::uint64_t>(text);
  if (!batch)
    throw std::runtime_error{path_.string() + " is damaged: delete it to go on without that check"};
  batch_ = *batch;
}

// A number never gets shorter, so each can be written over the last.
void HighWaterMark::raise_to(std::uint64_t batch) {
  if (batch <= batch_) return;
  batch_ = batch;
  if (path_.empty()) return;
  if (!file_.is_open())
    file_.open(path_, exists(path_) ? std::ios::in | std::ios::out : std::ios::out);
  if (file_.seekp(0) << std::to_string(batch) + '\n' << std::flush) return;
  file_ = {};
  throw std::runtime_error{"cannot write " + path_.string()};
}

}  // namespace muster::net
