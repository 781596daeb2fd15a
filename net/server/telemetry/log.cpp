#include "server/telemetry/log.hpp"

#include <array>
#include <string>

#include <nlohmann/json.hpp>
#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace muster::net {

struct Log::Writer {
  static constexpr std::size_t most_lines = 8192;

  std::shared_ptr<spdlog::details::thread_pool> thread =
      std::make_shared<spdlog::details::thread_pool>(most_lines, 1);
  std::shared_ptr<spdlog::async_logger> logger =
      std::make_shared<spdlog::async_logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>(),
                                             thread, spdlog::async_overflow_policy::overrun_oldest);
};

Log::Log(Level least) : least_{least}, writer_{std::make_unique<Writer>()} {
  writer_->logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%fZ",%v)",
                               spdlog::pattern_time_type::utc);
}

Log::~Log() = default;

void Log::write(Level level, std::string_view event, Fields fields) const {
  if (!shows(level)) return;
  constexpr std::array names{"debug", "info", "warn", "error"};
  nlohmann::ordered_json line{{"level", names.at(static_cast<std::size_t>(level))},
                              {"event", event}};
  for (const Field& field : fields) {
    const std::string name{field.name};
    std::visit([&](const auto& value) { line[name] = value; }, field.value);
    if (!field.is_id) continue;
    const nlohmann::ordered_json id = line[name];
    line[name + "_id"] = id.is_string() ? id.get<std::string>() : id.dump();
  }
  // ASCII only, so that a user's text cannot steer a terminal. The pattern has the opening brace.
  const std::string text = line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  writer_->logger->log(spdlog::level::info,
                       spdlog::string_view_t{text.data() + 1, text.size() - 1});
}

}  // namespace muster::net
