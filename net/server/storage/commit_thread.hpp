#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "server/storage/parts.hpp"
#include "server/storage/state_journal.hpp"

namespace muster::net {

/// The thread that talks to the log. It follows the log until it may write, hands the state that it
/// has built to the server, and then commits for that. After any failure it starts again from the
/// log.
class CommitThread {
 public:
  /// They are called on that thread, in the order in which things happen.
  struct Hooks {
    std::function<std::unique_ptr<StateJournal>()> make_journal;
    /// Its takeover is durable. From here on it is the server's alone.
    std::function<void(std::shared_ptr<StateJournal>)> on_owner;
    std::function<void()> on_committed;
    /// Any state that the server has is void. This is what to tell clients.
    std::function<void(wire::Outcome)> on_absent;
    std::function<void(std::exception_ptr)> on_unreadable;
  };

  struct Commit {
    std::uint64_t epoch = 0;  ///< One of an epoch that has ended is dropped.
    std::string batch{};
    std::string snapshot{};  ///< If it has one, of the state after the batch.
  };

  CommitThread(std::unique_ptr<DurableLog> durable, Hooks hooks, const StorageSettings& settings,
               const Log& log, Metrics& metrics);

  /// One at a time: the next only after `on_committed`.
  void commit(Commit commit);
  /// Whether the log has grown so long that the next commit should bring a snapshot.
  [[nodiscard]] bool wants_snapshot() const { return wants_snapshot_; }

 private:
  void run(const std::stop_token& stop);
  [[nodiscard]] bool follow(const std::stop_token& stop);
  void catch_up(const std::stop_token& stop);
  void take(const Batch& batch);
  void lead(const std::stop_token& stop);
  void append(std::string bytes, bool is_snapshot);
  void count(const Batch& batch);
  void note_failure(const std::exception& fault);
  void be_absent(wire::Outcome cause);
  void pause(const std::stop_token& stop, Duration time);

  const std::unique_ptr<DurableLog> durable_;
  const Hooks hooks_;
  const std::size_t least_log_bytes_;
  const Log& log_;
  Metrics& metrics_;

  // The thread's own.
  Assembler assembler_;
  std::unique_ptr<StateJournal> journal_;  // Null until a snapshot has been read.
  bool has_gap_ = false;
  std::uint64_t last_batch_ = 0;
  std::uint64_t last_checksum_ = 0;
  std::size_t bad_copies_ = 0;  // Since its last snapshot, which is what mends them.
  std::size_t snapshot_bytes_ = 0;
  std::size_t bytes_since_snapshot_ = 0;
  std::size_t batches_since_snapshot_ = 0;
  std::optional<wire::Outcome> absence_;

  std::atomic<bool> wants_snapshot_ = false;
  std::mutex mutex_;
  std::condition_variable_any has_commit_;
  std::optional<Commit> commit_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace muster::net
