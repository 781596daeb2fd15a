#include "server/fleet/agones/http_client.hpp"

#include <array>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>

#include <curl/curl.h>

namespace muster::net {
namespace curl {

constexpr std::size_t most_reply_body_bytes = std::size_t{1} << 20U;

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};
using Strings = std::unique_ptr<curl_slist, Releaser<curl_slist_free_all>>;

class Url {
 public:
  explicit Url(const std::string& text) { set(CURLUPART_URL, text); }

  /// Empty if it has no such part.
  [[nodiscard]] std::string get(CURLUPart part) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, 0);
    const std::unique_ptr<char, Releaser<curl_free>> owned{text};
    return text == nullptr ? "" : text;
  }
  void set(CURLUPart part, const std::string& text) {
    curl_url_set(url_.get(), part, text.c_str(), 0);
  }

 private:
  std::unique_ptr<CURLU, Releaser<curl_url_cleanup>> url_{curl_url()};
};

/// One request, with all that libcurl points to while it runs.
class Transfer {
 public:
  explicit Transfer(HttpClient::Request request) : request_{std::move(request)} {
    const AgonesFleet& fleet = *request_.fleet;
    Url url{fleet.url.substr(0, fleet.url.find_last_not_of('/') + 1) + request_.path};
    if (!fleet.server_name.empty()) {
      // libcurl checks the certificate against the URL's host, and can connect to another.
      real_host_.reset(curl_slist_append(nullptr, ("::" + url.get(CURLUPART_HOST) + ":").c_str()));
      url.set(CURLUPART_HOST, fleet.server_name);
    }
    set(CURLOPT_URL, url.get(CURLUPART_URL).c_str());
    set(CURLOPT_CONNECT_TO, real_host_.get());
    set(CURLOPT_PROXY, "");
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_POSTFIELDS, request_.body.c_str());
    set(CURLOPT_TIMEOUT_MS,
        static_cast<long>(std::chrono::ceil<std::chrono::milliseconds>(request_.timeout).count()));
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::add_to_reply);
    set(CURLOPT_WRITEDATA, &reply_);
    trust(fleet);
  }

  [[nodiscard]] CURL* handle() const { return handle_.get(); }

  [[nodiscard]] HttpClient::Reply finish(CURLcode result) {
    long status = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
    if (result == CURLE_OK) return {request_.tag, status, std::move(reply_)};
    return {request_.tag, 0, error_.front() != 0 ? error_.data() : curl_easy_strerror(result)};
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(handle(), option, value);
  }

  void trust(const AgonesFleet& fleet) {
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    set(CURLOPT_CA_CACHE_TIMEOUT, 0L);
    set(CURLOPT_SSL_SESSIONID_CACHE, 0L);  // A resumed session would go on with an old certificate.
    if (!fleet.ca_file.empty()) {
      set(CURLOPT_CAINFO, fleet.ca_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    if (fleet.certificate_file.empty()) return;
    set(CURLOPT_SSLCERT, fleet.certificate_file.c_str());
    set(CURLOPT_SSLKEY, fleet.key_file.c_str());
    set(CURLOPT_KEYPASSWD, "");  // Or OpenSSL would ask the terminal.
  }

  static std::size_t add_to_reply(const char* bytes, std::size_t /*1*/, std::size_t size,
                                  std::string* reply) {
    if (reply->size() + size > most_reply_body_bytes) return 0;
    reply->append(bytes, size);
    return size;
  }

  HttpClient::Request request_;
  std::string reply_;
  std::array<char, CURL_ERROR_SIZE> error_{};
  Strings headers_{
      curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:")};
  Strings real_host_;
  std::unique_ptr<CURL, Releaser<curl_easy_cleanup>> handle_{curl_easy_init()};
};

}  // namespace curl

class HttpClient::Worker {
 public:
  ~Worker() {
    thread_.request_stop();
    curl_multi_wakeup(multi_.get());
  }

  void post(Request request) {
    const std::scoped_lock lock{mutex_};
    requests_.push_back(std::move(request));
    curl_multi_wakeup(multi_.get());
  }

  std::vector<Reply> take_replies() {
    const std::scoped_lock lock{mutex_};
    return std::exchange(replies_, {});
  }

 private:
  void run(const std::stop_token& stop) {
    constexpr int longest_sleep_ms = 1000;
    while (!stop.stop_requested()) {
      start_new_ones();
      int count = 0;
      curl_multi_perform(multi_.get(), &count);
      while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &count))
        finish(message->easy_handle, message->data.result);
      curl_multi_poll(multi_.get(), nullptr, 0, longest_sleep_ms, nullptr);
    }
    for (const auto& [handle, transfer] : transfers_)
      curl_multi_remove_handle(multi_.get(), handle);
  }

  void start_new_ones() {
    std::unique_lock lock{mutex_};
    std::vector<Request> requests = std::exchange(requests_, {});
    lock.unlock();
    for (Request& request : requests) {
      auto transfer = std::make_unique<curl::Transfer>(std::move(request));
      CURL* const handle = transfer->handle();
      transfers_[handle] = std::move(transfer);
      if (curl_multi_add_handle(multi_.get(), handle) != CURLM_OK)
        finish(handle, CURLE_FAILED_INIT);
    }
  }

  void finish(CURL* handle, CURLcode result) {
    curl_multi_remove_handle(multi_.get(), handle);
    Reply reply = transfers_.extract(handle).mapped()->finish(result);
    const std::scoped_lock lock{mutex_};
    replies_.push_back(std::move(reply));
  }

  std::mutex mutex_;  // For these two.
  std::vector<Request> requests_;
  std::vector<Reply> replies_;

  std::unique_ptr<CURLM, curl::Releaser<curl_multi_cleanup>> multi_{curl_multi_init()};
  std::map<CURL*, std::unique_ptr<curl::Transfer>> transfers_;
  std::jthread thread_{[this](const std::stop_token& stop) { run(stop); }};
};

HttpClient::HttpClient() {
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
    throw std::runtime_error{"libcurl cannot start"};
  worker_ = std::make_unique<Worker>();
}

HttpClient::~HttpClient() = default;

void HttpClient::post(Request request) {
  worker_->post(std::move(request));
}

std::vector<HttpClient::Reply> HttpClient::take_replies() {
  return worker_->take_replies();
}

void HttpClient::check_url(const std::string& url) {
  const curl::Url parts{url};
  const std::string scheme = parts.get(CURLUPART_SCHEME);
  if ((scheme != "http" && scheme != "https") || !parts.get(CURLUPART_USER).empty() ||
      url.find_first_of("?#") != std::string::npos || url.ends_with("/gameserverallocation"))
    throw std::invalid_argument{"the URL of Agones must be like https://HOST:PORT"};
}

}  // namespace muster::net
