#include "lake/scan/group_queue.h"

#include <exception>
#include <utility>

namespace lakepact::scan {

std::optional<datafile::Batch> GroupQueue::Next(Cursor& cursor) {
  while (cursor.stream || Advance(cursor)) {
    if (std::optional<datafile::Batch> batch = cursor.stream->Next()) return batch;
    cursor.stream.reset();
  }
  return std::nullopt;
}

bool GroupQueue::Advance(Cursor& cursor) {
  std::unique_lock lock(mutex_);
  while (ready_.empty()) {
    if (next_file_ < files_) {
      OpenNextFile(lock);
    } else if (opening_ > 0) {
      opened_.wait(lock);
    } else {
      return false;
    }
  }
  const std::shared_ptr<OpenFile> file = ready_.front();
  const size_t group = file->next_group++;
  if (file->next_group == file->groups.count) ready_.pop_front();
  lock.unlock();
  cursor = {file->index, file->groups.read(group)};
  return true;
}

void GroupQueue::OpenNextFile(std::unique_lock<std::mutex>& lock) {
  auto file = std::make_shared<OpenFile>(OpenFile{.index = next_file_++});
  ++opening_;
  lock.unlock();
  std::exception_ptr failure;
  try {
    file->groups = open_(file->index);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  --opening_;
  opened_.notify_all();
  if (failure) std::rethrow_exception(failure);
  if (file->groups.count > 0) ready_.push_back(std::move(file));
}

}  // namespace lakepact::scan
