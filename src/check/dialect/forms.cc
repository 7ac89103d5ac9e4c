#include "check/dialect/forms.h"

namespace lakepact::dialect {
namespace {

// clang-format off
// A function that a system lacks has no answer there, so a row may be for more systems than have it.
// `lakepact_search` is `Search`, and its last argument holds flags that the call does not.
constexpr Synonym kSynonyms[] = {
    {kAll, "nvl ifnull isnull", 2, "coalesce($1, $2)"},
    {kAll, "isnull", 1, "$1 IS NULL"},
    {kAll, "zeroifnull", 1, "coalesce($1, 0)"},
    {kAll, "nullifzero", 1, "nullif($1, 0)"},
    {kAll, "nvl2", 3, "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END"},
    {kAll, "if iff iif", 3, "CASE WHEN $1 THEN $2 ELSE $3 END"},
    {kAll, "<=> equal_null", 2, "$1 IS NOT DISTINCT FROM $2"},
    {kAll, "mod", 2, "$1 % $2"},
    {kAll, "safe_divide try_divide", 2, "$1 / nullif($2, 0)"},
    {kSnowflake, "div0", 2, "CASE WHEN $2 = 0 AND $1 IS NOT NULL THEN 0 ELSE $1 / $2 END"},
    {kSnowflake, "div0null", 2, "div0($1, coalesce($2, 0))"},

    {kPostgres | kRedshift, "~", 2, "lakepact_search($1, $2, '', '')"},
    {kPostgres | kRedshift, "~*", 2, "lakepact_search($1, $2, 'i', '')"},
    {kPostgres | kRedshift, "!~", 2, "NOT $1 ~ $2"},
    {kPostgres | kRedshift, "!~*", 2, "NOT $1 ~* $2"},
    {kSnowflake, "rlike regexp regexp_like", 2, "lakepact_search($1, $2, '', 'w')"},
    {kSnowflake, "rlike regexp_like", 3, "lakepact_search($1, $2, $3, 'w')"},
    {kMySql, "rlike regexp regexp_like", 2, "lakepact_search($1, $2, '', 'i')"},
    {kMySql, "regexp_like", 3, "lakepact_search($1, $2, $3, 'i')"},
    {kKnown, "rlike regexp regexp_like regexp_contains", 2, "lakepact_search($1, $2, '', '')"},
    {kKnown, "regexp_like", 3, "lakepact_search($1, $2, $3, '')"},
    {kAll, "substr substring", 2, "substr($1, $2, 1000000000)"},
    {kDatabricks, "regexp_extract", 2, "regexp_extract($1, $2, 1)"},
    {kBigQuery, "regexp_substr", 2, "regexp_extract($1, $2)"},
    {kBigQuery, "split", 1, "split($1, ',')"},
    {kAll, "position", 2, "strpos($2, $1)"},
    {kAll, "charindex locate", 2, "strpos($2, $1)"},
    {kAll, "instr", 2, "strpos($1, $2)"},
    {kSnowflake | kOracle | kDatabricks | kTrino, "replace", 2, "replace($1, $2, '')"},

    {kPostgres | kRedshift, "log", 1, "log10($1)"},
    {kBigQuery | kSqlServer | kMySql | kDatabricks, "log", 1, "ln($1)"},
    {kBigQuery | kSqlServer, "log", 2, "ln($1) / ln($2)"},
    {kSnowflake | kMySql | kDatabricks | kTrino, "log", 2, "ln($2) / ln($1)"},

    {kKnown, "date to_date", 1, "CAST($1 AS date)"},
    {kSnowflake, "try_to_date", 1, "TRY_CAST($1 AS date)"},
    {kSnowflake, "try_to_number try_to_decimal try_to_numeric", 1, "TRY_CAST($1 AS number)"},
    {kSnowflake, "try_to_double", 1, "TRY_CAST($1 AS double)"},
    {kSnowflake | kOracle, "to_number", 1, "CAST($1 AS number)"},
    {kSnowflake | kOracle, "to_char to_varchar", 1, "CAST($1 AS text)"},
    {kBigQuery, "timestamp datetime", 1, "CAST($1 AS $0)"},
    {kAll, "year quarter month day hour minute dayofyear", 1, "extract('$0', $1)"},
    {kAll, "dayofmonth", 1, "extract('day', $1)"},
    {kSnowflake | kMySql | kDatabricks, "dayofweek", 1, "extract('dow', $1)"},
    {kTrino, "day_of_week dow", 1, "extract('dow', $1)"},
    {kSnowflake, "dayofweekiso", 1, "extract('isodow', $1)"},
    {kMySql | kDatabricks, "weekday", 1, "extract('isodow', $1) - 1"},
    {kSnowflake | kMySql | kDatabricks, "weekofyear", 1, "extract('isoweek', $1)"},
    {kSnowflake | kTrino, "week", 1, "extract('isoweek', $1)"},
    {kPostgres | kRedshift, "date_part", 2, "CAST(extract($1, $2) AS double)"},
    {kKnown, "date_part datepart", 2, "extract($1, $2)"},
    {kKnown, "timestampadd", 3, "dateadd($1, $2, $3)"},
    {kSnowflake | kDatabricks | kTrino, "date_add timeadd", 3, "dateadd($1, $2, $3)"},
    {kSnowflake, "timestampdiff timediff", 3, "datediff($1, $2, $3)"},
    {kSqlServer, "datediff_big", 3, "datediff($1, $2, $3)"},
    {kDatabricks | kTrino, "datediff date_diff", 3, "timestampdiff($1, $2, $3)"},
    {kDatabricks, "date_diff", 2, "datediff($1, $2)"},
    {kBigQuery, "date_diff datetime_diff timestamp_diff", 3, "lakepact_$0($3, $2, $1)"},
    {kBigQuery, "date_trunc datetime_trunc timestamp_trunc", 2, "datetrunc($2, $1)"},
};

constexpr std::string_view kOrder = "< <= > >=";
constexpr std::string_view kNaN = "CASE WHEN NOT $n AND (isnan($1) OR isnan($2)) THEN '$0' = '<>' ELSE $1 $0 $2 END";
constexpr Systems kAddsDays = kPostgres | kRedshift | kBigQuery | kSnowflake | kOracle | kDatabricks;

// Arithmetic on numbers is in arithmetic.cc.
constexpr Form kOperators[] = {
    {kAll, "true false", "", "$0"},
    {kAll, "not", "bool", "NOT $1"},
    {kAll, "is_null", "any", "$1 IS NULL"},
    {kAll, "is_true", "bool", "coalesce($1, false)"},
    {kAll, "is_false", "bool", "coalesce(NOT $1, false)"},
    {kAll, "is_distinct_from", "same same", "$k1 IS DISTINCT FROM $k2"},
    // To these, NaN is neither equal to any number nor greater.
    {kBigQuery | kTrino, "= <> < <= > >=", "float number", kNaN},
    {kBigQuery | kTrino, "= <> < <= > >=", "number float", kNaN},
    {kAll, "= <>", "same same", "$k1 $0 $k2"},
    {kAll, kOrder, "ordered ordered", "$k1 $0 $k2"},
    {kAll, "in", "same same ...", "$k1 IN ($+)"},
    {kPostgres, "at_utc", "moment 'utc'", "$1"},

    {kPostgres | kRedshift | kBigQuery | kDatabricks, "like ilike", "padded text", "$1 $0 $2 ESCAPE '\\'"},
    {kSnowflake | kOracle | kTrino, "like ilike", "padded text", "$1 $0 $2"},
    {kMySql, "like", "text text", "strip_accents(lower($1)) LIKE strip_accents(lower($2)) ESCAPE '\\'"},
    {kMySql, "like", "text text caseless", "strip_accents(lower($1)) LIKE strip_accents(lower($2)) ESCAPE $3"},
    {kKnown, "like ilike", "padded text text", "$1 $0 $2 ESCAPE $3"},
    {kUnknown, "like ilike", "text plain", "$1 $0 $2"},

    {kOracle, "||", "spelt spelt", "concat($1, $2)"},
    {kAll & ~kSqlServer, "||", "spelt spelt", "$1 || $2"},
    {kSqlServer, "+", "text text", "$1 || $2"},

    {kAll, "-", "number", "-$1"},
    {kMySql | kDatabricks | kBigQuery, "div", "int int", "$1 // nullif($2, 0)"},
    {kAddsDays, "+ -", "date int", "$1 $0 CAST($2 AS INTEGER)"},
    {kAddsDays, "+", "int date", "$2 + CAST($1 AS INTEGER)"},
    {kRedshift | kSqlServer, "+ -", "timestamp int", "$1 $0 to_days(CAST($2 AS INTEGER))"},
    {kOracle, "+ -", "moment number", "$1 $0 to_seconds(round($2 * 86400))"},
    {kPostgres | kRedshift | kSnowflake | kOracle, "-", "date date", "CAST($1 - $2 AS INTEGER)"},
    {kOracle, "-", "moment moment", "(epoch_us($1) - epoch_us($2)) / 86400e6"},
    {kPostgres | kRedshift | kDatabricks | kTrino, "-", "moment moment", "$1 - $2"},
    {kAll, "+ -", "moment interval", "$1 $0 $2"},
    {kAll, "+", "interval moment", "$2 + $1"},
    {kAll, "+ -", "interval interval", "$1 $0 $2"},
    {kAll, "*", "interval int", "$1 * CAST($2 AS BIGINT)"},
    {kAll, "*", "int interval", "$2 * CAST($1 AS BIGINT)"},
};

constexpr Systems kNullForBadArgument = kMySql | kDatabricks;
constexpr Systems kKeepsIntegers = kSnowflake | kSqlServer | kMySql | kOracle | kDatabricks | kTrino;

constexpr Form kFunctions[] = {
    {kAll, "coalesce", "same ...", "coalesce($*)"},
    {kAll, "nullif", "same same", "CASE WHEN $k1 = $k2 THEN NULL ELSE $1 END"},
    {kPostgres | kRedshift | kSqlServer | kDatabricks, "greatest least", "ordered ...", "$0($*)"},
    {kKnown, "greatest least", "ordered ...", "CASE WHEN NOT $n THEN $0($*) END"},
    {kPostgres | kSqlServer | kOracle, "concat", "printed ...", "concat($*)"},
    {kKnown, "concat", "spelt ...", "CASE WHEN NOT $n THEN concat($*) END"},
    {kSnowflake, "concat_ws", "text spelt ...", "CASE WHEN NOT $n THEN concat_ws($*) END"},
    {kKnown, "concat_ws", "text printed ...", "concat_ws($*)"},

    {kMySql, "length", "spelt", "strlen($1)"},
    {kSqlServer, "len", "spelt", "CAST(length(rtrim($1, ' ')) AS INTEGER)"},
    {kKnown, "length len char_length character_length", "spelt", "CAST(length($1) AS INTEGER)"},
    // Some count characters and others bytes.
    {kUnknown, "length char_length character_length", "text", "length($a)"},
    {kUnknown, "substr substring", "text positive positive", "substr($a, $2, $3)"},
    {kKnown, "octet_length byte_length", "padded", "CAST(strlen($1) AS INTEGER)"},
    {kAll, "lower upper reverse", "text", "$0($1)"},
    {kBigQuery, "trim ltrim rtrim", "text",
     "$0($1, ' \t\n\v\f\r\u0085\u00A0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200A\u2028\u2029\u202F\u205F\u3000')"},
    {kTrino, "trim ltrim rtrim", "text",
     "$0($1, ' \t\n\v\f\r\x1C\x1D\x1E\x1F\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200A\u2028\u2029\u205F\u3000')"},
    {kAll, "trim ltrim rtrim", "text", "$0($1, ' ')"},
    {kPostgres | kRedshift | kBigQuery | kSnowflake | kOracle, "trim ltrim rtrim", "text text", "$0($1, $2)"},
    {kPostgres | kRedshift, "btrim", "text", "trim($1, ' ')"},
    {kPostgres | kRedshift, "left right", "text int", "\"$0\"($1, CAST($2 AS BIGINT))"},
    {kKnown, "left right", "text int", "CASE WHEN NOT $n THEN \"$0\"($1, greatest(CAST($2 AS BIGINT), 0)) END"},
    // For a start below 1, the first systems count positions before the text, and the others count
    // from its end.
    {kPostgres | kRedshift | kSqlServer, "substr substring", "text int int",
     "CASE WHEN NOT $n THEN substr($1, greatest(CAST($2 AS BIGINT), 1), greatest(CAST($3 + least($2, 1) - 1 AS BIGINT), 0)) END"},
    {kMySql | kTrino, "substr substring", "text int int",
     "CASE WHEN $n THEN NULL WHEN $2 = 0 OR -$2 > length($1) OR $3 < 0 THEN '' ELSE substr($1, CAST($2 AS BIGINT), CAST($3 AS BIGINT)) END"},
    {kSnowflake | kOracle, "substr substring", "text int int",
     "CASE WHEN $n THEN NULL WHEN -$2 > length($1) OR $3 < 0 THEN '' ELSE substr($1, CAST(if($2 = 0, 1, $2) AS BIGINT), CAST($3 AS BIGINT)) END"},
    {kBigQuery, "substr substring", "text int int",
     "CASE WHEN NOT $n THEN substr($1, if($2 = 0 OR -$2 > length($1), 1, $2), greatest($3, 0)) END"},
    {kDatabricks, "substr substring", "text int int",
     "CASE WHEN NOT $n THEN substr($1, if($2 = 0, 1, $2), greatest($3, 0)) END"},
    {kMySql | kSqlServer, "strpos", "text text", "CAST(strpos(lower($1), lower($2)) AS INTEGER)"},
    {kKnown, "strpos", "text text", "CAST(strpos($1, $2) AS INTEGER)"},
    {kKnown, "starts_with startswith", "text text", "starts_with($1, $2)"},
    {kKnown, "ends_with endswith", "text text", "ends_with($1, $2)"},
    {kSnowflake | kDatabricks, "contains", "text text", "contains($1, $2)"},
    {kSqlServer, "replace", "text caseless text", "replace($1, $2, $3)"},
    {kOracle, "replace", "text text text", "replace($1, coalesce($2, ''), coalesce($3, ''))"},
    {kAll & ~kSqlServer, "replace", "text text text", "replace($1, $2, $3)"},
    {kKnown, "lpad rpad", "text int plain", "$0($1, CAST($2 AS INTEGER), $3)"},
    {kPostgres | kRedshift | kSnowflake | kDatabricks, "split_part", "text plain digits", "CASE WHEN NOT $n THEN split_part($1, $2, $3) END"},
    {kTrino, "split_part", "text plain positive", "string_split($1, $2)[$3]"},
    {kPostgres | kRedshift | kSnowflake | kMySql | kDatabricks, "md5", "text", "md5($1)"},
    {kPostgres, "regexp_replace", "text regex plain", "regexp_replace($1, $2, $3)"},
    // Systems differ on whether an empty match may follow another match.
    {kPostgres, "regexp_replace", "text regex '' 'g'", "regexp_replace($1, $2, '', 'g')"},
    {kPostgres, "regexp_replace", "text solid plain 'g'", "regexp_replace($1, $2, $3, 'g')"},
    {kKnown, "regexp_replace", "text regex ''", "regexp_replace($1, $2, '', 'g')"},
    {kKnown, "regexp_replace", "text solid plain", "regexp_replace($1, $2, coalesce($3, ''), 'g')"},
    {kKnown, "regexp_replace", "text regex", "regexp_replace($1, $2, '', 'g')"},
    {kRedshift, "regexp_substr", "text regex", "regexp_extract($1, $2)"},
    {kPostgres | kSnowflake | kMySql | kOracle | kDatabricks, "regexp_substr", "text regex", "CASE WHEN regexp_matches($1, $2) THEN regexp_extract($1, $2) END"},
    {kTrino, "regexp_extract", "text regex", "CASE WHEN regexp_matches($1, $2) THEN regexp_extract($1, $2) END"},
    {kBigQuery | kPostgres, "regexp_extract lakepact_substring", "text groupless", "CASE WHEN regexp_matches($1, $2) THEN regexp_extract($1, $2) END"},
    // A group that takes no part in the match is null.
    {kBigQuery, "regexp_extract", "text group", "regexp_extract_all($1, $2, 1)[1]"},
    {kPostgres, "lakepact_substring", "text grouped", "regexp_extract_all($1, $2, 1)[1]"},
    {kTrino, "regexp_extract", "text grouped digits", "regexp_extract_all($1, $2, $3)[1]"},
    {kBigQuery | kSnowflake | kTrino, "split", "text delimiter", "string_split($1, $2)"},
    {kDatabricks, "split", "text inert", "string_split($1, $2)"},
    {kPostgres, "string_to_array", "text delimiter", "CASE WHEN $1 = '' THEN [] ELSE string_split($1, $2) END"},
    {kDatabricks, "regexp_extract", "text regex digits", "regexp_extract($1, $2, $3)"},

    {kAll, "abs", "number", "abs($1)"},
    {kAll, "isnan is_nan", "float", "isnan($1)"},
    {kKeepsIntegers, "floor ceil ceiling round trunc", "int", "$1"},
    {kKnown, "floor ceil ceiling round trunc", "int", "CAST($1 AS DOUBLE)"},
    {kAll, "floor ceil ceiling", "number", "$0($1)"},
    {kPostgres | kMySql, "round", "float", "CASE WHEN abs($1 - trunc($1)) = 0.5 THEN 2 * round($1 / 2) ELSE round($1) END"},
    {kKnown, "round trunc", "number", "$0($1)"},
    {kPostgres, "round trunc", "int digits", "$0(CAST($1 AS DECIMAL(38,0)), $2)"},
    {kBigQuery, "round trunc", "int digits", "$0(CAST($1 AS DOUBLE), $2)"},
    // Databricks rounds a float's shortest spelling, so that 1.005 rounds up.
    {kDatabricks, "round", "float digits", "coalesce(CAST(CAST(round(TRY_CAST(CAST($1 AS VARCHAR) AS DECIMAL(38,20)), $2) AS VARCHAR) AS DOUBLE), round($1, $2))"},
    {kMySql, "round", "float digits", "CASE WHEN abs($1 * 10 ** $2 % 1) = 0.5 THEN 2 * round($1 / 2, $2) ELSE round($1, $2) END"},
    {kKnown, "round trunc", "number digits", "$0($1, $2)"},
    {kMySql | kTrino, "truncate", "number digits", "trunc($1, $2)"},
    {kKnown, "sign", "int", "CAST(sign($1) AS INTEGER)"},
    {kKnown, "sign", "decimal", "CAST(sign($1) AS DECIMAL(1,0))"},
    {kKnown, "sign", "float", "CAST(sign($1) AS DOUBLE)"},
    {kSqlServer, "power", "float number", "power($1, $2)"},
    {kAll & ~kSqlServer, "power pow", "number number", "power($1, $2)"},
    {kAll, "exp", "number", "exp($1)"},
    {kMySql, "sqrt", "number", "sqrt(CASE WHEN $1 >= 0 THEN $1 END)"},
    {kDatabricks | kTrino, "sqrt", "number", "CASE WHEN $1 < 0 THEN 'nan' ELSE sqrt($1) END"},
    {kKnown, "sqrt", "number", "sqrt($1)"},
    {kNullForBadArgument, "ln log10 log2", "number", "$0(CASE WHEN $1 > 0 THEN $1 END)"},
    {kTrino, "ln log10 log2", "number", "CASE WHEN $1 < 0 THEN 'nan' WHEN $1 = 0 THEN '-inf' ELSE $0($1) END"},
    {kKnown, "ln log10 log2", "number", "$0($1)"},
    // These compute with decimals, so the logarithm of a power is whole.
    {kPostgres | kOracle, "log", "number number", "round(ln($2) / ln($1), 13)"},

    {kKnown, "cardinality array_size size", "list", "CAST(len($1) AS INTEGER)"},
    {kPostgres, "array_length", "list one", "CAST(nullif(len($1), 0) AS INTEGER)"},
    {kBigQuery, "array_length", "list", "len($1)"},
    {kKnown, "lakepact_safe_element", "flat int", "$1[CASE WHEN $2 > 0 THEN CAST($2 AS BIGINT) END]"},
};

constexpr Systems kSampleByDefault = kPostgres | kRedshift | kBigQuery | kSnowflake | kDatabricks | kTrino;

// AVG of exact numbers is in arithmetic.cc.
constexpr Form kAggregates[] = {
    {kSqlServer, "count", "", "CAST(count(*)$w AS INTEGER)"},
    {kAll, "count count_big", "", "count(*)$w"},
    {kAll, "count count_big", "any", "count($d$k1)$w"},
    {kRedshift | kSnowflake | kMySql | kDatabricks, "count", "any any ...", "count($dCASE WHEN NOT $n THEN row($k1, $+) END)$w"},
    {kPostgres | kTrino | kDatabricks, "count_rows", "any any ...", "count($drow($k1, $+))$w"},
    {kAll, "count_if countif", "bool", "count(CASE WHEN $1 THEN 1 END)$w"},
    {kPostgres, "sum", "int32", "CAST(sum($d$1)$w AS BIGINT)"},
    {kPostgres, "sum", "int", "CAST(sum($d$1)$w AS DECIMAL(38,0))"},
    {kSnowflake | kMySql | kOracle, "sum", "int", "sum($d$1)$w"},
    {kAll, "sum", "int", "CAST(sum($d$1)$w AS BIGINT)"},
    {kAll, "sum", "number", "sum($d$1)$w"},
    {kAll, "avg", "float", "avg($d$1)$w"},
    {kAll, "min max", "ordered", "$0($1)$w"},
    {kAll, "bool_and every logical_and booland_agg", "bool", "bool_and($1)$w"},
    {kAll, "bool_or logical_or boolor_agg", "bool", "bool_or($1)$w"},
    {kAll, "stddev_samp stddev_pop var_samp var_pop", "number", "$0($d$1)$w"},
    {kSampleByDefault, "stddev variance", "number", "$0($d$1)$w"},
    {kOracle, "stddev variance", "number", "CASE WHEN count($d$1)$w = 1 THEN 0 ELSE $0($d$1)$w END"},
    {kMySql, "stddev std", "number", "stddev_pop($1)$w"},
    {kMySql, "variance", "number", "var_pop($1)$w"},
    {kSqlServer, "stdev", "number", "stddev_samp($d$1)$w"},
    {kSqlServer, "stdevp", "number", "stddev_pop($d$1)$w"},
    {kSqlServer, "var", "number", "var_samp($d$1)$w"},
    {kSqlServer, "varp", "number", "var_pop($d$1)$w"},
    {kSnowflake | kOracle | kDatabricks, "median", "number", "median(CAST($1 AS DOUBLE))$w"},
    {kKnown, "percentile_cont_within", "number number", "quantile_cont(CAST($2 AS DOUBLE), $1)$w"},
    {kKnown, "percentile_disc_within", "number number", "quantile_disc($2, $1)$w"},
    {kDatabricks, "percentile", "number number", "quantile_cont(CAST($1 AS DOUBLE), $2)$w"},
    // DuckDB's own, which contracts for any server have copied from ODCS's examples.
    {kAll, "quantile_cont quantile_disc", "number number", "$0($1, $2)$w"},

    {kAll, "row_number rank dense_rank", "", "$0()$w"},
    {kKnown, "lag lead first_value", "any", "$0($1)$w"},
    {kKnown, "lag lead", "any digits", "$0($1, $2)$w"},
    {kKnown, "lag lead", "same digits same", "$0($1, $2, $3)$w"},
};
// clang-format on

}  // namespace

std::span<const Synonym> Synonyms() { return kSynonyms; }
std::span<const Form> OperatorForms() { return kOperators; }
std::span<const Form> FunctionForms() { return kFunctions; }
std::span<const Form> AggregateForms() { return kAggregates; }

}  // namespace lakepact::dialect
