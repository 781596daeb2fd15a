#include "server/storage/commit_thread.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds between_looks{100};
constexpr std::chrono::milliseconds after_a_failure{500};
constexpr std::chrono::seconds for_an_election{2};
constexpr std::chrono::seconds between_warnings{10};
/// The loop commits every second, also when nothing happens.
constexpr std::chrono::seconds least_patience_with_the_loop{3};
constexpr std::size_t most_bad_copies = 6;

std::filesystem::path mark_file_for(const StorageSettings& settings) {
  if (!settings.folder.empty()) return std::filesystem::path{settings.folder} / "muster.mark";
  if (settings.mark_folder.empty()) return {};
  std::filesystem::create_directories(settings.mark_folder);
  return std::filesystem::path{settings.mark_folder} / (settings.shard + ".mark");
}

}  // namespace

CommitThread::CommitThread(std::unique_ptr<DurableLog> durable, Hooks hooks,
                           const StorageSettings& settings, const Log& log, Metrics& metrics)
    : durable_{std::move(durable)},
      hooks_{std::move(hooks)},
      settings_{settings},
      log_{log},
      metrics_{metrics},
      mark_{mark_file_for(settings)} {
  thread_.start([this] { run(); });
}

CommitThread::~CommitThread() {
  is_stopping_ = true;
  thread_.wake();
}

void CommitThread::commit(Commit commit) {
  {
    const std::scoped_lock lock{mutex_};
    assert(!commit_ || commit_->epoch != commit.epoch);
    commit_ = std::move(commit);
  }
  thread_.wake();
}

void CommitThread::run() {
  while (!is_stopping_) {
    try {
      LogReader reader{hooks_.make_journal};
      if (follow(reader)) lead(reader);
    } catch (const store::Unreadable& fault) {
      if (!turn_to_another_copy()) {
        return hooks_.on_unreadable(std::make_exception_ptr(std::runtime_error{
            durable_->name() + " cannot be used, and is left as it is: " + fault.what()}));
      }
      note_failure(fault.what());
      pause(for_an_election);
    } catch (const std::exception& fault) {
      note_failure(fault.what());
      pause(after_a_failure);
    }
  }
  durable_->give_up_claim();
}

// True once it is the writer, and has read all that others wrote. False if it must read again.
bool CommitThread::follow(LogReader& reader) {
  durable_->rewind();
  for (catch_up(reader); !is_stopping_; catch_up(reader)) {
    const std::optional<NodeAddress> owner = durable_->claim();
    if (!owner) {
      catch_up(reader);
      if (is_stopping_) return false;
      const std::optional<std::uint64_t> loss = loss_in(reader);
      if (!loss) return true;
      if (*loss <= settings_.accepted_loss) return is_confirmed(reader.end.batch);
      refuse(reader, *loss);
      return false;
    }
    wire::Outcome elsewhere = failure(
        Code::not_owner,
        "the shard's owner is " + (owner->protocol.empty() ? "another node" : owner->protocol),
        between_looks);
    elsewhere.address = owner->protocol;
    be_absent(std::move(elsewhere), owner->api);
    pause(reader.has_gap() ? after_a_failure : between_looks);
    // If the log was cut ahead of it, its snapshot has come by now.
    if (reader.has_gap()) catch_up(reader);
    if (reader.has_gap()) return false;
  }
  return false;
}

void CommitThread::catch_up(LogReader& reader) {
  durable_->read([&](std::optional<std::string_view> part) {
    reader.add(part);
    return !is_stopping_;
  });
  mark_.raise_to(reader.last_batch_seen());
}

// If the state lacks something, the number of the last batch that is known to have existed.
std::optional<std::uint64_t> CommitThread::loss_in(const LogReader& reader) const {
  const std::uint64_t known = std::max(mark_.batch(), settings_.accepted_loss);
  if (reader.has_gap()) return std::max(known, reader.end.batch + 1);
  return known > reader.end.batch ? std::optional{known} : std::nullopt;
}

// A bad read must not add to an accepted loss, so the best that it has seen has to come again.
bool CommitThread::is_confirmed(std::uint64_t whole_up_to) {
  constexpr std::size_t enough_reads = 3;
  if (whole_up_to > best_read_) confirmations_ = 0;
  best_read_ = std::max(best_read_, whole_up_to);
  if (!durable_->is_remote() || (whole_up_to == best_read_ && ++confirmations_ >= enough_reads))
    return true;
  pause(after_a_failure);
  return false;
}

// It keeps the claim, so that a node which knows less does not serve either.
void CommitThread::refuse(const LogReader& reader, std::uint64_t lost_up_to) {
  const std::string up_to = std::to_string(lost_up_to);
  const std::string reason =
      std::string{reader.has_gap() ? "a batch is missing" : "it has lost its end"} +
      ": it is whole up to batch " + std::to_string(reader.end.batch) + ", and there were " +
      up_to + ". Restore it, or go on without the rest by --accept-loss " + up_to;
  if (!durable_->is_remote()) throw store::Unreadable{reason};
  note_failure(reason);
  // The first time, it may have been only a bad read.
  const bool is_electing = ++refusals_ > 1 && turn_to_another_copy();
  pause(is_electing ? for_an_election : after_a_failure);
}

