#include "support/sql/replay.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "support/sql/session.h"

namespace lakepact::sql {
namespace {

constexpr const char* kReplayName = "lakepact_replay";
// A slice has one row for this many that have passed since the last error. So where errors are
// dense each costs one query, and where they are rare the slices grow to whole vectors.
constexpr idx_t kCleanRowsPerSliceRow = 16;

void DestroySelection(duckdb_selection_vector* selection) {
  duckdb_destroy_selection_vector(*selection);
}

// Hands a result's rows, without their first column, to the engine again.
class Feed {
 public:
  explicit Feed(ResultHandle result)
      : result_(std::move(result)), all_(duckdb_create_selection_vector(duckdb_vector_size())) {
    sel_t* const indexes = duckdb_selection_vector_get_data_ptr(all_.get());
    std::iota(indexes, indexes + duckdb_vector_size(), 0);
  }

  void Describe(duckdb_bind_info info) {
    for (idx_t i = 1; i < duckdb_column_count(result_.out()); ++i) {
      duckdb_bind_add_result_column(info, duckdb_column_name(result_.out(), i),
                                    TypeHandle(duckdb_column_logical_type(result_.out(), i)).get());
    }
  }

  void Produce(duckdb_data_chunk out) {
    clean_ += end_ - begin_;
    begin_ = end_;
    if (begin_ == rows_) NextChunk();
    end_ = std::min(rows_, begin_ + 1 + (clean_ / kCleanRowsPerSliceRow));
    for (idx_t i = 0; begin_ < end_ && i < duckdb_data_chunk_get_column_count(out); ++i) {
      duckdb_vector_copy_sel(duckdb_data_chunk_get_vector(chunk_->get(), i + 1),
                             duckdb_data_chunk_get_vector(out, i), all_.get(), end_, begin_, 0);
    }
    duckdb_data_chunk_set_size(out, end_ - begin_);
  }

  // Adds the ids of the last slice if it was one row, and otherwise arranges to feed it again in
  // smaller ones. False if no slice was under way.
  bool Blame(std::vector<int64_t>& ids) {
    if (begin_ == end_) return false;
    if (end_ - begin_ == 1) AddIds(begin_++, ids);
    end_ = begin_;
    clean_ = 0;
    return true;
  }

 private:
  void NextChunk() {
    chunk_.emplace(duckdb_fetch_chunk(result_.get()));
    rows_ = chunk_->get() == nullptr ? 0 : duckdb_data_chunk_get_size(chunk_->get());
    begin_ = 0;
  }

  void AddIds(idx_t row, std::vector<int64_t>& ids) const {
    duckdb_vector lists = duckdb_data_chunk_get_vector(chunk_->get(), 0);
    const duckdb_list_entry list =
        static_cast<duckdb_list_entry*>(duckdb_vector_get_data(lists))[row];
    const auto* const items =
        static_cast<int64_t*>(duckdb_vector_get_data(duckdb_list_vector_get_child(lists)));
    ids.insert(ids.end(), items + list.offset, items + list.offset + list.length);
  }

  ResultHandle result_;
  Handle<duckdb_selection_vector, DestroySelection> all_;
  std::optional<ChunkHandle> chunk_;
  idx_t rows_ = 0;
  // The last slice.
  idx_t begin_ = 0;
  idx_t end_ = 0;
  idx_t clean_ = 0;
};

// The engine binds a statement on the thread that prepares or runs it.
thread_local Feed* current_feed = nullptr;

struct FeedScope {
  explicit FeedScope(Feed& feed) { current_feed = &feed; }
  FeedScope(const FeedScope&) = delete;
  FeedScope& operator=(const FeedScope&) = delete;
  ~FeedScope() { current_feed = nullptr; }
};

void BindReplay(duckdb_bind_info info) {
  if (current_feed == nullptr) return duckdb_bind_set_error(info, "there is nothing to replay");
  current_feed->Describe(info);
  duckdb_bind_set_bind_data(info, current_feed, nullptr);
}

void ProduceReplay(duckdb_function_info info, duckdb_data_chunk out) {
  static_cast<Feed*>(duckdb_function_get_bind_data(info))->Produce(out);
}

}  // namespace

void RegisterReplayFunction(duckdb_connection connection) {
  const FunctionHandle function(duckdb_create_table_function());
  duckdb_table_function_set_name(function.get(), kReplayName);
  duckdb_table_function_set_bind(function.get(), BindReplay);
  duckdb_table_function_set_init(function.get(), [](duckdb_init_info /*info*/) {});
  duckdb_table_function_set_function(function.get(), ProduceReplay);
  if (duckdb_register_table_function(connection, function.get()) != DuckDBSuccess) {
    throw Error(codes::kInternal, "the SQL engine refused the replay function");
  }
}

std::vector<int64_t> ReplayForErrors(Connection& connection, const std::string& groups,
                                     const std::string& alias, const std::string& expression) {
  Connection::Session& session = connection.session();
  Feed feed(session.Run(session.Prepare(groups)));
  const FeedScope scope(feed);
  // No operator in this query buffers rows, so the engine finishes each slice before it asks for
  // the next.
  const StatementHandle probe = session.Prepare(fmt::format(
      "SELECT max(hash({})) FROM {}() AS {}", expression, kReplayName, QuoteIdentifier(alias)));
  std::vector<int64_t> ids;
  while (true) {
    try {
      session.Run(probe);
      return ids;
    } catch (const Error& error) {
      if (error.code() != codes::kQueryFailed || !feed.Blame(ids)) throw;
    }
  }
}

}  // namespace lakepact::sql
