# Each targets/<name>.cc becomes bin/fuzz-<name>. Only the preset `fuzz` can link them; the others
# list the sources for clang-tidy.
add_library(fuzz_entry OBJECT EXCLUDE_FROM_ALL entry.cc ../support/memory_file_system.cc)
target_include_directories(fuzz_entry PUBLIC ..)
lakepact_link(fuzz_entry PUBLIC support/io)
add_custom_target(fuzzers)

function(lakepact_fuzzer name)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL targets/${name}.cc)
  lakepact_link(fuzz-${name} PRIVATE fuzz_entry ${ARGN})
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz-${name})
endfunction()

lakepact_fuzzer(archive formats/reading)
lakepact_fuzzer(avro formats/avro)
lakepact_fuzzer(avro_rows formats/reading)
lakepact_fuzzer(binary_row lake/paimon)
lakepact_fuzzer(codec lake/iceberg)
lakepact_fuzzer(contract contract/writer contract/export)
lakepact_fuzzer(csv formats/reading)
lakepact_fuzzer(json formats/reading)
lakepact_fuzzer(lsp front/lsp)
lakepact_fuzzer(manifest lake/iceberg lake/paimon)
