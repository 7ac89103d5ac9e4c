// Links: lake/iceberg/read lake/iceberg/scan
//
// driver-read TABLE [NAME=VALUE]... writes a scan's rows to standard output as an Arrow IPC stream.
//
//   filter=EXPRESSION   snapshot=ID   split=BYTES   relocate=1
//   column=NAME         a field or a metadata column to return; may be repeated
//   codec=1             each task is encoded and decoded before it is read

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/io/stdio.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <cstdio>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "lakepact/iceberg/codec.h"
#include "lakepact/iceberg/scan.h"
#include "lakepact/iceberg/task_reader.h"
#include "support/columnar/status.h"

namespace lakepact::iceberg {
namespace {

using columnar::Check;
using columnar::Unwrap;

struct Arguments {
  OpenOptions open;
  ScanOptions scan;
  std::vector<std::string> columns;
  std::vector<MetadataColumn> metadata_columns;
  bool codec = false;
};

Arguments Parse(std::span<char*> words) {
  const std::map<std::string, MetadataColumn> metadata = {
      {"_file", MetadataColumn::kFile},
      {"_pos", MetadataColumn::kPos},
      {"_spec_id", MetadataColumn::kSpecId},
      {"_row_id", MetadataColumn::kRowId},
      {"_last_updated_sequence_number", MetadataColumn::kLastUpdatedSequenceNumber}};
  Arguments arguments;
  for (const std::string word : words) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(name.size() + 1);
    if (name == "filter") {
      arguments.scan.filter = Expression::Parse(value);
    } else if (name == "snapshot") {
      arguments.scan.snapshot.id = std::stoll(value);
    } else if (name == "split") {
      arguments.scan.split_size = std::stoll(value);
    } else if (name == "relocate") {
      arguments.open.relocate = true;
    } else if (name == "codec") {
      arguments.codec = true;
    } else if (name != "column") {
      throw Error(codes::kInvalidArgument, "unknown argument " + word);
    } else if (metadata.contains(value)) {
      arguments.metadata_columns.push_back(metadata.at(value));
    } else {
      arguments.columns.push_back(value);
    }
  }
  return arguments;
}

FileScanTask ThroughCodec(const FileScanTask& task, const TableMetadata& table,
                          const Schema& schema) {
  std::vector<FileScanTask> groups = SplitTaskBySpec(task, table.partition_specs);
  for (FileScanTask& group : groups) {
    const PartitionSpec& spec = *table.FindSpec(group.file->spec_id);
    const int version = table.format_version;
    group =
        DecodeFileScanTask(EncodeFileScanTask(group, spec, schema, version), spec, schema, version);
  }
  return RejoinTask(groups);
}

void Print(ArrowArrayStream& stream) {
  const auto batches = Unwrap(arrow::ImportRecordBatchReader(&stream));
  arrow::io::StdoutStream out;
  const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(&out, batches->schema()));
  while (const auto batch = Unwrap(batches->Next())) {
    Check(batch->ValidateFull());
    Check(writer->WriteRecordBatch(*batch));
  }
  Check(writer->Close());
}

void Run(const char* path, const Arguments& arguments) {
  const Table table = Table::Open(LocalFileSystem(), path, arguments.open);
  ScanPlan plan = PlanScan(table, arguments.scan);
  for (FileScanTask& task : plan.tasks) {
    if (arguments.codec) task = ThroughCodec(task, table.metadata(), plan.schema);
  }
  ReadOptions options{
      .schema = plan.schema, .metadata_columns = arguments.metadata_columns, .filter = plan.filter};
  if (!arguments.columns.empty() || !arguments.metadata_columns.empty()) {
    options.projection = plan.schema.Select(arguments.columns);
  }
  ArrowArrayStream stream{};
  TaskReader(table.fs(), table.metadata(), options).Read(std::move(plan.tasks), &stream);
  Print(stream);
}

}  // namespace
}  // namespace lakepact::iceberg

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  try {
    lakepact::iceberg::Run(argv[1], lakepact::iceberg::Parse({argv + 2, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
