#include "server/observe/recording/traffic_recorder.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <absl/time/time.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"

namespace muster::net {
namespace {

constexpr std::size_t most_unwritten_bytes = std::size_t{256} << 20U;

/// A crash can leave half a row at the end.
std::uintmax_t size_of_whole_rows(std::ifstream& file, std::uintmax_t size) {
  for (; size > 0; --size) {
    if (file.seekg(static_cast<std::streamoff>(size - 1)).get() == '\n') break;
  }
  return size;
}

}  // namespace

TrafficRecorder::TrafficRecorder(std::string path, TicketColumns columns, const Log& log)
    : path_{std::move(path)}, writer_{std::move(columns)}, log_{log} {
  open();
  thread_ = std::jthread{[this](const std::stop_token& stop) { write_until(stop); }};
  flush();
}

TrafficRecorder::~TrafficRecorder() {
  flush();
}

void TrafficRecorder::open() {
  // It holds players' data, so it is for its owner alone.
  const int descriptor = ::open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  file_.reset(descriptor < 0 ? nullptr : fdopen(descriptor, "a"));
  if (!file_) throw std::system_error{errno, std::generic_category(), "cannot record to " + path_};
  if (flock(fileno(file_.get()), LOCK_EX | LOCK_NB) != 0)
    throw std::system_error{errno, std::generic_category(), "another server records to " + path_};
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);

  const std::string header = writer_.header();
  std::error_code is_a_pipe;
  const std::uintmax_t size = std::filesystem::file_size(path_, is_a_pipe);
  if (size == 0 || is_a_pipe) {
    rows_ = header;
    return;
  }
  std::ifstream before{path_, std::ios::binary};
  std::string start(header.size(), '\0');
  before.read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start == header) return std::filesystem::resize_file(path_, size_of_whole_rows(before, size));
  if (!start.starts_with(TicketWriter::fixed_columns))
    throw std::invalid_argument{path_ + " is not a recording: move it away, or name another file"};
  const std::string kept_as = path_ + "." + std::to_string(wall_us());
  std::filesystem::rename(path_, kept_as);
  log_.warn("record_rotated", {{"reason", "it has other columns"}, {"kept_as", kept_as}});
  open();
}

// The two clocks are not read at one instant. Following each wobble would reorder close events.
void TrafficRecorder::set_clocks(Time now, std::uint64_t wall_us) {
  using std::chrono::microseconds;
  const microseconds difference =
      microseconds{wall_us} - std::chrono::floor<microseconds>(now.time_since_epoch());
  if (std::chrono::abs(difference - wall_less_engine_) > std::chrono::milliseconds{100})
    wall_less_engine_ = difference;
}

std::string TrafficRecorder::timestamp(Time time) const {
  const auto since_1970 =
      std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch()) + wall_less_engine_;
  return absl::FormatTime("%Y-%m-%d%ET%H:%M:%E6SZ", absl::FromUnixMicros(since_1970.count()),
                          absl::UTCTimeZone());
}

void TrafficRecorder::on_match(const Moment& moment, const Match& match, bool /*is_backfill*/) {
  for (const Ticket& ticket : match.tickets) record(moment, ticket, false);
}

void TrafficRecorder::on_ticket_ended(const Moment& moment, const Ticket& ticket, Code cause) {
  record(moment, ticket, cause == Code::cancelled);
}

void TrafficRecorder::on_ticket_updated(const Moment& moment, const Ticket& before) {
  if (requeued_.contains(before.id())) return;
  record(moment, before, false);
  changed_at_[before.id()] = moment.now;
}

void TrafficRecorder::record(const Moment& moment, const Ticket& ticket, bool is_cancelled) {
  const auto change = changed_at_.extract(ticket.id());
  if (requeued_.erase(ticket.id()) > 0 || has_failed_) return;
  set_clocks(moment.now, moment.wall_us);
  writer_.append(
      SavedTicket{ticket}.request(),
      {number_of(ticket.id()), timestamp(ticket.queued_at()),
       is_cancelled ? timestamp(moment.now) : "", change ? timestamp(change.mapped()) : ""},
      moment.names, rows_);
}

void TrafficRecorder::flush() {
  if (rows_.empty()) return;
  const std::scoped_lock lock{mutex_};
  if (unwritten_.size() > most_unwritten_bytes) give_up("the disk does not keep up");
  if (!has_failed_) unwritten_ += rows_;
  rows_.clear();
  has_rows_.notify_one();
}

void TrafficRecorder::write_until(const std::stop_token& stop) {
  const int descriptor = fileno(file_.get());
  std::unique_lock lock{mutex_};
  while (has_rows_.wait(lock, stop, [this] { return !unwritten_.empty(); })) {
    const std::string rows = std::exchange(unwritten_, {});
    lock.unlock();
    const off_t size_before = lseek(descriptor, 0, SEEK_END);
    if (std::fwrite(rows.data(), 1, rows.size(), file_.get()) != rows.size()) {
      give_up(std::generic_category().message(errno));
      std::ignore = ftruncate(descriptor, size_before);
      return;
    }
    lock.lock();
  }
}

void TrafficRecorder::give_up(std::string_view reason) {
  if (!has_failed_.exchange(true))
    log_.error("record_failed", {{"file", path_}, {"reason", reason}});
}

}  // namespace muster::net
