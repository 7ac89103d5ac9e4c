#include "run/cluster/frame.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <atomic>
#include <utility>

#include "formats/input/columns.h"
#include "run/cluster/row_hashes.h"
#include "sources/input_scan.h"
#include "support/base/scramble.h"
#include "support/columnar/ipc.h"

namespace lakepact::distributed {
namespace {

std::shared_ptr<arrow::RecordBatch> RowsOf(Piece piece) {
  return columnar::FromIpc(arrow::Buffer::FromString(std::move(piece.bytes)));
}

// Gives the number of rows.
int64_t AddToDigest(Piece piece, FrameDigest& digest) {
  digest.bytes += std::ssize(piece.bytes);
  const auto rows = RowsOf(std::move(piece));
  for (const uint64_t hash : HashRows(rows->columns(), rows->num_rows())) {
    digest.any_order += hash;
    digest.in_order = Scramble(digest.in_order + hash);
  }
  digest.rows += rows->num_rows();
  return rows->num_rows();
}

struct FrameSlice {
  size_t piece = 0;
  int64_t first_row = 1;
};

class FrameCursor final : public source::Cursor {
 public:
  FrameCursor(const Mailbox& inbox, const std::vector<FrameSlice>& slices,
              const source::Input& input, const std::vector<std::string>& wanted)
      : inbox_(inbox), slices_(slices) {
    for (const std::string& name : wanted)
      places_.push_back(source::FindColumn(input.columns, name));
  }

  bool Next(source::Batch& batch) override {
    const size_t index = next_++;
    if (index >= slices_.size()) return false;
    const auto rows = RowsOf(inbox_.Get(slices_[index].piece));
    batch.first_row = slices_[index].first_row;
    batch.rows = rows->num_rows();
    for (const std::optional<size_t>& place : places_) {
      batch.columns.push_back(place ? rows->column(static_cast<int>(*place)) : nullptr);
    }
    return true;
  }

  double progress() const override {
    return std::min(1.0, static_cast<double>(next_) / static_cast<double>(slices_.size() + 1));
  }

 private:
  const Mailbox& inbox_;
  const std::vector<FrameSlice>& slices_;
  std::vector<std::optional<size_t>> places_;
  std::atomic<size_t> next_ = 0;
};

class FrameSource final : public source::Source {
 public:
  FrameSource(const Mailbox& inbox, const Share& share)
      : inbox_(inbox), inputs_{share.split.inputs.at(0)} {
    std::vector<FrameDigest> found(share.split.parts.size());
    for (size_t i = 0; i < inbox.size(); ++i) {
      Piece piece = inbox.Get(i);
      const size_t part = piece.tag - share.split.parts.front().begin;
      const int64_t first_row = share.split.parts.at(part).first_row + found[part].rows;
      if (AddToDigest(std::move(piece), found[part]) > 0) slices_.push_back({i, first_row});
    }
    std::ranges::sort(slices_, {}, &FrameSlice::first_row);
    const auto is_same = [&](const FrameDigest& a, const FrameDigest& b) {
      return a.rows == b.rows && a.any_order == b.any_order &&
             (!share.keeps_order || a.in_order == b.in_order);
    };
    if (std::ranges::equal(found, share.digests, is_same)) return;
    throw Error(codes::kInvalidArgument,
                "the DataFrame gave other rows, or another order, when it was evaluated again",
                "call checkpoint() on it first, or write it to files and run on those");
  }

  const std::vector<source::Input>& inputs() const override { return inputs_; }

  std::unique_ptr<source::Scan> StartScan(std::vector<std::string> columns) override {
    return source::ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t /*input*/) {
      return std::make_unique<FrameCursor>(inbox_, slices_, inputs_.front(), wanted);
    });
  }

  std::string Fingerprint() override { return inputs_.front().digest; }

 private:
  const Mailbox& inbox_;
  std::vector<source::Input> inputs_;
  std::vector<FrameSlice> slices_;
};

}  // namespace

FrameDigest DigestFrame(const Mailbox& inbox) {
  FrameDigest digest;
  for (size_t i = 0; i < inbox.size(); ++i) AddToDigest(inbox.Get(i), digest);
  return digest;
}

std::unique_ptr<source::Source> OpenFrame(const Mailbox& inbox, const Share& share) {
  return std::make_unique<FrameSource>(inbox, share);
}

}  // namespace lakepact::distributed
