#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "server/storage/durable_log.hpp"
#include "server/storage/lease.hpp"

namespace muster::net {
namespace {

class NatsLog final : public DurableLog {
 public:
  NatsLog(const StorageSettings& settings, const std::string& address)
      : stream_{"MUSTER_" + settings.shard},
        subject_{"muster.log." + settings.shard},
        options_{nats::options_for(settings)},
        lease_{settings.shard, address, settings.lease_time} {}

  [[nodiscard]] std::string name() const override { return "the stream " + stream_; }

  // The rest is for NATS's own headers.
  [[nodiscard]] std::size_t most_part_bytes() const override {
    const std::int64_t payload = natsConnection_GetMaxPayload(session_->connection.get());
    return static_cast<std::size_t>(std::clamp<std::int64_t>(payload - 256, 256, 1 << 19));
  }

  void rewind() override {
    lease_.close();
    session_.emplace(*options_);
    last_ = 0;
    first_kept_ = 0;
    replicas_ = open_stream();
    lease_.open(*jetstream(), replicas_);
  }

  // One request for each message keeps up, as the owner also waits for each.
  void read(const std::function<bool(std::string_view)>& visit) override {
    const jsStreamState state = describe_stream()->State;
    if (newest_ && state.LastSeq > *newest_) lease_.note_rival();
    newest_ = state.LastSeq;
    for (last_ = std::max(last_ + 1, state.FirstSeq) - 1; last_ < state.LastSeq; ++last_) {
      natsMsg* found = nullptr;
      const natsStatus status =
          js_GetMsg(&found, jetstream(), stream_.c_str(), last_ + 1, nullptr, nullptr);
      if (status == NATS_NOT_FOUND) continue;  // A snapshot has replaced it meanwhile.
      nats::check(status, "read the log");
      const nats::Owned<natsMsg, natsMsg_Destroy> message{found};
      if (!visit({natsMsg_GetData(found), static_cast<std::size_t>(natsMsg_GetDataLength(found))}))
        return;
    }
  }

  // The replicas of NATS 2.9 can come to differ when leaders are killed in quick succession.
  [[nodiscard]] bool turn_to_another_copy() override {
    if (replicas_ > 1) ask("$JS.API.STREAM.LEADER.STEPDOWN.", "");
    return replicas_ > 1;
  }

  [[nodiscard]] std::optional<std::string> claim() override { return lease_.take(); }
  void renew_claim() override {
    lease_.renew();
    trim(32);
  }
  void give_up_claim() override { lease_.give_up(); }

  void append(const Entry& entry) override {
    const std::uint64_t first = last_ + 1;
    for (const Part& part : entry.parts) {
      lease_.renew();
      publish(message_.assign(part.header).append(part.bytes));
      trim(4);
    }
    if (!entry.is_snapshot) return;
    next_to_trim_ = std::max<std::uint64_t>(describe_stream()->State.FirstSeq, 1);
    first_kept_ = first;
  }

 private:
  using StreamInfo = nats::Owned<jsStreamInfo, jsStreamInfo_Destroy>;

  [[nodiscard]] jsCtx* jetstream() const { return session_->jetstream.get(); }

  [[nodiscard]] StreamInfo describe_stream() const {
    jsStreamInfo* info = nullptr;
    nats::check(js_GetStreamInfo(&info, jetstream(), stream_.c_str(), nullptr, nullptr),
                "ask about the log");
    return StreamInfo{info};
  }

  /// Makes it if it is missing, and returns its number of replicas.
  int open_stream() {
    const char* subject = subject_.c_str();
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = stream_.c_str();
    config.Subjects = &subject;
    config.SubjectsLen = 1;
    config.Storage = js_FileStorage;
    config.Replicas = 3;

    jsStreamInfo* info = nullptr;
    jsErrCode cause{};
    natsStatus status = js_GetStreamInfo(&info, jetstream(), config.Name, nullptr, nullptr);
    if (status == NATS_NOT_FOUND)
      status = js_AddStream(&info, jetstream(), &config, nullptr, &cause);
    if (cause == JSStreamReplicasNotSupportedErr) {
      config.Replicas = 1;
      status = js_AddStream(&info, jetstream(), &config, nullptr, nullptr);
    }
    nats::check(status, "open the log");
    const StreamInfo owned{info};
    return static_cast<int>(owned->Config->Replicas);
  }

  // Deletes some of what the last snapshot has replaced. A purge would be quicker, but when
  // NATS 2.9 replays one after a restart, it takes the snapshot too. No answer is awaited: if a
  // request is lost, the log is only longer than it need be.
  void trim(int most) {
    for (; most > 0 && next_to_trim_ < first_kept_; --most, ++next_to_trim_)
      ask("$JS.API.STREAM.MSG.DELETE.",
          R"({"no_erase":true,"seq":)" + std::to_string(next_to_trim_) + "}");
  }

  /// A request about the stream, whose answer nobody reads.
  void ask(const std::string& subject_prefix, const std::string& request) {
    natsConnection_PublishRequestString(session_->connection.get(),
                                        (subject_prefix + stream_).c_str(), "_INBOX.muster.unread",
                                        request.c_str());
  }

  // The fence: it is stored only if it follows the last message that this one knows.
  void publish(const std::string& message) {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.ExpectLastSeq = last_;
    options.ExpectNoMessage = last_ == 0;
    jsPubAck* ack = nullptr;
    jsErrCode cause{};
    newest_ = last_ + 1;  // It may be stored even if no answer comes.
    const natsStatus status = js_Publish(&ack, jetstream(), subject_.c_str(), message.data(),
                                         static_cast<int>(message.size()), &options, &cause);
    if (cause == JSStreamWrongLastSequenceErr) {
      lease_.note_rival();
      throw std::runtime_error{"another node has written to the log"};
    }
    nats::check(status, "append to the log");
    const nats::Owned<jsPubAck, jsPubAck_Destroy> owned{ack};
    last_ = owned->Sequence;
  }

  const std::string stream_;
  const std::string subject_;
  const nats::Owned<natsOptions, natsOptions_Destroy> options_;
  std::optional<nats::Session> session_;
  Lease lease_;
  std::uint64_t last_ = 0;  // The sequence of the last message that was read or appended.
  std::optional<std::uint64_t> newest_;  // Any message after it is news from another writer.
  int replicas_ = 0;
  std::uint64_t next_to_trim_ = 0;
  std::uint64_t first_kept_ = 0;
  std::string message_;
};

}  // namespace

std::unique_ptr<DurableLog> open_nats_log(const StorageSettings& settings,
                                          const std::string& address) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  if (settings.shard.empty() || settings.shard.size() > 64 ||
      !std::ranges::all_of(settings.shard, is_plain))
    throw std::invalid_argument{"a shard's name has 1 to 64 letters, digits, - and _"};
  return std::make_unique<NatsLog>(settings, address);
}

}  // namespace muster::net
