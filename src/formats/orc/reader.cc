#include <arrow/adapters/orc/adapter.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/orc/checks.h"
#include "support/columnar/file.h"
#include "support/columnar/status.h"

namespace lakepact::datafile {
namespace {

using arrow::adapters::orc::ORCFileReader;

[[noreturn]] void FailOrc(const std::string& path, const arrow::Status& status) {
  // The adapter has no code for this, and its message quotes the value.
  if (status.message().contains("ORC timestamp")) {
    throw Error(
        codes::kUnsupported,
        fmt::format("cannot read {}: it has a timestamp outside the years 1678 to 2261", path),
        "rewrite the file as Parquet or Avro");
  }
  columnar::Throw(status, status.IsNotImplemented() ? codes::kUnsupported : codes::kCorrupt,
                  fmt::format("cannot read {}", path));
}

// The adapter lets some of the ORC library's exceptions through.
template <typename Action>
auto Guard(const std::string& path, Action action) {
  arrow::Status status;
  try {
    auto result = action();
    if (result.ok()) return std::move(result).ValueUnsafe();
    status = result.status();
  } catch (const std::exception& error) {
    status = arrow::Status::Invalid(error.what());
  }
  FailOrc(path, status);
}

// Decodes a stripe whole. The adapter's streaming reader seeks by the row index, and the ORC
// library crashes if that is damaged.
class StripeDecoder final : public GroupDecoder {
 public:
  StripeDecoder(std::string path, ORCFileReader& reader, int64_t stripe, std::vector<int> columns)
      : path_(std::move(path)), reader_(reader), stripe_(stripe), columns_(std::move(columns)) {}

  std::shared_ptr<arrow::RecordBatch> Next() override {
    auto batch = Guard(path_, [&] { return reader_.ReadStripe(stripe_, columns_); });
    if (batch->num_rows() != reader_.GetStripeInformation(stripe_).num_rows) {
      FailOrc(path_,
              arrow::Status::Invalid("a stripe does not have the rows that the footer counts"));
    }
    if (const auto status = batch->Validate(); !status.ok()) FailOrc(path_, status);
    return batch;
  }

 private:
  std::string path_;
  ORCFileReader& reader_;
  int64_t stripe_;
  std::vector<int> columns_;
};

bool HasMap(const StoredField& field) {
  return field.type->id() == arrow::Type::MAP || std::ranges::any_of(field.children, HasMap);
}

class OrcReader final : public FormatReader {
 public:
  OrcReader(std::string path, std::shared_ptr<const InputFile> file)
      : path_(std::move(path)), file_(std::move(file)) {
    const auto input = columnar::ToArrow(file_);
    reader_ =
        Guard(path_, [&] { return ORCFileReader::Open(input, arrow::default_memory_pool()); });
    if (Guard(path_, [&]() -> arrow::Result<bool> { return HasOversizedDecimal(*file_); })) {
      FailOrc(path_, arrow::Status::Invalid("a decimal type has more than 38 digits"));
    }
    schema_ = Guard(path_, [&] { return reader_->ReadSchema(); });
    groups_ = Guard(path_, [&] { return ListStripes(); });
    encrypted_ = Guard(path_, [&]() -> arrow::Result<OrcFooter> {
                   return OrcFooter::Of(*file_);
                 }).encrypted_columns;
  }

  StoredField Fields() const override { return DescribeFields(*schema_, "iceberg.id"); }
  const std::vector<Group>& groups() const override { return groups_; }
  bool decodes_parts() const override { return false; }

  std::unique_ptr<GroupDecoder> Decode(size_t group, const StoredField& root,
                                       bool /*keep_dictionaries*/) const override {
    std::vector<int> columns;
    std::vector<int> with_maps;
    for (int i = 0; i < std::ssize(root.children); ++i) {
      if (!root.children[i].selected) continue;
      if (std::ranges::contains(encrypted_, i)) {
        throw Error(codes::kUnsupported,
                    fmt::format("cannot read {}: the column {:?} is encrypted", path_,
                                root.children[i].name),
                    "rewrite the file without encryption, or leave that column out");
      }
      columns.push_back(i);
      if (HasMap(root.children[i])) with_maps.push_back(i);
    }
    if (!with_maps.empty() && Guard(path_, [&]() -> arrow::Result<bool> {
          return HasNullMapKey(*file_, groups_[group].offset, with_maps);
        })) {
      FailOrc(path_, arrow::Status::Invalid("a map has a null key"));
    }
    return std::make_unique<StripeDecoder>(path_, *reader_, group, std::move(columns));
  }

 private:
  arrow::Result<std::vector<Group>> ListStripes() const {
    const auto invalid = arrow::Status::Invalid("its stripes do not agree with its footer");
    const int64_t size = reader_->GetFileLength();
    const int64_t total_rows = reader_->NumberOfRows();
    std::vector<Group> groups;
    int64_t rows = 0;
    for (int64_t i = 0; i < reader_->NumberOfStripes(); ++i) {
      const auto stripe = reader_->GetStripeInformation(i);
      if (stripe.offset < 0 || stripe.length < 0 || stripe.length > size - stripe.offset ||
          stripe.num_rows < 0 || stripe.num_rows > total_rows - rows) {
        return invalid;
      }
      groups.push_back({.offset = stripe.offset, .first_row = rows, .rows = stripe.num_rows});
      rows += stripe.num_rows;
    }
    if (rows != total_rows) return invalid;
    return groups;
  }

  std::string path_;
  std::shared_ptr<const InputFile> file_;
  std::unique_ptr<ORCFileReader> reader_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<Group> groups_;
  std::vector<int> encrypted_;
};

}  // namespace

std::unique_ptr<FormatReader> OpenOrc(const std::string& path,
                                      std::shared_ptr<const InputFile> file) {
  return std::make_unique<OrcReader>(path, std::move(file));
}

}  // namespace lakepact::datafile
