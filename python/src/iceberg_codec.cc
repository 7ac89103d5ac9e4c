#include <fmt/format.h>
#include <nanobind/operators.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/codec.h"
#include "module.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"

namespace lakepact::python {
namespace {

using iceberg::DataFile;
using iceberg::FileScanTask;
using iceberg::PartitionSpec;
using iceberg::Schema;
using nb::literals::operator""_a;

nb::bytes EncodedBytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

std::string_view View(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

std::string SpecToJson(const PartitionSpec& spec) {
  return JsonText({{"spec-id", spec.spec_id}, {"fields", PartitionFieldsToJson(spec)}});
}

PartitionSpec SpecFromJson(const std::string& text) {
  const Json json = iceberg::ParseJson(text);
  const iceberg::JsonObject object(json);
  return iceberg::PartitionSpecFromJson(object.Int("spec-id"), object.Array("fields"));
}

std::vector<DataFile> Deletes(const FileScanTask& task) {
  std::vector<DataFile> files;
  for (const auto* kind :
       {&task.position_deletes, &task.equality_deletes, &task.deletion_vectors}) {
    for (const iceberg::DataFilePtr& file : *kind) files.push_back(*file);
  }
  return files;
}

void BindTypes(nb::module_& module) {
  nb::class_<PartitionSpec>(module, "PartitionSpec", "How an Iceberg table's files are grouped.")
      .def_static("from_json", SpecFromJson)
      .def("to_json", SpecToJson)
      .def_ro("spec_id", &PartitionSpec::spec_id)
      .def(nb::self == nb::self)  // NOLINT(misc-redundant-expression)
      .def("__hash__", [](const PartitionSpec& spec) { return spec.spec_id; })
      .def("__getstate__", SpecToJson)
      .def("__setstate__", [](PartitionSpec* self, const std::string& json) {
        new (self) PartitionSpec(SpecFromJson(json));
      });
  nb::class_<DataFile>(module, "DataFile", "A data file or a delete file.")
      .def_prop_ro("content",
                   [](const DataFile& file) {
                     constexpr std::array kNames = {"data", "position-deletes", "equality-deletes"};
                     return kNames.at(std::to_underlying(file.content));
                   })
      .def_ro("file_path", &DataFile::file_path)
      .def_prop_ro("file_format",
                   [](const DataFile& file) { return std::string(ToString(file.file_format)); })
      .def_ro("spec_id", &DataFile::spec_id)
      .def_ro("record_count", &DataFile::record_count)
      .def_ro("file_size_in_bytes", &DataFile::file_size_in_bytes)
      .def(nb::self == nb::self)  // NOLINT(misc-redundant-expression)
      .def("__hash__", [](const DataFile& file) { return file.file_size_in_bytes; })
      .def("__repr__",
           [](const DataFile& file) { return fmt::format("<DataFile {}>", file.file_path); });
  nb::class_<FileScanTask>(module, "FileScanTask",
                           "A byte range of one data file, with the delete files that apply to it.")
      .def_prop_ro("file", [](const FileScanTask& task) { return *task.file; })
      .def_prop_ro("delete_files", Deletes)
      .def_ro("start", &FileScanTask::start)
      .def_ro("length", &FileScanTask::length)
      .def("__repr__", [](const FileScanTask& task) {
        return fmt::format("<FileScanTask {} bytes {}+{}>", task.file->file_path, task.start,
                           task.length);
      });
}

template <typename Function>
void DefCodec(nb::module_& module, const char* name, const char* what, Function function) {
  module.def(name, function, nb::arg(what), nb::kw_only(), "spec"_a, "schema"_a,
             "format_version"_a);
}

}  // namespace

void BindIcebergCodec(nb::module_& module) {
  BindTypes(module);
  DefCodec(module, "encode_data_file", "file",
           [](const DataFile& file, const PartitionSpec& spec, const Schema& schema, int version) {
             return EncodedBytes(EncodeDataFile(file, spec, schema, version));
           });
  DefCodec(module, "decode_data_file", "data",
           [](const nb::bytes& data, const PartitionSpec& spec, const Schema& schema, int version) {
             return DecodeDataFile(View(data), spec, schema, version);
           });
  DefCodec(
      module, "encode_task", "task",
      [](const FileScanTask& task, const PartitionSpec& spec, const Schema& schema, int version) {
        return EncodedBytes(EncodeFileScanTask(task, spec, schema, version));
      });
  DefCodec(module, "decode_task", "data",
           [](const nb::bytes& data, const PartitionSpec& spec, const Schema& schema, int version) {
             return DecodeFileScanTask(View(data), spec, schema, version);
           });
  module.def("split_task_by_spec",
             [](const FileScanTask& task, const std::vector<PartitionSpec>& specs) {
               return SplitTaskBySpec(task, specs);
             });
  module.def("rejoin_task",
             [](const std::vector<FileScanTask>& groups) { return RejoinTask(groups); });
}

}  // namespace lakepact::python
