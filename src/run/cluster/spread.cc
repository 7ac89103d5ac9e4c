#include "run/cluster/spread.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "formats/input/fingerprint.h"
#include "run/cluster/frame.h"
#include "sources/connectors/connectors.h"

namespace lakepact::distributed {
namespace {

using source::Input;
using source::Part;
using source::ReaderNotes;

// What opening a file costs, in bytes that could be read meanwhile.
constexpr int64_t kOpenCost = 256 << 10;

std::vector<int64_t> Costs(const std::vector<Part>& parts) {
  std::vector<int64_t> costs;
  costs.reserve(parts.size());
  for (const Part& part : parts) costs.push_back(part.bytes + (part.is_whole() ? kOpenCost : 0));
  return costs;
}

int64_t SplitSizeFor(const std::vector<Part>& parts, const Settings& settings) {
  return ChooseSplitSize(std::ranges::fold_left(Costs(parts), int64_t{0}, std::plus()), settings);
}

// The first input with each set of columns, by its index. Which rules a job has depends on whether
// any input lacks a column, so every task has to know these.
std::map<int, Input> OneOfEachShape(const std::vector<Input>& inputs) {
  std::set<std::tuple<std::vector<std::string>, bool, bool>> shapes;
  std::map<int, Input> chosen;
  for (int i = 0; i < std::ssize(inputs); ++i) {
    const Input& input = inputs[i];
    if (shapes.emplace(input.columns, input.columns_known, input.records_may_lack()).second) {
      chosen.emplace(i, input);
    }
  }
  return chosen;
}

std::vector<Share> Divide(const source::Source& source, const std::vector<Part>& parts,
                          int64_t split_size) {
  std::vector<Share> shares;
  for (const std::vector<size_t>& group : Pack(Costs(parts), split_size)) {
    const auto first = parts.begin() + static_cast<ptrdiff_t>(group.front());
    shares.push_back({source.MakeSplit({first, first + std::ssize(group)})});
  }
  if (shares.empty()) shares.push_back({source.MakeSplit({})});
  return shares;
}

Survey SurveyInputs(const Worker& worker, const SurveyOrder& order, const Share& share) {
  const auto rows = OpenShare(worker, share);
  if (order.digests) rows->Fingerprint();
  Survey survey{.parts = rows->CutParts(order.split_size), .notes = rows->notes()};
  // The scan finds them again.
  survey.notes.keys.clear();
  return survey;
}

FrameDigest SurveyFrame(const Worker& worker, const std::tuple<>&, const std::tuple<>&) {
  return DigestFrame(worker.inbox);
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

constexpr Step<SurveyOrder, Share, Survey> kSurveyInputs{"survey files", SurveyInputs};
constexpr Step<std::tuple<>, std::tuple<>, FrameDigest> kSurveyFrame{"survey rows", SurveyFrame};

Spread SpreadSource(Cluster& cluster, source::Source& source, bool digests) {
  std::vector<Part> parts = source::WholeParts(source.inputs());
  const int64_t size = SplitSizeFor(parts, cluster.settings());
  const auto is_large = [&](const Part& part) { return part.bytes > size; };
  std::vector<ReaderNotes> surveyed;
  if (source.abilities().surveys && (digests || std::ranges::any_of(parts, is_large))) {
    const std::vector<Share> shares = Divide(source, std::exchange(parts, {}), size);
    for (Survey& survey : kSurveyInputs.Run(cluster, {size, digests}, shares)) {
      parts.append_range(survey.parts);
      source.Learn({.digests = std::move(survey.notes.digests)});
      surveyed.push_back({.warnings = std::move(survey.notes.warnings)});
    }
  }
  Spread spread{.shares = Divide(source, parts, size)};
  const std::map<int, Input> shapes = OneOfEachShape(source.inputs());
  for (Share& share : spread.shares) share.split.inputs.insert_range(shapes);
  spread.width = static_cast<int>(spread.shares.size());
  spread.whole = [&source] { return Share{source.MakeSplit(source::WholeParts(source.inputs()))}; };
  // The survey's warnings wait, to follow those about the headers as they do in a local run.
  spread.learn = [&source, surveyed](const std::vector<ReaderNotes>& scanned) {
    for (const ReaderNotes& notes : surveyed) source.Learn(notes);
    for (const ReaderNotes& notes : scanned) source.Learn(notes);
  };
  return spread;
}

Flow FlowOf(const Cluster& cluster, Flow::Inbox for_frame) {
  return {.inbox = cluster.settings().frame_partitions ? for_frame : Flow::Inbox::kEmpty};
}

std::unique_ptr<source::SplitRows> OpenShare(const Worker& worker, const Share& share) {
  if (share.split.connector != kFrameConnector) return source::OpenSplit(worker.fs, share.split);
  return std::make_unique<source::SplitRows>(
      share.split, [&](const auto&...) { return OpenFrame(worker.inbox, share); });
}

Spread SpreadFrame(Cluster& cluster, std::unique_ptr<source::Source>& source) {
  const std::vector<std::tuple<>> tasks(cluster.settings().frame_partitions.value());
  Share whole{
      .split = {.connector = kFrameConnector, .input_count = 1},
      .digests = kSurveyFrame.Run(cluster, {}, tasks, {.inbox = Flow::Inbox::kFramePartition})};
  FrameDigest all;
  for (const FrameDigest& digest : whole.digests) {
    whole.split.parts.push_back(
        {.begin = std::ssize(whole.split.parts), .first_row = all.rows + 1});
    all.rows += digest.rows;
    all.bytes += digest.bytes;
    all.any_order += digest.any_order;
  }
  Input input = source->inputs().front();
  input.path = "the DataFrame";
  input.location = "spark:dataframe";
  input.digest = source::DigestText(Encode(std::tie(input.columns, all.rows, all.any_order)));
  whole.split.inputs.emplace(0, input);
  source = std::make_unique<RemoteFrame>(std::move(input));

  Spread spread{.whole = [whole] { return whole; }};
  for (size_t i = 0; i < tasks.size(); ++i) {
    spread.shares.push_back(
        {.split = source::NewSplit(kFrameConnector, source->inputs(), {whole.split.parts[i]}),
         .digests = {whole.digests[i]}});
  }
  const int64_t filled = (all.bytes - 1) / ChooseSplitSize(all.bytes, cluster.settings()) + 1;
  spread.width = static_cast<int>(std::max<int64_t>(filled, 1));
  return spread;
}

}  // namespace lakepact::distributed
