// Serves the task codec: each line of JSON, from standard input or the file that the argument
// names, is answered with one. peers/go/codec takes the same requests.

#include "lakepact/iceberg/codec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <array>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "lakepact/iceberg/bounds.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"

namespace lakepact::iceberg {
namespace {

struct DeleteList {
  const char* key;
  std::vector<DataFilePtr> FileScanTask::* files;
};

constexpr std::array<DeleteList, 3> kDeleteLists = {{
    {"position_deletes", &FileScanTask::position_deletes},
    {"equality_deletes", &FileScanTask::equality_deletes},
    {"deletion_vectors", &FileScanTask::deletion_vectors},
}};

// The JSON form of each kind of member. Bytes are hex.

void Get(const Json& json, int32_t& out) { out = json.get<int32_t>(); }
void Get(const Json& json, int64_t& out) { out = json.get<int64_t>(); }

void Get(const Json& json, std::string& out) {
  const auto& hex = json.get_ref<const std::string&>();
  for (size_t i = 0; i < hex.size(); i += 2) {
    out.push_back(static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16)));
  }
}

template <typename T>
void Get(const Json& json, std::vector<T>& out) {
  for (const Json& item : json) Get(item, out.emplace_back());
}

template <typename T>
void Get(const Json& json, std::vector<std::pair<int32_t, T>>& out) {
  for (const auto& item : json.items()) {
    Get(item.value(), out.emplace_back(std::stoi(item.key()), T()).second);
  }
}

template <typename T>
void Get(const Json& json, std::optional<T>& out) {
  Get(json, out.emplace());
}

template <typename T>
T Parsed(const Json& json) {
  T value;
  Get(json, value);
  return value;
}

Json Form(int64_t value) { return value; }

Json Form(const std::string& bytes) {
  return fmt::format("{:02x}", fmt::join(std::vector<uint8_t>(bytes.begin(), bytes.end()), ""));
}

template <typename T>
Json Form(const std::vector<T>& items) {
  return items;
}

template <typename T>
Json Form(const std::vector<std::pair<int32_t, T>>& entries) {
  Json json = Json::object();
  for (const auto& [id, value] : entries) json[std::to_string(id)] = Form(value);
  return json;
}

template <typename T>
Json Form(const std::optional<T>& value) {
  return value ? Form(*value) : Json();
}

/// Calls `use(key, member)` for the members that have one of those forms.
void ForMembers(DataFile& file, auto use) {
  use("spec_id", file.spec_id);
  use("record_count", file.record_count);
  use("file_size_in_bytes", file.file_size_in_bytes);
  use("block_size_in_bytes", file.block_size_in_bytes);
  use("column_sizes", file.column_sizes);
  use("value_counts", file.value_counts);
  use("null_value_counts", file.null_value_counts);
  use("nan_value_counts", file.nan_value_counts);
  use("lower_bounds", file.lower_bounds);
  use("upper_bounds", file.upper_bounds);
  use("key_metadata", file.key_metadata);
  use("split_offsets", file.split_offsets);
  use("equality_ids", file.equality_ids);
  use("sort_order_id", file.sort_order_id);
  use("first_row_id", file.first_row_id);
  use("content_offset", file.content_offset);
  use("content_size_in_bytes", file.content_size_in_bytes);
}

void ForMembers(FileScanTask& task, auto use) {
  use("start", task.start);
  use("length", task.length);
  use("first_row_id", task.first_row_id);
  use("data_sequence_number", task.data_sequence_number);
}

void GetMembers(const Json& json, auto& object) {
  ForMembers(object, [&](const char* key, auto& member) {
    if (json.contains(key)) Get(json.at(key), member);
  });
}

Json MembersForm(auto object) {
  Json json;
  ForMembers(object, [&](const char* key, const auto& member) {
    if (Json form = Form(member); !form.is_null()) json[key] = std::move(form);
  });
  return json;
}

Json FileForm(const DataFile& file) {
  Json json = MembersForm(file);
  json["content"] = static_cast<int>(file.content);
  json["file_path"] = file.file_path;
  json["file_format"] = ToString(file.file_format);
  if (file.referenced_data_file) json["referenced_data_file"] = *file.referenced_data_file;
  json["partition"] = Json::array();
  for (const Datum& value : file.partition) {
    json["partition"].push_back(IsNull(value) ? Json() : Form(SerializeBound(value)));
  }
  return json;
}

Json TaskForm(const FileScanTask& task, const std::string& residual) {
  Json json = MembersForm(task);
  json["file"] = FileForm(*task.file);
  for (const DeleteList& list : kDeleteLists) {
    Json& files = json[list.key] = Json::array();
    for (const DataFilePtr& file : task.*list.files) files.push_back(FileForm(*file));
  }
  if (!residual.empty()) json["residual"] = ParseJson(residual);
  return json;
}

