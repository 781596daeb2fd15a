#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "base/platform/thread.hpp"
#include "server/storage/high_water_mark.hpp"
#include "server/storage/log_writer.hpp"

namespace muster::net {

/// The thread that talks to the log. It follows the log until it may write, hands the state that it
/// has built to the server, and then commits for that. After any failure it starts again from the
/// log.
///
/// Invariant: it hands over no state that lacks a batch which it has seen, or has heard of from its
/// high-water mark, unless the operator has accepted that loss.
class CommitThread {
 public:
  /// They are called on that thread, in the order in which things happen.
  struct Hooks {
    LogReader::MakeJournal make_journal;
    /// Its takeover is durable. From here on it is the server's alone.
    std::function<void(std::shared_ptr<StateJournal>)> on_owner;
    std::function<void()> on_committed;
    /// Any state that the server has is void. This is what to tell clients.
    std::function<void(wire::Outcome, std::string owners_api)> on_absent;
    std::function<void(std::exception_ptr)> on_unreadable;
  };

  struct Commit {
    std::uint64_t epoch = 0;  ///< One of an epoch that has ended is dropped.
    std::string batch{};
    std::string history{};
    ForkedResult snapshot{};  ///< If it has one, of the state after the batch.
    /// `Erasures::Counts::retired`, or 0 if the log is rid of all of those.
    std::uint64_t erasures = 0;
  };

  CommitThread(std::unique_ptr<DurableLog> durable, Hooks hooks, const StorageSettings& settings,
               const Log& log, Metrics& metrics);
  /// Gives up its claim, and waits for the thread.
  ~CommitThread();

  /// One at a time: the next only after `on_committed`. If none comes for as long as a lease lasts,
  /// the server's loop is taken to hang, and the claim is given up.
  void commit(Commit commit);
  /// Whether the log has grown so long that the next commit should bring a snapshot.
  [[nodiscard]] bool wants_snapshot() const { return wants_snapshot_; }
  /// The `erasures` of the last commit whose players have been wiped from the log, or 0.
  [[nodiscard]] std::uint64_t erasures_wiped() const { return erasures_wiped_; }

 private:
  void run();
  [[nodiscard]] bool follow(LogReader& reader);
  void catch_up(LogReader& reader);
  [[nodiscard]] std::optional<std::uint64_t> loss_in(const LogReader& reader) const;
  [[nodiscard]] bool is_confirmed(std::uint64_t whole_up_to);
  void refuse(const LogReader& reader, std::uint64_t lost_up_to);
  void lead(LogReader& reader);
  void commit_all(LogWriter& writer, std::uint64_t epoch);
  void store(LogWriter& writer, Commit commit);
  void wipe(const LogWriter& writer);
  void while_locked(const std::function<void()>& write);
  [[nodiscard]] bool turn_to_another_copy();
  void note_failure(std::string_view reason);
  void be_absent(wire::Outcome cause, const std::string& owners_api = {});
  void pause(Duration time);

  const std::unique_ptr<DurableLog> durable_;
  const Hooks hooks_;
  const StorageSettings settings_;
  const Log& log_;
  Metrics& metrics_;

  // The thread's own.
  HighWaterMark mark_;
  std::size_t bad_copies_ = 0;   // Since its last snapshot, which is what mends them.
  std::size_t refusals_ = 0;     // In a row.
  std::uint64_t best_read_ = 0;  // Of a log whose loss is accepted: its last whole batch.
  std::size_t confirmations_ = 0;
  Time next_wipe_at_{};
  std::optional<wire::Outcome> absence_;

  std::atomic<bool> wants_snapshot_ = false;
  std::atomic<std::uint64_t> erasures_wiped_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::mutex mutex_;
  std::optional<Commit> commit_;
  Thread thread_;  // Last, so that it ends first.
};

}  // namespace muster::net
