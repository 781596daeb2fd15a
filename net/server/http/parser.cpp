#include "server/http/parser.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

namespace muster::net {

namespace http = boost::beast::http;

namespace {

NamedTexts query_in(std::string text) {
  std::ranges::replace(text, '+', ' ');
  NamedTexts query;
  for (const absl::string_view part : absl::StrSplit(text, '&', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> pair = absl::StrSplit(part, absl::MaxSplits('=', 1));
    query.emplace_back(percent_decoded(pair.first), percent_decoded(pair.second));
  }
  return query;
}

}  // namespace

struct HttpParser::Parts {
  std::optional<http::request_parser<http::string_body>> parser;
};

HttpParser::HttpParser(std::size_t most_body_bytes)
    : most_body_bytes_{most_body_bytes}, parts_{std::make_unique<Parts>()} {}

HttpParser::~HttpParser() = default;

bool HttpParser::awaits_body() const {
  return parts_->parser && parts_->parser->is_header_done() && !parts_->parser->is_done();
}

HttpParser::Progress HttpParser::parse(std::string_view& input) {
  auto& parser = parts_->parser;
  if (!parser) {
    std::string{}.swap(request_.body);  // An idle connection must not keep it.
    if (input.empty()) return Progress::needs_more;
    parser.emplace();
    parser->header_limit(most_head_bytes);
    parser->body_limit(most_body_bytes_);
  }
  while (!parser->is_done()) {
    if (input.empty()) return Progress::needs_more;
    const bool had_head = parser->is_header_done();
    boost::beast::error_code error;
    input.remove_prefix(parser->put(boost::asio::const_buffer{input.data(), input.size()}, error));
    // Beast has no limit of its own for the lines between chunks.
    if (error == http::error::header_limit ||
        (error == http::error::need_more && input.size() > most_head_bytes))
      return fail(431, "the request line and the headers have over 16 KiB");
    if (error == http::error::need_more) return Progress::needs_more;
    if (error == http::error::body_limit)
      return fail(413, "the body has over " + std::to_string(most_body_bytes_) + " bytes");
    if (error) return fail(400, "the request is not HTTP/1.1: " + error.message());
    if (!had_head && parser->is_header_done()) return read_head();
  }
  request_.body = std::move(parser->get().body());
  parser.reset();
  return Progress::complete;
}

HttpParser::Progress HttpParser::read_head() {
  const auto& parser = *parts_->parser;
  const auto& head = parser.get();
  // Beast would read such a body as the next request.
  if (head.count(http::field::transfer_encoding) > 0 && !parser.chunked())
    return fail(400, "the only transfer encoding is chunked");

  const std::string_view target = head.target();
  const std::size_t mark = target.find('?');
  request_.method = head.method_string();
  request_.target = target;
  request_.path = target.substr(0, mark);
  request_.query = mark == std::string_view::npos ? NamedTexts{}
                                                  : query_in(std::string{target.substr(mark + 1)});
  request_.keeps_alive = parser.keep_alive();
  request_.headers.clear();
  for (const auto& field : head)
    absl::AsciiStrToLower(&request_.headers.emplace_back(field.name_string(), field.value()).first);
  return Progress::has_head;
}

HttpParser::Progress HttpParser::fail(int status, std::string message) {
  fault_ = {status, std::move(message)};
  return Progress::failed;
}

std::string_view reason_for(int status) {
  return http::obsolete_reason(static_cast<http::status>(status));
}

}  // namespace muster::net
