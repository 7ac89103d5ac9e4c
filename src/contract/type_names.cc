#include "contract/type_names.h"

#include <map>
#include <utility>

#include "contract/physical_type.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

using enum TypeKind;
using enum System;
using enum Epoch::Unit;

// By system and name. The names under kNone hold wherever a system has no meaning of its own.
class TypeNames {
 public:
  void Add(std::string_view names, const Type& type, System system = kNone) {
    for (const std::string_view name : Split(names, ' ')) types_[{system, name}] = type;
  }

  void Imply(std::string_view names, Type type, System system = kNone) {
    type.is_implied = true;
    Add(names, type, system);
  }

  const Type* Find(std::string_view name, System system) const {
    auto found = types_.find({system, name});
    if (found == types_.end()) found = types_.find({kNone, name});
    return found == types_.end() ? nullptr : &found->second;
  }

 private:
  std::map<std::pair<System, std::string_view>, Type> types_;
};

Type Signed(int bits) { return {.kind = kInteger, .bits = bits}; }
Type Unsigned(int bits) { return {.kind = kInteger, .bits = bits, .is_unsigned = true}; }
Type Float(int bits) { return {.kind = kFloat, .bits = bits}; }

Type Decimal(int precision, int scale) {
  return {.kind = kDecimal, .precision = precision, .scale = scale};
}

Type Clock(TypeKind kind, bool has_timezone, int precision = kDefaultTimePrecision) {
  return {.kind = kind, .precision = precision, .has_timezone = has_timezone};
}

Type Instant(int precision = kDefaultTimePrecision) { return Clock(kTimestamp, true, precision); }
Type Local(int precision = kDefaultTimePrecision) { return Clock(kTimestamp, false, precision); }

Type Counted(Type type, Epoch::Unit unit) {
  type.epoch = {.unit = unit, .is_local = !type.has_timezone};
  return type;
}

// A name whose width differs between systems has the wider one here.
void AddCommonNames(TypeNames& names) {
  names.Add("boolean bool", {.kind = kBoolean});
  names.Add("tinyint byteint i8", Signed(8));
  names.Add("smallint short int2 int16 i16 smallserial", Signed(16));
  names.Add("int integer mediumint int4 int32 i32 serial", Signed(32));
  names.Add("bigint long int8 int64 i64 bigserial", Signed(64));
  names.Add("hugeint largeint int128 i128", Signed(128));
  names.Add("utinyint uint8 u8", Unsigned(8));
  names.Add("usmallint uint16 u16", Unsigned(16));
  names.Add("uinteger uint32 u32", Unsigned(32));
  names.Add("ubigint uint64 u64", Unsigned(64));
  names.Add("uhugeint uint128 u128", Unsigned(128));
  names.Add("real float4 float32 f32 binary_float", Float(32));
  names.Add("double float float8 float64 f64 binary_double", Float(64));
  names.Add("decimal dec numeric number bignumeric bigdecimal", {.kind = kDecimal});
  names.Add(
      "string str text varchar varchar2 nvarchar nvarchar2 char nchar character clob nclob ntext "
      "tinytext mediumtext longtext utf8 uuid uniqueidentifier enum json jsonb xml",
      {.kind = kString});
  names.Add("binary varbinary bytes bytea blob tinyblob mediumblob longblob raw fixed",
            {.kind = kBinary});
  names.Add("date date32", {.kind = kDate});
  names.Add("time", Clock(kTime, false));
  names.Add("timetz", Clock(kTime, true));
  Type bare = Instant();
  bare.has_implied_zone = true;
  names.Add("timestamp", bare);
  names.Add("timestamptz timestamp_tz timestampltz timestamp_ltz datetimeoffset", Instant());
  names.Add("timestamp_ntz timestampntz datetime datetime2 smalldatetime", Local());
  names.Add("timestamp_ns", Local(9));
  names.Add("timestamptz_ns", Instant(9));
  names.Add("struct row record object", {.kind = kObject});
  names.Add("array list", {.kind = kArray});
  names.Add("map", {.kind = kMap});
  names.Add("vector", {.kind = kVector, .element_type = "float32"});
}

