#include "formats/archive/members.h"

#include <fnmatch.h>

#include <fmt/format.h>
#include <algorithm>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "formats/input/archive.h"
#include "formats/input/columns.h"
#include "formats/input/companion_files.h"
#include "formats/input/fingerprint.h"
#include "formats/input/folder_columns.h"
#include "formats/input/name_order.h"
#include "formats/reading/adapters.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"
#include "support/io/path.h"
#include "support/io/spool.h"

namespace lakepact::source {
namespace {

constexpr std::string_view kChooseMembers =
    "choose the files to read with --member, as in --member 'orders*.csv'";

// A member's bytes, which are copied to the end of the spool only as far as they are read. So a
// look at the header of a large member is quick.
class MemberFile final : public InputFile {
 public:
  MemberFile(ByteStream& bytes, int64_t size, std::shared_ptr<io::Spool> spool)
      : bytes_(bytes), size_(size), spool_(std::move(spool)), begin_(spool_->size()) {}

  int64_t size() const override { return size_; }

  size_t ReadAt(int64_t offset, std::span<char> out) const override {
    if (offset >= size_) return 0;
    out = out.first(std::min(size_ - offset, std::ssize(out)));
    UnpackUpTo(offset + std::ssize(out));
    return spool_->ReadAt(begin_ + offset, out);
  }

  // Once all of it is unpacked, it no longer needs the stream.
  void UnpackUpTo(int64_t end) const {
    const std::scoped_lock lock(mutex_);
    while (unpacked_ < end) {
      const std::string block = ReadBytes(bytes_, std::min<int64_t>(size_ - unpacked_, 256 << 10));
      spool_->Append(block);
      unpacked_ += std::ssize(block);
    }
  }

 private:
  ByteStream& bytes_;
  int64_t size_;
  std::shared_ptr<io::Spool> spool_;
  int64_t begin_;
  mutable std::mutex mutex_;
  mutable int64_t unpacked_ = 0;
};

// The name of a partition folder holds a value, which may be one that the contract masks.
std::string WithoutFolderValues(std::string_view name) {
  std::string shown;
  for (size_t slash = 0; (slash = name.find('/')) != name.npos; name.remove_prefix(slash + 1)) {
    const size_t equals = name.substr(0, slash).find('=');
    shown += equals == name.npos ? name.substr(0, slash + 1) : name.substr(0, equals + 1);
    if (equals != name.npos) shown += "*/";
  }
  return Printable(shown.append(name));
}

// Only a table's metadata says which of its files and rows are live. These are the marks of Delta,
// Hudi, Paimon and Iceberg.
bool IsMetadataOfTable(const std::string& name) {
  const std::string path = "/" + name;
  return path.contains("/_delta_log/") || path.contains("/.hoodie/") ||
         path.ends_with("/schema/schema-0") ||
         (io::Parent(path).ends_with("/metadata") && path.contains(".metadata.json"));
}

// Goes through the members that hold data, in the order in which they are stored.
class MemberWalk {
 public:
  MemberWalk(const OpenFile& archive, const TextOptions& options)
      : path_(archive.path), glob_(options.member), reader_(archive) {}

  // The member can be read until the next call, or for good after `Keep`.
  std::optional<DataMember> Next() {
    while (auto stored = reader_.Next()) {
      ++position_;
      while (stored->name.starts_with("./")) stored->name.erase(0, 2);
      if (!IsChosen(stored->name)) continue;
      current_ = std::make_shared<MemberFile>(reader_, stored->size, spool_);
      DataMember member{.name = stored->name,
                        .content = {path_ + "/" + WithoutFolderValues(stored->name), current_}};
      if (!stored->is_file) Refuse(member, "is a link or a device");
      if (formats::IsNamedLikeArchive(member.name)) Refuse(member, "is an archive in an archive");
      member.format = OwnFormat(member.content);
      if (!member.format && member.name != glob_ && HoldsNoData(member.content)) continue;
      if (!names_.insert(member.name).second) Refuse(member, "is in the archive twice");
      return member;
    }
    if (!names_.empty()) return std::nullopt;
    throw Error(codes::kNotFound,
                fmt::format("{} holds no data file{}", path_,
                            glob_.empty() ? "" : fmt::format(" that matches {:?}", glob_)),
                "names that start with . or _ are skipped");
  }

  // Of the last member among all of the archive's. Unlike its name, it holds no value.
  int64_t position() const { return position_; }

  void Keep() { current_->UnpackUpTo(current_->size()); }

  [[noreturn]] static void Refuse(const DataMember& member, std::string_view problem,
                                  std::string_view hint = kChooseMembers) {
    throw Error(codes::kUnsupported, fmt::format("{} {}", member.content.path, problem),
                std::string(hint));
  }

