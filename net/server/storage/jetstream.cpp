#include "server/storage/jetstream.hpp"

#include <fstream>
#include <stdexcept>
#include <utility>
#include <vector>

#include <absl/strings/str_split.h>
#include <nats/nats.h>

namespace muster::net {
namespace {

constexpr std::int64_t patience_ms = 2000;

template <auto destroy>
struct Destroy {
  void operator()(auto* object) const { destroy(object); }
};
template <class Object, auto destroy>
using Owned = std::unique_ptr<Object, Destroy<destroy>>;

void require(natsStatus status, const std::string& what) {
  if (status != NATS_OK) throw std::invalid_argument{"cannot use " + what + " for NATS"};
}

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

}  // namespace

struct JetStream::Parts {
  int open_stream() const {
    const char* subject = names.subject.c_str();
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = names.stream.c_str();
    config.Subjects = &subject;
    config.SubjectsLen = 1;
    config.Storage = js_FileStorage;
    config.Replicas = 3;

    jsStreamInfo* info = nullptr;
    jsErrCode cause{};
    natsStatus status = js_GetStreamInfo(&info, context.get(), config.Name, nullptr, nullptr);
    if (status == NATS_NOT_FOUND)
      status = js_AddStream(&info, context.get(), &config, nullptr, &cause);
    if (cause == JSStreamReplicasNotSupportedErr) {
      config.Replicas = 1;
      status = js_AddStream(&info, context.get(), &config, nullptr, nullptr);
    }
    check(status, "open the log");
    const Owned<jsStreamInfo, jsStreamInfo_Destroy> owned{info};
    return static_cast<int>(owned->Config->Replicas);
  }

  void ask(const std::string& subject_prefix, const std::string& request) const {
    natsConnection_PublishRequestString(connection.get(), (subject_prefix + names.stream).c_str(),
                                        "_INBOX.muster.unread", request.c_str());
  }

  const Names names;
  // Each uses those before it.
  const Owned<natsOptions, natsOptions_Destroy> options;
  Owned<natsConnection, natsConnection_Destroy> connection{};
  Owned<jsCtx, jsCtx_Destroy> context{};
  Owned<kvStore, kvStore_Destroy> bucket{};
  int replicas = 0;
};

JetStream::JetStream(const StorageSettings& settings, Names names)
    : parts_{new Parts{std::move(names), options_for(settings)}} {}

JetStream::~JetStream() = default;

int JetStream::connect() {
  parts_->bucket.reset();
  parts_->context.reset();
  parts_->connection.reset();
  natsConnection* connection = nullptr;
  check(natsConnection_Connect(&connection, parts_->options.get()), "connect");
  parts_->connection.reset(connection);

  jsOptions settings;
  jsOptions_Init(&settings);
  settings.Wait = patience_ms;
  jsCtx* context = nullptr;
  check(natsConnection_JetStream(&context, connection, &settings), "use JetStream");
  parts_->context.reset(context);
  return parts_->replicas = parts_->open_stream();
}

std::size_t JetStream::most_payload_bytes() const {
  return static_cast<std::size_t>(natsConnection_GetMaxPayload(parts_->connection.get()));
}

JetStream::Sequences JetStream::sequences() {
  jsStreamInfo* info = nullptr;
  check(js_GetStreamInfo(&info, parts_->context.get(), parts_->names.stream.c_str(), nullptr,
                         nullptr),
        "ask about the log");
  const Owned<jsStreamInfo, jsStreamInfo_Destroy> owned{info};
  return {owned->State.FirstSeq, owned->State.LastSeq};
}

std::optional<std::string> JetStream::read(std::uint64_t sequence) {
  natsMsg* found = nullptr;
  const natsStatus status = js_GetMsg(&found, parts_->context.get(), parts_->names.stream.c_str(),
                                      sequence, nullptr, nullptr);
  if (status == NATS_NOT_FOUND) return std::nullopt;
  check(status, "read the log");
  const Owned<natsMsg, natsMsg_Destroy> message{found};
  return std::string{natsMsg_GetData(found),
                     static_cast<std::size_t>(natsMsg_GetDataLength(found))};
}

std::optional<std::uint64_t> JetStream::append(std::string_view message, std::uint64_t last) {
  jsPubOptions options;
  jsPubOptions_Init(&options);
  options.ExpectLastSeq = last;
  options.ExpectNoMessage = last == 0;
  jsPubAck* ack = nullptr;
  jsErrCode cause{};
  const natsStatus status =
      js_Publish(&ack, parts_->context.get(), parts_->names.subject.c_str(), message.data(),
                 static_cast<int>(message.size()), &options, &cause);
  if (cause == JSStreamWrongLastSequenceErr) return std::nullopt;
  check(status, "append to the log");
  const Owned<jsPubAck, jsPubAck_Destroy> owned{ack};
  return owned->Sequence;
}

void JetStream::ask_to_delete(std::uint64_t sequence) {
  parts_->ask("$JS.API.STREAM.MSG.DELETE.",
              R"({"no_erase":true,"seq":)" + std::to_string(sequence) + "}");
}

void JetStream::ask_for_another_leader() {
  parts_->ask("$JS.API.STREAM.LEADER.STEPDOWN.", "");
}

Duration JetStream::open_bucket(Duration lifetime) {
  const std::string doing = "open the bucket of leases";
  kvStore* opened = nullptr;
  natsStatus status = js_KeyValue(&opened, parts_->context.get(), parts_->names.bucket.c_str());
  if (status == NATS_NOT_FOUND) {
    kvConfig config;
    kvConfig_Init(&config);
    config.Bucket = parts_->names.bucket.c_str();
    config.TTL = std::chrono::nanoseconds{lifetime}.count();
    config.Replicas = parts_->replicas;
    status = js_CreateKeyValue(&opened, parts_->context.get(), &config);
  }
  check(status, doing);
  parts_->bucket.reset(opened);
  kvStatus* about = nullptr;
  check(kvStore_Status(&about, opened), doing);
  const Owned<kvStatus, kvStatus_Destroy> owned{about};
  return std::chrono::nanoseconds{kvStatus_TTL(about)};
}

std::optional<JetStream::Entry> JetStream::get() {
  kvEntry* found = nullptr;
  const natsStatus status = kvStore_Get(&found, parts_->bucket.get(), parts_->names.key.c_str());
  if (status == NATS_NOT_FOUND) return std::nullopt;
  check(status, "read the lease");
  const Owned<kvEntry, kvEntry_Destroy> entry{found};
  return Entry{{static_cast<const char*>(kvEntry_Value(found)),
                static_cast<std::size_t>(kvEntry_ValueLen(found))},
               kvEntry_Revision(found)};
}

std::uint64_t JetStream::put(const std::string& value, std::uint64_t revision) {
  kvStore* const bucket = parts_->bucket.get();
  const char* const key = parts_->names.key.c_str();
  check(revision == 0 ? kvStore_CreateString(&revision, bucket, key, value.c_str())
                      : kvStore_UpdateString(&revision, bucket, key, value.c_str(), revision),
        "write the lease");
  return revision;
}

}  // namespace muster::net
