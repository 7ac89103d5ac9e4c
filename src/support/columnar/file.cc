#include "support/columnar/file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <algorithm>

#include "support/columnar/status.h"

namespace lakepact::columnar {
namespace {

template <typename Action>
arrow::Status Guarded(Action action) {
  try {
    action();
    return arrow::Status::OK();
  } catch (const Error& error) {
    return ToStatus(error);
  }
}

class Input final : public arrow::io::RandomAccessFile {
 public:
  explicit Input(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}

  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  bool closed() const override { return closed_; }
  arrow::Result<int64_t> GetSize() override { return file_->size(); }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  using RandomAccessFile::ReadAt;

  arrow::Result<int64_t> ReadAt(int64_t position, int64_t size, void* out) override {
    if (position < 0 || size < 0) return arrow::Status::Invalid("a negative offset or length");
    int64_t count = 0;
    ARROW_RETURN_NOT_OK(Guarded([&] {
      count = file_->ReadAt(position, {static_cast<char*>(out), static_cast<size_t>(size)});
    }));
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(int64_t position, int64_t size) override {
    // A corrupt footer can ask for any length, so allocate no more than the file holds.
    size = std::clamp<int64_t>(size, 0, std::max<int64_t>(file_->size() - position, 0));
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size));
    ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(position, size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(count));
    return buffer;
  }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(position_, size, out));
    position_ += count;
    return count;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, size));
    position_ += buffer->size();
    return buffer;
  }

 private:
  std::shared_ptr<const InputFile> file_;
  int64_t position_ = 0;
  bool closed_ = false;
};

class Output final : public arrow::io::OutputStream {
 public:
  explicit Output(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  arrow::Status Close() override {
    const auto file = std::move(file_);
    return file ? Guarded([&] { file->Close(); }) : arrow::Status::OK();
  }
  arrow::Status Abort() override {
    file_.reset();
    return arrow::Status::OK();
  }
  bool closed() const override { return file_ == nullptr; }
  arrow::Result<int64_t> Tell() const override { return position_; }

  using OutputStream::Write;

  arrow::Status Write(const void* data, int64_t size) override {
    if (closed()) return arrow::Status::Invalid("the file is closed");
    position_ += size;
    return Guarded(
        [&] { file_->Write({static_cast<const char*>(data), static_cast<size_t>(size)}); });
  }

 private:
  std::unique_ptr<OutputFile> file_;
  int64_t position_ = 0;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> ToArrow(std::shared_ptr<const InputFile> file) {
  return std::make_shared<Input>(std::move(file));
}

std::shared_ptr<arrow::io::OutputStream> ToArrow(std::unique_ptr<OutputFile> file) {
  return std::make_shared<Output>(std::move(file));
}

}  // namespace lakepact::columnar
