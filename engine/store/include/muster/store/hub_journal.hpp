#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "muster/hub.hpp"
#include "muster/store/archive.hpp"

namespace muster::store {

/// Turns a hub's changes into records, and records back into a hub. They hold outcomes, so applying
/// them makes no match and calls no listener. It is for the hub's thread, and not part of the
/// public API.
///
/// Rules and profiles are the host's to store, in records whose kinds start at
/// `first_kind_of_the_host`.
class HubJournal {
 public:
  static constexpr std::uint8_t first_kind_of_the_host = 32;

  explicit HubJournal(Hub& hub);
  ~HubJournal();
  HubJournal(const HubJournal&) = delete;
  HubJournal& operator=(const HubJournal&) = delete;

  /// Applies a record to a hub that has done nothing else. `rules` are those that the host stored
  /// last. Throws `Unreadable` if it does not fit.
  void apply(const Reader::Record& record, const Rules& rules);
  /// Passes over the ids of game servers that the last owner may have started and never recorded.
  void skip_unrecorded_instances();
  /// Passes over all ids below that, of every kind.
  void raise_ids_to(std::uint64_t least);

  /// Ends the applying: puts `rules` in force, and appends changes to `out` from now on.
  void go_live(Time now, const Rules& rules, std::string& out);
  /// Whether nothing awaits admission. Only then are the records whole.
  [[nodiscard]] bool is_settled() const;
  /// Whether `close_batch` has more to say than the time.
  [[nodiscard]] bool has_changes() const;
  /// Appends the records that are written once for each batch.
  void close_batch(std::string& out);
  /// Appends the records that lead from nothing to the present state.
  void snapshot(std::string& out);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace muster::store
