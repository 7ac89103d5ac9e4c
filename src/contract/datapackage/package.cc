#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "contract/constraint_names.h"
#include "contract/datapackage/datapackage.h"
#include "contract/load.h"
#include "contract/relative_path.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::contract::datapackage {
namespace {

constexpr std::string_view kPackageKeys[] = {"name",        "id",       "version",
                                             "description", "keywords", "resources"};
constexpr std::string_view kResourceKeys[] = {"name",    "description", "path",
                                              "data",    "format",      "encoding",
                                              "dialect", "schema",      "compression"};
constexpr std::string_view kBareSchemaKeys[] = {"fields",      "primaryKey",  "primaryKeys",
                                                "uniqueKeys",  "foreignKeys", "missingValues",
                                                "fieldsMatch", "constraints"};

// Spans belong to the contract's text, so a node of another file takes the span of the path that
// names that file, and keeps its own position in words.
Node Adopt(const Node& node, const Node& link, const Document& file) {
  const Position at = Locate(file, node.span().value_or(Span{}).begin);
  Origin origin{
      .path = fmt::format("{}{}{} in {}:{}:{}", link.path(), node.path().empty() ? "" : ".",
                          node.path(), link.text(), at.line, at.column),
      .span = link.span()};
  std::vector<Node> items;
  for (const Node& item : node.items()) items.push_back(Adopt(item, link, file));
  if (node.is_sequence()) return Node::Sequence(std::move(items), std::move(origin));
  std::vector<NodeEntry> entries;
  for (const auto& [key, value] : node.entries()) {
    entries.push_back({Adopt(key, link, file), Adopt(value, link, file)});
  }
  if (node.is_mapping()) return Node::Mapping(std::move(entries), std::move(origin));
  return Node::Scalar(node.kind(), node.text(), std::move(origin));
}

// The Frictionless Framework writes the options of a CSV file under `csv`.
Node Flatten(const Node& dialect) {
  if (!dialect.is_mapping()) return dialect;
  std::vector<NodeEntry> entries(std::from_range, dialect["csv"].entries());
  for (const NodeEntry& entry : dialect.entries()) {
    if (entry.key.text() != "csv") entries.push_back(entry);
  }
  return Node::Mapping(std::move(entries), dialect.origin());
}

class PackageReader {
 public:
  PackageReader(std::string_view file, FileSystem& fs, Diagnostics& findings)
      : file_(file), fs_(fs), reader_(findings) {}

  Contract Read(const Node& root) {
    static constexpr std::string_view kOfResource[] = {"dialect", "schema"};
    ReportMisplaced(root, kOfResource, "a resource", reader_);
    ReportMisplaced(root, kBareSchemaKeys, "a resource's schema", reader_);
    glossary_ = Glossary(root, reader_);
    Contract contract{.standard = Standard::kDataPackage,
                      .id = reader_.Text(Either(root["id"], root["name"])),
                      .name = reader_.Text(root["name"]),
                      .version = reader_.Text(root["version"]),
                      .description = reader_.Text(root["description"]),
                      .custom_properties = OtherKeys(root, kPackageKeys, reader_)};
    if (root["title"].has_value()) contract.custom_properties.push_back({"title", root["title"]});
    for (const Node& word : reader_.List(root["keywords"])) {
      contract.tags.push_back(reader_.Text(word));
    }
    std::unordered_set<std::string> names;
    for (const Node& resource : reader_.Mappings(root["resources"])) {
      const Asset& asset = contract.assets.emplace_back(ReadResource(resource));
      if (asset.name.empty() || names.insert(asset.name).second) continue;
      reader_.Fail(resource["name"], codes::kDuplicateName,
                   fmt::format("two resources are named \"{}\"", asset.name),
                   "rename or remove one");
    }
    return contract;
  }

 private:
  Asset ReadResource(const Node& resource) {
    const Node schema = Follow(resource["schema"]);
    Asset asset{.name = reader_.Text(reader_.Require(resource, "name")),
                .description = reader_.Text(resource["description"]),
                .custom_properties = OtherKeys(resource, kResourceKeys, reader_),
                .carried = CarryTitle(resource),
                .origin = resource.origin()};
    asset.text_format = ReadLayout(resource, schema);
    if (reader_.IsMapping(schema)) ReadSchema(schema, glossary_, asset, reader_);
    ReadAssetLabels(resource, glossary_, asset);
    ReportMisplaced(ReadStrayKeys(resource, /*is_schema=*/false, asset, reader_), kBareSchemaKeys,
                    "the resource's schema", reader_);
    return asset;
  }

