#include "support/tasks/mailbox.h"

#include <span>
#include <utility>

namespace lakepact::distributed {

void Mailbox::Put(Piece piece) {
  const std::scoped_lock lock(mutex_);
  if (std::ssize(piece.bytes) <= memory_left_) {
    memory_left_ -= std::ssize(piece.bytes);
    slots_.push_back({.piece = std::move(piece)});
    return;
  }
  if (!spill_) spill_.emplace();
  slots_.push_back({.piece = {.address = piece.address, .tag = piece.tag},
                    .offset = spill_->Append(std::as_bytes(std::span(piece.bytes))),
                    .size = piece.bytes.size()});
}

Piece Mailbox::Get(size_t index) const {
  const Slot& slot = slots_.at(index);
  Piece piece = slot.piece;
  if (slot.offset < 0) return piece;
  piece.bytes.resize(slot.size);
  spill_->Read(slot.offset, std::as_writable_bytes(std::span(piece.bytes)));
  return piece;
}

}  // namespace lakepact::distributed
