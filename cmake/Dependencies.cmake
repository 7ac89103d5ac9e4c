find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# Later packages leave a cache entry that adds -pthread from the second configuration on, which would
# compile everything again. Only the linker needs it.
set_property(TARGET Threads::Threads PROPERTY INTERFACE_COMPILE_OPTIONS)

# Core
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(re2 REQUIRED)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

# Engine
find_package(Arrow REQUIRED)
find_package(ArrowCompute REQUIRED)
find_package(CURL REQUIRED)
find_package(AWSSDK REQUIRED COMPONENTS s3)
find_package(azure-identity-cpp REQUIRED)
find_package(azure-storage-blobs-cpp REQUIRED)
find_package(indicators REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Parquet REQUIRED)
find_package(pugixml REQUIRED)
find_package(roaring REQUIRED)
find_package(simdjson REQUIRED)
find_package(Snappy REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(expat REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(thrift REQUIRED IMPORTED_TARGET thrift)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
find_library(DUCKDB_LIBRARY duckdb REQUIRED)
find_library(ICONV_LIBRARY iconv REQUIRED)
find_library(ORC_LIBRARY orc REQUIRED) # Comes with Arrow.
