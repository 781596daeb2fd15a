// The input is all that an HTTP connection sends. It goes through the parser, the JSON API and the
// service, and every response that claims to be JSON must be.

#include <cstdlib>
#include <list>

#include <nlohmann/json.hpp>

#include "server/api/json_api.hpp"

namespace muster::net {
namespace {

class CheckedExchange final : public HttpExchange {
 public:
  void respond(const HttpResponse& response) override {
    if (response.type == "application/json" && !nlohmann::json::accept(response.body)) std::abort();
  }
  void begin_stream(const HttpResponse& response) override { write(response.body); }
  void write(std::string_view message) override {
    constexpr std::string_view field = "data: ";
    const std::size_t data = message.find(field);
    if (data != std::string_view::npos &&
        !nlohmann::json::accept(message.substr(data + field.size())))
      std::abort();
  }
  void end_stream() override {}
  [[nodiscard]] std::size_t backlog() const override { return 0; }
};

void serve_requests(std::string_view input) {
  static const Rules rules{.modes = {{.name = "1v1"}, {.name = "2v2", .team_size = 2}}};
  static const Settings settings{.threads = 1, .api = "127.0.0.1:0"};
  static const Log log{Log::Level::error};
  static Metrics metrics;
  State state{rules, {settings, log, metrics}, Time{std::chrono::hours{1}}, 1};
  std::list<CheckedExchange> exchanges;
  api::JsonApi api{state, [](Time /*never*/) {}};
  HttpParser parser{api::most_body_bytes};
  for (;;) {
    const HttpParser::Progress progress = parser.parse(input);
    if (progress == HttpParser::Progress::needs_more) return;
    CheckedExchange& exchange = exchanges.emplace_back();
    if (progress == HttpParser::Progress::failed)
      return exchange.respond(api.response_for(parser.fault()));
    if (progress == HttpParser::Progress::has_head) {
      if (const auto objection = api.objection_to(parser.request())) exchange.respond(*objection);
      continue;
    }
    api.serve(exchange, parser.request());
    state.now += std::chrono::seconds{input.size() % 64};
    if (input.size() % 2 == 0) state.tick(input.size());
    state.maintain();
    api.advance(state.subscriptions.deliver(state.now));
  }
}

}  // namespace
}  // namespace muster::net

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  muster::net::serve_requests({data, size});
  return 0;
}
