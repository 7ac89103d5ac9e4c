#include "check/dialect/forms.h"
#include "support/base/text.h"

namespace lakepact::dialect {
namespace {

// The first word of each is the unit. Left out are those that systems differ on, such as `m`.
constexpr std::string_view kUnits[] = {
    "year years yy yyyy yr",
    "quarter quarters qq q qtr",
    "month months mm mon",
    "week weeks wk ww",
    "day days dd d dayofmonth",
    "hour hours hh hr",
    "minute minutes mi min n",
    "second seconds ss s sec",
    "dow dayofweek day_of_week weekday dw",
    "isodow dayofweekiso dayofweek_iso",
    "isoweek iso_week weekiso",
    "doy dayofyear day_of_year dy",
    "epoch epoch_second",
};

// clang-format off
constexpr Systems kKeepsDates = kBigQuery | kSnowflake | kSqlServer | kMySql | kTrino;
constexpr Systems kCountsBoundaries = kRedshift | kSnowflake | kSqlServer;

constexpr std::string_view kBoundaries = "date_diff($1, date_trunc($1, $2), date_trunc($1, $3))";
constexpr std::string_view kSundayWeeks =
    "date_diff('day', date_trunc('week', $2 + INTERVAL 1 DAY), date_trunc('week', $3 + INTERVAL 1 DAY)) // 7";
constexpr std::string_view kMondayWeeks = "date_diff('day', date_trunc('week', $2), date_trunc('week', $3)) // 7";
// A month is whole once the day and the time come round again, so 31 January to 28 February is none.
constexpr std::string_view kWholeMonths =
    "(date_diff('month', $2, $3) - CASE WHEN $2 <= $3 "
    "THEN CAST($3 - date_trunc('month', $3) < $2 - date_trunc('month', $2) AS INTEGER) "
    "ELSE -CAST($3 - date_trunc('month', $3) > $2 - date_trunc('month', $2) AS INTEGER) END) "
    "// CASE $1 WHEN 'month' THEN 1 WHEN 'quarter' THEN 3 ELSE 12 END";

// Every system is taken to run in UTC.
constexpr Form kDates[] = {
    {kOracle, "current_date sysdate", "", "date_trunc('second', CAST(now() AS TIMESTAMP))"},
    {kAll, "current_date curdate utc_date", "", "CAST(CAST(now() AS TIMESTAMP) AS DATE)"},
    {kAll, "current_timestamp now systimestamp sysdatetimeoffset", "", "now()"},
    {kAll, "localtimestamp current_datetime getdate getutcdate sysdate sysdatetime sysutcdatetime utc_timestamp", "", "CAST(now() AS TIMESTAMP)"},
    {kAll, "interval", "int @year|quarter|month|week|day|hour|minute|second", "CAST($1 AS BIGINT) * CAST('1 ' || $2 AS INTERVAL)"},
    {kPostgres | kRedshift | kSnowflake | kOracle, "to_date", "date 'yyyy-mm-dd'", "$1"},
    {kPostgres | kRedshift | kSnowflake | kOracle, "to_char", "moment 'yyyy-mm-dd'", "strftime($1, '%Y-%m-%d')"},
    {kPostgres | kRedshift | kSnowflake | kOracle, "to_char", "moment 'yyyy-mm'", "strftime($1, '%Y-%m')"},
    {kKnown & ~kOracle, "last_day eomonth", "moment", "last_day($1)"},
    {kMySql, "unix_timestamp", "moment", "CAST(epoch_us($1) AS DECIMAL(19,0)) * 0.000001"},
    {kDatabricks, "unix_timestamp", "moment", "CAST(floor(epoch($1)) AS BIGINT)"},

    // PostgreSQL gives a decimal, so that dividing it keeps the fraction.
    {kPostgres, "extract", "@year|quarter|month|week|day|hour|minute|dow|isodow|doy moment", "CAST(date_part($1, $2) AS DECIMAL(18,0))"},
    {kPostgres, "extract", "@day|hour|minute interval", "CAST(date_part($1, $2) AS DECIMAL(18,0))"},
    {kPostgres, "extract", "@epoch moment", "CAST(epoch_us($2) AS DECIMAL(19,0)) * 0.000001"},
    {kPostgres, "extract", "@epoch interval", "CAST(epoch($2) AS DECIMAL(25,6))"},
    {kPostgres | kOracle | kDatabricks, "extract", "@second moment", "CAST(date_part('microsecond', $2) AS DECIMAL(8,0)) * 0.000001"},
    {kRedshift | kSnowflake, "extract", "@epoch moment", "CAST(floor(epoch($2)) AS BIGINT)"},
    {kAll, "extract", "@year|quarter|month|day|hour|minute|doy|isodow moment", "date_part($1, $2)"},
    {kKnown, "extract", "@second moment", "date_part($1, $2)"},
    {kRedshift | kSnowflake | kDatabricks | kTrino, "extract", "@week moment", "week($2)"},
    {kKnown, "extract", "@isoweek moment", "week($2)"},
    // Sunday is 0, 1 or 7.
    {kRedshift | kSnowflake, "extract", "@dow moment", "dayofweek($2)"},
    {kBigQuery | kSqlServer | kMySql | kDatabricks, "extract", "@dow moment", "dayofweek($2) + 1"},
    {kTrino, "extract", "@dow moment", "isodow($2)"},

    {kKeepsDates, "dateadd", "@year|quarter|month|week|day int date", "CAST($3 + CAST($2 AS BIGINT) * CAST('1 ' || $1 AS INTERVAL) AS DATE)"},
    {kKnown, "dateadd", "@year|quarter|month|week|day|hour|minute|second int moment", "$3 + CAST($2 AS BIGINT) * CAST('1 ' || $1 AS INTERVAL)"},
    {kBigQuery, "date_add", "date interval", "CAST($1 + $2 AS DATE)"},
    {kBigQuery, "date_sub", "date interval", "CAST($1 - $2 AS DATE)"},
    {kBigQuery | kMySql, "date_add datetime_add timestamp_add adddate", "moment interval", "$1 + $2"},
    {kBigQuery | kMySql, "date_sub datetime_sub timestamp_sub subdate", "moment interval", "$1 - $2"},
    {kDatabricks, "date_add dateadd", "moment int", "CAST($1 AS DATE) + CAST($2 AS INTEGER)"},
    {kDatabricks, "date_sub", "moment int", "CAST($1 AS DATE) - CAST($2 AS INTEGER)"},
    {kDatabricks, "add_months", "moment int", "CAST($1 + to_months(CAST($2 AS INTEGER)) AS DATE)"},
    // To these, the last day of a month leads to the last day of another.
    {kRedshift | kSnowflake | kOracle, "add_months", "moment int",
     "CASE WHEN CAST($1 AS DATE) = last_day($1) THEN $1 + INTERVAL 1 DAY + to_months(CAST($2 AS INTEGER)) - INTERVAL 1 DAY ELSE $1 + to_months(CAST($2 AS INTEGER)) END"},

    // Some count the boundaries that lie between two moments, and others the whole units.
    {kMySql | kDatabricks, "datediff", "moment moment", "date_diff('day', CAST($2 AS DATE), CAST($1 AS DATE))"},
    {kRedshift | kSqlServer, "datediff", "@week moment moment", kSundayWeeks},
    {kSnowflake, "datediff", "@week moment moment", kMondayWeeks},
    {kCountsBoundaries, "datediff", "@year|quarter|month|day|hour|minute|second moment moment", kBoundaries},
    {kMySql | kDatabricks, "timestampdiff", "@year|quarter|month moment moment", kWholeMonths},
    {kMySql | kDatabricks | kTrino, "timestampdiff", "@year|quarter|month|week|day|hour|minute|second moment moment", "date_sub($1, $2, $3)"},
    {kBigQuery, "lakepact_date_diff", "@week date date", kSundayWeeks},
    {kBigQuery, "lakepact_date_diff", "@isoweek date date", kMondayWeeks},
    {kBigQuery, "lakepact_date_diff", "@year|quarter|month|day date date", kBoundaries},
    {kBigQuery, "lakepact_datetime_diff", "@year|quarter|month|day|hour|minute|second moment moment", kBoundaries},
    {kBigQuery, "lakepact_timestamp_diff", "@day|hour|minute|second moment moment", "date_sub($1, $2, $3)"},

    {kBigQuery | kSqlServer, "datetrunc", "@week date", "CAST(date_trunc('week', $2 + 1) AS DATE) - 1"},
    {kBigQuery | kSqlServer, "datetrunc", "@week moment", "date_trunc('week', $2 + INTERVAL 1 DAY) - INTERVAL 1 DAY"},
    {kKeepsDates, "date_trunc datetrunc", "@year|quarter|month|week|day date", "CAST(date_trunc($1, $2) AS DATE)"},
    {kKnown, "date_trunc datetrunc", "@year|quarter|month|week|day|hour|minute|second moment", "CAST(date_trunc($1, $2) AS TIMESTAMP)"},
    {kRedshift | kOracle, "trunc", "moment", "CAST($1 AS DATE)"},
};
// clang-format on

}  // namespace

std::span<const Form> DateForms() { return kDates; }

std::string_view UnitNamed(std::string_view word) {
  const std::string lower = AsciiLower(word);
  for (const std::string_view names : kUnits) {
    if (IsAmong(lower, names)) return names.substr(0, names.find(' '));
  }
  return "";
}

}  // namespace lakepact::dialect
