#include "formats/avro/source/adapter.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <memory>
#include <string>

#include "formats/avro/codec.h"
#include "formats/avro/decoder.h"
#include "formats/input/archive.h"
#include "formats/typed/hybrid_calendar.h"
#include "formats/typed/whole_columns.h"
#include "lakepact/diagnostic.h"

namespace lakepact::source {
namespace {

void UnpackAvroBlock(std::string_view block, std::string& out) {
  const OpenFile file{"a block", FileInMemory(std::string(block))};
  const auto bytes = UnpackBzip2OrXz(OpenRange(file, 0, file.file->size()), file.path);
  out.clear();
  for (std::string more; !(more = ReadBytes(*bytes, 64 << 10)).empty();) {
    out += more;
    if (out.size() > avro::kMaxBlockSize) avro::ThrowBlockTooLarge();
  }
}

class AvroBlocks final : public WholeColumns {
 public:
  explicit AvroBlocks(const OpenFile& file)
      : WholeColumns(datafile::OpenAvro(file.path, Seekable(file), UnpackAvroBlock)),
        path_(file.path),
        calendar_(HybridCalendar::Of(
            path_, [this](const std::string& key) { return reader().FindNote(key); })) {}

  columnar::ArrayPtr Present(int column, const columnar::ArrayPtr& decoded) const override {
    return calendar_.Rebase(
        arrow::MakeArray(AsDeclared(*decoded->data(), schema().field(column)->type())));
  }

 private:
  // The decoder gives fields without names, maps as lists of pairs, and UUIDs as bytes.
  std::shared_ptr<arrow::ArrayData> AsDeclared(const arrow::ArrayData& decoded,
                                               const columnar::TypePtr& type) const {
    auto data = decoded.Copy();
    data->type = type;
    for (int i = 0; i < type->num_fields(); ++i) {
      data->child_data[i] = AsDeclared(*decoded.child_data[i], type->field(i)->type());
    }
    if (type->id() != arrow::Type::MAP) return data;
    const arrow::ArrayData& entries = *data->child_data[0];
    if (entries.GetNullCount() > 0 || entries.child_data[0]->GetNullCount() > 0) {
      throw Error(codes::kCorrupt, fmt::format("{} is corrupt: a map has a null key", path_));
    }
    return data;
  }

  std::string path_;
  HybridCalendar calendar_;
};

class AvroFiles final : public GroupedAdapter {
 public:
  bool Recognizes(const OpenFile& file) const override { return StartsWith(file, "Obj\1"); }

 protected:
  std::unique_ptr<GroupedFile> OpenGroups(const OpenFile& file) const override {
    return std::make_unique<AvroBlocks>(file);
  }
};

}  // namespace

const Adapter& AvroAdapter() {
  static const AvroFiles kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