class Request {
 public:
  explicit Request(const Json& json)
      : json_(json),
        schema_(SchemaFromJson(json.at("schema"))),
        spec_(PartitionSpecFromJson(JsonObject(json.at("spec")).Int("spec-id"),
                                    JsonObject(json.at("spec")).Array("fields"))),
        version_(json.at("version").get<int>()) {}

  Json Answer() const {
    const auto op = json_.at("op").get<std::string>();
    if (op == "repeat_encode") return RepeatEncode();
    if (op == "repeat_decode") return RepeatDecode();
    if (op == "encode_file") return Encode(BuildFile(json_.at("file")));
    if (op == "encode_task") {
      const Json& task = json_.at("task");
      return Encode(BuildTask(task), task.contains("residual") ? task.at("residual").dump() : "");
    }
    const auto bytes = Parsed<std::string>(json_.at("bytes"));
    if (op == "decode_file") return FileForm(DecodeDataFile(bytes, spec_, schema_, version_));
    if (op == "recode_file") return Encode(DecodeDataFile(bytes, spec_, schema_, version_));
    std::string residual;
    const FileScanTask task = DecodeFileScanTask(bytes, spec_, schema_, version_, &residual);
    if (op == "decode_task") return TaskForm(task, residual);
    if (op == "recode_task") return Encode(task, residual);
    throw std::invalid_argument("no operation is named " + op);
  }

 private:
  Json Encode(const DataFile& file) const {
    return Form(EncodeDataFile(file, spec_, schema_, version_));
  }

  Json Encode(const FileScanTask& task, const std::string& residual) const {
    return Form(EncodeFileScanTask(task, spec_, schema_, version_, residual));
  }

  DataFile BuildFile(const Json& json) const {
    DataFile file;
    GetMembers(json, file);
    file.content = static_cast<FileContent>(json.at("content").get<int>());
    file.file_path = json.at("file_path").get<std::string>();
    file.file_format = ParseFileFormat(json.at("file_format").get<std::string>()).value();
    file.referenced_data_file = JsonObject(json).OptionalString("referenced_data_file");
    for (const Field& field : PartitionType(spec_, schema_)) {
      const Json& value = json.at("partition").at(file.partition.size());
      file.partition.push_back(
          value.is_null() ? Datum() : DeserializeBound(Parsed<std::string>(value), field.type));
    }
    return file;
  }

  FileScanTask BuildTask(const Json& json) const {
    FileScanTask task;
    GetMembers(json, task);
    task.file = std::make_shared<DataFile>(BuildFile(json.at("file")));
    for (const DeleteList& list : kDeleteLists) {
      for (const Json& file : json.at(list.key)) {
        (task.*list.files).push_back(std::make_shared<DataFile>(BuildFile(file)));
      }
    }
    return task;
  }

  /// Encodes `count` tasks, going round `tasks`, and gives the number of bytes.
  size_t RepeatEncode() const {
    std::vector<FileScanTask> tasks;
    for (const std::string& bytes : Parsed<std::vector<std::string>>(json_.at("tasks"))) {
      tasks.push_back(DecodeFileScanTask(bytes, spec_, schema_, version_));
    }
    size_t total = 0;
    for (size_t i = 0, count = json_.at("count").get<size_t>(); i < count; ++i) {
      total += EncodeFileScanTask(tasks[i % tasks.size()], spec_, schema_, version_).size();
    }
    return total;
  }

  /// Decodes `count` tasks, going round `tasks`, and gives the number of rows in their data files.
  int64_t RepeatDecode() const {
    const auto tasks = Parsed<std::vector<std::string>>(json_.at("tasks"));
    int64_t total = 0;
    for (size_t i = 0, count = json_.at("count").get<size_t>(); i < count; ++i) {
      const std::string& bytes = tasks[i % tasks.size()];
      total += DecodeFileScanTask(bytes, spec_, schema_, version_).file->record_count;
    }
    return total;
  }

  const Json& json_;
  Schema schema_;
  PartitionSpec spec_;
  int version_;
};

void Serve(std::istream& requests) {
  for (std::string line; std::getline(requests, line);) {
    Json reply;
    try {
      reply = {{"result", Request(ParseJson(line)).Answer()}};
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    std::cout << JsonText(reply) << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace lakepact::iceberg

int main(int argc, char** argv) try {
  std::ifstream file;
  if (argc > 1) file.open(argv[1]);
  lakepact::iceberg::Serve(argc > 1 ? file : std::cin);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
