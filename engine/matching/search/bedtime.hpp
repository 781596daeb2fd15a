#pragma once

#include <optional>
#include <vector>

#include "matching/search/survey.hpp"

namespace muster::matching {

/// The end of a pool's tick: who has waited too long, and how long the rest can be left alone.
class Bedtime {
 public:
  /// Takes the tickets that have waited `max_wait` out of their queues, and appends them to
  /// `expired`, oldest first. Returns when the next one will have, if any ticket is left.
  [[nodiscard]] std::optional<Time> expire(const Scope& pool, std::vector<buckets::Slot>& expired);

  /// A time before which the pool, if it does not change, has no match and no timeout.
  [[nodiscard]] Time alarm(const Scope& pool, Time next_timeout, bool changed);

 private:
  Survey survey_;
  Packer packer_;
  PartyCounts counts_;
  std::vector<buckets::Entry> entries_;
};

}  // namespace muster::matching
