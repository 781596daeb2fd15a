#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/platform/process.hpp"
#include "muster/store/hub_journal.hpp"
#include "server/service/state.hpp"

namespace muster::net {

/// A server's state, as batches of records. It first applies those of earlier owners, and from
/// `go_live` on makes its own. One thread at a time.
///
/// Invariant: a batch ends where the state is whole, so any run of whole batches leads to a state
/// that the server has been in.
class StateJournal final : public Recorder {
 public:
  /// `rules` and their text count only if no batch is applied.
  StateJournal(const Rules& rules, std::string rules_text, const State::Host& host);

  /// The first is a snapshot. Throws `store::Unreadable` if it does not fit.
  void apply(std::string_view batch, std::uint16_t format);
  /// Begins a new history, whose ids and event numbers are above any that a lost one can have used.
  void start_after_loss();
  /// Raises the epoch, and returns the batch that says so.
  [[nodiscard]] std::string take_over();
  void go_live();

  /// Admits what has been submitted. `seal` and `snapshot` need that.
  void settle();
  /// Whether a batch would hold anything that a reply or an event can depend on.
  [[nodiscard]] bool has_news() const;
  [[nodiscard]] std::string seal();
  /// Right after `seal`: the past matches that belong to the batch. With a folder they are not in
  /// it, as its table keeps them.
  [[nodiscard]] std::string take_history() { return std::exchange(history_, {}); }
  /// Right after `seal`: one batch that stands for all so far.
  [[nodiscard]] std::string snapshot();
  /// The same, made by a copy of the process if it would hold this thread up.
  [[nodiscard]] ForkedResult begin_snapshot();

  void note_key(const wire::Key& key, const wire::Outcome& outcome) override;
  void note_keys_turned() override;
  void note_rules(const Rules& rules) override;
  void note_id(PlayerId number, const PlayerIds::Entry& entry) override;
  void note_past_match(std::string_view record) override;
  void note_restriction(const Restricted& name, const RestrictionNote& note) override;
  void note_erasure(std::optional<PlayerId> player) override;

  State state;

 private:
  void apply(const store::Reader::Record& record);
  void apply_rules(store::Reader& read);
  void apply_erasure(store::Reader& read);
  [[nodiscard]] std::size_t guess_snapshot_bytes();
  void repeat_id(PlayerId player);
  void write_takeover(std::string& batch) const;
  void write_the_servers_own(store::Writer write) const;
  void write_erasure(store::Writer& write, std::optional<PlayerId> player) const;
  void write_events(store::Writer& write, std::uint64_t from) const;

  store::HubJournal hub_journal_{state.hub};
  Rules rules_;
  std::string open_;  // The batch that `seal` will end.
  std::string history_;
  std::uint64_t events_written_ = 1;  // The first event that is in no batch yet.
  bool has_rules_ = false;            // Rules have been applied.
  bool has_past_ = false;             // A batch has been applied.
};

}  // namespace muster::net
