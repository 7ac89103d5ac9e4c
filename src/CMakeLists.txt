# The layers, from the bottom up. Each may include only what it names here, and what those name.
# The core links neither Arrow nor DuckDB, so its commands start in milliseconds.
lakepact_library(base)
lakepact_layer(support/base fmt::fmt nlohmann_json::nlohmann_json PkgConfig::utf8proc
               PkgConfig::yaml Threads::Threads ${ICONV_LIBRARY})
# Only spill files use OpenSSL, so the core does not load it.
lakepact_layer(support/io support/base OpenSSL::Crypto)
lakepact_layer(formats support/base)
lakepact_layer(schemas/table support/base)
lakepact_layer(schemas/iceberg support/base)
lakepact_layer(schemas/paimon schemas/table)

lakepact_library(contract)
lakepact_layer(contract formats support/io schemas/iceberg schemas/paimon re2::re2 PkgConfig::pcre2
               FOLDERS contract/datapackage contract/lakelogic contract/odcs)
lakepact_layer(contract/export contract)
lakepact_layer(contract/lint contract)
lakepact_layer(contract/writer contract/lint)
lakepact_layer(contract/diff contract)
lakepact_layer(front/contracts contract/diff contract/writer contract/export)

lakepact_library(lsp LIGHT)
lakepact_layer(front/lsp/language contract/lint contract/export)
lakepact_layer(front/lsp front/lsp/language front/contracts)
target_compile_definitions(${LAKEPACT_LAST_LIBRARY} PRIVATE LAKEPACT_VERSION="${PROJECT_VERSION}")

lakepact_library(cli LIGHT)
lakepact_layer(front/cli support/io CLI11::CLI11)
target_compile_definitions(${LAKEPACT_LAST_LIBRARY} PRIVATE LAKEPACT_VERSION="${PROJECT_VERSION}")
lakepact_program(lakepact front/cli/core front/contracts front/lsp front/cli)

