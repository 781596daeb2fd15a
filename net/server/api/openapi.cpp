#include "server/api/openapi.hpp"

#include <algorithm>
#include <set>

#include <absl/strings/ascii.h>
#include <nlohmann/json.hpp>

#include "server/api/routes.hpp"

namespace muster::net::api {
namespace {

using schema::Field;
using schema::Type;
using Document = nlohmann::json;

constexpr const char* document_head = R"({
  "openapi": "3.1.0",
  "info": {
    "title": "Muster", "version": "1", "license": {"name": "MIT", "identifier": "MIT"},
    "description": "Matchmaking over HTTP. The manual's pages api.md and protocol.md explain the fields."
  },
  "servers": [{"url": "/"}],
  "security": [{"key": []}],
  "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
  "paths": {"/v1/openapi.json": {"get": {
    "operationId": "describeApi", "summary": "Read this document", "security": [],
    "responses": {"200": {"description": "OpenAPI 3.1"}, "4XX": {"description": "The request is not HTTP"}}
  }}}
})";

/// A record with its inlined fields in their place.
void flatten(const Type& record, std::vector<Field>& fields) {
  for (const Field& field : record.fields)
    field.is_inlined() ? flatten(*field.type, fields) : fields.push_back(field);
}

std::vector<Field> fields_of(const Type& record) {
  std::vector<Field> fields;
  flatten(record, fields);
  return fields;
}

Document with_content(std::string_view description, const char* media_type,
                      const Document& schema) {
  Document described;
  described["description"] = description;
  described["content"][media_type]["schema"] = schema;
  return described;
}

class OpenApiWriter {
 public:
  Document write() && {
    for (const Route& route : routes()) note_as_input(*route.request);
    for (const Route& route : routes()) {
      const std::string method = absl::AsciiStrToLower(std::string{route.method});
      Document described = operation(route);
      document_["paths"][route.path][method] = std::move(described);
    }
    return std::move(document_);
  }

 private:
  void note_as_input(const Type& type) {
    inputs_.insert(&type);
    if (type.item != nullptr) note_as_input(*type.item);
    for (const Field& field : type.fields) note_as_input(*field.type);
  }

  Document operation(const Route& route) {
    Document described;
    described["operationId"] = route.name;
    described["summary"] = route.summary;
    if (route.frame_type >= wire::first_admin_type)
      described["description"] = "It needs an administrator's key.";
    describe_request(route, described);

    Document& responses = described["responses"];
    const char* const success = route.action == Route::Action::create_ticket ? "201" : "200";
    responses[success] = route.reply != nullptr
                             ? with_content("Done", "application/json", schema_of(*route.reply))
                             : with_content("The data of each message is one of these",
                                            "text/event-stream", messages_of(route));
    const Document error = schema_of(schema::type_of<Error>());
    responses["307"] = with_content("Another node owns the shard", "application/json", error);
    responses["4XX"] = with_content("Refused", "application/json", error);
    responses["5XX"] = with_content("Try again later", "application/json", error);
    return described;
  }

  void describe_request(const Route& route, Document& described) {
    const auto add_parameter = [&](std::string_view name, const char* where, const Field& field,
                                   bool is_required) {
      described["parameters"].push_back({{"name", name},
                                         {"in", where},
                                         {"required", is_required},
                                         {"schema", schema_of(*field.type)}});
    };
    std::vector<Field> in_body;
    for (const Field& field : fields_of(*route.request)) {
      const auto* const header = std::ranges::find(field_headers, field.name, &FieldHeader::field);
      if (header != field_headers.end()) add_parameter(header->header, "header", field, false);
      if (field.name == route.fixed.first) continue;
      if (route.has_in_path(field.name)) {
        add_parameter(field.name, "path", field, true);
      } else if (route.has_body()) {
        in_body.push_back(field);
      } else {
        add_parameter(field.name, "query", field, field.is_required);
      }
    }
    if (!route.has_body()) return;
    described["requestBody"] =
        with_content(route.summary, "application/json", object_of(in_body, true));
    described["requestBody"]["required"] = std::ranges::any_of(in_body, &Field::is_required);
  }

  Document messages_of(const Route& route) {
    Document choices;
    const auto add = [&](std::string_view type, const Type& record,
                         std::vector<Field> fields = {}) {
      flatten(record, fields);
      Document& message = choices.emplace_back(object_of(fields, false));
      message["properties"]["type"] = {{"type", "string"}, {"const", type}};
      message["required"].push_back("type");
    };
    add("error", schema::type_of<Error>());
    if (route.action == Route::Action::watch) {
      using enum wire::Watch::Of;
      for (const wire::Watch::Of list : {queues, party, match})
        add(schema::type_of<wire::Watch::Of>().choices[static_cast<std::size_t>(list)],
            delta_of(list));
      return component("WatchMessage", {{"oneOf", choices}});
    }
    add("subscribed", schema::type_of<wire::Subscribed>());
    add("gap", schema::type_of<wire::Nothing>());
    const std::vector<Field>& of_event = schema::type_of<wire::Event>().fields;
    for (const Field& body : of_event.back().type->fields)
      add(body.name, *body.type, {of_event.begin(), of_event.end() - 1});
    return component("EventMessage", {{"oneOf", choices}});
  }

  // Output has every field that cannot be absent. Later releases may add more.
  Document object_of(const std::vector<Field>& fields, bool is_input) {
    Document object{{"type", "object"}};
    for (const Field& field : fields) {
      object["properties"][field.name] = schema_of(*field.type);
      if (is_input ? field.is_required
                   : field.type->kind != Type::Kind::optional && !field.may_be_none)
        object["required"].push_back(field.name);
    }
    if (is_input) object["additionalProperties"] = false;
    return object;
  }

  Document schema_of(const Type& type) {
    switch (type.kind) {
      case Type::Kind::flag:
        return {{"type", "boolean"}};
      case Type::Kind::whole:
        return {{"type", "integer"},
                {"format", type.bytes < 4 || type.is_signed ? "int32" : "int64"}};
      case Type::Kind::number:
        return {{"type", "number"}, {"format", "double"}};
      case Type::Kind::choice:
        return {{"type", "string"}, {"enum", type.choices}};
      case Type::Kind::list:
        return {{"type", "array"}, {"items", schema_of(*type.item)}};
      case Type::Kind::attributes:
        return {{"type", "object"}, {"additionalProperties", {{"type", "string"}}}};
      case Type::Kind::optional:
        return schema_of(*type.item);
      case Type::Kind::record:
        return component(type.name, object_of(fields_of(type), inputs_.contains(&type)));
      default:
        return {{"type", "string"}};
    }
  }

  Document component(const std::string& name, Document schema) {
    document_["components"]["schemas"][name] = std::move(schema);
    return {{"$ref", "#/components/schemas/" + name}};
  }

  Document document_ = Document::parse(document_head);
  std::set<const Type*> inputs_;
};

}  // namespace

const std::string& openapi_document() {
  static const std::string text = OpenApiWriter{}.write().dump(2) + '\n';
  return text;
}

}  // namespace muster::net::api