// The exact types of single systems, and of Spark, Arrow, ClickHouse and Protocol Buffers.
void AddExactNames(TypeNames& names) {
  // Wide enough for the money of both PostgreSQL and SQL Server.
  names.Imply("money currency", Decimal(21, 4));
  names.Imply("smallmoney", Decimal(10, 4));
  names.Imply("decimaltype decfloat big_decimal java.math.bigdecimal", {.kind = kDecimal});
  names.Imply("decimal32 decimal64 decimal128 decimal256", {.kind = kDecimal});
  names.Imply("int256 uint256 varint bignum biginteger", Decimal(kMaxDecimalPrecision, 0));
  names.Imply("bytetype", Signed(8));
  names.Imply("shorttype serial2", Signed(16));
  names.Imply("integertype int3 serial4 sint32 sfixed32", Signed(32));
  names.Imply("longtype serial8 sint64 sfixed64", Signed(64));
  names.Imply("fixed32", Unsigned(32));
  names.Imply("fixed64", Unsigned(64));
}

// The logical types of Avro and Parquet, and those of Kafka Connect and Debezium.
void AddCountedNames(TypeNames& names) {
  names.Imply("timestamp-millis timestamp_millis org.apache.kafka.connect.data.timestamp",
              Counted(Instant(), kMillis));
  names.Imply("timestamp-micros timestamp_micros", Counted(Instant(), kMicros));
  names.Imply("timestamp-nanos timestamp_nanos", Counted(Instant(9), kNanos));
  names.Imply("local-timestamp-millis io.debezium.time.timestamp", Counted(Local(), kMillis));
  names.Imply("local-timestamp-micros io.debezium.time.microtimestamp", Counted(Local(), kMicros));
  names.Imply("local-timestamp-nanos io.debezium.time.nanotimestamp", Counted(Local(9), kNanos));
  names.Imply("time-millis time_millis io.debezium.time.time org.apache.kafka.connect.data.time",
              Counted(Clock(kTime, false), kMillis));
  names.Imply("time-micros time_micros io.debezium.time.microtime",
              Counted(Clock(kTime, false), kMicros));
  names.Imply("io.debezium.time.nanotime", Counted(Clock(kTime, false, 9), kNanos));
  names.Imply("io.debezium.time.date org.apache.kafka.connect.data.date",
              Counted({.kind = kDate}, kDays));
}

// `float` is never narrowed to 32 bits, which would round the values of a contract that uses the
// word loosely.
void AddSystemNames(TypeNames& names) {
  constexpr std::string_view kIntegers = "byteint tinyint smallint int integer bigint";
  const Type whole = Decimal(kMaxDecimalPrecision, 0);

  names.Imply(kIntegers, Signed(64), kBigQuery);
  names.Imply("numeric decimal", Decimal(kMaxDecimalPrecision, 9), kBigQuery);

  names.Imply(kIntegers, whole, kSnowflake);
  names.Imply("fixed", {.kind = kDecimal}, kSnowflake);
  names.Imply("real float4 float", Float(64), kSnowflake);

  names.Imply("smallint int integer", whole, kOracle);
  names.Imply("real float", Float(64), kOracle);
  names.Imply("date", Local(), kOracle);

  names.Imply("tinyint", Unsigned(8), kSqlServer);
  names.Imply("bit", {.kind = kBoolean}, kSqlServer);
  names.Imply("money", Decimal(19, 4), kSqlServer);

  names.Imply("serial", Unsigned(64), kMySql);
  names.Imply("real", Float(64), kMySql);
  names.Imply("fixed", {.kind = kDecimal}, kMySql);
  names.Imply("year", Signed(16), kMySql);

  names.Imply("oid", Unsigned(32), kPostgres);

  for (const System system : {kDuckDb, kPostgres, kRedshift, kSnowflake, kOracle, kTrino}) {
    names.Imply("timestamp", Local(), system);
  }
}

}  // namespace

const Type* FindTypeName(std::string_view name, System system) {
  static const TypeNames known = [] {
    TypeNames names;
    AddCommonNames(names);
    AddExactNames(names);
    AddCountedNames(names);
    AddSystemNames(names);
    return names;
  }();
  return known.Find(name, system);
}

}  // namespace lakepact::contract
