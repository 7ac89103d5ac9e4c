#pragma once

// Lists the files that tasks create in a table. The driver hears only of those of each task's
// winning attempt, and a killed attempt cannot remove its own.
//
// In the table's `lakepact/pending` folder, `ID` says that a ledger is open, and each `ID-DIGEST`
// holds a file's path. A task that ends after the driver has closed the ledger removes its files.

#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "support/tasks/forwarding_file_system.h"

namespace lakepact::distributed {

/// Under a table's root.
inline constexpr std::string_view kPendingFolder = "lakepact/pending";

/// The driver's end.
class Ledger {
 public:
  /// Opens one in the table, which need not exist.
  Ledger(FileSystem& fs, std::string root);
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  /// Closes it, and removes every file in it that is not kept.
  ~Ledger();

  const std::string& id() const { return id_; }
  /// Replaces the list of the files to keep.
  void Keep(std::vector<std::string> paths) { kept_ = std::move(paths); }

 private:
  void Close() const;

  FileSystem& fs_;
  std::string root_;
  std::string id_;
  std::vector<std::string> kept_;
};

/// A task's end: enters each file before it creates it. Destroying it removes them, unless they
/// were handed over.
class LedgerFileSystem final : public ForwardingFileSystem {
 public:
  /// Throws Error with kIo unless the ledger `id` of the table at `root` is open.
  LedgerFileSystem(FileSystem& base, std::string root, std::string id);
  LedgerFileSystem(const LedgerFileSystem&) = delete;
  LedgerFileSystem& operator=(const LedgerFileSystem&) = delete;
  ~LedgerFileSystem() override;

  std::unique_ptr<OutputFile> Create(std::string_view path) override;

  /// Leaves the files to the driver. Throws as the constructor does.
  void HandOver();

 private:
  void RequireOpen() const;

  std::string root_;
  std::string id_;
  std::mutex mutex_;
  std::vector<std::string> paths_;
};

}  // namespace lakepact::distributed
