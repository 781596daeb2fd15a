#include "server/storage/nats.hpp"

#include <fstream>
#include <stdexcept>
#include <vector>

#include <absl/strings/str_split.h>

namespace muster::net::nats {
namespace {

constexpr std::int64_t patience_ms = 2000;

void require(natsStatus status, const std::string& what) {
  if (status != NATS_OK) throw std::invalid_argument{"cannot use " + what + " for NATS"};
}

}  // namespace

// The library's own longer texts can quote a URL, with its password.
void check(natsStatus status, const std::string& doing) {
  if (status != NATS_OK)
    throw std::runtime_error{"NATS: cannot " + doing + ": " + natsStatus_GetText(status)};
}

Owned<natsOptions, natsOptions_Destroy> options_for(const StorageSettings& settings) {
  natsOptions* options = nullptr;
  check(natsOptions_Create(&options), "start");
  Owned<natsOptions, natsOptions_Destroy> owned{options};

  const std::vector<std::string> urls = absl::StrSplit(settings.cluster, ',');
  std::vector<const char*> pointers;
  pointers.reserve(urls.size());
  for (const std::string& url : urls) pointers.push_back(url.c_str());
  require(natsOptions_SetServers(options, pointers.data(), static_cast<int>(pointers.size())),
          "the URL");
  natsOptions_SetTimeout(options, patience_ms);
  natsOptions_SetSendAsap(options, true);
  // What a lost connection had buffered must not be sent later. The log makes a new one instead.
  natsOptions_SetAllowReconnect(options, false);

  const NatsAccess& access = settings.nats;
  if (!access.user.empty())
    natsOptions_SetUserInfo(options, access.user.c_str(), access.password.c_str());
  if (!access.token.empty()) natsOptions_SetToken(options, access.token.c_str());
  if (const std::string& file = access.credentials_file; !file.empty())
    require(std::ifstream{file}
                ? natsOptions_SetUserCredentialsFromFiles(options, file.c_str(), nullptr)
                : NATS_ERR,
            file);
  if (settings.cluster.starts_with("tls://") || !access.ca_file.empty() ||
      !access.certificate_file.empty())
    require(natsOptions_SetSecure(options, true), "TLS");
  if (!access.ca_file.empty())
    require(natsOptions_LoadCATrustedCertificates(options, access.ca_file.c_str()), access.ca_file);
  if (!access.certificate_file.empty())
    require(natsOptions_LoadCertificatesChain(options, access.certificate_file.c_str(),
                                              access.key_file.c_str()),
            access.certificate_file);
  return owned;
}

Session::Session(natsOptions& options) {
  natsConnection* connected = nullptr;
  check(natsConnection_Connect(&connected, &options), "connect");
  connection.reset(connected);

  jsOptions settings;
  jsOptions_Init(&settings);
  settings.Wait = patience_ms;
  jsCtx* context = nullptr;
  check(natsConnection_JetStream(&context, connected, &settings), "use JetStream");
  jetstream.reset(context);
}

}  // namespace muster::net::nats
