#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "server/observe/recording/ticket_writer.hpp"
#include "server/service/traffic_observer.hpp"
#include "server/telemetry/log.hpp"

namespace muster::net {

/// `--record`: adds each ticket to a file when it ends, as only then is its `cancel` known. If it
/// is updated, what it was until then is added at once. The
/// loop's thread calls it, and another writes, so that a slow disk delays no match.
///
/// If a write fails or 256 MiB wait for the disk, it logs that and stops, after a whole ticket.
class TrafficRecorder final : public TrafficObserver {
 public:
  /// Throws `std::system_error` if the file cannot be opened or another server has it, and
  /// `std::invalid_argument` if it is no recording. One with other columns is renamed.
  TrafficRecorder(std::string path, TicketColumns columns, const Log& log);
  /// Waits until all is written.
  ~TrafficRecorder() override;

  void on_match(const Moment& moment, const Match& match, bool is_backfill) override;
  void on_ticket_ended(const Moment& moment, const Ticket& ticket, Code cause) override;
  void on_ticket_updated(const Moment& moment, const Ticket& before) override;
  /// It is no new traffic, so its ending will be left out.
  void on_ticket_requeued(TicketId ticket) override { requeued_.insert(ticket); }
  void flush();

 private:
  void open();
  void set_clocks(Time now, std::uint64_t wall_us);
  void record(const Moment& moment, const Ticket& ticket, bool is_cancelled);
  [[nodiscard]] std::string timestamp(Time time) const;
  void write_until(const std::stop_token& stop);
  void give_up(std::string_view reason);

  const std::string path_;
  const TicketWriter writer_;
  const Log& log_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::chrono::microseconds wall_less_engine_{};
  std::set<TicketId> requeued_;          // Those that still wait.
  std::map<TicketId, Time> changed_at_;  // Likewise.
  std::string rows_;

  std::atomic<bool> has_failed_ = false;
  std::mutex mutex_;
  std::condition_variable_any has_rows_;
  std::string unwritten_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace muster::net