  TextFormat ReadLayout(const Node& resource, const Node& schema) {
    std::vector<NodeEntry> settings;
    for (const auto& [key, value] : resource.entries()) {
      if (!std::ranges::contains(kResourceKeys, key.text())) continue;
      settings.push_back({key, key.text() == "dialect" ? Flatten(Follow(value)) : value});
    }
    for (const NodeEntry& entry : schema.entries()) {
      if (std::ranges::contains(kBareSchemaKeys, entry.key.text())) settings.push_back(entry);
    }
    TextFormat format =
        ReadTextFormat(Node::Mapping(std::move(settings), resource.origin()), reader_);
    // Frictionless names the file inside an archive with this key.
    if (format.dialect.member.empty()) format.dialect.member = reader_.Text(resource["innerPath"]);
    if (!format.missing_values) format.missing_values = std::vector<std::string>(1);
    if (format.fields_match == FieldsMatch::kUnset) format.fields_match = FieldsMatch::kExact;
    if (!format.paths.empty() && format.data.node.has_value()) {
      reader_.Fail(resource["data"], codes::kInvalidValue, "the resource has both a path and data",
                   "keep one of them");
    }
    // A URL is valid here, and is refused only by a command that needs the rows.
    for (const std::string& path : format.paths) {
      if (!IsUrl(path)) Attempt(resource["path"], [&] { ResolveBeside(file_, path); });
    }
    return format;
  }

  // The node itself, or the content of the file that it names.
  Node Follow(const Node& link) {
    if (link.kind() != Node::Kind::kString) return link;
    Node content;
    Attempt(link, [&] {
      const Document file = ReadDocument(fs_, ResolveBeside(file_, link.text()));
      Diagnostics problems;
      const Node root = ParseYaml(file.text, problems).value_or(Node());
      for (const Diagnostic& problem : problems.all()) {
        const Position at = Locate(file, problem.span.value_or(Span{}).begin);
        reader_.Fail(link, problem.code,
                     fmt::format("{}:{}:{}: {}", link.text(), at.line, at.column, problem.message),
                     problem.hint);
      }
      if (root.kind() == Node::Kind::kNull) throw Error(codes::kWrongKind, file.name + " is empty");
      if (root.has_value()) content = Adopt(root, link, file);
    });
    return content;
  }

  template <typename Action>
  void Attempt(const Node& at, Action action) {
    try {
      action();
    } catch (const Error& error) {
      const Diagnostic& cause = error.diagnostic();
      reader_.Fail(at, cause.code, cause.message,
                   cause.hint.empty() ? "the path is relative to the contract" : cause.hint);
    }
  }

  std::string_view file_;
  FileSystem& fs_;
  Reader reader_;
  Glossary glossary_;
};

}  // namespace

Contract ReadPackage(const Node& root, std::string_view file, FileSystem& fs,
                     Diagnostics& findings) {
  return PackageReader(file, fs, findings).Read(root);
}

std::vector<CustomProperty> OtherKeys(const Node& mapping, Names read, Reader& reader) {
  static constexpr std::string_view kAboutTheFile[] = {"$schema", "profile", "title"};
  // Keys in common use that are spelt much like one that is read.
  static constexpr std::string_view kLookalikes[] = {"sources", "scheme",  "hash",    "primaryKeys",
                                                     "date",    "rdfType", "pathType"};
  std::vector<CustomProperty> others;
  for (const auto& [key, value] : mapping.entries()) {
    const std::string& name = key.text();
    if (std::ranges::contains(read, name) || std::ranges::contains(kAboutTheFile, name)) continue;
    if (value.has_value()) others.push_back({name, value});
    if (std::ranges::contains(kLookalikes, name)) continue;
    std::string hint = SuggestClosest(name, read);
    if (hint.empty()) continue;
    if (NamesConstraint(name) && Constrains(name, value)) {
      reader.Fail(key, codes::kUnknownKey, fmt::format("unknown key \"{}\"", name),
                  std::move(hint));
    } else {
      reader.Warn(key, codes::kUnknownKey, fmt::format("unknown key \"{}\" has no effect", name),
                  std::move(hint));
    }
  }
  return others;
}

void ReportMisplaced(const Node& mapping, Names keys, std::string_view place, Reader& reader) {
  for (const auto& [key, value] : mapping.entries()) {
    const std::string& name = key.text();
    const bool is_constraint = NamesConstraint(name) && Constrains(name, value);
    const std::string message = fmt::format("\"{}\" has no effect here", name);
    if (std::ranges::contains(keys, name)) {
      (reader.*(is_constraint ? &Reader::Fail : &Reader::Warn))(
          key, codes::kUnknownKey, message, fmt::format("move it into {}", place));
    } else if (const std::string hint = SuggestClosest(name, keys);
               is_constraint && !hint.empty()) {
      reader.Fail(key, codes::kUnknownKey, message,
                  fmt::format("{} Then move it into {}", hint, place));
    }
  }
}

Carried CarryTitle(const Node& mapping) {
  if (!mapping["title"].is_scalar()) return {};
  return {{"businessName", mapping["title"]}};
}

}  // namespace lakepact::contract::datapackage
