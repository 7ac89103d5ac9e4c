#include "run/cluster/spread.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "formats/input/fingerprint.h"
#include "run/cluster/frame.h"
#include "run/cluster/share_source.h"

namespace lakepact::distributed {
namespace {

using source::Input;
using source::Part;

// What opening a file costs, in bytes that could be read meanwhile.
constexpr int64_t kOpenCost = 256 << 10;

std::vector<Part> WholeParts(std::span<const Input> inputs) {
  std::vector<Part> parts;
  for (const Input& input : inputs) {
    parts.push_back({.input = static_cast<int>(parts.size()), .bytes = input.size});
  }
  return parts;
}

std::vector<int64_t> Costs(const std::vector<Part>& parts) {
  std::vector<int64_t> costs;
  costs.reserve(parts.size());
  for (const Part& part : parts) costs.push_back(part.bytes + (part.is_whole() ? kOpenCost : 0));
  return costs;
}

int64_t SplitSizeFor(const std::vector<Part>& parts, const Settings& settings) {
  return ChooseSplitSize(std::ranges::fold_left(Costs(parts), int64_t{0}, std::plus()), settings);
}

Share ShareOf(Share blank, const std::vector<Input>& inputs, std::vector<Part> parts) {
  blank.input_count = inputs.size();
  for (const Part& part : parts) blank.inputs.emplace(part.input, inputs[part.input]);
  blank.parts = std::move(parts);
  return blank;
}

std::vector<Share> Divide(const Share& blank, const std::vector<Input>& inputs,
                          const std::vector<Part>& parts, int64_t split_size) {
  std::vector<Share> shares;
  for (const std::vector<size_t>& group : Pack(Costs(parts), split_size)) {
    const auto first = parts.begin() + static_cast<ptrdiff_t>(group.front());
    shares.push_back(ShareOf(blank, inputs, {first, first + std::ssize(group)}));
  }
  if (shares.empty()) shares.push_back(ShareOf(blank, inputs, {}));
  return shares;
}

void Learn(source::FileSource& files, const ReaderNotes& notes) {
  for (const auto& [code, message, remedy] : notes.warnings) {
    if (files.text().notify) files.text().notify(CodeNamed(code), message, remedy);
  }
  for (const auto& [index, keys] : notes.keys) {
    Input& input = files.input(index);
    input.columns_known = true;
    for (const std::string& key : keys) {
      if (!std::ranges::contains(input.columns, key)) input.columns.push_back(key);
    }
  }
}

Survey SurveyFiles(const Executor& executor, const SurveyOrder& order, const Share& share) {
  ShareSource source(executor, share);
  source::FileSource& files = source.files();
  if (order.digests) files.Fingerprint();
  Survey survey;
  for (size_t i = 0; i < share.parts.size(); ++i) {
    const bool is_large = files.inputs()[i].size > order.split_size;
    survey.digests_and_parts.emplace_back(
        files.inputs()[i].digest,
        is_large ? files.Split(i, order.split_size) : std::vector<Part>());
  }
  survey.notes.warnings = source.notes().warnings;
  return survey;
}

FrameDigest SurveyFrame(const Executor& executor, const std::tuple<>&, const std::tuple<>&) {
  return DigestFrame(executor.inbox);
}

// The driver's stand-in for a frame.
class RemoteFrame final : public source::Source {
 public:
  explicit RemoteFrame(Input input) : inputs_{std::move(input)} {}

  const std::vector<Input>& inputs() const override { return inputs_; }
  std::unique_ptr<source::Scan> StartScan(std::vector<std::string>) override {
    throw Error(codes::kInternal, "the driver cannot read the rows of a DataFrame");
  }
  std::string Fingerprint() override { return inputs_.front().digest; }