 private:
  bool IsChosen(const std::string& name) const {
    if (IsMetadataOfTable(name)) {
      throw Error(codes::kUnsupported, fmt::format("{} holds a table, not plain files", path_),
                  "unpack it, and name the table's folder as the source");
    }
    if (name == glob_) return true;
    const auto is_hidden = [](std::string_view part) { return part != ".." && IsHiddenName(part); };
    if (std::ranges::any_of(lakepact::Split(name, '/'), is_hidden)) return false;
    return glob_.empty() || ::fnmatch(glob_.c_str(), name.c_str(), 0) == 0 ||
           ::fnmatch(glob_.c_str(), std::string(io::BaseName(name)).c_str(), 0) == 0;
  }

  std::string path_;
  std::string glob_;
  ArchiveReader reader_;
  std::shared_ptr<io::Spool> spool_ = std::make_shared<io::Spool>();
  std::shared_ptr<MemberFile> current_;
  std::set<std::string> names_;
  int64_t position_ = 0;
};

std::string ExtendNumbering(std::string_view earlier, std::string_view own,
                            const MemberWalk& walk) {
  return DigestText(fmt::format("{} {} {}", earlier, own, walk.position()));
}

// Returns whether `all` and `names` had the same columns.
bool JoinColumns(std::vector<std::string>& all, const std::vector<std::string>& names) {
  if (all.empty()) all = names;
  const std::vector<std::string> before = all;
  for (const std::string& name : names) {
    if (!FindColumn(before, name)) all.push_back(name);
  }
  return all.size() == before.size() && names.size() == before.size();
}

}  // namespace

bool IsArchive(const OpenFile& file) {
  if (formats::IsNamedLikeArchive(file.path)) return true;
  return !formats::FormatOfPath(file.path) && StartsLikeArchive(file) && !HoldsNoData(file) &&
         !OwnFormat(file);
}

formats::Format FormatOfMembers(const OpenFile& archive, const TextOptions& options,
                                std::optional<formats::Format> fallback) {
  MemberWalk walk(archive, options);
  const DataMember first = walk.Next().value();
  if (first.format) return *first.format;
  if (fallback) return *fallback;
  MemberWalk::Refuse(first, "is not of a known format",
                     fmt::format("pass --source-format, or {}", kChooseMembers));
}

void ReadHeadingOfMembers(const OpenFile& archive, const TextOptions& options, Input& input) {
  MemberWalk walk(archive, options);
  std::optional<DataMember> member = walk.Next();
  const std::optional<formats::Format> format = member.value().format;
  const std::string first = WithoutFolderValues(member.value().name);
  input.columns.clear();
  input.numbering.clear();
  for (; member; member = walk.Next()) {
    if (member->format != format) {
      MemberWalk::Refuse(*member, fmt::format("is not of the same format as {}", first));
    }
    auto [names, numbering] = AdapterOf(input.format.value()).ReadHeading(member->content, options);
    input.numbering = ExtendNumbering(input.numbering, numbering, walk);
    if (names.empty()) continue;
    FolderColumns::Of(member->name).AddNamesTo(names);
    if (JoinColumns(input.columns, names)) continue;
    if (options.member.empty()) {
      MemberWalk::Refuse(
          *member, fmt::format("does not have the same columns as {}", first),
          fmt::format("{}; if all are rows of one table, pass --member '*'", kChooseMembers));
    }
    input.has_gaps = true;
  }
}

std::vector<DataMember> UnpackMembers(const OpenFile& archive, const TextOptions& options) {
  std::vector<DataMember> members;
  MemberWalk walk(archive, options);
  while (std::optional<DataMember> member = walk.Next()) {
    walk.Keep();
    members.push_back(*std::move(member));
  }
  std::ranges::sort(members, IsNamedBefore, &DataMember::name);
  return members;
}

std::vector<std::string> NumberingsOfMembers(const OpenFile& archive, const TextOptions& options,
                                             formats::Format format) {
  std::vector<std::string> numberings = {""};
  MemberWalk walk(archive, options);
  while (const std::optional<DataMember> member = walk.Next()) {
    const Heading heading = AdapterOf(format).ReadHeading(member->content, options);
    numberings.push_back(ExtendNumbering(numberings.back(), heading.numbering, walk));
  }
  return numberings;
}

std::string UnpackedPath(std::string_view location, const DataMember& member) {
  return fmt::format("{}/{}", io::Parent(location), EscapeInvalidUtf8(member.name));
}

}  // namespace lakepact::source
