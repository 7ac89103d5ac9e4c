#include "formats/archive/cursor.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <numeric>
#include <shared_mutex>
#include <utility>
#include <vector>

#include "formats/archive/members.h"
#include "formats/input/columns.h"
#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "formats/reading/adapters.h"

namespace lakepact::source {
namespace {

// Readers share one member at a time, since the numbers of its rows depend on those before it.
class MembersCursor final : public Cursor {
 public:
  MembersCursor(std::vector<DataMember> members, const TextOptions& options, Selection selection,
                Input& input)
      : members_(std::move(members)),
        options_(options),
        selection_(std::move(selection)),
        input_(input) {
    OpenMember();
  }

  bool Next(Batch& batch) override {
    while (true) {
      std::shared_lock reading(mutex_);
      if (!cursor_) return false;
      if (cursor_->Next(batch)) {
        Renumber(batch);
        if (input_.has_gaps) NoteGaps(batch);
        progress_ = (static_cast<double>(index_) + cursor_->progress()) / members_.size();
        return true;
      }
      const size_t finished = index_;
      reading.unlock();
      const std::scoped_lock advancing(mutex_);
      if (index_ == finished) Advance();
      batch = {.input = batch.input};
    }
  }

  double progress() const override { return progress_; }

 private:
  void OpenMember() {
    const DataMember& member = members_[index_];
    member_ = {.path = member.content.path, .format = input_.format};
    const Adapter& adapter = AdapterOf(input_.format.value());
    cursor_ = WithFolderColumns(adapter.Open(member.content, options_, selection_, member_),
                                FolderColumns::Of(member.name), member_, selection_.columns);
  }

  void Advance() {
    cursor_.reset();
    rows_before_ = last_row_;
    has_keys_ = has_keys_ || member_.columns_known;
    for (const std::string& key : member_.columns) {
      if (!std::ranges::contains(keys_, key)) keys_.push_back(key);
    }
    if (++index_ < members_.size()) return OpenMember();
    if (!input_.is_json()) return;
    input_.columns = keys_;
    input_.columns_known = has_keys_;
  }

  void Renumber(Batch& batch) {
    batch.first_row += rows_before_;
    for (int64_t& number : batch.row_numbers) number += rows_before_;
    const std::scoped_lock lock(last_row_mutex_);
    last_row_ = std::max(last_row_, batch.RowNumber(batch.rows - 1));
  }

  // Notes the columns that this member lacks and another has.
  void NoteGaps(Batch& batch) const {
    batch.lacking.resize(batch.columns.size());
    for (size_t i = 0; i < batch.columns.size(); ++i) {
      if (batch.columns[i] || !FindColumn(input_.columns, selection_.columns[i])) continue;
      batch.lacking[i].resize(batch.rows);
      std::ranges::iota(batch.lacking[i], 0);
    }
  }

  std::vector<DataMember> members_;
  const TextOptions& options_;
  Selection selection_;
  Input& input_;
  std::atomic<double> progress_ = 0;

  std::shared_mutex mutex_;
  size_t index_ = 0;
  Input member_;
  std::unique_ptr<Cursor> cursor_;
  int64_t rows_before_ = 0;
  // What the records of the JSON members so far have named.
  std::vector<std::string> keys_;
  bool has_keys_ = false;

  std::mutex last_row_mutex_;
  int64_t last_row_ = 0;
};

}  // namespace

std::unique_ptr<Cursor> OpenMembers(const OpenFile& archive, const TextOptions& options,
                                    const Selection& selection, Input& input) {
  std::vector<DataMember> members = UnpackMembers(archive, options);
  if (input.unpacked.empty()) {
    input.unpacked.reserve(members.size());
    for (const DataMember& member : members) {
      const InputFile& content = *member.content.file;
      input.unpacked.push_back(
          {.size = content.size(),
           .digest = DigestFile(content),
           .label = DigestWithName(UnpackedPath(input.location, member), content)});
    }
  }
  return std::make_unique<MembersCursor>(std::move(members), options, selection, input);
}

}  // namespace lakepact::source
