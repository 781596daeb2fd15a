#include "remote/connect.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/platform/clocks.hpp"
#include "base/platform/random.hpp"
#include "client/player_text.hpp"
#include "files/input_error.hpp"
#include "files/secrets.hpp"
#include "muster/rules_toml.hpp"

namespace muster::cli {

void give_up(const ClientError& error) {
  const double seconds = net::seconds_of(error.retry_after);
  const std::string retry = seconds > 0 ? fmt::format(", retry in {:.1f} s", seconds) : "";
  throw std::runtime_error{
      fmt::format("{} (code {}{})", printable(error.message), net::number_of(error.code), retry)};
}

std::uint64_t require_success(const wire::Outcome& outcome) {
  if (!outcome.is_success())
    give_up({outcome.code, outcome.message, std::chrono::milliseconds{outcome.retry_ms}});
  return outcome.id;
}

Duration Remote::time_to_resume() const {
  const bool has_several = options.address.find(',') != std::string::npos;
  return resume_time.value_or(std::chrono::seconds{has_several ? 30 : 0});
}

Client connect(const Remote& remote) {
  ClientOptions options = remote.options;
  options.access_key = load_access_key(remote.key_file);
  options.resume_time = remote.time_to_resume();
  Reply<Client> client = Client::connect(options);
  if (!client && client.error().code == Code::invalid_request)
    throw InputError{printable(client.error().message)};
  return value_of(std::move(client));
}

Rules rules_of(Client& client) {
  auto rules = parse_rules(value_of(client.call(wire::GetRules{})).toml);
  if (!rules)
    throw std::runtime_error{"this command cannot read the server's rules: " +
                             printable(rules.error().message)};
  return *std::move(rules);
}

std::vector<PlayerId> identify(Client& client, std::span<const std::string> ids, Purpose purpose) {
  const Reply<wire::Identities> reply = client.call(wire::Identify{
      .ids = {ids.begin(), ids.end()}, .takes_hash = true, .only_asks = purpose == Purpose::ask});
  // A server of an earlier release knows only the hashes.
  if (!reply && reply.error().code != Code::unknown_request) give_up(reply.error());
  std::vector<PlayerId> numbers;
  for (const std::string& id : ids)
    numbers.push_back(reply ? PlayerId{reply.value().numbers.at(numbers.size())}
                            : net::plain_number_in(id).value_or(net::hash_of_id(id)));
  return numbers;
}

PlayerId number_for(const std::string& id, Client& client, Purpose purpose) {
  return identify(client, {&id, 1}, purpose).front();
}

void cancel_all(Client& client, std::span<const PlayerId> players) {
  wire::Cancels request;
  for (const PlayerId& player : players) {
    request.cancels.push_back({.player = player});
    if (request.cancels.size() == wire::most_batch_items || &player == &players.back())
      value_of(client.call(std::exchange(request, {})));
  }
}

std::string unique_name(std::string_view prefix) {
  return fmt::format("{}-{:08x}", prefix, net::random_value<std::uint32_t>());
}

double metric_of(const wire::Status& status, std::string_view name) {
  const auto metric = std::ranges::find(status.metrics, name, &wire::Metric::name);
  return metric == status.metrics.end() ? 0 : metric->value;
}

}  // namespace muster::cli