 private:
  std::vector<Input> inputs_;
};

}  // namespace

constexpr Step<SurveyOrder, Share, Survey> kSurveyFiles{"survey files", SurveyFiles};
constexpr Step<std::tuple<>, std::tuple<>, FrameDigest> kSurveyFrame{"survey rows", SurveyFrame};

Spread SpreadFiles(Cluster& cluster, source::FileSource& files, bool digests) {
  const std::vector<Input>& inputs = files.inputs();
  const Share blank{.kind = Share::Kind::kFiles, .text = files.text()};
  std::vector<Part> parts = WholeParts(inputs);
  const int64_t size = SplitSizeFor(parts, cluster.settings());
  std::vector<ReaderNotes> surveyed;
  if (digests ||
      std::ranges::any_of(inputs, [&](const Input& input) { return input.size > size; })) {
    const std::vector<Part> whole = std::exchange(parts, {});
    int index = 0;
    for (Survey& survey :
         kSurveyFiles.Run(cluster, {size, digests}, Divide(blank, inputs, whole, size))) {
      for (auto& [digest, cut] : survey.digests_and_parts) {
        files.input(index).digest = std::move(digest);
        if (cut.empty()) cut = {whole[index]};
        for (Part& part : cut) part.input = index;
        parts.append_range(cut);
        ++index;
      }
      surveyed.push_back(std::move(survey.notes));
    }
  }
  Spread spread{.shares = Divide(blank, inputs, parts, size)};
  spread.width = static_cast<int>(spread.shares.size());
  spread.whole = [blank, &inputs] { return ShareOf(blank, inputs, WholeParts(inputs)); };
  // The survey's warnings wait, to follow those about the headers as they do in a local run.
  spread.learn = [&files, surveyed](const std::vector<ReaderNotes>& scanned) {
    for (const ReaderNotes& notes : surveyed) Learn(files, notes);
    for (const ReaderNotes& notes : scanned) Learn(files, notes);
  };
  return spread;
}

Spread SpreadTable(const Cluster& cluster, const std::vector<Input>& inputs, size_t file_count,
                   const std::function<std::string(std::span<const size_t>)>& describe) {
  const auto described = [describe](Share share) {
    std::vector<size_t> indexes;
    indexes.reserve(share.parts.size());
    for (const Part& part : share.parts) indexes.push_back(part.input);
    share.table_files = describe(indexes);
    return share;
  };
  const Share blank{.kind = Share::Kind::kTable};
  const std::vector<Part> parts = WholeParts(std::span(inputs).first(file_count));
  Spread spread{.whole = [=, &inputs] { return described(ShareOf(blank, inputs, parts)); }};
  for (Share& share : Divide(blank, inputs, parts, SplitSizeFor(parts, cluster.settings()))) {
    spread.shares.push_back(described(std::move(share)));
  }
  spread.width = static_cast<int>(spread.shares.size());
  return spread;
}

Spread SpreadFrame(Cluster& cluster, std::unique_ptr<source::Source>& source) {
  const std::vector<std::tuple<>> tasks(cluster.settings().frame_partitions.value());
  Share whole{
      .kind = Share::Kind::kFrame,
      .input_count = 1,
      .digests = kSurveyFrame.Run(cluster, {}, tasks, {.inbox = Flow::Inbox::kFramePartition})};
  FrameDigest all;
  for (const FrameDigest& digest : whole.digests) {
    whole.parts.push_back({.begin = std::ssize(whole.parts), .first_row = all.rows + 1});
    all.rows += digest.rows;
    all.bytes += digest.bytes;
    all.any_order += digest.any_order;
  }
  Input input = source->inputs().front();
  input.path = "the DataFrame";
  input.location = "spark:dataframe";
  input.digest = source::DigestText(Encode(std::tie(input.columns, all.rows, all.any_order)));
  whole.inputs.emplace(0, input);
  source = std::make_unique<RemoteFrame>(std::move(input));

  Spread spread{.whole = [whole] { return whole; }};
  for (size_t i = 0; i < tasks.size(); ++i) {
    spread.shares.push_back({.kind = whole.kind,
                             .input_count = 1,
                             .inputs = whole.inputs,
                             .parts = {whole.parts[i]},
                             .digests = {whole.digests[i]}});
  }
  const int64_t filled = (all.bytes - 1) / ChooseSplitSize(all.bytes, cluster.settings()) + 1;
  spread.width = static_cast<int>(std::max<int64_t>(filled, 1));
  return spread;
}

}  // namespace lakepact::distributed
