#include "traffic/moments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

namespace muster::cli {
namespace {

constexpr std::size_t longest_timestamp = 100;

// Each with its day first, and with its month first. A space stands for any number of them.
constexpr auto date_formats = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"%E4Y-%m-%d%ET", {}},
    {"%E4Y-%m-%d ", {}},
    {"%E4Y/%m/%d ", {}},
    {"%E4Y.%m.%d ", {}},
    {"%d.%m.%E4Y ", {}},
    {"%d/%m/%E4Y ", "%m/%d/%E4Y "},
    {"%d-%m-%E4Y ", "%m-%d-%E4Y "},
    {"%d.%m.%y ", {}},
    {"%d/%m/%y ", "%m/%d/%y "},
    {"%d %b %E4Y ", {}},
    {"%d-%b-%E4Y ", {}},
    {"%b %d %E4Y ", {}},
});
constexpr auto clock_formats =
    std::to_array<std::string_view>({"%H:%M:%E*S", "%H:%M", "%I:%M:%E*S %p", "%I:%M %p"});

/// Without a weekday, a zone's name in brackets or commas, and with Z for UTC.
std::string plain_timestamp(std::string_view text) {
  for (const std::string_view weekday : {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}) {
    if (text.starts_with(weekday)) text.remove_prefix(std::min(text.find(' '), text.size()));
  }
  const std::string plain{text.substr(0, text.ends_with(')') ? text.find(" (") : text.size())};
  return absl::StrReplaceAll(plain, {{", ", " "},
                                     {",", "."},
                                     {"\u202F", " "},
                                     {"+0000 UTC", "Z"},
                                     {"UTC+", "+"},
                                     {"UTC-", "-"},
                                     {"GMT+", "+"},
                                     {"GMT-", "-"},
                                     {"UTC", "Z"},
                                     {"GMT", "Z"}});
}

std::optional<Moment> parse_timestamp(const std::string& format, Moment::Kind kind,
                                      const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  return Moment{kind, std::chrono::microseconds{absl::ToUnixMicros(time)}};
}

}  // namespace

std::string_view describe(Moment::Kind kind) {
  if (kind == Moment::Kind::seconds) return "a number of seconds";
  return kind == Moment::Kind::zoned_timestamp ? "a timestamp with a time zone"
                                               : "a timestamp without a time zone";
}

std::optional<Moment> moment_of(double number) {
  using std::chrono::microseconds;
  const std::chrono::duration<double> seconds{number};
  if (std::chrono::abs(seconds) <= Moment::most_seconds)
    return Moment{Moment::Kind::seconds, std::chrono::round<microseconds>(seconds)};
  for (const double us : {number * 1000, number}) {
    if (us >= 1e15 && us <= 3e15)
      return Moment{Moment::Kind::zoned_timestamp, microseconds{std::llround(us)}};
  }
  return std::nullopt;
}

TimestampReader::TimestampReader() {
  const auto add = [this](std::string_view day_first, std::string_view month_first,
                          std::string_view clock) {
    for (const auto& [zone, kind] : {std::pair{" %Ez", Moment::Kind::zoned_timestamp},
                                     std::pair{"", Moment::Kind::local_timestamp}}) {
      const std::string rest = std::string{clock} + zone;
      formats_.push_back({std::string{day_first} + rest,
                          month_first.empty() ? "" : std::string{month_first} + rest, kind});
    }
  };
  for (const auto& [day_first, month_first] : date_formats) {
    for (const std::string_view clock : clock_formats) add(day_first, month_first, clock);
  }
  add("%E4Y%m%d%ET", {}, "%H%M%E*S");
  // Spreadsheets leave midnight out.
  for (const auto& [day_first, month_first] : date_formats)
    formats_.push_back(
        {std::string{day_first}, std::string{month_first}, Moment::Kind::local_timestamp});
  for (const char* clock : {"%H:%M:%E*S", "%I:%M:%E*S %p"})
    formats_.push_back({clock, "", Moment::Kind::seconds});
}

TimestampReadings TimestampReader::read(std::string_view text) {
  // Abseil reads "infinite-future" in any format.
  if (text.size() > longest_timestamp || text.find("infinite") != std::string_view::npos) return {};
  const std::string plain = plain_timestamp(text);
  for (auto format = formats_.begin(); format != formats_.end(); ++format) {
    TimestampReadings readings{parse_timestamp(format->day_first, format->kind, plain)};
    readings.month_first = format->month_first.empty()
                               ? readings.day_first
                               : parse_timestamp(format->month_first, format->kind, plain);
    if (!readings.day_first && !readings.month_first) continue;
    std::rotate(formats_.begin(), format, format + 1);
    return readings;
  }
  return {};
}

}  // namespace muster::cli