# Each is an object of its own, which the core does not link, so it does not load their libraries.
set_source_files_properties(
  contract/ascii_automaton.cc contract/backtracking.cc contract/pattern.cc support/io/spill_file.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# RE2 and PCRE2 for the core, opened on first use: see contract/matcher.h. Tests lie beside bin/.
add_library(lakepact-patterns MODULE contract/matcher_module/module.cc contract/pattern.cc
                                     contract/backtracking.cc)
lakepact_link(lakepact-patterns PRIVATE support/base re2::re2 PkgConfig::pcre2)
set_target_properties(lakepact-patterns PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                                   ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
get_target_property(contract lakepact_contract INTERFACE_LINK_LIBRARIES)
add_dependencies(${contract} lakepact-patterns)
target_link_libraries(${contract} PRIVATE ${CMAKE_DL_LIBS})
target_link_options(${contract} INTERFACE "LINKER:-rpath,$ORIGIN:$ORIGIN/../bin")

# The engine. Its first library is all that include/lakepact needs: see cmake/Library.cmake.
lakepact_library(iceberg)
lakepact_layer(support/columnar support/io Arrow::arrow_shared ArrowCompute::arrow_compute_shared)
lakepact_layer(schemas/arrow schemas/table support/columnar)
lakepact_layer(formats/avro support/base Snappy::snappy ZLIB::ZLIB PkgConfig::deflate PkgConfig::zstd)
lakepact_layer(formats/datafile formats formats/avro support/columnar Parquet::parquet_shared
               roaring::roaring ${ORC_LIBRARY}
               FOLDERS formats/avro/columns formats/orc formats/parquet)
lakepact_layer(lake/iceberg formats/avro support/io schemas/iceberg simdjson::simdjson)
lakepact_layer(lake/iceberg/expression schemas/iceberg)
lakepact_layer(lake/iceberg/scan lake/iceberg lake/iceberg/expression)
lakepact_layer(lake/iceberg/read lake/iceberg formats/datafile)

lakepact_library(reading)
lakepact_layer(formats/input formats support/columnar PkgConfig::archive PkgConfig::xxhash
               PkgConfig::zstd)
lakepact_layer(formats/reading formats/input formats/datafile simdjson::simdjson PkgConfig::expat
               FOLDERS formats/archive formats/arrow formats/avro/source formats/csv formats/json
                       formats/orc/source formats/parquet/source formats/text formats/typed
                       formats/xlsx)

lakepact_library(services LIGHT)
lakepact_layer(support/tasks support/io PkgConfig::xxhash)
lakepact_layer(support/secrets support/base OpenSSL::Crypto)
lakepact_layer(support/cloud support/columnar)
lakepact_link(${LAKEPACT_LAST_LIBRARY} PRIVATE aws-cpp-sdk-s3 aws-cpp-sdk-core Azure::azure-identity
              Azure::azure-storage-blobs)
lakepact_layer(support/http support/base CURL::libcurl)
lakepact_layer(lake/catalogs support/cloud support/http lake/iceberg schemas/paimon
               PkgConfig::thrift pugixml::pugixml)

lakepact_library(lake)
lakepact_layer(lake/journal support/io PkgConfig::deflate PkgConfig::xxhash PkgConfig::zstd)
lakepact_layer(lake/purges schemas/paimon support/columnar support/secrets)
lakepact_layer(lake/write schemas/table lake/journal)
lakepact_layer(lake/rows formats/datafile lake/write schemas/arrow schemas/paimon)
lakepact_layer(lake/paimon formats/avro support/io schemas/paimon)
lakepact_layer(lake/paimon/data lake/paimon lake/rows)
lakepact_layer(lake/paimon/lsm lake/paimon/data support/tasks)

lakepact_library(tables LIGHT)
lakepact_layer(lake/views lake/catalogs lake/iceberg/read lake/paimon/lsm FOLDERS lake/views/iceberg)
lakepact_layer(lake/scan lake/iceberg/read lake/iceberg/scan lake/paimon/lsm)
lakepact_layer(lake/paimon/table lake/views lake/scan lake/write support/secrets)
lakepact_layer(lake/paimon/upkeep lake/paimon/table formats/input)

# Sources and sinks hide their table formats, so that nothing under run/ can include one.
lakepact_library(sources LIGHT)
lakepact_layer(sources formats/input formats/datafile schemas/table)
lakepact_layer(sources/checkpoint sources lake/journal simdjson::simdjson)
lakepact_layer(sources/files sources/checkpoint formats/reading)
lakepact_layer(sources/stream sources)
lakepact_layer(sources/tables sources/files HIDES lake/paimon/table)
lakepact_layer(sources/connectors sources/files sources/stream sources/tables)

lakepact_library(sql LIGHT)
lakepact_layer(support/sql support/columnar ${DUCKDB_LIBRARY})
lakepact_layer(check/dialect contract support/sql)

lakepact_library(check)
lakepact_layer(check/cast contract formats/reading sources schemas/arrow)
lakepact_layer(check/rules check/cast check/dialect contract/lint roaring::roaring)
lakepact_layer(check/transform check/cast support/sql)
lakepact_layer(check/masking check/transform support/secrets)
lakepact_layer(check/infer check/rules)

lakepact_library(sinks LIGHT)
lakepact_layer(sinks check/masking check/rules lake/write)
lakepact_layer(sinks/merge sinks lake/rows)
lakepact_layer(sinks/history sinks/merge)
lakepact_layer(sinks/partitions sinks HIDES lake/paimon)
lakepact_layer(sinks/files sinks/merge sources/files lake/paimon/table)
lakepact_layer(sinks/paimon sinks/partitions lake/paimon/upkeep)
lakepact_layer(sinks/all sinks/partitions HIDES sinks/files sinks/history sinks/paimon sources/tables)

lakepact_library(run LIGHT)
lakepact_layer(run/pass sinks/all check/rules check/masking sources/checkpoint)
lakepact_layer(run/plan run/pass sources/connectors)
lakepact_layer(run/slice run/plan lake/purges)
lakepact_layer(run/notify run/plan support/cloud support/http)
target_compile_definitions(${LAKEPACT_LAST_LIBRARY} PRIVATE LAKEPACT_VERSION="${PROJECT_VERSION}")
lakepact_layer(run/metrics run/pass)
lakepact_layer(run run/slice run/notify run/metrics)
lakepact_layer(run/follow run)
lakepact_layer(run/cluster run support/tasks)

lakepact_library(front LIGHT)
lakepact_layer(front/reports run sinks/files)
lakepact_layer(front/tables front/contracts front/reports run check/infer lake/paimon/upkeep
               sinks/files)
lakepact_program(lakepact-engine front/cli/engine front/tables front/cli run/follow
                 indicators::indicators)