void CommitThread::lead(LogReader& reader) {
  const std::optional<std::uint64_t> loss = loss_in(reader);
  const bool is_new_chain = loss || !reader.journal;
  std::shared_ptr<StateJournal> journal =
      reader.journal ? std::move(reader.journal) : hooks_.make_journal();
  LogWriter writer{*durable_, reader.end, log_, metrics_};
  if (loss) journal->start_after_loss();
  const std::string takeover = journal->take_over();
  if (is_new_chain)
    while_locked([&] { writer.start_from(loss.value_or(0) + 1, journal->snapshot()); });
  while_locked([&] { writer.append({takeover}); });
  mark_.raise_to(writer.end().batch);
  if (loss) log_.warn("loss_accepted", {{"whole_up_to", reader.end.batch}, {"lost_up_to", *loss}});

  const std::uint64_t epoch = journal->state.epochs.present;
  absence_.reset();
  refusals_ = 0;
  wants_snapshot_ = false;
  erasures_wiped_ = 0;
  hooks_.on_owner(std::move(journal));
  commit_all(writer, epoch);
}

void CommitThread::commit_all(LogWriter& writer, std::uint64_t epoch) {
  const Duration patience = std::max<Duration>(settings_.lease_time, least_patience_with_the_loop);
  Time heard_at = steady_now();
  bool has_given_up = false;
  for (bool is_busy = false; !is_stopping_;) {
    if (!is_busy) thread_.pause(between_looks);
    std::unique_lock lock{mutex_};
    std::optional<Commit> commit = std::exchange(commit_, std::nullopt);
    lock.unlock();
    if (commit && commit->epoch == epoch) {
      store(writer, std::move(*commit));
      heard_at = steady_now();
      has_given_up = false;
    }
    is_busy = false;
    if (steady_now() - heard_at <= patience) {
      durable_->renew_claim();
      while_locked([&] { is_busy = writer.continue_snapshot(); });
      wipe(writer);
    } else if (!std::exchange(has_given_up, true)) {
      log_.error("loop_stalled", {{"reason", "it commits nothing, so a standby may take over"}});
      durable_->give_up_claim();
    }
  }
}

void CommitThread::store(LogWriter& writer, Commit commit) {
  const Time start = steady_now();
  while_locked([&] { writer.append({commit.batch, commit.history}); });
  mark_.raise_to(writer.end().batch);
  metrics_.commit_seconds.Observe(seconds_of(steady_now() - start));
  if (commit.snapshot) writer.begin_snapshot(std::move(commit.snapshot), commit.erasures);
  if (writer.has_written_snapshot()) bad_copies_ = 0;
  wants_snapshot_ = writer.may_begin_snapshot() &&
                    (bad_copies_ > 0 || commit.erasures > writer.erasures_released() ||
                     writer.end().wants_snapshot(settings_.log_bytes));
  hooks_.on_committed();
}

// Its steps are spaced out, as each holds up a commit.
void CommitThread::wipe(const LogWriter& writer) {
  if (writer.erasures_released() == erasures_wiped_ || steady_now() < next_wipe_at_) return;
  while_locked([&] {
    if (durable_->wipe_released()) erasures_wiped_ = writer.erasures_released();
  });
  next_wipe_at_ = steady_now() + between_looks / 2;
}

// It lasts as long as the lock does, as giving up would only drop the clients as well. Each try
// waits a second.
void CommitThread::while_locked(const std::function<void()>& write) {
  for (Time warn_at{};;) {
    try {
      return write();
    } catch (const StoreLocked& lock) {
      if (is_stopping_) throw;
      metrics_.storage_waits.Increment();
      if (steady_now() < warn_at) continue;
      warn_at = steady_now() + between_warnings;
      log_.warn("storage_locked", {{"storage", durable_->name()}, {"reason", lock.what()}});
    }
  }
}

bool CommitThread::turn_to_another_copy() {
  return ++bad_copies_ <= most_bad_copies && durable_->turn_to_another_copy();
}

void CommitThread::note_failure(std::string_view reason) {
  metrics_.storage_failures.Increment();
  be_absent(failure(Code::unavailable, "the server cannot store anything: " + std::string{reason},
                    std::chrono::seconds{1}));
}

void CommitThread::be_absent(wire::Outcome cause, const std::string& owners_api) {
  if (absence_ && absence_->message == cause.message) return;
  const bool is_failure = cause.code == Code::unavailable;
  log_.write(is_failure ? Log::Level::error : Log::Level::info,
             is_failure ? "storage_failed" : "standing_by",
             {{"storage", durable_->name()}, {"reason", cause.message}});
  absence_ = cause;
  hooks_.on_absent(std::move(cause), owners_api);
}

void CommitThread::pause(Duration time) {
  const Time end = steady_now() + time;
  while (!is_stopping_ && steady_now() < end) thread_.pause(end - steady_now());
}

}  // namespace muster::net
