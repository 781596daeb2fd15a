#include "server/storage/commit_thread.hpp"

#include <algorithm>
#include <utility>

#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

constexpr std::chrono::milliseconds between_looks{100};
constexpr std::chrono::milliseconds after_a_failure{500};
constexpr std::chrono::seconds for_an_election{2};
constexpr std::size_t most_bad_copies = 6;
constexpr std::size_t most_batches_after_a_snapshot = 20'000;

}  // namespace

CommitThread::CommitThread(std::unique_ptr<DurableLog> durable, Hooks hooks,
                           const StorageSettings& settings, const Log& log, Metrics& metrics)
    : durable_{std::move(durable)},
      hooks_{std::move(hooks)},
      least_log_bytes_{settings.log_bytes},
      log_{log},
      metrics_{metrics},
      thread_{[this](const std::stop_token& stop) { run(stop); }} {}

void CommitThread::commit(Commit commit) {
  const std::scoped_lock lock{mutex_};
  commit_ = std::move(commit);
  has_commit_.notify_one();
}

void CommitThread::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      if (follow(stop)) lead(stop);
    } catch (const store::Unreadable& fault) {
      if (++bad_copies_ > most_bad_copies || !durable_->turn_to_another_copy()) {
        return hooks_.on_unreadable(std::make_exception_ptr(std::runtime_error{
            durable_->name() + " cannot be used, and is left as it is: " + fault.what()}));
      }
      note_failure(fault);
      pause(stop, for_an_election);
    } catch (const std::exception& fault) {
      note_failure(fault);
      pause(stop, after_a_failure);
    }
  }
}

void CommitThread::note_failure(const std::exception& fault) {
  metrics_.storage_failures.Increment();
  be_absent(failure(Code::unavailable,
                    "the server cannot store anything: " + std::string{fault.what()},
                    std::chrono::seconds{1}));
}

// True once it is the writer, and has read all that others wrote.
bool CommitThread::follow(const std::stop_token& stop) {
  durable_->rewind();
  assembler_ = {};
  journal_.reset();
  has_gap_ = false;
  last_batch_ = 0;
  last_checksum_ = 0;
  for (catch_up(stop); !stop.stop_requested(); catch_up(stop)) {
    const std::optional<std::string> owner = durable_->claim();
    if (!owner) {
      catch_up(stop);
      if (has_gap_) throw store::Unreadable{"it is damaged: a batch is missing"};
      return !stop.stop_requested();
    }
    wire::Outcome elsewhere = failure(
        Code::not_owner, "the shard's owner is " + (owner->empty() ? "another node" : *owner),
        between_looks);
    elsewhere.address = *owner;
    be_absent(std::move(elsewhere));
    pause(stop, between_looks);
  }
  return false;
}

void CommitThread::catch_up(const std::stop_token& stop) {
  durable_->read([&](std::string_view part) {
    if (const std::optional<Batch> batch = assembler_.add(part)) take(*batch);
    return !stop.stop_requested();
  });
}

// A snapshot has the number of the last batch that it covers, so one that follows on says nothing
// new. A follower that is so slow that the log is cut ahead of it starts again at the snapshot.
void CommitThread::take(const Batch& batch) {
  const bool follows_on = journal_ && batch.follows == last_checksum_;
  if (!follows_on) journal_ = batch.is_snapshot ? hooks_.make_journal() : nullptr;
  has_gap_ = !journal_;
  if (has_gap_) return;
  if (!follows_on || !batch.is_snapshot) journal_->apply(batch.bytes, batch.format);
  count(batch);
}

void CommitThread::lead(const std::stop_token& stop) {
  const bool is_first = !journal_;
  if (is_first) journal_ = hooks_.make_journal();
  append(journal_->take_over(), is_first);
  const std::uint64_t epoch = journal_->state.epochs.present;
  absence_.reset();
  hooks_.on_owner(std::move(journal_));

  while (!stop.stop_requested()) {
    std::unique_lock lock{mutex_};
    has_commit_.wait_for(lock, stop, between_looks, [this] { return commit_.has_value(); });
    std::optional<Commit> commit = std::exchange(commit_, std::nullopt);
    lock.unlock();
    durable_->renew_claim();
    if (!commit || commit->epoch != epoch) continue;

    const Time start = steady_now();
    append(std::move(commit->batch), false);
    metrics_.commit_seconds.Observe(seconds_of(steady_now() - start));
    // Replies do not wait for the snapshot, and the next commit must not bring another.
    if (!commit->snapshot.empty()) wants_snapshot_ = false;
    hooks_.on_committed();
    if (!commit->snapshot.empty()) append(std::move(commit->snapshot), true);
  }
  durable_->give_up_claim();
}

void CommitThread::append(std::string bytes, bool is_snapshot) {
  Batch batch{is_snapshot ? std::max<std::uint64_t>(last_batch_, 1) : last_batch_ + 1, is_snapshot,
              std::move(bytes), last_checksum_};
  durable_->append({split(batch, durable_->most_part_bytes()), batch.bytes, is_snapshot});
  metrics_.stored_bytes.Increment(static_cast<double>(batch.bytes.size()));
  if (is_snapshot) {
    metrics_.snapshots.Increment();
    bad_copies_ = 0;
  }
  count(batch);
}

// Waiting for twice the size of a snapshot bounds what snapshots add to the writing. The limit on
// batches bounds the time to read a quiet log.
void CommitThread::count(const Batch& batch) {
  last_batch_ = batch.number;
  last_checksum_ = batch.checksum;
  if (batch.is_snapshot) snapshot_bytes_ = batch.bytes.size();
  bytes_since_snapshot_ = batch.is_snapshot ? 0 : bytes_since_snapshot_ + batch.bytes.size();
  batches_since_snapshot_ = batch.is_snapshot ? 0 : batches_since_snapshot_ + 1;
  wants_snapshot_ = bytes_since_snapshot_ > std::max(least_log_bytes_, 2 * snapshot_bytes_) ||
                    batches_since_snapshot_ > most_batches_after_a_snapshot || bad_copies_ > 0;
}

void CommitThread::be_absent(wire::Outcome cause) {
  if (absence_ && absence_->message == cause.message) return;
  const bool is_failure = cause.code == Code::unavailable;
  log_.write(is_failure ? Log::Level::error : Log::Level::info,
             is_failure ? "storage_failed" : "standing_by",
             {{"storage", durable_->name()}, {"reason", cause.message}});
  absence_ = cause;
  hooks_.on_absent(std::move(cause));
}

void CommitThread::pause(const std::stop_token& stop, Duration time) {
  std::unique_lock lock{mutex_};
  has_commit_.wait_for(lock, stop, time, [] { return false; });
}

}  // namespace muster::net
