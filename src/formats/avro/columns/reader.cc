#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "formats/avro/columns/columns.h"
#include "formats/avro/container.h"
#include "formats/datafile/format_reader.h"

namespace lakepact::datafile {
namespace {

constexpr int64_t kFirstHeaderBytes = 16 << 10;
constexpr int64_t kMaxHeaderBytes = 64 << 20;
constexpr int64_t kSyncBytes = 16;
// Two longs: the number of records, and of bytes.
constexpr int64_t kMaxBlockHeaderBytes = 20;
// Blocks are small, so those that begin in one stretch of this size make a group.
constexpr int64_t kGroupBytes = 1 << 20;

std::string ReadBytes(const InputFile& file, int64_t offset, int64_t size) {
  std::string bytes(std::clamp<int64_t>(file.size() - offset, 0, size), '\0');
  bytes.resize(file.ReadAt(offset, bytes));
  return bytes;
}

// The header does not state its length.
avro::ContainerReader ReadHeader(const std::string& path, const InputFile& file,
                                 avro::BlockUnpacker bzip2_or_xz) {
  for (int64_t size = kFirstHeaderBytes;; size *= 8) {
    try {
      return {ReadBytes(file, 0, size), path, bzip2_or_xz};
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt || size >= std::min(file.size(), kMaxHeaderBytes)) throw;
    }
  }
}

class BlockDecoder final : public GroupDecoder {
 public:
  BlockDecoder(const avro::ContainerReader& header, const StoredField& root, std::string blocks)
      : header_(header),
        columns_(header.schema().root(), root),
        bytes_(std::move(blocks)),
        blocks_(bytes_) {}

  std::shared_ptr<arrow::RecordBatch> Next() override {
    std::shared_ptr<arrow::RecordBatch> batch;
    header_.WithName([&] {
      int64_t rows = 0;
      for (size_t bytes = 0; rows < kBatchRows && bytes < kBatchBytes; ++rows) {
        while (records_left_ == 0 && blocks_.remaining() > 0) NextBlock();
        if (records_left_ == 0) break;
        bytes += AppendRecord();
      }
      if (rows == 0) avro::ThrowCorrupt("it changed while it was read");
      batch = columns_.Finish();
    });
    return batch;
  }

 private:
  void NextBlock() {
    records_left_ = static_cast<size_t>(blocks_.Long());
    block_ = avro::Decoder(header_.Unpack(blocks_.Bytes(), buffer_));
    blocks_.Fixed(kSyncBytes);
    CheckCount();
  }

  size_t AppendRecord() {
    const size_t before = block_.remaining();
    columns_.Append(block_);
    --records_left_;
    CheckCount();
    return before - block_.remaining();
  }

  void CheckCount() const {
    if (records_left_ > block_.remaining() || (records_left_ == 0 && block_.remaining() > 0)) {
      avro::ThrowCorrupt("a block does not have the records that it counts");
    }
  }

  const avro::ContainerReader& header_;
  AvroColumns columns_;
  std::string bytes_;
  avro::Decoder blocks_;
  std::string buffer_;
  avro::Decoder block_{""};
  size_t records_left_ = 0;
};

class AvroReader final : public FormatReader {
 public:
  AvroReader(const std::string& path, std::shared_ptr<const InputFile> file,
             avro::BlockUnpacker bzip2_or_xz)
      : file_(std::move(file)), header_(ReadHeader(path, *file_, bzip2_or_xz)) {
    header_.WithName([&] {
      schema_ = ToArrowSchema(header_.schema().root());
      ListGroups();
    });
  }

  StoredField Fields() const override { return DescribeFields(*schema_); }
  const std::vector<Group>& groups() const override { return groups_; }

  std::optional<std::string> FindNote(const std::string& key) const override {
    const auto found = header_.metadata().find(key);
    return found == header_.metadata().end() ? std::nullopt : std::optional(found->second);
  }

  std::unique_ptr<GroupDecoder> Decode(size_t group, const StoredField& root,
                                       bool /*keep_dictionaries*/) const override {
    const int64_t begin = groups_[group].offset;
    const int64_t end = group + 1 < groups_.size() ? groups_[group + 1].offset : file_->size();
    return std::make_unique<BlockDecoder>(header_, root, ReadBytes(*file_, begin, end - begin));
  }

 private:
  // Hops from each sync marker to the next, since only the blocks say how many rows come before.
  void ListGroups() {
    int64_t rows = 0;
    for (auto offset = static_cast<int64_t>(header_.header_size());;) {
      const std::string bytes =
          ReadBytes(*file_, offset - kSyncBytes, kSyncBytes + kMaxBlockHeaderBytes);
      if (!bytes.starts_with(header_.sync())) avro::ThrowCorrupt("a block lacks its sync marker");
      if (offset == file_->size()) return;
      avro::Decoder in(std::string_view(bytes).substr(kSyncBytes));
      const int64_t count = in.Long();
      const int64_t size = in.Long();
      if (count < 0 || std::cmp_greater(count, avro::kMaxBlockSize) || size < 0 ||
          size > file_->size() - offset) {
        avro::ThrowCorrupt("a block is larger than the file");
      }
      if (groups_.empty() || groups_.back().offset / kGroupBytes != offset / kGroupBytes) {
        groups_.push_back({.offset = offset, .first_row = rows});
      }
      groups_.back().rows += count;
      rows += count;
      // `bytes` began with a sync marker, which stands in for the one that ends this block.
      offset += static_cast<int64_t>(bytes.size() - in.remaining()) + size;
    }
  }

  std::shared_ptr<const InputFile> file_;
  avro::ContainerReader header_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<Group> groups_;
};

}  // namespace

std::unique_ptr<FormatReader> OpenAvro(const std::string& path,
                                       std::shared_ptr<const InputFile> file,
                                       avro::BlockUnpacker bzip2_or_xz) {
  return std::make_unique<AvroReader>(path, std::move(file), bzip2_or_xz);
}

}  // namespace lakepact::datafile
