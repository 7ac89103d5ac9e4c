#include "lakepact/iceberg/codec.h"

#include <fmt/format.h>
#include <memory>
#include <optional>

#include "lake/iceberg/codec_plan.h"
#include "lake/iceberg/delete_lists.h"
#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {
namespace {

/// Starts the frame that may follow a task: then an unsigned varint length, and the JSON.
constexpr std::string_view kResidualMagic = "\xf5res\x01";

/// Refuses a task, on either side, that a reader would take to mean something else.
void CheckTask(const FileScanTask& task, Code code) {
  const DataFile& data = RequireFile(task.file);
  if (data.content != FileContent::kData) {
    throw Error(code, fmt::format("the task's data file {:?} is a delete file", data.file_path));
  }
  if (task.start < 0 || task.length < 0) {
    throw Error(code,
                fmt::format("the range of {} bytes from {} is negative", task.length, task.start));
  }
  for (const DeleteList& list : kDeleteLists) {
    for (const DataFilePtr& held : task.*list.files) {
      const DataFile& file = RequireFile(held);
      if (file.content != list.content ||
          (file.file_format == FileFormat::kPuffin) != list.is_puffin) {
        throw Error(code, fmt::format("{:?} is not {}", file.file_path, list.noun));
      }
      // Unlike the rows of a position delete file, a vector does not name its data file.
      if (list.is_puffin && file.referenced_data_file != data.file_path) {
        throw Error(code, fmt::format("the deletion vector in {:?} does not refer to {:?}",
                                      file.file_path, data.file_path));
      }
    }
  }
}

void CheckEncodable(const DataFile& file, int spec_id, int format_version) {
  if (file.spec_id != spec_id) {
    throw Error(codes::kInvalidArgument,
                fmt::format("{:?} belongs to partition spec {}, not {}", file.file_path,
                            file.spec_id, spec_id),
                "pass the file's own spec; SplitTaskBySpec gives a task one group for each spec");
  }
  const bool is_vector = file.file_format == FileFormat::kPuffin;
  if (is_vector ? format_version < 3 : file.content != FileContent::kData && format_version < 2) {
    throw Error(codes::kInvalidArgument,
                fmt::format("format version {} cannot carry the {} {:?}", format_version,
                            is_vector ? "deletion vector" : "delete file", file.file_path),
                "pass the table's format version");
  }
}

/// The result lasts until this thread's next call.
const std::string& EncodeFile(const DataFile& file, const CodecPlan& plan, int spec_id) {
  CheckEncodable(file, spec_id, plan.format_version());
  thread_local avro::Encoder out;
  out.Clear();
  try {
    plan.Encode(file, out);
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("cannot encode {:?}: {}", file.file_path, error.diagnostic().message));
  }
  return out.bytes();
}

void EncodeResidual(std::string_view json, avro::Encoder& out) {
  out.Fixed(kResidualMagic);
  std::string length;
  size_t bits = json.size();
  for (; bits >= 0x80; bits >>= 7) length.push_back(static_cast<char>(bits | 0x80));
  length.push_back(static_cast<char>(bits));
  out.Fixed(length);
  out.Fixed(json);
}

std::string_view DecodeResidual(avro::Decoder& in) {
  if (in.remaining() == 0) return {};
  if (in.remaining() < kResidualMagic.size() || in.Fixed(kResidualMagic.size()) != kResidualMagic) {
    avro::ThrowCorrupt("the bytes after it are not a residual filter");
  }
  const int64_t zigzag = in.Long();  // The length is unsigned, so the zigzag is undone.
  const uint64_t size = (static_cast<uint64_t>(zigzag) << 1) ^ static_cast<uint64_t>(zigzag >> 63);
  if (size == 0 || size != in.remaining()) {
    avro::ThrowCorrupt(
        fmt::format("its residual filter claims {} bytes and has {}", size, in.remaining()));
  }
  return in.Fixed(size);
}

/// Says which file or task `cause` is about, as far as the bytes have told.
[[noreturn]] void ThrowUndecodable(std::string_view what, const DataFile& file,
                                   const Error& cause) {
  const std::string name = file.file_path.empty() ? "" : fmt::format(" for {:?}", file.file_path);
  throw Error(codes::kCorrupt,
              fmt::format("cannot decode the {}{}: {}", what, name, cause.diagnostic().message),
              "pass all the bytes, and the spec, schema and format version that the sender used");
}

}  // namespace

const DataFile& RequireFile(const DataFilePtr& file) {
  if (file == nullptr) throw Error(codes::kInvalidArgument, "a file of the task is null");
  return *file;
}

std::string EncodeDataFile(const DataFile& file, const PartitionSpec& spec, const Schema& schema,
                           int format_version) {
  return EncodeFile(file, CodecPlan::Find(spec, schema, format_version), spec.spec_id);
}

DataFile DecodeDataFile(std::string_view bytes, const PartitionSpec& spec, const Schema& schema,
                        int format_version) {
  const CodecPlan& plan = CodecPlan::Find(spec, schema, format_version);
  DataFile file;
  file.spec_id = spec.spec_id;
  try {
    plan.Decode(bytes, file);
  } catch (const Error& error) {
    ThrowUndecodable("data file entry", file, error);
  }
  return file;
}

std::string EncodeFileScanTask(const FileScanTask& task, const PartitionSpec& spec,
                               const Schema& schema, int format_version,
                               std::string_view residual) {
  const CodecPlan& plan = CodecPlan::Find(spec, schema, format_version);
  CheckTask(task, codes::kInvalidArgument);
  const int64_t size = task.file->file_size_in_bytes;
  if (task.start > size || task.length > size - task.start) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the range of {} bytes from {} runs past the {} bytes of {:?}",
                            task.length, task.start, size, task.file->file_path));
  }

  thread_local avro::Encoder out;
  out.Clear();
  const auto write = [&](const DataFilePtr& file) {
    out.Bytes(EncodeFile(*file, plan, spec.spec_id));
  };
  write(task.file);
  for (const DeleteList& list : kDeleteLists) out.Array(task.*list.files, write);
  out.Long(task.start);
  out.Long(task.length);
  out.OptionalLong(task.first_row_id);
  out.OptionalLong(task.data_sequence_number);
  if (!residual.empty()) EncodeResidual(residual, out);
  return out.bytes();
}

FileScanTask DecodeFileScanTask(std::string_view bytes, const PartitionSpec& spec,
                                const Schema& schema, int format_version, std::string* residual) {
  const CodecPlan& plan = CodecPlan::Find(spec, schema, format_version);
  avro::Decoder in(bytes);
  const auto read_into = [&](DataFilePtr& slot) {
    auto file = std::make_shared<DataFile>();
    DataFile& fields = *file;
    slot = std::move(file);
    fields.spec_id = spec.spec_id;
    plan.Decode(in.Bytes(), fields);
  };

  FileScanTask task;
  try {
    read_into(task.file);
    for (const DeleteList& list : kDeleteLists) {
      while (size_t count = in.BlockCount()) {
        for (; count > 0; --count) read_into((task.*list.files).emplace_back());
      }
    }
    task.start = in.Long();
    task.length = in.Long();
    if (DecodePresence(in)) task.first_row_id = in.Long();
    if (DecodePresence(in)) task.data_sequence_number = in.Long();
    const std::string_view filter = DecodeResidual(in);
    CheckTask(task, codes::kCorrupt);
    if (residual != nullptr) *residual = filter;
  } catch (const Error& error) {
    ThrowUndecodable("scan task", *task.file, error);
  }
  return task;
}

}  // namespace lakepact::iceberg
